"""Linear models, learned by gradient descent on inputs that they scale themselves."""
