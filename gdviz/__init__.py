"""Turn gradient descent into animations."""
