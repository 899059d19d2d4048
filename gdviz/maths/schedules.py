"""How the rate changes over a run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array

_LAST_SHARE = 0.01
"""Every decay ends at a hundredth of the rate, and a warm-up starts there."""
_WARMING = 0.1
"""The share of the updates that a warm-up takes."""


@dataclass(frozen=True)
class Schedule:
    title: str | None
    """As Keras calls it, or would. None where the rate does not change."""
    phrase: str
    """Its name in a race."""
    formula: str
    share: Callable[[Array], Array]
    """Of the highest rate, from the share p of the updates that are done."""


def _cosine(done: Array) -> Array:
    return _LAST_SHARE + (1 - _LAST_SHARE) * (1 + np.cos(np.pi * done)) / 2


def _exponential(done: Array) -> Array:
    return _LAST_SHARE**done


def _step(done: Array) -> Array:
    return 0.1 ** np.floor(3 * done)


def _warmup(done: Array) -> Array:
    rising = _LAST_SHARE + (1 - _LAST_SHARE) * done / _WARMING
    return np.where(done < _WARMING, rising, _cosine((done - _WARMING) / (1 - _WARMING)))


SCHEDULES = {
    "constant": Schedule(None, "constant rate", "1", np.ones_like),
    "cosine": Schedule("CosineDecay", "cosine decay", "0.01 + 0.99 (1 + cos(π p)) / 2", _cosine),
    "exponential": Schedule("ExponentialDecay", "exponential decay", "0.01ᵖ", _exponential),
    "step": Schedule("StepDecay", "step decay", "1, 0.1 and 0.01, each for a third of the run", _step),
    "warmup": Schedule("WarmupCosineDecay", "warm-up", "0.01 + 9.9 p up to p = 0.1, and then as cosine", _warmup),
}
