"""From what the teacher gives to the run that a page opens with, or the reason why it can have no page."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gdviz.analysis.divergence import is_finite_at
from gdviz.base import limits
from gdviz.base.arrays import require
from gdviz.base.declared import declared, with_defaults
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike
from gdviz.base.messages import quietly
from gdviz.base.spelling import spelled
from gdviz.maths.activations import TRAINED_ACTIVATIONS
from gdviz.maths.data import Data
from gdviz.maths.models.base import Model
from gdviz.maths.models.network import Network
from gdviz.read.arguments import TableLike
from gdviz.read.points import table_data
from gdviz.run.file import is_run_file, load
from gdviz.run.run import Run
from gdviz.train import races
from gdviz.train.arguments import DescentOptions, FitOptions
from gdviz.train.descend import descend
from gdviz.train.fit import fit
from gdviz.train.holdout import held_back, share_in
from gdviz.train.problem import make_problem, model_for

MOST_LAYERS = 6
MOST_UNITS = 16
MOST_FEATURES = 12
_MOST_POINTS_FOR_A_SURFACE = 200
"""A surface takes the cost at thousands of places, each time that a point moves."""
_MOST_POINTS = 500
_MOST_VALUES = 1500
_MOST_FIRST_WEIGHTS = 800
"""More of either would make the file large."""
_NETWORK_EPOCHS = 2000
"""A network trains until it is paused, and another one may need longer than the teacher's did."""
MOST_STEPS = 20_000
_QUICK_STEPS = 10_000
"""A longer run would lag behind a slider."""


class Source(NamedTuple):
    run: Run
    rows: int = 0
    """How many points the teacher's data has. The run's may be a sample of them."""
    table: PathLike | None = None
    """The file that the points came from."""
    points: Data | None = None
    """Where a share is held back for testing, the points before that."""
    test: float = 0.0
    epochs: int | None = None
    """The page's length, where that is not the run's."""


def source_of(
    given: Run | TableLike | None, function: Any, columns: Mapping[str, Any], training: Mapping[str, Any]
) -> Source:
    require((given is None) != (function is None), "Give one of: a run, a run file, a table, or a function.")
    is_race = any(len(races.entries(value)) > 1 for value in races.racing_values(training, FitOptions).values())
    require(not is_race, "A page opens with one run, so give one value for each option. Students can compare on it.")
    if "epochs" in training:
        training = {**training, "epochs": min(races.positive(training["epochs"], "epochs", int), MOST_STEPS)}
    if function is not None:
        return Source(_on_function(function, columns, training))
    require(not hasattr(type(given), "run"), f"explore takes one run, not a {type(given).__name__}. Pass its .run.")
    require(not isinstance(given, list | tuple), "explore takes one run, a run file or a table, not a list.")
    assert given is not None
    if not (isinstance(given, Run) or (isinstance(given, str | os.PathLike) and is_run_file(given))):
        return _on_table(given, columns, training)
    unused = ", ".join(map(spelled, [*columns, *training]))
    require(not unused, f"{unused} is for training on a table, and a run is already trained. Leave it out.")
    run = given if isinstance(given, Run) else load(given)
    _check_run(run)
    return Source(run, 0 if run.data is None else len(run.data.y))


def sampled(data: Data, model: Model) -> Data:
    """Return as many points as a page holds, in the table's order. They are spread evenly along x and the classes."""
    most = min(_MOST_POINTS, _MOST_VALUES // (data.features + 1))
    if model.size(data) <= 2:
        most = _MOST_POINTS_FOR_A_SURFACE
    if len(data.y) <= most:
        return data
    groups = [np.flatnonzero(data.y == label) for label in range(len(data.classes))] or [np.arange(len(data.y))]
    rows, room = [], most
    for group in sorted(groups, key=len):
        count = min(room, int(np.ceil(most * len(group) / len(data.y))))
        by_x = group[np.argsort(data.x[group, 0], kind="stable")]
        rows.append(by_x[((np.arange(count) + 0.5) * len(group) / count).astype(int)])
        room -= count
    chosen = np.sort(np.concatenate(rows))
    return replace(data, x=data.x[chosen], y=data.y[chosen], test_x=None, test_y=None)


def _on_function(function: Any, columns: Mapping[str, Any], training: Mapping[str, Any]) -> Run:
    require(isinstance(function, str), 'A page cannot run Python, so give the function as text, as in "x**2 + y**2".')
    unused = ", ".join(spelled(name) for name in [*columns, *training] if name not in declared(DescentOptions))
    require(not unused, f"{unused} needs data, and a function has none. Leave it out.")
    with quietly():
        return _only(descend(function, **training))


def _on_table(table: TableLike, columns: Mapping[str, Any], training: Mapping[str, Any]) -> Source:
    whole = table_data(table, columns, training)
    request = with_defaults(dict(training), FitOptions)
    share, model = share_in(request["test"]), model_for(request, whole)
    require(share or request["test"] is None, f"A page takes a share of its own rows, as in {spelled('test', 0.2)}.")
    typed = make_problem(whole, {**request, "test": None}).data
    _check_model(model, typed)
    data = sampled(typed, model)
    with quietly():
        run = _only(fit(data.x, data.y, **{"model": "logistic" if data.classes else "linear", **training}))
        if run.steps[-1] > _QUICK_STEPS and run.scaling is None and not training.keys() & {"scale", "epochs"}:
            run = _only(fit(data.x, data.y, **{**training, "model": run.model, "scale": "standard"}))
    # The points went in as bare numbers. They have names, and may have classes or dates.
    return Source(
        replace(run, data=held_back(data, share, request["seed"]) if share else data),
        len(whole.y),
        table if isinstance(table, str | os.PathLike) else None,
        data if share else None,
        share or 0.0,
        _NETWORK_EPOCHS if isinstance(model, Network) and "epochs" not in training else None,
    )


def _only(runs: Run | list[Run]) -> Run:
    require(isinstance(runs, Run) or len(runs) == 1, "A page opens with one run, so give one start.")
    return runs if isinstance(runs, Run) else runs[0]


def _check_run(run: Run) -> None:
    if run.function is None:
        if run.model is not None:
            _check_model(run.known_model, run.known_data)
        if run.loss is None:
            lack = "it was recorded without data=(x, y)" if run.data is None else "its cost matches no known one"
            if run.data is None and run.surface is not None:
                lack = "it has only samples of its cost"
            raise GdvizError(f"A page needs the cost's formula, and this run has none: {lack}.")
        require(len(run.known_data.y) > 1, "A page needs at least two points, and this run has one.")
    require(is_finite_at(run, 0), "A page starts where the run did, and this run's first snapshot is not finite.")


def _check_model(model: Model, data: Data) -> None:
    limits.require_within(data.features, MOST_FEATURES, "x columns for a page", "Choose fewer.")
    if not isinstance(model, Network):
        return
    is_small = len(model.hidden) <= MOST_LAYERS and max(model.hidden) <= MOST_UNITS
    require(is_small, f"A page has room for {MOST_LAYERS} layers of {MOST_UNITS} units, and not for {model.spec}.")
    limits.require_within(model.size(data), _MOST_FIRST_WEIGHTS, "parameters for a page", "Use fewer units.")
    plain = [Network(model.hidden, (each,) * len(model.hidden)) for each in TRAINED_ACTIVATIONS.values()]
    kinds = f"one of {', '.join(TRAINED_ACTIVATIONS)} throughout, biases, and a plain output"
    require(model in plain, f"A page cannot train {model.spec}. Its networks have {kinds}.")
