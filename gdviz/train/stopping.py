"""When a run of automatic length ends."""

from collections.abc import Callable

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.data import Scaling
from gdviz.maths.models.base import Model
from gdviz.maths.objective import Objective

Arrived = Callable[[Array, Array], Array]
"""From thetas and costs, which snapshots have reached the answer."""
Stop = Callable[[Array, Array], int | None]
"""From the thetas and costs so far, how many snapshots to end with, or None to go on."""
_FEWEST_STEPS = 12


def arrival(objective: Objective, scaling: Scaling, start: Array, *, slow: bool) -> Arrived:
    model, optimum = objective.model, objective.optimum
    first = objective(start[None])[0]
    if not model.is_weighted_sum:
        return lambda _, cost: cost < first * 0.002
    least = objective(objective.lowest[None])[0]
    if optimum is None:
        allowed = 0.02 if objective.loss.for_classes else 1e-4 * least + 1e-10 * first
        return lambda _, cost: cost <= least + allowed
    goal = model.in_data_units(optimum[None], scaling)[0]
    # Where steps are cheap, go on until every digit on screen is right.
    share, floor = 2e-3, 1e-6
    if objective.quadratic:
        share, floor = (5e-4, 1e-6) if slow else (3e-5, 1e-8)
    allowed_gap = share * np.abs(goal) + floor * _reach(model, scaling, optimum - start)

    def arrived(thetas: Array, cost: Array) -> Array:
        close = (np.abs(model.in_data_units(thetas, scaling) - goal) <= allowed_gap).all(axis=1)
        return close & (cost <= least * 1.001 + first * 1e-11)

    return arrived


def _reach(model: Model, scaling: Scaling, distance: Array) -> Array:
    """How much each coefficient changes over a move of this length."""
    moves = np.vstack([np.zeros(len(distance)), np.eye(len(distance)) * np.linalg.norm(distance)])
    coefficients = model.in_data_units(moves, scaling)
    return np.abs(coefficients[1:] - coefficients[0]).max(axis=0)


def rule(arrived: Arrived, *, patience: int | None) -> Stop:
    """Stop on arrival, on a clear divergence, or once the run only jitters, which is first asked after `patience`."""

    def stop(thetas: Array, cost: Array) -> int | None:
        with np.errstate(all="ignore"):
            there = arrived(thetas, cost)
            # Momentum swings through the answer, so it has to stay for a few steps.
            stayed = there & np.roll(there, 1) & np.roll(there, 2)
            done = stayed | ~(np.abs(cost) < 1e8 * max(abs(cost[0]), 1e-300 if cost[0] else 1))
        done[:_FEWEST_STEPS] = ~np.isfinite(cost[:_FEWEST_STEPS])
        ends = [int(done.argmax()) + 1] if done.any() else []
        length = patience
        while length and length <= min([len(cost), *ends]):
            if _jitters(thetas[:length], cost[:length]):
                return length + 1
            length = int(length * 1.25)
        return ends[0] if ends else None

    return stop


def _jitters(thetas: Array, cost: Array) -> bool:
    """Over the last third of the run, the parameters went nowhere and the cost did not fall."""
    span = max(1, len(cost) // 6)
    earlier, later = slice(-2 * span, -span), slice(-span, None)
    if cost[later].min() > cost[0] and cost[later].mean() > cost[earlier].mean():
        return False
    drift = np.abs(thetas[later].mean(axis=0) - thetas[earlier].mean(axis=0))
    swings = thetas[earlier].std(axis=0), thetas[later].std(axis=0)
    return bool((drift <= swings[1]).all() and (swings[1] >= 0.7 * swings[0]).all())
