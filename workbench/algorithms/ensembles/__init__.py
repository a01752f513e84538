"""Ensembles and wrappers, in plain Python over any base learner."""
