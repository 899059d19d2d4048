"""The cost around a run: the plane, the window, the samples and the levels."""
