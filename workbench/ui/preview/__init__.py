"""The Data page: what the stream holds, and how a file is read."""
