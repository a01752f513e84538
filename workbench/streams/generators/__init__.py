"""Synthetic streams, which know their true drifts."""
