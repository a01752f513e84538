"""Changes to the rows of a stream, none of which looks ahead."""
