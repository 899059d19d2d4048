"""Giving a bare run its model, its loss and its test cost, as far as the evidence supports them."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.arrays import Array, early_indices, require, to_numbers
from gdviz.data import Data, Scaling
from gdviz.errors import GdvizError, choose
from gdviz.landscape.divergence import course_of
from gdviz.landscape.objective import Objective
from gdviz.landscape.recognise import Evidence, Reading, Trial, readings
from gdviz.models import parse_model
from gdviz.models.linear import Linear, Logistic, Polynomial
from gdviz.models.losses import Loss
from gdviz.run import Run, scalar_names

BROADCAST = (
    "The cost compares every prediction with every y: a column of shape (n, 1) was probably "
    "broadcast against a row of shape (n,). Give both the same shape."
)
_BIAS_NAMES = ("b", "bias", "intercept", "offset", "theta0", "theta_0", "w0", "beta0", "b0")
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
    """Read `scale=`: a name, which applies to x and y, or ((x_shift, x_scale), (y_shift, y_scale))."""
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


def default_reading(run: Run, candidates: list[Reading], evidence: Evidence, stated: bool) -> Reading | None:
    """With no formula for the cost, parameters are weights and a bias, on the data as given."""
    bias_first = next(iter(run.params)).lower() in _BIAS_NAMES and run.size > 1
    order = tuple(np.roll(range(run.size), -1 if bias_first else 0))
    plain = [
        reading
        for reading in candidates
        if reading.order == order
        and reading.scaling.name == candidates[0].scaling.name
        and (stated or not isinstance(reading.model, Polynomial) or reading.data is not run.data)
    ]

    def misfit(reading: Reading) -> float:
        return Trial(reading.on_a_sample(), evidence).misfit(Loss("logistic" if reading.data.classes else "squared"))

    # Two-valued y may be a line's or a classifier's: take the one that the costs resemble.
    return min(plain, key=misfit, default=None)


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


def broadcasts(reading: Reading, evidence: Evidence) -> bool:
    regression = isinstance(reading.model, Linear) and not isinstance(reading.model, Logistic)
    # With more rows than this, a broadcast cost would have run out of memory.
    return regression and len(reading.data.y) < 50_000 and Trial(reading, evidence).broadcasts()


def noted(run: Run, note: str) -> Run:
    return replace(run, notes=(*run.notes, note))
