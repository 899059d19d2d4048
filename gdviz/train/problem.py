"""From the user's data and options to the cost that the trainer descends on."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError
from gdviz.maths.data import Data, Scaling, scale_kind
from gdviz.maths.losses import Loss, losses_for, parse_loss
from gdviz.maths.models import parse_model
from gdviz.maths.models.base import Model
from gdviz.maths.objective import Objective
from gdviz.train import choices
from gdviz.train.races import Request

_MOST_FEATURES = 1000
_ROWS_FOR_A_CLASS = 3
"""Whole numbers are class labels only if each comes up about this often."""


@dataclass(frozen=True)
class Problem:
    data: Data
    scaling: Scaling
    objective: Objective

    def start(self, init: Array | None, seed: int) -> Array:
        """In the trained coordinates. `init` is in the data's units."""
        model = self.objective.model
        if init is None:
            return model.start(self.data, self.scaling, seed)
        size = model.size(self.data)
        require(len(init) == size, f"init has {len(init)} numbers, and {model.spec} has {size} parameters.")
        if not self.scaling.changes_anything:
            return init
        # The map from trained coordinates to the data's units is affine.
        images = model.in_data_units(np.vstack([np.zeros(size), np.eye(size)]), self.scaling)[:, :size]
        return np.linalg.solve((images[1:] - images[0]).T, init - images[0])


def model_for(spec: str | None, data: Data) -> Model:
    if spec is not None:
        return parse_model(spec)
    if not data.classes:
        return parse_model("linear")
    return parse_model("logistic" if len(data.classes) == 2 else "mlp")


def make_problem(data: Data, request: Request) -> Problem:
    model = model_for(request["model"], data)
    loss = None if request["loss"] is None else parse_loss(request["loss"])
    if _classifies(data, model, loss):
        data = data.as_classes()
    loss = loss or losses_for(classes=bool(data.classes))[0]
    _check(data, model, loss)
    scaling = model.scaling_for(data, None if request["scale"] is None else scale_kind(request["scale"]))
    if loss.takes_threshold and loss.threshold is None:
        loss = replace(loss, threshold=choices.robust_threshold(model, data, scaling))
    return Problem(data, scaling, Objective(model, loss, data, scaling))


def _classifies(data: Data, model: Model, loss: Loss | None) -> bool:
    if model.needs_classes or 2 not in model.class_counts:
        return model.needs_classes
    if loss is not None:
        return loss.for_classes
    labels = data.label_values()
    few = len(labels) <= min(limits.CLASSES, len(data.y) / _ROWS_FOR_A_CLASS)
    return few and bool((labels == labels.round()).all())


def _check(data: Data, model: Model, loss: Loss) -> None:
    if reason := model.why_not(data):
        raise GdvizError(reason)
    require(not data.classes or np.ptp(data.y) > 0, f"{data.y_name!r} has only one class. A classifier needs two.")
    suits = bool(data.classes) == loss.for_classes
    require(suits, f"The {loss.title} does not suit {model.spec} on this data. Leave the loss out.")
    limits.require_within(data.features, _MOST_FEATURES, "x columns", "Choose fewer.")
    limits.require_within(len(data.y) * model.size(data), 200_000_000, "rows times parameters", "Use a sample.")
    varies = (data.x.std(axis=0) > 0) & (np.ptp(data.x, axis=0) > 0)
    for name, it_varies in zip(data.x_names, varies, strict=True):
        require(it_varies, f"{name!r} is constant, so its slope cannot be told from the intercept. Choose another x.")
