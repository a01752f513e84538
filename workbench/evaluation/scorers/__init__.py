"""Running metrics for each kind of stream."""
