"""The Live view: one experiment, watched as it runs."""
