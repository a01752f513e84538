"""Extreme learning machines: a random hidden layer, with output weights by least squares."""
