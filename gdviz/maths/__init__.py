"""Data, models, losses, optimizers, schedules and test functions, each defined once. Nothing here knows a run."""
