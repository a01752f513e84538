"""Sources of rows: generators, drift timelines, filters and files."""
