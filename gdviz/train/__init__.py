"""The built-in trainer: `fit` and `descend`."""
