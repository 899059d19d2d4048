"""The recorders. They import TensorFlow only once it is needed."""
