"""The run, its parts, and its file."""
