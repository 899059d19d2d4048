"""Recorders and the built-in trainer: the only place that imports TensorFlow, and only once it is needed."""
