"""Evaluators, metrics, drift scoring and statistics."""
