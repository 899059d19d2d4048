"""The built-in lessons, by unit and in teaching order. Each is a file such as a teacher would write."""

UNITS = {
    "regression": ("cost", "descent", "one-step", "gradient", "debugging", "outliers", "polynomial", "model-choice"),
    "tuning": ("learning-rate", "feature-scaling", "batch-size", "schedules", "momentum", "adam", "optimizers"),
    "generalization": ("overfitting", "regularization", "lasso"),
    "classification": ("logistic", "log-loss", "threshold", "softmax", "digits"),
    "networks": ("xor", "local-minima", "network", "backprop", "activations"),
}
LESSONS = tuple(name for names in UNITS.values() for name in names)
