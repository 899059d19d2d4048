"""How the rate changes over a run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array

_LAST_SHARE = 0.01
"""Both decays end at a hundredth of the rate."""


@dataclass(frozen=True)
class Schedule:
    title: str | None
    """As Keras calls it. None where the rate does not change."""
    formula: str
    share: Callable[[Array], Array]
    """Of the first rate, from the share p of the updates that are done."""


def _cosine(done: Array) -> Array:
    return _LAST_SHARE + (1 - _LAST_SHARE) * (1 + np.cos(np.pi * done)) / 2


def _exponential(done: Array) -> Array:
    return _LAST_SHARE**done


SCHEDULES = {
    "constant": Schedule(None, "1", np.ones_like),
    "cosine": Schedule("CosineDecay", "0.01 + 0.99 (1 + cos(π p)) / 2", _cosine),
    "exponential": Schedule("ExponentialDecay", "0.01ᵖ", _exponential),
}
