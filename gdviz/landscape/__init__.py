"""The cost around a run: its formula or its samples, the plane, the window, the levels, and divergence."""
