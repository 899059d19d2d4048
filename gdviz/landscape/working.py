"""The arithmetic of each update, offered only where it reproduces the recorded path."""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array
from gdviz.landscape.divergence import course_of
from gdviz.landscape.memo import per_run
from gdviz.landscape.objective import objective_of
from gdviz.landscape.terrain import full_cost
from gdviz.landscape.window import Cost
from gdviz.models.linear import Linear
from gdviz.models.rules import RULES, Rule, Terms
from gdviz.numbers import round_to
from gdviz.run import Run

_MOST_WORK = 200_000_000


@dataclass(frozen=True)
class Working:
    rule: Rule
    terms: Terms
    """Constants, or arrays with one row for each update."""


def slopes(cost: Cost, points: Array, step: Array) -> Array:
    """The gradient at each point, by central differences."""
    with np.errstate(all="ignore"):
        return np.column_stack([cost(points + nudge) - cost(points - nudge) for nudge in np.diag(step)]) / (2 * step)


@per_run
def working_of(run: Run) -> Working | None:
    if len(run) < 2 or (np.diff(run.steps) != 1).any():
        return None
    gradient, settings = _gradients(run), run.settings
    rule = RULES.get(settings.optimizer or "sgd")
    if gradient is None or rule is None:
        return None
    before, after = run.thetas[:-1], run.thetas[1:]
    with np.errstate(all="ignore"):
        if run.updates is not None:
            rate = run.updates.lr[:, None]
        else:
            # A loop that states no rate shows it in its first step, if it is plain descent.
            guess = (before[0] - after[0]) @ gradient[0] / (gradient[0] @ gradient[0])
            rate = np.full((len(before), 1), settings.lr or round_to(guess, 4))
        terms = rule.work(before, gradient, rate, settings.config)
        checked = slice(max(1, course_of(run).watched - 1))
        moves = np.abs(after - before)[checked]
        allowed = 1e-3 * moves + 1e-5 * moves.max(axis=0) + 1e-6 * np.abs(after[checked])
        if not (np.abs(terms["theta1"] - after)[checked] <= allowed).all():
            return None
    return Working(rule, terms | {"theta": before, "theta1": after, "g": gradient, "lr": rate})


def _gradients(run: Run) -> Array | None:
    if run.updates is not None:
        return run.updates.gradient
    objective, before = objective_of(run), run.thetas[:-1]
    with np.errstate(all="ignore"):
        if objective is not None and objective.quadratic:
            return objective.gradient(before)
        if objective is not None and isinstance(objective.model, Linear):
            affordable = objective.work * len(before) < _MOST_WORK and len(before) < 50_000
            return np.array([objective.gradient(theta) for theta in before]) if affordable else None
    cost = full_cost(run) if run.surface else None
    return slopes(cost, before, np.ptp(run.surface.window, axis=0) * 1e-4) if cost and run.surface else None
