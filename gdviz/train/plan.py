"""One training of a model, from its plan to its run."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array
from gdviz.maths.data import Data
from gdviz.maths.objective import Objective
from gdviz.run.run import Run
from gdviz.train import choices, loop, races, stopping
from gdviz.train.batches import Batches
from gdviz.train.method import Method
from gdviz.train.problem import Problem, make_problem
from gdviz.train.races import Request

# The most steps that a run of automatic length takes.
_MOST_STEPS, _SEPARABLE_STEPS, _NETWORK_STEPS = 600_000, 3000, 2000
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
        model, every = objective.model, self._thinning()
        rates, settings = self.method.rates(self.updates)
        batches = None
        if self.batch < len(data.y):
            batches = Batches(objective.inputs, objective.targets, self.batch, shuffle=self.shuffle, seed=self.seed)
        gradient = objective.gradient if batches is None else objective.batch_gradient
        descent = self.method.descent(self.start, gradient)
        job = loop.Job(descent, objective, self.start, rates, self.updates, self.stop, every, batches)
        steps, thetas, cost, updates = loop.train(job)
        params, trained = model.split(thetas, data), None
        if model.is_weighted_sum and scaling.changes_anything:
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
            settings=replace(settings, batch_size=self.batch, seed=self.seed),
            updates=updates,
        )
        if every == 1:
            return run
        return run.noted(f"Kept one snapshot in {every}, evenly, to stay within memory and time.")

    def was_cut_short(self, run: Run) -> bool:
        return self.stop is not None and bool(run.steps[-1] == self.updates)

    def options_to_repeat(self, run: Run) -> dict[str, Any]:
        """With every choice spelled out that an option can spell. The others are made again in the same way."""
        options: dict[str, Any] = {
            "model": self.request["model"] and run.model,
            "loss": self.request["loss"] and self.problem.objective.loss.spec,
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
    shape = choices.shape_of(objective, start) if objective.model.is_weighted_sum and chosen else None
    if shape and request["scale"] is None and batch == rows and len(start) > 2:
        method = method.for_ravine(shape)
    if method.optimizer is None and not objective.model.is_weighted_sum:
        method = replace(method, optimizer="adam")
    method = method.completed(shape, rows=rows, batch=batch, shuffled=shuffle)
    if method.epochs is None:
        updates = _most_updates(objective, batch, len(start))
        stop = _stop(problem, method, start, shape, per_epoch)
    else:
        updates, stop = method.epochs * per_epoch, None
        limits.require_within(updates, limits.UPDATES, "updates", "Use fewer epochs.")
    return Plan(request, problem, method, start, shape, batch, shuffle, seed, updates, stop, chosen)


def _most_updates(objective: Objective, batch: int, size: int) -> int:
    most = _MOST_STEPS
    if not objective.model.is_weighted_sum:
        most = _NETWORK_STEPS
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
    return stopping.rule(arrived, patience=None if smooth else int(np.clip(6 * per_epoch, 120, 3000)))
