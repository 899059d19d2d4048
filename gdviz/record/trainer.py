"""`gdviz.fit`: the built-in trainer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz import limits
from gdviz.arrays import Array, require
from gdviz.data import MOST_CLASSES, Data, Scaling, make_data
from gdviz.describe import result_text, sentence, settings_of, terminal_text
from gdviz.errors import choose
from gdviz.landscape.explain import scale_kind
from gdviz.landscape.objective import Objective
from gdviz.messages import tell
from gdviz.models import parse_model
from gdviz.models.base import Model
from gdviz.models.linear import Exponential, Linear, Logistic, Polynomial
from gdviz.models.losses import Loss, parse_loss
from gdviz.record import choices, optimizers, races
from gdviz.record.snapshots import capacity_for
from gdviz.run import Run
from gdviz.words import Words

_MOST_STEPS, _NETWORK_STEPS = 600_000, 2000
_MOST_WORK = 3_000_000_000
"""Loss values that a run of automatic length may compute: some seconds' worth."""
_MOST_FEATURES = 1000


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
    check_shared_options(seed, momentum, schedule)
    lists = {"model": model, "loss": loss, "optimizer": optimizer, "lr": lr, "batch_size": batch_size, "scale": scale}
    options = {key: races.entries(value) for key, value in lists.items()}
    size = _model_for(options["model"][0], data).size(data) if init is not None else 0
    shared = {"epochs": races.positive(epochs, "epochs", int), "seed": int(seed), "momentum": momentum}
    # Every plan is made, and so checked, before any training starts.
    plans = [
        _plan(data, **entry, **shared, schedule=schedule, shuffle=shuffle)
        for entry in races.combinations(**options, init=races.starts(init, size))
    ]
    runs = [_train(plan, name) for plan in plans]
    return runs if len(runs) > 1 or any(isinstance(value, list) for value in lists.values()) else runs[0]


def check_shared_options(seed: int, momentum: float | None, schedule: str | None) -> None:
    require(isinstance(seed, int | np.integer) and seed >= 0, "seed must be a whole number, 0 or more.")
    require(momentum is None or 0 < momentum < 1, "momentum must be between 0 and 1, such as 0.9.")
    if schedule is not None:
        choose("schedule", schedule, optimizers.SCHEDULES)


@dataclass(frozen=True)
class _Plan:
    objective: Objective
    data: Data
    scaling: Scaling
    start: Array
    optimizer: Any
    lr: Any
    momentum: float | None
    schedule: str | None
    batch: int
    shuffle: bool
    updates: int
    stop: choices.Stop | None
    seed: int
    chosen: list[str]


def _model_for(spec: str | None, data: Data) -> Model:
    return parse_model(spec or ("logistic" if len(data.classes) == 2 else "mlp" if data.classes else "linear"))


def _problem(data: Data, model: Model, loss_spec: str | None, scale: Any) -> tuple[Objective, Data, Scaling]:
    loss, network = None if loss_spec is None else parse_loss(loss_spec), not isinstance(model, Linear)
    labels = data.label_values()
    looks_labelled = len(labels) <= min(MOST_CLASSES, len(data.y) / 3) and (labels == labels.round()).all()
    if isinstance(model, Logistic) or (network and (loss.kind == "logistic" if loss else looks_labelled)):
        data = data.as_classes()
        count = len(data.classes)
        require(len(np.unique(data.y)) > 1, f"{data.y_name!r} has only one class. A classifier needs two.")
        require(
            network or count == 2, f"logistic takes two classes, and {data.y_name!r} has {count}. Use the model mlp."
        )
    require(
        network or isinstance(model, Logistic) or not data.classes, f"{data.y_name!r} is text. Use the model logistic."
    )
    loss = loss or Loss("logistic" if data.classes else "squared")
    suits = bool(data.classes) == (loss.kind == "logistic")
    require(suits, f"The {loss.kind} loss does not suit {model.spec} on this data. Leave the loss out.")
    require(
        not isinstance(model, Exponential) or data.y.mean() > 0, "exponential needs y above 0. Use linear or poly:2."
    )
    limits.require_within(data.features, _MOST_FEATURES, "x columns", "Choose fewer.")
    model.shapes(data)
    for column, values in zip(data.x_names, data.x.T, strict=True):
        require(
            np.ptp(values) > 0,
            f"{column!r} is constant, so its slope cannot be told from the intercept. Choose another x.",
        )
    kind = None if scale is None else scale_kind(scale)
    if kind == "none" or (kind is None and isinstance(model, Linear) and not model.bias):
        scaling = Scaling.none(data.features)
    elif kind is None and isinstance(model, Polynomial) and model.degree > 1:
        # Powers of values between -1 and 1 stay comparable, where standardized outliers would swamp the rest.
        scaling = Scaling((data.x.min(0) + data.x.max(0)) / 2, np.ptp(data.x, axis=0) / 2, name="range-scaled")
    else:
        # Leaving y alone keeps the cost in the data's units. Only a network needs it scaled.
        scaling = getattr(Scaling, kind or "standard")(data, y=network and not data.classes)
    if loss.kind == "huber" and loss.delta is None:
        loss = replace(loss, delta=choices.huber_threshold(model, data, scaling))
    return Objective(model, loss, data, scaling), data, scaling


def _plan(
    data: Data, *, model: Any, loss: Any, scale: Any, optimizer: Any, lr: Any, batch_size: Any, **given: Any
) -> _Plan:
    optimizers.check_optimizer(optimizer)
    lr, rows, epochs = races.positive(lr, "lr"), len(data.y), given["epochs"]
    batch = min(rows, races.positive(None if batch_size == "full" else batch_size, "batch_size", int) or rows)
    shuffle = batch > 1 if given["shuffle"] is None else bool(given["shuffle"])
    objective, data, scaling = _problem(data, _model_for(model, data), loss, scale)
    start = _start(objective.model, data, scaling, given["init"], given["seed"])
    chosen = [key for key, value in (("start", given["init"]), ("scaling", scale), ("length", epochs)) if value is None]
    slope = choices.slope_of(objective, start) if isinstance(objective.model, Linear) else None
    momentum, slow = given["momentum"], slope is not None and slope.condition > 300
    if optimizer is None:
        optimizer = "momentum" if momentum else "sgd" if slope else "adam"
        if slope and slope.condition > 5000 and scale is None and lr is None and batch == rows and not momentum:
            # Columns that nearly repeat each other make a ravine that plain descent would take too long to cross.
            optimizer, momentum = "momentum", 1 - max(1e-4, 10.0 ** -round(math.log10(slope.condition) / 2 - 0.5))
    if lr is None and isinstance(optimizer, str):
        chosen.insert(0, "rate")
        kind = optimizers.name_of(optimizer)
        lr = (
            slope.rate(kind)
            if slope
            else {"sgd": 0.1, "adagrad": 0.1, "momentum": 0.05, "nesterov": 0.05}.get(kind, 0.02)
        )
        if batch < rows and slope and kind in ("sgd", "momentum", "nesterov"):
            lr = choices.batch_rate(lr, slope, rows, batch, shuffle) / (1 if kind == "sgd" else 10)
        elif batch < rows:
            lr /= 5
    per_epoch, stop = math.ceil(rows / batch), None
    if epochs is not None or given["schedule"]:
        updates = (epochs or (200 if batch == rows else 20)) * per_epoch
    else:
        updates = int(np.clip(_MOST_WORK // (batch * len(start)), 300, _MOST_STEPS if slope else _NETWORK_STEPS))
        if slope and objective.loss.kind == "logistic" and objective.optimum is None:
            updates = min(updates, 3000)
        stop = choices.stopping(choices.arrival(objective, scaling, start, slow), max(120, min(6 * per_epoch, 3000)))
    limits.require_within(updates, limits.UPDATES, "updates", "Use fewer epochs or larger batches.")
    schedule, seed = given["schedule"], given["seed"]
    return _Plan(
        objective, data, scaling, start, optimizer, lr, momentum, schedule, batch, shuffle, updates, stop, seed, chosen
    )


def _start(model: Model, data: Data, scaling: Scaling, init: Array | None, seed: int) -> Array:
    if init is None:
        return choices.default_start(model, data, scaling, seed)
    size = model.size(data)
    require(len(init) == size, f"init has {len(init)} numbers, and {model.spec} has {size} parameters. Leave it out.")
    if not scaling.changes_anything:
        return init
    # `init` is in the data's units, and the map to those from the trained ones is affine.
    images = model.in_data_units(np.vstack([np.zeros(size), np.eye(size)]), scaling)[:, :size]
    return np.linalg.solve((images[1:] - images[0]).T, init - images[0])


def _train(plan: _Plan, name: str) -> Run:
    from gdviz.record import loop

    objective, data, rows, size = plan.objective, plan.data, len(plan.data.y), len(plan.start)
    lr = optimizers.build_schedule(plan.schedule, plan.lr, plan.updates) if plan.schedule else plan.lr
    optimizer = optimizers.build_optimizer(plan.optimizer, lr, plan.momentum)
    settings = replace(optimizers.settings_for(optimizer, None), batch_size=plan.batch, seed=plan.seed)
    most = capacity_for(16 * size)
    if plan.batch < rows:
        most = min(most, max(200, _MOST_WORK // 10 // objective.work))
    stretch = int(np.clip(min(2_000_000 // (plan.batch * size), plan.updates), 20, 2048 if plan.batch > 1 else 20_000))
    job = loop.Job(
        loop.model_gradient(objective),
        objective,
        plan.start,
        optimizer,
        plan.updates,
        plan.stop,
        stretch,
        every=1 if plan.stop and plan.batch == rows and size < 100 else math.ceil(plan.updates / most),
        batches=_batches(rows, plan.batch, stretch, plan.shuffle, plan.seed) if plan.batch < rows else None,
        batch=plan.batch,
    )
    steps, thetas, cost, updates = loop.train(job)
    model, trained = objective.model, None
    params = model.split(thetas, data)
    if isinstance(model, Linear) and plan.scaling.changes_anything:
        with np.errstate(all="ignore"):
            trained = {f"{key}′": values for key, values in params.items()}
            params = replace(model, bias=True).split(model.in_data_units(thetas, plan.scaling), data)
    test_cost = None if data.test_y is None else Objective(model, objective.loss, data, plan.scaling, test=True)(thetas)
    run = Run(
        steps,
        params,
        cost,
        test_cost,
        name=name,
        trained=trained,
        data=data,
        scaling=plan.scaling if plan.scaling.changes_anything else None,
        model=model.spec,
        loss=objective.loss,
        settings=settings,
        updates=updates,
        notes=(f"Kept one snapshot in {job.every}, evenly, to stay within memory and time.",) * (job.every > 1),
    )
    report(
        run, plan.chosen, unfinished=plan.stop is not None and isinstance(model, Linear) and steps[-1] == plan.updates
    )
    return run


def report(run: Run, chosen: list[str], *, unfinished: bool) -> None:
    say = Words()
    phrases = settings_of(run, say)
    if run.loss is not None and run.loss.kind == "huber":
        phrases["loss"] += f" (threshold {run.loss.delta:g})"
    picked = f" (chosen for you: {', '.join(chosen)})" if chosen else ""
    ending = " It had not settled by then; give epochs to go further." if unfinished else ""
    tell(
        terminal_text(
            f"Trained: {sentence(phrases)}{picked}.\n  {result_text(run, say)}.{ending} {' '.join(run.notes)}".rstrip()
        )
    )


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
