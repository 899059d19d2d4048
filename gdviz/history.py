"""Runs from trainings that have already happened: arrays, or a log file. Needs no TensorFlow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.arrays import Array, require, to_numbers
from gdviz.data import make_data
from gdviz.files import PathLike
from gdviz.landscape import explain
from gdviz.landscape.guess import guess, plain_reading
from gdviz.landscape.objective import Objective
from gdviz.landscape.recognise import Evidence, recognise
from gdviz.messages import tell, warn
from gdviz.models.losses import parse_loss
from gdviz.run import Run, flatten
from gdviz.stored import Settings


def from_history(
    params: Mapping[str, Any] | None = None,
    cost: Any = None,
    *,
    steps: Any = None,
    test_cost: Any = None,
    data: Any = None,
    test: Any = None,
    model: str | None = None,
    loss: str | None = None,
    scale: Any = None,
    lr: float | None = None,
    name: str = "",
    unit: str = "step",
    x: str | Sequence[str] | None = None,
    y: str | None = None,
) -> Run:
    """Build a run from lists or arrays with one entry for each snapshot.

    With `data`, the cost's formula is recognised from `cost`. Without `cost`, it is the mean of `loss`.
    """
    require(
        params is None or isinstance(params, Mapping), 'Give the parameters by name: {"W": W_history, "b": b_history}.'
    )
    histories = {key: np.atleast_1d(_stacked(values, key)) for key, values in (params or {}).items()}
    require(cost is not None or (histories and data is not None and loss), "Give cost=, or else data= and loss=.")
    require(cost is None or loss is None, "Give cost= or loss=, not both. The loss is recognised from the costs.")
    require(test is None or data is not None, "test= needs data=(x, y) as well.")
    costs = np.zeros(len(next(iter(histories.values())))) if cost is None else _stacked(cost, "cost").ravel()
    counts = np.arange(len(costs)) if steps is None else to_numbers(steps, "steps").ravel()
    require((np.abs(counts) < 2**53).all() and (counts == np.round(counts)).all(), "The steps must be whole numbers.")
    points = None if data is None else make_data(data, test, x, y)
    run = Run(
        counts,
        histories,
        costs,
        None if test_cost is None else _stacked(test_cost, "test_cost").ravel(),
        name=name,
        unit=unit,
        data=points,
        scaling=explain.stated_scaling(scale, points),
        settings=Settings(lr=None if lr is None else float(lr)),
    )
    return _explained(run, model) if loss is None else _with_computed_cost(run, model, loss)


def read_log(
    path: PathLike,
    *,
    data: Any = None,
    columns: str | Sequence[str] | None = None,
    model: str | None = None,
    loss: str | None = None,
    lr: float | None = None,
    x: str | Sequence[str] | None = None,
    y: str | None = None,
) -> Run:
    """Read a Keras CSVLogger file, a table of steps, or printed training output."""
    from gdviz.read import log as reader

    log = reader.read_log(path, columns=columns)
    shared: dict[str, Any] = {"steps": log.steps, "test_cost": log.test_cost, "unit": log.unit, "lr": lr}
    if log.cost is None:
        require(
            data is not None and loss, f"{path} has weights but no cost. Add --data TABLE and --loss to compute it."
        )
        return from_history(log.params, data=data, model=model, loss=loss, x=x, y=y, **shared)
    require(loss is None, f"{path} has its own costs, so --loss does not apply. Leave it out.")
    run = from_history(log.params, log.cost, **shared)
    if data is None:
        return run
    if not log.params:
        warn(f"{path} has no weights, so the data is not used.")
        return run
    rounding = flatten({key: log.rounding[key] for key in log.params}, len(run)), log.rounding["cost"]
    run = _explained(replace(run, data=make_data(data, None, x, y)), model, rounding)
    if run.loss is not None:
        tell(f"The logged cost is {run.loss.name(len(run.points.y))} on this data.")
    return run


def _stacked(values: Any, what: str) -> Array:
    if isinstance(values, list | tuple) and values and hasattr(values[0], "numpy"):
        values = [to_numbers(value, what) for value in values]
    return to_numbers(values, what)


def _explained(run: Run, model: str | None, rounding: tuple[Array, Array] | None = None) -> Run:
    run = _recognised(run, model, rounding)
    for note in run.notes:
        warn(note)
    return run


def _recognised(run: Run, model: str | None, rounding: tuple[Array, Array] | None) -> Run:
    candidates = explain.candidate_readings(run, model)
    if not candidates:
        return run
    chosen = explain.telling_snapshots(run)
    evidence = Evidence(run.thetas[chosen], run.cost[chosen], *(part[chosen] for part in rounding or ()))
    if found := recognise(candidates, evidence):
        return explain.with_reading(run, *found)
    if aligned := explain.realigned(run, candidates, rounding):
        return aligned
    reading, remark = guess(run, candidates, evidence, stated=model is not None)
    run = run if reading is None else explain.with_reading(run, reading, None)
    run = explain.noted(run, "No known cost formula matches these costs on this data, so no surface is drawn.")
    return run if remark is None else explain.noted(run, remark)


def _with_computed_cost(run: Run, model: str | None, spec: str) -> Run:
    loss = parse_loss(spec)
    model = model or ("logistic" if loss.kind == "logistic" else "linear")
    if loss.kind == "logistic":
        run = replace(run, data=run.points.as_classes())
    nothing = Evidence(run.thetas[:0], run.cost[:0])
    reading = plain_reading(run, explain.candidate_readings(run, model), nothing, stated=True)
    require(
        reading is not None, f"These parameters do not fit the model {model}. Give the weights first, then the bias."
    )
    assert reading is not None
    run = explain.with_reading(run, reading, loss)
    return replace(run, cost=Objective(reading.model, loss, reading.data, reading.scaling)(run.thetas))
