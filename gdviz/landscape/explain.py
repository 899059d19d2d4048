"""Giving a bare run its model, its loss and its test cost, as far as the evidence supports them."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.arrays import Array, early_indices, require, to_numbers
from gdviz.data import Data, Scaling
from gdviz.errors import GdvizError, choose
from gdviz.landscape.divergence import course_of
from gdviz.landscape.objective import Objective
from gdviz.landscape.recognise import Evidence, Reading, readings, recognise
from gdviz.models import parse_model
from gdviz.models.losses import Loss
from gdviz.run import Run, scalar_names

_SCALES = {
    "none": "none",
    "raw": "none",
    "false": "none",
    "standard": "standard",
    "true": "standard",
    "minmax": "minmax",
}


def scale_kind(scale: Any) -> str:
    return choose("scale", scale, _SCALES)


def stated_scaling(scale: Any, data: Data | None) -> Scaling | None:
    """Read `scale=`: a name, which applies to x and perhaps y, or ((x_shift, x_scale), (y_shift, y_scale))."""
    if scale is None:
        return None
    require(data is not None, "scale= needs data=(x, y), in the original units.")
    assert data is not None
    if isinstance(scale, str | bool):
        kind, y = scale_kind(scale), not data.classes and len(data.label_values()) > 2
        return Scaling.none(data.features) if kind == "none" else getattr(Scaling, kind)(data, y=y)
    try:
        (x_shift, x_scale), (y_shift, y_scale) = (
            [to_numbers(part, "scale").ravel() for part in pair] for pair in scale
        )
        x_parts = (np.broadcast_to(part, data.features) for part in (x_shift, x_scale))
        return Scaling(next(x_parts), next(x_parts), y_shift.item(), y_scale.item())
    except (TypeError, ValueError) as error:
        raise GdvizError('Give scale="standard", "minmax" or ((x_shift, x_scale), (y_shift, y_scale)).') from error


def candidate_readings(run: Run, model: str | None) -> list[Reading]:
    if run.data is None or not run.size:
        require(model is None, "model= needs parameters and data=(x, y).")
        return []
    stated = None if model is None else parse_model(model)
    found = list(readings(run.size, run.data, run.scaling, stated))
    if stated is not None:
        require(found, f"The model {model} has {stated.size(run.data)} parameters on this data, not {run.size}.")
    return found


def telling_snapshots(run: Run) -> Array:
    """A few finite snapshots from all along the run."""
    chosen = early_indices(min(len(run), course_of(run).watched + 3), 16)
    sound = (np.abs(run.cost[chosen]) < 1e30) & (np.abs(run.thetas[chosen]) < 1e15).all(axis=1)
    return chosen[sound]


def with_reading(run: Run, reading: Reading, loss: Loss | None) -> Run:
    names, trained = scalar_names(run.params), None
    if reading.order != tuple(range(run.size)):
        trained = {names[column]: run.thetas[:, column] for column in reading.order}
    test_cost = run.test_cost
    if loss is not None and test_cost is None and reading.data.test_y is not None:
        test_cost = Objective(reading.model, loss, reading.data, reading.scaling, test=True)(
            run.thetas[:, reading.order]
        )
    scaling = reading.scaling if reading.scaling.changes_anything else None
    model = reading.model.spec
    return replace(
        run, model=model, loss=loss, data=reading.data, scaling=scaling, trained=trained, test_cost=test_cost
    )


def realigned(run: Run, candidates: list[Reading], rounding: tuple[Array, Array] | None = None) -> Run | None:
    """Many loops keep the loss from before each update beside the weights from after it."""
    chosen = telling_snapshots(run)
    chosen = chosen[chosen < len(run) - 1]
    blur = () if rounding is None else (rounding[0][chosen], rounding[1][chosen + 1])
    found = len(chosen) > 2 and recognise(candidates, Evidence(run.thetas[chosen], run.cost[chosen + 1], *blur))
    if not found:
        return None
    (reading, loss), run = found, with_reading(run, *found)
    last = Objective(reading.model, loss, reading.data, reading.scaling)(run.thetas[-1:])
    note = "Each cost belonged to the parameters one entry earlier, as when it is taken before the update. Realigned."
    return noted(replace(run, cost=np.append(run.cost[1:], last)), note)


def noted(run: Run, note: str) -> Run:
    return replace(run, notes=(*run.notes, note))
