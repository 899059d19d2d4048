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
_NO_COST, SEPARATED = 1e-6, 0.02
"""Classes that can be separated have a least log loss under the first, and look separated at the second."""
_NO_DRIFT = 1e-5
"""Of the widest swing. A parameter that does not swing itself may still creep by this much."""
_NEAR_THE_LEVEL = 0.005
"""Where only some can, the cost falls for ever towards a level above 0. A run ends within this share of that."""


def arrival(objective: Objective, scaling: Scaling, start: Array, *, slow: bool) -> Arrived:
    model, optimum = objective.model, objective.optimum
    first = objective(start[None])[0]
    if not objective.is_solvable:
        return lambda _, cost: cost < first * 0.002
    least = objective(objective.lowest[None])[0]
    if optimum is None:
        allowed = SEPARATED if objective.loss.for_classes else 1e-4 * least + 1e-10 * first
        return lambda _, cost: cost <= least + allowed

    def coefficients(thetas: Array) -> Array:
        return model.in_data_units(model.centred(thetas, objective.inputs), scaling)

    goal = coefficients(optimum[None])[0]
    # Where steps are cheap, go on until every digit on screen is right.
    share, floor = 2e-3, 1e-6
    if objective.quadratic:
        share, floor = (5e-4, 1e-6) if slow else (3e-5, 1e-8)
    allowed_gap = share * np.abs(goal) + floor * _reach(model, scaling, optimum - start)

    def arrived(thetas: Array, cost: Array) -> Array:
        close = (np.abs(coefficients(thetas) - goal) <= allowed_gap).all(axis=1)
        return close & (cost <= least * 1.001 + first * 1e-11)

    return arrived


def arrival_by_cost(objective: Objective, start: Array) -> Arrived:
    """For a cost that has many minima, or only a level that it falls towards."""
    first, least = objective(np.array([start, objective.lowest]))
    allowed = 1e-7 * least + 1e-10 * first
    if objective.falls_for_ever:
        allowed = SEPARATED if least < _NO_COST else _NEAR_THE_LEVEL * least
    return lambda _, cost: cost <= least + allowed


def with_its_zeros(arrived: Arrived, objective: Objective) -> Arrived:
    """A lasso has arrived only once the weights that it drops are exactly 0."""
    dropped = ~objective.free_at_lowest
    return lambda thetas, cost: arrived(thetas, cost) & ~thetas[:, dropped].any(axis=1)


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
    return bool((drift <= swings[1] + _NO_DRIFT * swings[1].max()).all() and (swings[1] >= 0.7 * swings[0]).all())
