"""From the user's data and options to the cost that the trainer descends on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.maths.data import Data, Scaling, scale_kind
from gdviz.maths.losses import Loss, parse_loss
from gdviz.maths.models import parse_model
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import Exponential, Linear, Logistic, Polynomial
from gdviz.maths.objective import Objective
from gdviz.train import choices

_MOST_FEATURES = 1000


@dataclass(frozen=True)
class Problem:
    data: Data
    scaling: Scaling
    objective: Objective

    def start(self, init: Array | None, seed: int) -> Array:
        """In the trained coordinates. `init` is in the data's units."""
        model = self.objective.model
        if init is None:
            return choices.default_start(model, self.data, self.scaling, seed)
        size = model.size(self.data)
        require(len(init) == size, f"init has {len(init)} numbers, and {model.spec} has {size} parameters.")
        if not self.scaling.changes_anything:
            return init
        # The map from trained coordinates to the data's units is affine.
        images = model.in_data_units(np.vstack([np.zeros(size), np.eye(size)]), self.scaling)[:, :size]
        return np.linalg.solve((images[1:] - images[0]).T, init - images[0])


def model_for(spec: str | None, data: Data) -> Model:
    return parse_model(spec or ("logistic" if len(data.classes) == 2 else "mlp" if data.classes else "linear"))


def make_problem(data: Data, model_spec: str | None, loss_spec: str | None, scale: Any) -> Problem:
    model, loss = model_for(model_spec, data), None if loss_spec is None else parse_loss(loss_spec)
    if _classifies(data, model, loss):
        data = data.as_classes()
    loss = loss or Loss("logistic" if data.classes else "squared")
    _check(data, model, loss)
    scaling = _scaling(data, model, None if scale is None else scale_kind(scale))
    if loss.kind == "huber" and loss.delta is None:
        loss = replace(loss, delta=choices.huber_threshold(model, data, scaling))
    return Problem(data, scaling, Objective(model, loss, data, scaling))


def _classifies(data: Data, model: Model, loss: Loss | None) -> bool:
    if isinstance(model, Linear):
        return isinstance(model, Logistic)
    if loss is not None:
        return loss.kind == "logistic"
    labels = data.label_values()
    return len(labels) <= min(limits.CLASSES, len(data.y) / 3) and bool((labels == labels.round()).all())


def _check(data: Data, model: Model, loss: Loss) -> None:
    y, classes = repr(data.y_name), len(data.classes)
    if isinstance(model, Logistic):
        require(classes <= 2, f"logistic takes two classes, and {y} has {classes}. Use the model mlp.")
    elif isinstance(model, Linear):
        require(not classes, f"{y} is text. Use the model logistic, or choose another y.")
    require(not classes or np.ptp(data.y) > 0, f"{y} has only one class. A classifier needs two.")
    suits = bool(classes) == (loss.kind == "logistic")
    require(suits, f"The {loss.kind} loss does not suit {model.spec} on this data. Leave the loss out.")
    require(not isinstance(model, Exponential) or data.y.mean() > 0, "exponential needs y above 0. Try poly:2.")
    limits.require_within(data.features, _MOST_FEATURES, "x columns", "Choose fewer.")
    limits.require_within(len(data.y) * model.size(data), 200_000_000, "rows times parameters", "Use a sample.")
    for name, spread in zip(data.x_names, data.x.std(axis=0) * np.ptp(data.x, axis=0).astype(bool), strict=True):
        require(spread > 0, f"{name!r} is constant, so its slope cannot be told from the intercept. Choose another x.")


def _scaling(data: Data, model: Model, kind: str | None) -> Scaling:
    if kind == "none" or (kind is None and isinstance(model, Linear) and not model.bias):
        return Scaling.none(data.features)
    if kind is None and isinstance(model, Polynomial) and model.degree > 1:
        # Powers of values between -1 and 1 stay comparable, where standardized outliers would swamp the rest.
        return Scaling((data.x.min(0) + data.x.max(0)) / 2, np.ptp(data.x, axis=0) / 2, name="range-scaled")
    # Leaving y alone keeps the cost in the data's units. Only a network needs it scaled.
    scaled = Scaling.minmax if kind == "minmax" else Scaling.standard
    return scaled(data, y=not isinstance(model, Linear) and not data.classes)
