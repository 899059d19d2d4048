"""Data tables and training logs, as people save them. Needs neither TensorFlow nor matplotlib."""
