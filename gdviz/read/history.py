"""Runs from trainings that have already happened: arrays, or a log file. Needs no TensorFlow."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gdviz.base.arrays import Array, require, to_numbers
from gdviz.base.files import PathLike
from gdviz.base.messages import tell, warn
from gdviz.identify import NO_FORMULA, Clues, identify
from gdviz.identify.scalings import stated_scaling
from gdviz.maths.data import make_data
from gdviz.maths.losses import parse_loss
from gdviz.run.parts import Settings
from gdviz.run.run import Run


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

    With `data`, the cost's formula is recognised from `cost`. With `loss`, costs that are missing, or that
    are not that loss, are computed as its mean.
    """
    require(
        params is None or isinstance(params, Mapping), 'Give the parameters by name: {"W": W_history, "b": b_history}.'
    )
    histories = {key: np.atleast_1d(_stacked(values, key)) for key, values in (params or {}).items()}
    require(cost is not None or (histories and data is not None and loss), "Give cost=, or else data= and loss=.")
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
        scaling=stated_scaling(scale, points),
        settings=Settings(lr=None if lr is None else float(lr)),
    )
    clues = Clues(model, None if loss is None else parse_loss(loss), has_costs=cost is not None)
    run = identify(run, clues).run
    if run.data is not None and run.size and run.loss is None:
        run = run.noted(NO_FORMULA)
    for note in run.notes:
        warn(note)
    return run


def read_log(
    path: PathLike,
    *,
    data: Any = None,
    columns: str | Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    model: str | None = None,
    loss: str | None = None,
    lr: float | None = None,
    x: str | Sequence[str] | None = None,
    y: str | None = None,
) -> Run:
    """Read a Keras CSVLogger file, a table of steps, or printed training output."""
    from gdviz.read import log as reader

    log = reader.read_log(path, columns=columns, decimal=decimal, sheet=sheet)
    require(
        log.cost is not None or (data is not None and loss),
        f"{path} has weights but no cost. Add --data TABLE and --loss to compute it.",
    )
    require(loss is None or (log.params and data is not None), "--loss needs --data TABLE, and a log with weights.")
    if data is not None and not log.params:
        warn(f"{path} has no weights, so the data is not used.")
        data = None
    run = from_history(
        log.params,
        log.cost,
        steps=log.steps,
        test_cost=log.test_cost,
        data=data,
        model=None if data is None else model,
        loss=loss,
        lr=lr,
        unit=log.unit,
        x=x,
        y=y,
    )
    if run.loss is not None and loss is None:
        tell(f"The logged cost is {run.loss.name(len(run.known_data.y))} on this data.")
    return run


def _stacked(values: Any, what: str) -> Array:
    if isinstance(values, list | tuple) and values and hasattr(values[0], "numpy"):
        values = [to_numbers(value, what) for value in values]
    return to_numbers(values, what)
