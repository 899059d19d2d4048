"""`gdviz.fit`: the built-in trainer."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Never, Unpack, overload

import numpy as np

from gdviz.base.arguments import ArrayLike
from gdviz.base.arrays import require
from gdviz.base.declared import declared, spell_out, with_defaults
from gdviz.base.messages import tell
from gdviz.base.spelling import spelled
from gdviz.maths.data import Data
from gdviz.read.arguments import ColumnChoice, ReadingOptions, TableLike
from gdviz.read.points import array_data, table_data
from gdviz.run.run import Run
from gdviz.train import races
from gdviz.train.arguments import FitKeywords, FitOptions
from gdviz.train.holdout import held_back, share_in
from gdviz.train.method import checked_for_a_race
from gdviz.train.plan import TrainingPlan, make_plans
from gdviz.train.problem import make_problem, may_be_classes
from gdviz.train.report import report

_NARROWEST_RAW_RAVINE = 8000
"""Past this condition number, plain descent needs more steps than a trial gets, so it is not even tried."""
_NEAR_LEAST_COST = 1.01
"""A trial has converged if its cost is within this factor of the least."""
_NEAR_ZERO_COST = 1e-7
"""Where the least cost is 0, a trial has converged at this share of its first cost."""


@overload
def fit(
    data: TableLike | ArrayLike | None = None,
    y: str | int | ArrayLike | None = None,
    *,
    x: ColumnChoice | ArrayLike | None = None,
    **options: Unpack[FitKeywords[Never]],
) -> Run: ...


@overload
def fit(
    data: TableLike | ArrayLike | None = None,
    y: str | int | ArrayLike | None = None,
    *,
    x: ColumnChoice | ArrayLike | None = None,
    **options: Unpack[FitKeywords[int]],
) -> list[Run]: ...


@spell_out(FitKeywords)
def fit(
    data: TableLike | ArrayLike | None = None,
    y: str | int | ArrayLike | None = None,
    *,
    x: ColumnChoice | ArrayLike | None = None,
    **options: Unpack[FitKeywords[Any]],
) -> Run | list[Run]:
    """Train a model by gradient descent, and return its run. Whatever is not given is chosen from the data.

    A list in `model`, `activation`, `loss`, `degree`, `l1`, `l2`, `optimizer`, `lr`, `momentum`, `schedule`,
    `batch_size`, `scale` or `init` makes a race, and returns a list.

    Args:
        data: A data frame or a table file. Or the values of x, as in `fit(x, y)`.
        y: The table's y column, by name or by number from 1. Or a number or a class label for each point.
        x: The table's x column, or a list of them. Or a value or a row of features for each point. Dates work too.

    Example:
        >>> run = gdviz.fit("houses.csv", x=["area", "rooms"], y="price", test=0.2)
        >>> race = gdviz.fit([1, 2, 3, 4], [3.1, 4.9, 7.2, 8.8], optimizer=["sgd", "adam"])
    """
    options = checked_for_a_race(with_defaults(options, FitKeywords))
    seed, share = options["seed"], share_in(options["test"])
    require(isinstance(seed, int | np.integer) and seed >= 0, "seed must be a whole number, 0 or more.")
    points = _points(data, x, y, options, None if share else options["test"])
    if share:
        points, options["test"] = held_back(points, share, seed), share
    runs = _train(points, options)
    if options["model"] is None and options["loss"] is None and may_be_classes(points):
        tell(
            f"{points.y_name!r} has just {len(points.label_values())} values, all whole numbers. "
            f"If they are classes, give {spelled('model', 'softmax')}."
        )
    return runs if len(runs) > 1 or races.has_a_list(options, FitOptions) else runs[0]


def _points(data: Any, x: Any, y: Any, options: Mapping[str, Any], test: Any) -> Data:
    """Tell a table with the names of its columns from the values of x and y."""
    reading = {name: options[name] for name in declared(ReadingOptions)}
    is_a_name = y is None or isinstance(y, str | int | np.integer)
    if data is not None and (x is not None or is_a_name or isinstance(data, str | os.PathLike)):
        is_values = isinstance(data, list | tuple | np.ndarray)
        require(not is_values, "Give the values of x and y, as in fit(x, y), or a table with the names of its columns.")
        return table_data(data, reading | {"x": x, "y": y}, options, test)
    x = data if x is None else x
    require(
        x is not None and not isinstance(x, str) and not is_a_name,
        'Give a table and its columns, as in fit(frame, x="area", y="price"), or values, as in fit(x, y).',
    )
    return array_data(x, y, reading, options, test)


def _train(data: Data, options: FitOptions[Any]) -> list[Run]:
    init = options["init"]
    size = 0 if init is None else _size_of_first_model(options, data)
    requests = races.requests(options, FitOptions, races.starts(init, size))
    # Every plan is made, and so checked, before any training starts.
    plans, runs = make_plans(data, requests), []
    if all(map(_may_stay_unscaled, plans)):
        trials = _converged_trials(make_plans(data, [{**request, "epochs": None} for request in requests], raw=True))
        if trials and options["epochs"] is None:
            plans, runs = [plan for plan, _ in trials], [run for _, run in trials]
        elif trials:
            plans = make_plans(data, requests, raw=True)
    return _finished(plans, runs or [plan.train() for plan in plans], str(options["name"]))


def _finished(plans: list[TrainingPlan], runs: list[Run], name: str) -> list[Run]:
    """Bring the runs to one length, name them and report them. Each has so far ended where it would on its own."""
    pairs, finished = list(zip(plans, runs, strict=True)), []
    unfinished = [plan.hit_step_limit(run) and plan.problem.is_known_to_converge for plan, run in pairs]
    for (plan, run), is_unfinished, length in zip(pairs, unfinished, races.extensions(runs, unfinished), strict=True):
        settled_at = None
        if plan.stop and length and (longer := plan.extended_to(length)):
            settled_at = None if plan.hit_step_limit(run) else int(run.steps[-1])
            plan, run = longer, longer.train()
        finished.append(replace(run, name=name))
        repeat = plan.options_to_repeat(run, in_a_race=len(runs) > 1)
        report(finished[-1], plan.chosen, repeat, unfinished=is_unfinished, settled_at=settled_at)
    return finished


def _size_of_first_model(options: FitOptions[Any], data: Data) -> int:
    first = races.requests(options, FitOptions, [None])[0]
    # A network's size depends on whether y is read as classes.
    problem = make_problem(data, first)
    return problem.objective.model.size(problem.data)


def _may_stay_unscaled(plan: TrainingPlan) -> bool:
    """True if a line may be tried on x as it is, where its W and b are the surface's axes."""
    is_line = plan.problem.objective.model.is_straight and plan.problem.data.features == 1
    # A given rate or penalty applies to standardized x, so that its meaning does not hang on how a trial goes.
    return is_line and not plan.problem.prefer_fast_convergence and "rate" in plan.chosen and "scaling" in plan.chosen


def _converged_trials(plans: list[TrainingPlan]) -> list[tuple[TrainingPlan, Run]]:
    """Return each plan with its run if all converge in time, and otherwise none: a race must stay on one surface."""
    trials = []
    for plan in plans:
        objective = plan.problem.objective
        if plan.bowl is None or plan.bowl.condition > _NARROWEST_RAW_RAVINE:
            return []
        trial = plan if plan.stop is None else replace(plan, updates=min(plan.updates, plan.quick_updates))
        run, least = trial.train(), objective(objective.lowest[None])[0]
        if trial.hit_step_limit(run) or not run.cost[-1] <= least * _NEAR_LEAST_COST + run.cost[0] * _NEAR_ZERO_COST:
            return []
        trials.append((trial, run))
    return trials
