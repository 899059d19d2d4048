"""`gdviz.fit`: the built-in trainer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import overload

import numpy as np

from gdviz.base.arguments import ArrayLike, BatchSize, Optimizer, Pair, Rate, Scale, Start
from gdviz.base.arrays import require
from gdviz.maths.data import make_data
from gdviz.run.run import Run
from gdviz.train import races
from gdviz.train.method import Method
from gdviz.train.plan import Plan, Request, make_plan
from gdviz.train.problem import make_problem, model_for
from gdviz.train.report import report

_MOST_RAW_STEPS = 22_000
_NARROWEST_RAW_RAVINE = 8000
"""Past this condition number, plain descent needs more steps than that, so it is not even tried."""
_MOST_TRIAL_WORK = 100_000_000
"""Loss values that a trial may compute: under a second's worth."""
_SETTLED, _SETTLED_WITHOUT_NOISE = 1.01, 1e-7
"""Within 1% of the least cost or, where that is 0, within this share of the first."""


@overload
def fit(
    x: ArrayLike,
    y: ArrayLike,
    *,
    test: Pair | None = None,
    model: str | None = None,
    loss: str | None = None,
    optimizer: Optimizer | None = None,
    lr: Rate | None = None,
    epochs: int | None = None,
    batch_size: BatchSize | None = None,
    scale: Scale | None = None,
    init: Start | None = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    shuffle: bool | None = None,
    name: str = "",
    x_name: str | Sequence[str] | None = None,
    y_name: str | None = None,
) -> Run: ...


@overload
def fit(
    x: ArrayLike,
    y: ArrayLike,
    *,
    test: Pair | None = None,
    model: str | Sequence[str] | None = None,
    loss: str | Sequence[str] | None = None,
    optimizer: Optimizer | Sequence[Optimizer] | None = None,
    lr: Rate | Sequence[Rate] | None = None,
    epochs: int | None = None,
    batch_size: BatchSize | Sequence[BatchSize] | None = None,
    scale: Scale | Sequence[Scale] | None = None,
    init: Start | Sequence[Start] | None = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    shuffle: bool | None = None,
    name: str = "",
    x_name: str | Sequence[str] | None = None,
    y_name: str | None = None,
) -> list[Run]: ...


def fit(
    x: ArrayLike,
    y: ArrayLike,
    *,
    test: Pair | None = None,
    model: str | Sequence[str] | None = None,
    loss: str | Sequence[str] | None = None,
    optimizer: Optimizer | Sequence[Optimizer] | None = None,
    lr: Rate | Sequence[Rate] | None = None,
    epochs: int | None = None,
    batch_size: BatchSize | Sequence[BatchSize] | None = None,
    scale: Scale | Sequence[Scale] | None = None,
    init: Start | Sequence[Start] | None = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    shuffle: bool | None = None,
    name: str = "",
    x_name: str | Sequence[str] | None = None,
    y_name: str | None = None,
) -> Run | list[Run]:
    """Train a model by gradient descent, and return its run. Whatever is not given is chosen from the data.

    A list in `model`, `loss`, `optimizer`, `lr`, `batch_size`, `scale` or `init` makes a race, and returns a list.

    Args:
        x: A value or a row of features for each point. Dates work too.
        y: A number or a class label for each point.
        test: An `(x, y)` pair, for the test curve.
        model: Such as "linear", "poly:3", "exponential", "logistic" or "mlp:8,8".
        loss: Such as "squared", "absolute" or "huber:1.5".
        optimizer: A name, such as "sgd", "momentum" or "adam", or a Keras optimizer.
        lr: The learning rate, or a Keras schedule. It applies to the scaled x.
        epochs: Passes over the data. By default, until the fit settles.
        batch_size: Rows in each update, or "full".
        scale: How x is scaled for training: "standard", "minmax" or "none".
        init: The weights and then b, in the data's units.
        seed: For shuffling, and for a network's first weights.
        momentum: Between 0 and 1, for the optimizers that have one.
        schedule: How the rate falls: "constant", "cosine" or "exponential".
        shuffle: By default, batches are shuffled and single samples are not.
        name: The run's name in a race.
        x_name: The label of x, or one for each column.
        y_name: The label of y.

    Example:
        >>> run = gdviz.fit([1, 2, 3, 4], [3.1, 4.9, 7.2, 8.8])
        >>> race = gdviz.fit([1, 2, 3, 4], [3.1, 4.9, 7.2, 8.8], optimizer=["sgd", "adam"])
    """
    data = make_data((x, y), test, x_name, y_name)
    require(isinstance(seed, int | np.integer) and seed >= 0, "seed must be a whole number, 0 or more.")
    lists = {"model": model, "loss": loss, "optimizer": optimizer, "lr": lr, "batch_size": batch_size, "scale": scale}
    options = {key: races.entries(value) for key, value in lists.items()}
    size = 0 if init is None else model_for(options["model"][0], data).size(data)
    requests = [Request(**entry) for entry in races.combinations(**options, init=races.starts(init, size))]

    def planned(request: Request, scale: Scale | None, epochs: int | None) -> Plan:
        method = Method.checked(request.optimizer, request.lr, epochs, schedule, momentum)
        return make_plan(request, make_problem(data, request.model, request.loss, scale), method, int(seed), shuffle)

    # Every plan is made, and so checked, before any training starts.
    plans = [planned(request, request.scale, epochs) for request in requests]
    lines = [number for number, plan in enumerate(plans) if _may_stay_raw(plan)]
    finished = {}
    for number, trial in zip(lines, _settled_trials([planned(requests[n], "none", None) for n in lines]), strict=False):
        if epochs is None:
            plans[number], finished[number] = trial
        else:
            plans[number] = planned(requests[number], "none", epochs)
    runs = []
    for number, plan in enumerate(plans):
        runs.append(replace(finished.get(number) or plan.train(), name=str(name)))
        unfinished = plan.was_cut_short(runs[-1]) and plan.problem.objective.optimum is not None
        report(runs[-1], plan.chosen, plan.options_to_repeat(runs[-1]), unfinished=unfinished)
    return runs if len(runs) > 1 or races.has_a_list(*lists.values(), starts=init) else runs[0]


def _may_stay_raw(plan: Plan) -> bool:
    """On x as it is, a line's W and b are the surface's axes. A rate that was given applies to standardized x."""
    is_line = plan.problem.objective.model.is_straight and plan.problem.data.features == 1
    return is_line and "rate" in plan.chosen and "scaling" in plan.chosen


def _settled_trials(plans: list[Plan]) -> list[tuple[Plan, Run]]:
    """Each plan with its run, if every one settles in time, and otherwise none: a race must stay on one surface."""
    trials = []
    for plan in plans:
        objective = plan.problem.objective
        if plan.shape is None or plan.shape.condition > _NARROWEST_RAW_RAVINE:
            return []
        work = objective.work if plan.batch == len(objective.targets) else max(objective.work, plan.batch)
        limit = min(plan.updates, _MOST_RAW_STEPS, _MOST_TRIAL_WORK // work)
        trial = plan if plan.stop is None else replace(plan, updates=limit)
        run, least = trial.train(), objective(objective.lowest[None])[0]
        if trial.was_cut_short(run) or not run.cost[-1] <= least * _SETTLED + run.cost[0] * _SETTLED_WITHOUT_NOISE:
            return []
        trials.append((trial, run))
    return trials
