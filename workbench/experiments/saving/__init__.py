"""Experiments and results as files, tables, commands and programs."""
