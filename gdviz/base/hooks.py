"""What a lower folder needs from a higher one. The package sets these as it loads, so that no import runs upwards."""

from collections.abc import Callable
from typing import Any

run_as_html: Callable[[Any], str]
"""Jupyter asks a run to show itself, and that takes a scene."""
