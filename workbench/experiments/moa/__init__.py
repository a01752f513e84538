"""Translates MOA task lines into experiments."""
