"""All that the page builds a model from. None of it depends on the table, so that can be replaced."""

from dataclasses import replace
from typing import Any

from gdviz.base import limits
from gdviz.lab import formulas, programs
from gdviz.lab.opening import Opening
from gdviz.lab.sources import MOST_FEATURES, MOST_LAYERS, MOST_UNITS
from gdviz.maths.activations import TRAINED_ACTIVATIONS, Activation, Identity
from gdviz.maths.losses import CONVENTIONS, LOSSES, LogLoss, Loss, sigmoid, softmax
from gdviz.maths.models.linear import HIGHEST_DEGREE, MOST_COLUMNS, Exponential, Linear, Logistic, Polynomial
from gdviz.maths.models.network import BIAS_SPREAD, FIRST_OUTPUT
from gdviz.stage.wording import Wording


def definitions(opening: Opening, say: Wording) -> dict[str, Any]:
    rows, losses = len(opening.data.y), {name: kind() for name, kind in LOSSES.items()}
    # The teacher's convention, such as SSE/2, is for the teacher's loss.
    losses[opening.loss.key] = opening.loss
    powers = [Polynomial(degree=HIGHEST_DEGREE).powers(features)[1 : MOST_COLUMNS + 1] for features in (1, 2)]
    return {
        "activations": {name: _activation(each, say) for name, each in TRAINED_ACTIVATIONS.items()},
        "outputs": {model.usage: _output(model, say) for model in (Linear(), Exponential(), Logistic())}
        | {"softmax": programs.layer(Identity()) | {"prediction": programs.of_one_input(lambda z: softmax(z.T).T)}},
        "losses": {name: _loss(loss, rows, say) for name, loss in losses.items()},
        "penalty": programs.weight_penalty(),
        "powers": powers,
        "mostLayers": MOST_LAYERS,
        "mostUnits": MOST_UNITS,
        "mostFeatures": MOST_FEATURES,
        "mostClasses": limits.CLASSES,
        "biasSpread": BIAS_SPREAD,
        "firstOutput": FIRST_OUTPUT,
    }


def _activation(activation: Activation, say: Wording) -> dict[str, Any]:
    first_weights = {"gain": activation.gain, "centre": activation.centre, "isOneSided": activation.is_one_sided}
    return {"title": say(activation.title), **programs.layer(activation), **first_weights}


def _output(model: Linear, say: Wording) -> dict[str, Any]:
    """A prediction comes from the layer's output, and a line's height from its weighted sum."""
    predict = sigmoid if model.needs_classes else Identity().value
    return {
        **programs.layer(model.activation),
        "prediction": programs.of_one_input(predict),
        "height": programs.of_one_input(lambda sums: predict(model.activation.value(sums))),
        "gain": programs.of_one_input(model.activation.slope),
        "isLinear": model.is_linear_in_parameters,
        "equation": formulas.equation(model, say),
    }


def _loss(loss: Loss, rows: int, say: Wording) -> dict[str, Any]:
    plain = replace(loss, threshold=None)
    convention = next((name for name, each in CONVENTIONS.items() if each(rows) == plain), None)
    return {
        "title": say(loss.title),
        "name": say(loss.name(rows)),
        "convention": convention,
        "forClasses": loss.for_classes,
        "isQuadratic": loss.is_quadratic,
        "takesThreshold": loss.takes_threshold,
        "points": programs.point_losses(loss),
        "softmax": programs.softmax_losses(loss) if isinstance(loss, LogLoss) else None,
        "factor": programs.loss_factor(loss, rows),
        "curvature": programs.of_one_input(loss.greatest_curvature),
    }
