"""Learners written elsewhere: scikit-learn's, and the user's own."""
