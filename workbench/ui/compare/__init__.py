"""The Compare view: a grid of experiments, watched as it runs and analysed."""
