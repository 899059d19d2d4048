"""Costs at some parameters, how exactly each is known, and how much they can prove."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array, early_indices
from gdviz.run.run import Run

SINGLE_PRECISION = 6e-7
"""A few units in the last place of a 32-bit float, as a share of its value."""
_MOST_SNAPSHOTS = 24
_MOST_LOSS_VALUES = 8_000_000
"""On a large table, fewer snapshots are checked, so that one formula takes about this many losses."""
_UNEVEN_STEP = 8
"""With momentum or small batches, one update may change the cost this many times as much as the average one."""


class Timing(Enum):
    """When a cost was taken, against the weights that were kept beside it."""

    ON_TIME = auto()
    BEFORE_UPDATE = auto()
    """One update earlier, in a descent that flattens steadily."""
    NEAR_UPDATE = auto()
    """One update earlier, in any descent. This says the least."""


@dataclass(frozen=True)
class Costs:
    """What each snapshot's own cost must have been, give or take its doubt. An infinite doubt says nothing."""

    values: Array
    doubt: Array


@dataclass(frozen=True, eq=False)
class Evidence:
    thetas: Array
    theta_doubt: Array
    costs: dict[Timing, Costs]
    every_update: bool = False
    """Whether no update lies between the snapshots, so that even a delayed cost is known exactly."""

    def _rivals(self, usable: Array, cost: Array) -> Array:
        """The terms of a quadratic cost along these parameters (1, u, v, u², uv...), each as large as it could be."""
        thetas, typical, rise = self.thetas[usable], np.quantile(np.abs(cost), 0.5, method="lower"), np.ptp(cost)
        moves = (thetas - thetas[cost.argmin()]) / (np.abs(thetas).max(axis=0) + 1e-300)
        left, spreads, _ = np.linalg.svd(moves, full_matrices=False)
        directions = (left * spreads)[:, :3]
        directions *= np.sqrt(rise) / (np.abs(directions).max() + 1e-300)
        roots = np.column_stack([np.full(len(cost), np.sqrt(typical)), directions])
        first, second = np.triu_indices(roots.shape[1])
        return roots[:, first] * roots[:, second]

    def bits(self, costs: Costs, doubt: Array, free: list[Array]) -> float:
        """Over every independent way in which another cost could have differed, the bits that would have shown it.

        Counting rows would overstate this. Along the floor of a ravine any quadratic cost is a parabola, so a
        formula with three `free` terms fits any number of rows there, and proves nothing.
        """
        usable = np.isfinite(doubt)
        if not usable.any():
            return 0.0
        weights = 1 / doubt[usable, None]
        rivals = self._rivals(usable, costs.values[usable]) * weights
        if free:
            absorbed = np.linalg.qr(np.column_stack(free)[usable] * weights)[0]
            rivals = rivals - absorbed @ (absorbed.T @ rivals)
        # The sharpest row counts, not their number: those of a settled run only repeat each other.
        left, spreads, _ = np.linalg.svd(rivals, full_matrices=False)
        return float(np.log2(np.maximum(spreads * np.abs(left).max(axis=0), 1)).sum())


def telling_snapshots(run: Run) -> Array:
    """A few finite snapshots from all along the run."""
    rows = 1 if run.data is None else len(run.data.y)
    count = int(np.clip(_MOST_LOSS_VALUES // rows, 8, _MOST_SNAPSHOTS))
    chosen = early_indices(min(len(run), useful_span(run).in_view + 3), count)
    sound = (np.abs(run.cost[chosen]) < 1e30) & (np.abs(run.thetas[chosen]) < 1e15).all(axis=1)
    return chosen[sound]


def exact(thetas: Array, cost: Array) -> Evidence:
    """Costs that were computed at exactly these parameters."""
    return Evidence(thetas, SINGLE_PRECISION * np.abs(thetas), {Timing.ON_TIME: Costs(cost, np.zeros(len(cost)))})


def recorded(run: Run, chosen: Array) -> list[Evidence]:
    """The snapshots of a loop that may have rounded its numbers, and may have taken each cost before its update."""
    thetas, cost = run.thetas[chosen], run.cost[chosen]
    neighbours = np.array([np.maximum(chosen - 1, 0), chosen, np.minimum(chosen + 1, len(run) - 1)])
    around, gaps = run.cost[neighbours], np.diff(run.steps[neighbours], axis=0)
    doubts = _rounding(around.ravel()).reshape(around.shape)
    costs = {
        Timing.ON_TIME: Costs(cost, doubts[1]),
        Timing.BEFORE_UPDATE: _after_a_steady_update(around, doubts, gaps),
        Timing.NEAR_UPDATE: _after_any_update(around, doubts, gaps),
    }
    rounding, precision = np.column_stack([_rounding(column) for column in thetas.T]), SINGLE_PRECISION * np.abs(thetas)
    rounded = Evidence(thetas, precision + rounding, costs, every_update=bool((gaps <= 1).all()))
    # Short numbers may also be exact, as those of a line that is moved by hand are.
    return [exact(thetas, cost), rounded] if rounding.any() or doubts.any() else [rounded]


def _after_a_steady_update(around: Array, doubts: Array, gaps: Array) -> Costs:
    """Each argument has rows for the snapshot before, this one and the next. A gap of 0 marks the first or the last.

    Plain descent on a quadratic cost is a sum of exponentials, whose ratio from step to step never falls. So the
    missed update's ratio lies between the mean ratio up to this snapshot and the mean ratio on from it.
    """
    lows, highs = np.maximum(around - doubts, 0), around + doubts
    before = np.where(gaps[0] > 0, (lows[1] / highs[0]) ** (1 / gaps[0]), 0)
    after = np.where(gaps[1] > 0, (highs[2] / lows[1]) ** (1 / gaps[1]), np.where(before <= 1, 1, np.inf))
    low, high = lows[1] * np.minimum(before, after), highs[1] * np.maximum(before, after)
    # Where the very next update was kept too, its cost is the one that is wanted.
    next_is_kept, ends_a_full_record = gaps[1] == 1, (gaps[1] == 0) & (gaps[0] == 1)
    high[ends_a_full_record] = np.inf
    return _between(np.where(next_is_kept, lows[2], low), np.where(next_is_kept, highs[2], high))


def _after_any_update(around: Array, doubts: Array, gaps: Array) -> Costs:
    # One update cannot have done more than all those between two snapshots.
    shares = np.minimum(_UNEVEN_STEP / np.maximum(gaps, 1), 1)
    changes = (np.abs(np.diff(around, axis=0)) * shares).max(axis=0)
    largest_from_here = np.maximum.accumulate(changes[::-1])[::-1]
    slack = doubts[1] + largest_from_here
    # Of the first update nothing is known, but that it goes downhill.
    first = gaps[0] == 0
    return _between(np.where(first, 0, around[1] - slack), around[1] + np.where(first, doubts[1], slack))


def _between(low: Array, high: Array) -> Costs:
    known = (np.abs(low) < 1e30) & (np.abs(high) < 1e30) & (low <= high)
    return Costs(np.where(known, (low + high) / 2, 0), np.where(known, (high - low) / 2, np.inf))


def _rounding(values: Array) -> Array:
    """Half a unit in the last place, where all the values are cut to some decimals or to some significant digits."""
    sizes = np.where(np.abs(values) < 1e30, np.abs(values), 0)
    if not sizes.any():
        return sizes
    # To some significant digits, a zero is exact.
    leading = 10.0 ** np.floor(np.log10(np.maximum(sizes, 1e-200)) + 1e-7)
    by_decimals = 10.0 ** -np.arange(13.0)[:, None] * np.ones(len(sizes))
    by_digits = 10.0 ** -np.arange(7.0)[:, None] * leading
    halves = np.zeros(len(sizes))
    for units in (by_decimals, by_digits):
        # A rounded number may since have been stored in single precision.
        whole = (np.abs(sizes - np.round(sizes / units) * units) <= 1e-7 * sizes).all(axis=1)
        if whole.any():
            halves = np.maximum(halves, units[whole.argmax()] / 2)
    return np.where(halves > SINGLE_PRECISION * sizes + 1e-200, halves, 0)
