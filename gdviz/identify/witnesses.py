"""Costs that gdviz knows well enough to tell that a loop's model is a line.

A witness proves the model, and no more: the cost keeps no name, and its surface is sampled or left out.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.data import Data
from gdviz.maths.losses import Absolute, LogLoss, Loss, Squared, losses_for, sigmoid

PointLoss = Callable[[Array, Array], Array]
"""Each point's loss, from the outputs and y."""


@dataclass(frozen=True)
class Term:
    """A part of a cost: the mean of a loss over the points, to some power."""

    loss: PointLoss
    power: float = 1.0
    slack: PointLoss | None = None
    """How far a loop's own version of each loss may be from this one."""


Witness = tuple[Term, ...]
"""A cost is a sum of these, each times a factor of its own."""


def _of_residual(loss: Callable[[Array], Array]) -> Term:
    return Term(lambda output, y: loss(output - y))


def _shortfall(output: Array, y: Array) -> Array:
    """How far each score is from a margin of 1 on its own side."""
    return np.maximum(1 - np.where(y == y.max(), output, -output), 0)


def _clipping(output: Array, y: Array) -> Array:
    """Loops keep a probability away from 0 and 1, by up to 1e-5, which caps the loss of a confident mistake."""
    loss = LogLoss().value(output, y)
    return np.minimum(loss, 1e-5 * np.exp(np.minimum(loss, 50)) + 1e-5)


def _faint_clipping(output: Array, y: Array) -> Array:
    return np.minimum(_clipping(output, y), 0.01 * LogLoss().value(output, y) + 1e-5)


def as_one_logit(logits: Array, y: Array) -> Array:
    """From a logit for each class, the second class's. Of more than two, that of each point's own against the rest."""
    if logits.shape[-1] == 2:
        return logits[..., 1] - logits[..., 0]
    is_own = y[:, None] == np.arange(logits.shape[-1])
    others = np.where(is_own, -np.inf, logits)
    highest = others.max(axis=-1)
    return logits[:, is_own] - highest - np.log(np.exp(others - highest[..., None]).sum(axis=-1))


@lru_cache(maxsize=256)
def term_of(loss: Loss) -> Term:
    """A cost keeps its name under the epsilon that loops add to a probability, while that changes it by under 1%."""
    if loss.factor != 1:
        return term_of(replace(loss, factor=1.0))
    return Term(loss.value, slack=_faint_clipping if loss.for_classes else None)


def _log_loss_of_class(label: int) -> Term:
    return Term(lambda output, y: np.where(y == label, LogLoss().value(output, y), 0), slack=_clipping)


BROADCAST = (Term(lambda output, y: (output - y.mean()) ** 2 + y.var()),)
"""Every prediction against every y, as a column minus a row gives."""
_OWN = {loss: term_of(loss) for loss in losses_for(classes=False)}
_SQUARED, _ABSOLUTE = _OWN[Squared()], _OWN[Absolute()]
_FOR_NUMBERS: dict[str, Witness] = {
    **{loss.key: (term,) for loss, term in _OWN.items()},
    "broadcast": BROADCAST,
    "root mean square": (Term(_SQUARED.loss, power=0.5),),
    "pseudo-Huber": (_of_residual(lambda gap: np.hypot(1, gap) - 1),),
    "Cauchy": (_of_residual(lambda gap: np.log1p(gap * gap)),),
    "power of 1.5": (_of_residual(lambda gap: np.abs(gap) * np.sqrt(np.abs(gap))),),
    "cubed": (_of_residual(lambda gap: np.abs(gap) * gap * gap),),
    "fourth power": (_of_residual(lambda gap: np.square(gap * gap)),),
    "percentage": (Term(lambda output, y: np.abs(output - y) / np.maximum(np.abs(y), 1e-7)),),
    "pinball": (_of_residual(lambda gap: np.maximum(gap, 0)), _of_residual(lambda gap: np.maximum(-gap, 0))),
    "squared and absolute": (_SQUARED, _ABSOLUTE),
}
"""The simplest first."""
FOR_SCORES: dict[str, Witness] = {
    "hinge": (Term(_shortfall),),
    "squared hinge": (Term(lambda output, y: _shortfall(output, y) ** 2),),
}
_FOR_PROBABILITIES: dict[str, Witness] = {
    "log loss": (Term(LogLoss().value, slack=_clipping),),
    "log loss with class weights": (_log_loss_of_class(0), _log_loss_of_class(1)),
    "squared error of the probability": (Term(lambda output, y: (sigmoid(output) - y) ** 2),),
}
PENALTIES = [
    (),
    ("L2",),
    ("L1",),
    ("L2 with the bias",),
    ("L1 with the bias",),
    ("length",),
    ("L1", "L2"),
    ("L2", "L1", "length", "L1 with the bias", "L2 with the bias"),
]
"""The sets that a cost may have, simplest first. The last holds every penalty."""


def witnesses_for(data: Data) -> list[Witness]:
    if len(data.classes) > 2:
        return [_FOR_PROBABILITIES["log loss"]]
    if data.classes:
        return list(_FOR_PROBABILITIES.values())
    if data.has_two_labels:
        return [*_FOR_NUMBERS.values(), *FOR_SCORES.values()]
    return list(_FOR_NUMBERS.values())


def blend_for(data: Data) -> Witness:
    """A few terms, some blend of which comes near to most losses."""
    return _FOR_PROBABILITIES["log loss"] if data.classes else (*_OWN.values(), *_FOR_NUMBERS["pinball"])


def terms_for(data: Data) -> list[Term]:
    """Those of all the witnesses, each once."""
    return list(dict.fromkeys(term for witness in witnesses_for(data) for term in witness))


def penalties_of(thetas: Array, weight_mask: Array) -> dict[str, Array]:
    """Each penalty at each theta."""
    weights = thetas[:, weight_mask]
    return {
        "L1": np.abs(weights).sum(axis=1),
        "L2": np.square(weights).sum(axis=1),
        "length": np.linalg.norm(weights, axis=1),
        "L1 with the bias": np.abs(thetas).sum(axis=1),
        "L2 with the bias": np.square(thetas).sum(axis=1),
    }
