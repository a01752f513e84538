"""What changed in the data, found from the rows alone, with no learner and no ground truth."""
