"""Making a training set smaller: fewer rows, or fewer features."""
