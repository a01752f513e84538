"""Learners, drift detectors and reducers, a package per family."""
