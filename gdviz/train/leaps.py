"""Millions of updates in a moment, for the ravine of a high polynomial.

On a quadratic cost, an update with momentum is a linear map of the distance and the velocity along each principal
direction. A power of that map makes many updates at once, and lands where they would.
"""

from functools import cache

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.objective import Objective
from gdviz.maths.optimizers import Momentum
from gdviz.train.loop import Trained
from gdviz.train.stopping import Stop

_SNAPSHOTS_OF_A_STRIDE = 250
"""After this many, the stride doubles."""


def train(objective: Objective, rule: Momentum, lr: float, start: Array, updates: int, stop: Stop | None) -> Trained:
    curvatures, directions = objective.principal_curvatures()
    ones, zeros = np.ones(len(start)), np.zeros(len(start))
    from_distance, from_velocity = rule.step(ones, curvatures, lr, zeros), rule.step(zeros, zeros, lr, ones)
    one_update = np.array([from_distance, from_velocity]).T

    @cache
    def leap(stride: int) -> Array:
        return np.linalg.matrix_power(one_update, stride)

    first = directions @ (start - objective.lowest)
    state, steps, distances = np.column_stack([first, zeros])[..., None], [0], [first]
    with np.errstate(all="ignore"):
        while steps[-1] < updates:
            stride = min(2 ** (len(steps) // _SNAPSHOTS_OF_A_STRIDE), updates - steps[-1])
            state = leap(stride) @ state
            steps.append(steps[-1] + stride)
            distances.append(state[:, 0, 0])
        thetas = start + (np.array(distances) - first) @ directions
    cost = objective(thetas)
    end = None if stop is None else stop(thetas, cost)
    return Trained(np.array(steps)[:end], thetas[:end], cost[:end], None)
