"""The evaluators: which rows are tested, which are learned, and when."""
