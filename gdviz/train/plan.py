"""One training of a model, from its plan to its run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array
from gdviz.maths.data import Data
from gdviz.maths.objective import Objective
from gdviz.maths.optimizers import Momentum
from gdviz.run.run import Run
from gdviz.train import choices, leaps, loop, races, stopping
from gdviz.train.batches import Batches
from gdviz.train.method import Method
from gdviz.train.problem import Problem, make_problem
from gdviz.train.races import Request

# The most steps that a run of automatic length takes.
_MOST_STEPS, _SEPARABLE_STEPS, _NETWORK_STEPS = 600_000, 3000, 2000
_QUICK_STEPS, _QUICK_QUADRATIC_STEPS = 50_000, 200_000
_LEAPING_CONDITION = 1e7
"""Past this, even the best momentum takes tens of thousands of steps."""
_MOST_WORK, _FEWEST_STEPS = 3_000_000_000, 300
"""Loss values that such a run may compute, some seconds' worth, and the steps that it gets however large the data."""
_LONG_TABLE = 1000
"""Tutorials take single samples in data order. Past this many rows, the rate that is safe for that would crawl."""
_SLOW_CONDITION = 1000
_SCALE_OPTIONS = {"raw": "none", "standardized": "standard", "min-max scaled": "minmax"}


@dataclass(frozen=True)
class Plan:
    request: Request
    problem: Problem
    method: Method
    start: Array
    shape: choices.Shape | None
    batch: int
    shuffle: bool
    seed: int
    updates: int
    stop: stopping.Stop | None
    chosen: list[str]
    """What gdviz picked, in words."""

    def train(self) -> Run:
        data, scaling, objective = self.problem.data, self.problem.scaling, self.problem.objective
        model, rule = objective.model, self.method.rule
        rates, settings = self.method.rates(self.updates)
        if (
            self.updates > _MOST_STEPS
            and _can_leap(self.problem, self.method, self.batch)
            and isinstance(rule, Momentum)
        ):
            trained_by = leaps.train(objective, rule, self.method.lr, self.start, self.updates, self.stop)
            note = "Kept snapshots at growing intervals, to stay within memory and time."
        else:
            trained_by = loop.train(self._job(rates))
            note = f"Kept one snapshot in {self._thinning()}, evenly, to stay within memory and time."
        steps, thetas, cost, updates = trained_by
        params, trained = model.split(thetas, data), None
        if model.has_weights and scaling.changes_anything:
            trained = {f"{key}′": values for key, values in params.items()}
            with np.errstate(all="ignore"):
                params = model.with_bias().split(model.in_data_units(thetas, scaling), data)
        run = Run(
            steps,
            params,
            cost,
            None if data.test_y is None else Objective(model, objective.loss, data, scaling, test=True)(thetas),
            trained=trained,
            data=data,
            scaling=scaling if scaling.changes_anything else None,
            model=model.spec,
            loss=objective.loss,
            settings=replace(
                settings, batch_size=self.batch, seed=self.seed, proximal=_is_proximal(objective, self.method)
            ),
            updates=updates,
            penalty=objective.penalty,
        )
        return run.noted(note) if updates is None else run

    def _job(self, rates: Callable[[Array], Array]) -> loop.Job:
        objective, rule, batches = self.problem.objective, self.method.rule, None
        if self.batch < len(objective.targets):
            batches = Batches(objective.inputs, objective.targets, self.batch, shuffle=self.shuffle, seed=self.seed)
        penalty, is_proximal = objective.penalty_of_a_batch(self.batch), _is_proximal(objective, self.method)
        followed = objective.with_penalty(penalty.smooth_part if is_proximal else penalty)
        gradient = followed.gradient if batches is None else followed.batch_gradient
        descent: loop.Descent
        if rule is not None and is_proximal:
            descent = loop.ProximalDescent(rule, self.start, gradient, penalty.l1 * objective.weight_mask)
        else:
            descent = self.method.descent(self.start, gradient)
        return loop.Job(descent, objective, self.start, rates, self.updates, self.stop, self._thinning(), batches)

    def was_cut_short(self, run: Run) -> bool:
        return self.stop is not None and bool(run.steps[-1] == self.updates)

    def options_to_repeat(self, run: Run) -> dict[str, Any]:
        """With every choice spelled out that an option can spell. The others are made again in the same way."""
        loss = self.problem.objective.loss
        options: dict[str, Any] = {
            "model": self.request["model"] and run.model,
            "loss": self.request["loss"] and (loss.spec if loss.factor == 1 else self.request["loss"]),
            **{name: self.request[name] for name in ("degree", "l1", "l2")},
            "scale": _SCALE_OPTIONS.get(self.problem.scaling.name),
        }
        per_epoch = math.ceil(len(self.problem.data.y) / self.batch)
        epochs, part_of_an_epoch = divmod(int(run.steps[-1]), per_epoch)
        options |= self.method.options(None if part_of_an_epoch else epochs)
        if per_epoch > 1:
            options |= {"batch_size": self.batch, "shuffle": self.shuffle}
        return options | {"init": self.request["init"], "seed": self.seed or None}

    def _thinning(self) -> int:
        """Each snapshot takes memory and, after a mini-batch, a pass over all the data for its cost."""
        objective, most = self.problem.objective, limits.capacity_for(16 * len(self.start))
        if self.batch < len(objective.targets):
            most = min(most, max(200, _MOST_WORK // 10 // objective.work))
        elif self.stop is not None and len(self.start) < 40:
            # A run of automatic length usually stops long before its limit, and even all of it would fit.
            return 1
        return math.ceil(self.updates / most)


def make_plan(data: Data, request: Request, *, raw: bool = False) -> Plan:
    """With `raw`, the scaling that the user left open is chosen to be none."""
    method = Method.checked(request)
    problem = make_problem(data, {**request, "scale": "none"} if raw else request)
    seed, shuffle = int(request["seed"]), request["shuffle"]
    objective, rows = problem.objective, len(problem.data.y)
    size = None if str(request["batch_size"]).lower() == "full" else request["batch_size"]
    batch = min(rows, races.positive(size, "batch_size", int) or rows)
    per_epoch = math.ceil(rows / batch)
    if shuffle is None:
        shuffle = batch > 1 or (rows > _LONG_TABLE and method.lr is None)
    chosen = list(method.open_choices)
    if request["init"] is None:
        chosen.append("start")
    if request["scale"] is None:
        chosen.append("scaling")
    start = problem.start(request["init"], seed)
    shape = choices.shape_of(objective, start) if objective.is_solvable and chosen else None
    most, is_open = _most_updates(problem, batch, len(start)), method.optimizer is None and method.lr is None
    if shape and problem.is_about_the_answer and batch == rows and is_open:
        condition = choices.condition_on_the_way(objective, shape)
        if condition > _LEAPING_CONDITION and _can_leap(problem, method, batch):
            most = limits.UPDATES
        method = method.accelerated(condition, most)
    elif shape and request["scale"] is None and batch == rows and len(start) > 2:
        method = method.for_ravine(shape)
    if method.optimizer is None and not objective.is_solvable:
        method = replace(method, optimizer="adam")
    method = method.completed(shape, rows=rows, batch=batch, shuffled=shuffle, summed=objective.loss.is_summed(rows))
    if method.epochs is None:
        updates, stop = most, _stop(problem, method, start, shape, per_epoch)
    else:
        updates, stop = method.epochs * per_epoch, None
        limits.require_within(updates, limits.UPDATES, "updates", "Use fewer epochs.")
    return Plan(request, problem, method, start, shape, batch, shuffle, seed, updates, stop, chosen)


def _is_proximal(objective: Objective, method: Method) -> bool:
    """How far to shrink depends on the optimizer's rule. Without one, the penalty's slope joins the gradient."""
    return objective.penalty.l1 > 0 and method.rule is not None and method.rule.takes_proximal_steps


def _can_leap(problem: Problem, method: Method, batch: int) -> bool:
    """Whether every update with momentum would be the same linear map."""
    objective = problem.objective
    is_linear = objective.quadratic and not objective.penalty.l1 and batch == len(objective.targets)
    is_steady = method.schedule is None and not callable(method.lr) and isinstance(method.optimizer, str | None)
    return problem.is_about_the_answer and is_linear and is_steady


def _most_updates(problem: Problem, batch: int, size: int) -> int:
    objective, most = problem.objective, _MOST_STEPS
    if not objective.is_solvable:
        most = _NETWORK_STEPS
    elif problem.is_about_the_answer:
        most = _QUICK_QUADRATIC_STEPS if objective.quadratic else _QUICK_STEPS
    elif objective.loss.for_classes and objective.optimum is None:
        most = _SEPARABLE_STEPS
    # The gradient of a quadratic cost takes no pass over the rows.
    rows = size if objective.quadratic and batch == len(objective.targets) else batch
    return int(np.clip(_MOST_WORK // (rows * size), _FEWEST_STEPS, most))


def _stop(problem: Problem, method: Method, start: Array, shape: choices.Shape | None, per_epoch: int) -> stopping.Stop:
    objective = problem.objective
    smooth = shape is not None and per_epoch == 1 and method.steps_follow_the_slope and objective.loss.is_smooth
    slow = shape is not None and shape.condition > _SLOW_CONDITION
    arrived = stopping.arrival(objective, problem.scaling, start, slow=slow)
    if problem.is_about_the_answer and objective.is_solvable and objective.optimum is None:
        arrived = stopping.arrival_by_cost(objective, start)
    elif _is_proximal(objective, method) and objective.optimum is not None:
        arrived = stopping.with_its_zeros(arrived, objective)
    return stopping.rule(arrived, patience=None if smooth else int(np.clip(6 * per_epoch, 120, 3000)))
