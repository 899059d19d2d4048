"""`gdviz.fit`: the built-in trainer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.limits import capacity_for
from gdviz.maths.data import make_data
from gdviz.maths.models.linear import Linear
from gdviz.maths.objective import Objective
from gdviz.run.run import Run
from gdviz.run.settings import settings_for
from gdviz.train import choices, races, stopping
from gdviz.train.method import PLAIN, Method
from gdviz.train.problem import Problem, make_problem, model_for
from gdviz.train.report import report

_MOST_STEPS, _SEPARABLE_STEPS, _NETWORK_STEPS = 600_000, 3000, 2000
_MOST_WORK = 3_000_000_000
"""Loss values that a run of automatic length may compute: some seconds' worth."""
_MOST_RAW_STEPS = 22_000
_NARROWEST_RAW_RAVINE = 8000
"""Past this condition number, plain descent needs more steps than that, so it is not even tried."""
_SETTLED, _SETTLED_WITHOUT_NOISE = 1.01, 1e-7
"""Within 1% of the least cost or, where that is 0, within this share of the first."""
_SCALE_OPTIONS = {"raw": "none", "standardized": "standard", "min-max scaled": "minmax"}


def fit(
    x: Any,
    y: Any,
    *,
    test: Any = None,
    model: Any = None,
    loss: Any = None,
    optimizer: Any = None,
    lr: Any = None,
    epochs: int | None = None,
    batch_size: Any = None,
    scale: Any = None,
    init: Any = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    shuffle: bool | None = None,
    name: str = "",
    x_name: str | Sequence[str] | None = None,
    y_name: str | None = None,
) -> Any:
    """Train a model in TensorFlow and return its `Run`. Whatever is not given is chosen from the data.

    A list for model, loss, optimizer, lr, batch_size, scale or init returns a list of runs: a race.
    """
    data = make_data((x, y), test, x_name, y_name)
    require(isinstance(seed, int | np.integer) and seed >= 0, "seed must be a whole number, 0 or more.")
    lists = {"model": model, "loss": loss, "optimizer": optimizer, "lr": lr, "batch_size": batch_size, "scale": scale}
    options = {key: races.entries(value) for key, value in lists.items()}
    size = 0 if init is None else model_for(options["model"][0], data).size(data)
    entries = races.combinations(**options, init=races.starts(init, size))

    def plan(entry: dict[str, Any], scale: Any, epochs: int | None) -> _Plan:
        method = Method.checked(entry["optimizer"], entry["lr"], epochs, schedule, momentum)
        return _plan(make_problem(data, entry["model"], entry["loss"], scale), method, entry, int(seed), shuffle)

    # Every plan is made, and so checked, before any training starts.
    plans = [plan(entry, entry["scale"], epochs) for entry in entries]
    lines = [number for number, each in enumerate(plans) if _may_stay_raw(each)]
    trials = _settled_trials([plan(entries[number], "none", None) for number in lines])
    for number in lines if trials else ():
        plans[number] = plan(entries[number], "none", epochs)
    finished = dict(zip(lines, trials, strict=False)) if epochs is None else {}
    runs = [replace(finished.get(number) or _train(each), name=str(name)) for number, each in enumerate(plans)]
    for run, each, entry in zip(runs, plans, entries, strict=True):
        cut_short = each.stop is not None and run.steps[-1] == each.updates
        unfinished = cut_short and each.problem.objective.optimum is not None
        report(run, each.chosen, _options_to_repeat(run, each, entry), unfinished=unfinished)
    return runs if len(runs) > 1 or any(isinstance(value, list) for value in lists.values()) else runs[0]


@dataclass(frozen=True)
class _Plan:
    problem: Problem
    method: Method
    start: Array
    batch: int
    shuffle: bool
    seed: int
    updates: int
    stop: stopping.Stop | None
    chosen: list[str]


def _plan(problem: Problem, method: Method, given: dict[str, Any], seed: int, shuffle: bool | None) -> _Plan:
    objective, rows = problem.objective, len(problem.data.y)
    size = None if str(given["batch_size"]).lower() == "full" else given["batch_size"]
    batch = min(rows, races.positive(size, "batch_size", int) or rows)
    per_epoch = math.ceil(rows / batch)
    if shuffle is None:
        # Tutorials take single samples in data order. In a long table, the rate that is safe for that would crawl.
        shuffle = batch > 1 or (rows > 1000 and method.lr is None)
    chosen = list(method.open_choices)
    if given["init"] is None:
        chosen.append("start")
    if given["scale"] is None:
        chosen.append("scaling")
    start = problem.start(given["init"], seed)
    slope = choices.shape_of(objective, start) if isinstance(objective.model, Linear) else None
    if slope and given["scale"] is None and batch == rows and len(start) > 2:
        method = method.for_ravine(slope)
    method = method.completed(slope, rows=rows, batch=batch, shuffled=shuffle)
    if method.epochs is not None:
        limits.require_within(method.epochs * per_epoch, limits.UPDATES, "updates", "Use fewer epochs.")
        return _Plan(problem, method, start, batch, shuffle, seed, method.epochs * per_epoch, None, chosen)
    separable = objective.loss.kind == "logistic" and objective.optimum is None
    most = _NETWORK_STEPS if slope is None else _SEPARABLE_STEPS if separable else _MOST_STEPS
    updates = int(np.clip(_MOST_WORK // (batch * len(start)), 300, most))
    smooth = slope and batch == rows and method.name in PLAIN and objective.loss.kind != "absolute"
    arrived = stopping.arrival(objective, problem.scaling, start, slow=bool(slope and slope.condition > 1000))
    stop = stopping.rule(arrived, patience=None if smooth else int(np.clip(6 * per_epoch, 120, 3000)))
    return _Plan(problem, method, start, batch, shuffle, seed, updates, stop, chosen)


def _may_stay_raw(plan: _Plan) -> bool:
    """On x as it is, a line's W and b are the surface's axes. A rate that was given applies to standardized x."""
    is_line = type(plan.problem.objective.model) is Linear and plan.problem.data.features == 1
    return is_line and "rate" in plan.chosen and "scaling" in plan.chosen


def _settled_trials(plans: list[_Plan]) -> list[Run]:
    """The runs, if every one settles in time, and otherwise none: a race must stay on one surface."""
    runs = []
    for plan in plans:
        objective = plan.problem.objective
        if choices.shape_of(objective, plan.start).condition > _NARROWEST_RAW_RAVINE:
            return []
        limit = min(plan.updates, _MOST_RAW_STEPS)
        run = _train(replace(plan, updates=limit))
        least = objective(objective.lowest[None])[0]
        stopped = plan.stop is None or run.steps[-1] < limit
        if not (stopped and run.cost[-1] <= least * _SETTLED + run.cost[0] * _SETTLED_WITHOUT_NOISE):
            return []
        runs.append(run)
    return runs


def _options_to_repeat(run: Run, plan: _Plan, given: dict[str, Any]) -> dict[str, Any]:
    """With every choice spelled out that an option can spell. The others are made again in the same way."""
    objective, per_epoch = plan.problem.objective, math.ceil(len(run.known_data.y) / plan.batch)
    options: dict[str, Any] = {}
    if objective.model != Linear():
        options["model"] = run.model
    if given["loss"] is not None:
        loss = objective.loss
        options["loss"] = loss.kind if loss.delta is None else f"{loss.kind}:{loss.delta!r}"
    options["scale"] = _SCALE_OPTIONS.get(plan.problem.scaling.name)
    options |= plan.method.options(int(run.steps[-1]) // per_epoch if run.steps[-1] % per_epoch == 0 else None)
    if per_epoch > 1:
        options |= {"batch_size": plan.batch, "shuffle": plan.shuffle}
    return options | {"init": given["init"], "seed": plan.seed or None}


def _train(plan: _Plan) -> Run:
    from gdviz.train import loop

    data, scaling, objective = plan.problem.data, plan.problem.scaling, plan.problem.objective
    model, rows, size = objective.model, len(data.y), len(plan.start)
    optimizer = plan.method.build(plan.updates)
    settings = replace(settings_for(optimizer, None), batch_size=plan.batch, seed=plan.seed)
    stretch = int(np.clip(min(2_000_000 // (plan.batch * size), plan.updates), 20, 2048 if plan.batch > 1 else 20_000))
    job = loop.Job(
        loop.model_gradient(objective),
        objective,
        plan.start,
        optimizer,
        plan.updates,
        plan.stop,
        stretch,
        every=_thinning(plan),
        batches=_batches(rows, plan.batch, stretch, plan.shuffle, plan.seed) if plan.batch < rows else None,
        batch=plan.batch,
    )
    steps, thetas, cost, updates = loop.train(job)
    params, trained = model.split(thetas, data), None
    if isinstance(model, Linear) and scaling.changes_anything:
        trained = {f"{key}′": values for key, values in params.items()}
        with np.errstate(all="ignore"):
            params = replace(model, bias=True).split(model.in_data_units(thetas, scaling), data)
    return Run(
        steps,
        params,
        cost,
        None if data.test_y is None else Objective(model, objective.loss, data, scaling, test=True)(thetas),
        trained=trained,
        data=data,
        scaling=scaling if scaling.changes_anything else None,
        model=model.spec,
        loss=objective.loss,
        settings=settings,
        updates=updates,
        notes=(f"Kept one snapshot in {job.every}, evenly, to stay within memory and time.",) * (job.every > 1),
    )


def _thinning(plan: _Plan) -> int:
    """Each snapshot takes memory and, after a mini-batch, a pass over all the data for its cost."""
    objective, most = plan.problem.objective, capacity_for(16 * len(plan.start))
    if plan.batch < len(objective.targets):
        most = min(most, max(200, _MOST_WORK // 10 // objective.work))
    elif plan.stop is not None and len(plan.start) < 40:
        # A run of automatic length usually stops long before its limit, and even all of it would fit.
        return 1
    return math.ceil(plan.updates / most)


def _batches(rows: int, batch: int, count: int, shuffle: bool, seed: int) -> Iterator[Array]:
    """`count` batches at a time. Each epoch uses every row once, and pads its last batch with -1."""
    random, per_epoch = np.random.default_rng(seed), math.ceil(rows / batch)
    waiting = np.empty((0, batch), np.int32)
    while True:
        if len(waiting) < count:
            order = np.tile(np.arange(rows, dtype=np.int32), (math.ceil(count / per_epoch), 1))
            order = random.permuted(order, axis=1) if shuffle else order
            padded = np.pad(order, ((0, 0), (0, per_epoch * batch - rows)), constant_values=-1)
            waiting = np.vstack([waiting, padded.reshape(-1, batch)])
        yield waiting[:count]
        waiting = waiting[count:]
