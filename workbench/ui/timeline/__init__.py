"""The editor of a DriftStream's timeline."""
