"""Experiments, their runs, their results and their files."""
