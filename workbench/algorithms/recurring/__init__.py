"""Learners that keep the models of past concepts, and know them again."""
