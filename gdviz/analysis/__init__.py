"""What can be said of a run: divergence, stability, the terms of its updates, and its description."""
