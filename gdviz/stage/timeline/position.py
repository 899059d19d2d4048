"""A point in a clip's time: all that a panel needs to know to draw one frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.base.arrays import Array
from gdviz.run.run import Run


@dataclass(frozen=True)
class Position:
    """Where the clock, each run, the camera and the captions are in one frame."""

    clock: float
    places: Mapping[Run, float]
    """For each run, a snapshot's index plus the share of the way to the next."""
    turn: float = 0.0
    """How far an orbiting camera has gone, from 0 to 1."""
    caption: int = -1
    """The index of the caption that is up, or -1. With beats, it is also the beat's index."""
    reveal: float = 1.0
    glide: float = 1.0
    note: float = 1.0
    """How far the beat's parts have come and gone, its zoom has gone, and its annotations have come, from 0 to 1."""

    @property
    def revealed_beats(self) -> tuple[int, int]:
        """The beats whose parts the picture fades from and to. Outside a fade, they are the same."""
        return self.caption - (self.reveal < 1), self.caption - (self.reveal == 0)

    @property
    def zoomed_beats(self) -> tuple[int, int]:
        """The beats whose windows the picture zooms from and to. Outside a zoom, they are the same."""
        return self.caption - (self.glide < 1), self.caption - (self.glide == 0)

    def index(self, run: Run) -> int:
        """Return the run's nearest snapshot. Numbers on screen come from this one."""
        return round(self.places[run])

    def eased(self, run: Run, values: Array) -> Any:
        """Given a value for each snapshot, interpolate between the two at this position. Use it for motion only."""
        return between(values, self.places[run])


def between(values: Array, place: float) -> Any:
    index = int(place)
    if place == index:
        return values[index]
    mixed = values[index] + (place - index) * (values[index + 1] - values[index])
    return mixed if np.isfinite(mixed).all() else values[index]
