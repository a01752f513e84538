"""Classifying by the nearest stored rows."""
