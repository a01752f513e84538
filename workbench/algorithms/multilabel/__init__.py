"""Learners for streams with a set of labels per row."""
