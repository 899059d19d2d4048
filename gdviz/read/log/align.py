"""Which value of the cost each value of another series goes with."""

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.messages import tell, warn
from gdviz.read.log.series import Series, counted, seldom_repeats


def weights_beside(cost: Series, weights: Series, unit: str) -> Array:
    """For each cost, the index of the weights at the same step, or -1."""
    partners, distances = _partners(cost, weights, unit)
    beside = np.full(len(cost), -1)
    # Weights in the cost's own record win over those that only share its step.
    for chosen in (distances == 0, cost.places[partners] == weights.places):
        beside[partners[chosen]] = np.flatnonzero(chosen)
    return beside


def tests_beside(cost: Series, test: Series, unit: str, name: str) -> Array | None:
    """A test cost for each cost, or NaN. A run has no step without a cost, so one from between goes to the nearest."""
    test = test.take(~np.isnan(test.values))
    partners, distances = _partners(cost, test, unit)
    # Of several for one cost, the nearest comes last, and so stays.
    order = np.argsort(-distances, kind="stable")
    order = order[np.isfinite(distances[order])]
    beside = np.full(len(cost), -1)
    beside[partners[order]] = order
    drawn = beside[beside >= 0]
    if moved := int((distances[drawn] > 0).sum()):
        tell(f"{name}: no cost was logged at the step of {counted(moved, 'test cost')}. Each is drawn at the nearest.")
    if len(drawn) < len(test):
        warn(f"{name}: left out {len(test) - len(drawn):,} of {len(test):,} test costs with no step of their own.")
    return np.where(beside >= 0, test.values[beside], np.nan) if len(drawn) else None


def _partners(cost: Series, other: Series, unit: str) -> tuple[Array, Array]:
    """For each of the other's values, the index of the nearest cost, and how many counts away that is."""
    in_file_order = np.argsort(cost.places, kind="stable")
    above = np.searchsorted(cost.places[in_file_order], other.places, side="right") - 1
    partners = in_file_order[above.clip(min=0)]
    is_together = cost.places[partners] == other.places
    ours, theirs = _shared_count(cost, other, unit)
    if ours is None or theirs is None:
        if len(cost) == len(other) and not is_together.any():
            return in_file_order, np.zeros(len(other))
        # Only the order in the file is left to go by, and that says nothing of a list that stands apart.
        is_apart = len(other) > 1 and (above[0] == len(cost) - 1 or above[-1] < 0)
        return partners, np.full(len(other), np.inf if is_apart else 0)
    if np.array_equal(ours, theirs):
        return np.arange(len(other)), np.zeros(len(other))

    # Where the count starts again, it tells only which of the two neighbours in the file is meant.
    following = np.searchsorted(ours, theirs, side="right") if (np.diff(ours) >= 0).all() else partners + 1
    neighbours = np.clip([following - 1, following], 0, len(cost) - 1)
    distances = np.abs(ours[neighbours] - theirs)
    nearest = distances.argmin(axis=0).choose(neighbours)
    return np.where(is_together, partners, nearest), np.where(is_together, 0, distances.min(axis=0))


def _shared_count(cost: Series, other: Series, unit: str) -> tuple[Array | None, Array | None]:
    """The same counter in both series. One may say "iter" where the other says "step"."""
    units = [(unit, unit), ("step", "step"), ("iteration", "iteration")]
    synonyms = [("iteration", "step"), ("step", "iteration"), ("batch", "step"), ("batch", "iteration")]
    units += [(ours, theirs) for ours, theirs in synonyms if theirs not in cost.counts]
    restarting = []
    for our_unit, their_unit in [*units, ("epoch", "epoch")]:
        ours, theirs = cost.full_count(our_unit), other.full_count(their_unit)
        if ours is None or theirs is None:
            continue
        if our_unit != "epoch" and (np.diff(ours) < 0).any():
            restarting.append((ours, theirs))
        elif our_unit == "epoch" or seldom_repeats(theirs):  # One that repeats counts the validation's own batches.
            return ours, theirs
    return restarting[0] if restarting else (None, None)
