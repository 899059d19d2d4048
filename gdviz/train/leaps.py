"""Millions of updates in a moment, for the ravine of a high polynomial.

On a quadratic cost, an update with momentum is a linear map of the distance and the velocity along each principal
direction. A power of that map makes many updates at once, and lands where they would.
"""

from functools import cache

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.objective import Objective
from gdviz.maths.optimizers import Momentum
from gdviz.run.parts import Updates
from gdviz.train.loop import Trained
from gdviz.train.stopping import Stop

_SNAPSHOTS_OF_A_STRIDE = 250
"""After this many, the stride doubles."""
_MOST_KEPT_STEPS, _MOST_KEPT_VALUES = 55_000, 4_000_000
"""A run within both keeps every snapshot, which the update panel needs."""


def train(objective: Objective, rule: Momentum, lr: float, start: Array, updates: int, stop: Stop | None) -> Trained:
    one_update, directions = _one_update(objective, rule, lr)

    @cache
    def leap(stride: int) -> Array:
        return np.linalg.matrix_power(one_update, stride)

    first = directions @ (start - objective.lowest)
    state, steps, distances = np.column_stack([first, 0 * first])[..., None], [0], [first]
    with np.errstate(all="ignore"):
        while steps[-1] < updates:
            stride = min(2 ** (len(steps) // _SNAPSHOTS_OF_A_STRIDE), updates - steps[-1])
            state = leap(stride) @ state
            steps.append(steps[-1] + stride)
            distances.append(state[:, 0, 0])
        thetas = start + (np.array(distances) - first) @ directions
    cost = objective(thetas)
    end = None if stop is None else stop(thetas, cost)
    last = steps[:end][-1]
    if last <= _MOST_KEPT_STEPS and last * len(start) <= _MOST_KEPT_VALUES:
        return _every_step(objective, rule, lr, start, last)
    return Trained(np.array(steps)[:end], thetas[:end], cost[:end], None)


def _every_step(objective: Objective, rule: Momentum, lr: float, start: Array, updates: int) -> Trained:
    """With no snapshot left out. A leap as long as the path so far, from each of its states, doubles the path."""
    leap, directions = _one_update(objective, rule, lr)
    first = directions @ (start - objective.lowest)
    states = np.column_stack([first, 0 * first])[..., None]
    while (done := states.shape[-1]) <= updates:
        states, leap = np.concatenate([states, leap @ states[..., : updates + 1 - done]], axis=-1), leap @ leap
    thetas = start + (states[:, 0].T - first) @ directions
    between = Updates(objective.gradient(thetas[:-1]), np.full(updates, lr))
    return Trained(np.arange(updates + 1), thetas, objective(thetas), between)


def _one_update(objective: Objective, rule: Momentum, lr: float) -> tuple[Array, Array]:
    """The map of the distance and the velocity along each principal direction, and those directions."""
    curvatures, directions = objective.principal_curvatures()
    ones, zeros = np.ones(len(directions)), np.zeros(len(directions))
    from_distance, from_velocity = rule.step(ones, curvatures, lr, zeros), rule.step(zeros, zeros, lr, ones)
    return np.array([from_distance, from_velocity]).T, directions
