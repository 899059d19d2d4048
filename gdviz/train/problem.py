"""From the user's data and options to the cost that the trainer descends on."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError, choose
from gdviz.base.images import FEWEST_PIXELS, is_flat_square
from gdviz.base.spelling import spelled
from gdviz.maths.activations import TRAINED_ACTIVATIONS, Tanh
from gdviz.maths.data import Data
from gdviz.maths.losses import Loss, losses_for, parse_loss
from gdviz.maths.models import parse_model
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import HIGHEST_DEGREE, Logistic
from gdviz.maths.models.network import Network
from gdviz.maths.models.softmax import Softmax
from gdviz.maths.objective import Objective
from gdviz.maths.penalties import Penalty
from gdviz.maths.scaling import Scaling, scale_kind
from gdviz.train import choices, races
from gdviz.train.races import Request

_MOST_FEATURES = 1000
_MOST_ROWS_TIMES_PARAMETERS = 200_000_000
_ROWS_FOR_A_CLASS = 3
"""Whole numbers are class labels only if each comes up about this often."""


@dataclass(frozen=True)
class Problem:
    data: Data
    scaling: Scaling
    objective: Objective
    prefer_fast_convergence: bool
    """True with a penalty, a degree or a softmax, where the result matters more than a path that is easy to watch."""

    @property
    def is_known_to_converge(self) -> bool:
        """True if a run that hit its step limit would have converged with more steps."""
        return self.objective.is_solvable if self.prefer_fast_convergence else self.objective.optimum is not None

    def start(self, init: Array | None, seed: int) -> Array:
        """Return the first theta, for scaled data. `init` is in the data's units."""
        model = self.objective.model
        if init is None:
            return model.start(self.data, self.scaling, seed)
        size = model.size(self.data)
        require(len(init) == size, f"init has {len(init)} numbers, and {model.spec} has {size} parameters.")
        if not self.scaling.changes_anything:
            return init
        # The map from trained coordinates to the data's units is affine.
        images = model.in_data_units(np.vstack([np.zeros(size), np.eye(size)]), self.scaling)[:, :size]
        # With the biases first it is triangular, so a power of x whose weight is 0 gets no rounding error.
        order, theta = np.argsort(self.objective.weight_mask, kind="stable"), np.empty(size)
        theta[order] = np.linalg.solve((images[1:] - images[0]).T[np.ix_(order, order)], (init - images[0])[order])
        return theta


def model_for(request: Request, data: Data) -> Model:
    spec, degree = request["model"], request["degree"]
    if spec is None:
        loss = _loss_of(request, data)
        spec = "logistic" if _is_plainly_classes(data) and (loss is None or loss.for_classes) else "linear"
    model = parse_model("linear" if degree is not None and str(spec).strip().lower() == "poly" else spec)
    if isinstance(model, Logistic) and model.bias and len(data.classes or data.label_values()) > 2:
        model = Softmax().with_degree(model.degree)
    if degree is not None:
        number = races.as_number(degree, "degree")
        is_allowed = number in range(1, HIGHEST_DEGREE + 1)
        require(is_allowed, f"degree must be a whole number from 1 to {HIGHEST_DEGREE}, not {degree}.")
        require(model.degree in (1, number), f"{spec} has a degree already. Leave {spelled('degree')} out.")
        model = model.with_degree(int(number))
        require(data.features <= 2, f"degree takes one or two x columns, and there are {data.features}. Choose fewer.")
    if request["activation"] is not None and isinstance(model, Network):
        chosen = model.with_activations(choose("activation", request["activation"], TRAINED_ACTIVATIONS))
        has_none = model == model.with_activations(Tanh())
        require(has_none or model == chosen, f"{spec} has an activation already. Leave {spelled('activation')} out.")
        model = chosen
    return model


def make_problems(data: Data, requests: list[Request], *, raw: bool = False) -> list[Problem]:
    """Return each run's problem. With `raw`, the scaling that the user left open is chosen to be none."""
    models = [model_for(each, data) for each in requests]
    # In a race of models, the activation is for those that are networks.
    if any(each["activation"] is not None for each in requests) and not any(isinstance(m, Network) for m in models):
        advice = f"Give {spelled('model', 'mlp:8,8')}, or leave it out."
        raise GdvizError(
            f"{spelled('activation')} is for a network's hidden units, and {models[0].spec} has none. {advice}"
        )
    kind = "none" if raw else _usual_scale(models)
    problems = [make_problem(data, request, kind) for request in requests]
    prefer_fast_convergence = any(problem.prefer_fast_convergence for problem in problems)
    robust = [each for each in problems if _lacks_a_threshold(each) and each.objective.model.is_weighted_sum]
    threshold = max(
        (choices.robust_threshold(each.objective.model, each.data, each.scaling) for each in robust), default=None
    )
    return [
        replace(_with_threshold(problem, threshold), prefer_fast_convergence=prefer_fast_convergence)
        for problem in problems
    ]


def _usual_scale(models: list[Model]) -> str:
    if any(model.degree > 1 for model in models):
        # Powers of values between -1 and 1 stay comparable, where standardized outliers would swamp the rest.
        return "range"
    # Without an intercept, x cannot be centred, which is most of what a scaling gains.
    return "none" if all(model.is_weighted_sum and not model.bias for model in models) else "standard"


def make_problem(data: Data, request: Request, usual_scale: str = "standard") -> Problem:
    model, loss = model_for(request, data), _loss_of(request, data)
    strengths = {name: races.as_number(request[name], name) for name in ("l1", "l2") if request[name] is not None}
    penalty = Penalty(**strengths)
    data = data.as_classes() if _classifies(data, model, loss) else data.as_numbers()
    if isinstance(request.get("test"), float):
        _require_every_class(data, request["test"])
    loss = loss or losses_for(classes=bool(data.classes))[0]
    _check(data, model, loss)
    scaling = model.scaling_for(data, usual_scale if request["scale"] is None else scale_kind(request["scale"]))
    if data.image and scaling.scales_x:
        # On its own scale, a pixel at the edge that is hardly ever lit would outweigh all the others.
        scaling = replace(scaling, x_scale=np.full(data.features, _one_scale(scaling, data)))
    is_curved = request["degree"] is not None or (model.degree > 1 and (model.needs_classes or data.features > 1))
    prefer_fast_convergence = bool(strengths) or is_curved or isinstance(model, Softmax)
    return Problem(data, scaling, Objective(model, loss, data, scaling, penalty), prefer_fast_convergence)


def _one_scale(scaling: Scaling, data: Data) -> float:
    """Return the scale for all the pixels that makes them as large together as their own scales make each."""
    own = scaling.x_scale[np.ptp(data.x, axis=0) > 0]
    return float(np.sqrt(np.mean(own**2)) if scaling.name in ("standardized", "RMS-scaled") else own.max())


def _lacks_a_threshold(problem: Problem) -> bool:
    return problem.objective.loss.takes_threshold and problem.objective.loss.threshold is None


def _with_threshold(problem: Problem, threshold: float | None) -> Problem:
    """Fill in a missing threshold, in y's units. A network trains on standardized y, where the usual 1 suits."""
    if not _lacks_a_threshold(problem):
        return problem
    model, loss, penalty = problem.objective.model, problem.objective.loss, problem.objective.penalty
    loss = replace(loss, threshold=threshold if model.is_weighted_sum else 1.0)
    return replace(problem, objective=Objective(model, loss, problem.data, problem.scaling, penalty))


def _classifies(data: Data, model: Model, loss: Loss | None) -> bool:
    if model.needs_classes or 2 not in model.class_counts:
        return model.needs_classes
    if loss is not None:
        return loss.for_classes
    return _is_plainly_classes(data) or _has_few_whole_numbers(data)


def _loss_of(request: Request, data: Data) -> Loss | None:
    return None if request["loss"] is None else parse_loss(request["loss"], len(data.y))


def _is_plainly_classes(data: Data) -> bool:
    has_pixels = bool(data.image) or is_flat_square(data.features)
    return bool(data.classes) or data.is_yes_or_no or (has_pixels and _has_few_whole_numbers(data))


def may_be_classes(data: Data) -> bool:
    """True for a y that the default model fits as numbers, though it may be meant as classes."""
    return not _is_plainly_classes(data) and _has_few_whole_numbers(data)


def _has_few_whole_numbers(data: Data) -> bool:
    labels, rows = data.label_values(), sum(len(y) for _, y in data.sets())
    return 1 < len(labels) <= min(limits.CLASSES, rows / _ROWS_FOR_A_CLASS) and bool((labels == labels.round()).all())


def _require_every_class(data: Data, share: float) -> None:
    for label, name in enumerate(data.classes):
        problem = f"{spelled('test', share)} leaves no row of the class {name!r} to train on."
        require(label in data.y, f"{problem} Give a smaller share, or more rows.")


def _check(data: Data, model: Model, loss: Loss) -> None:
    if reason := model.why_not(data):
        raise GdvizError(reason)
    require(not data.classes or np.ptp(data.y) > 0, f"{data.y_name!r} has only one class. A classifier needs two.")
    suits = bool(data.classes) == loss.for_classes
    require(suits, f"The {loss.title} does not suit {model.spec} on this data. Leave the loss out.")
    limits.require_within(data.features, _MOST_FEATURES, "x columns", "Choose fewer.")
    work = len(data.y) * model.size(data)
    limits.require_within(work, _MOST_ROWS_TIMES_PARAMETERS, "rows times parameters", "Use a sample.")
    varies = (data.x.std(axis=0) > 0) & (np.ptp(data.x, axis=0) > 0)
    if (data.classes or data.has_two_labels) and data.features >= FEWEST_PIXELS and model.degree == 1 and varies.any():
        return  # The corners of images are often blank.
    for name, it_varies in zip(data.x_names, varies, strict=True):
        require(it_varies, f"{name!r} is constant, so its slope cannot be told from the intercept. Choose another x.")
