"""Streams whose drifts are known: timelines, planted drift and changes made by hand."""
