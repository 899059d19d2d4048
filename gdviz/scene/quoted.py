"""The numbers that a beat quotes, written as the picture writes them."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.base.arrays import require
from gdviz.base.numbers import short
from gdviz.scene.beats import Beat
from gdviz.stage.timeline.clock import Clock

_READOUT_DIGITS = 4
_TYPED_DIGITS = 7
"""A number with no more digits than this was typed or rounded, and keeps them all."""
_PLAIN = (1e-4, 1e7)
"""Outside this range a number has an exponent, and beside that the picture shows one digit less."""


def with_numbers_written(beat: Beat, step: float, clock: Clock) -> Beat:
    """Return the beat with text for each float, and for each series its entry at the step where the beat rests."""
    if not beat.values:
        return beat
    moment = clock.moments.searchsorted([step], side="right") - 1

    def written(name: str, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 1:
            places = {int(clock.snapshots_at(run, moment)[0]) for run in clock.runs if len(run) == len(value)}
            require(len(places) == 1, f"The array for {{{name}}} must have an entry for each snapshot of one run.")
            value = value[places.pop()]
        return _text(float(value)) if isinstance(value, float | np.floating) else value

    return replace(beat, values={name: written(name, value) for name, value in beat.values.items()})


def _text(value: float) -> str:
    if float(f"{value:.{_TYPED_DIGITS}g}") == value:
        return short(value, _TYPED_DIGITS)
    return short(value, _READOUT_DIGITS if _PLAIN[0] <= abs(value) < _PLAIN[1] else _READOUT_DIGITS - 1)
