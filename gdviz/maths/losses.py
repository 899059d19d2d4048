"""Losses. A cost is a constant factor times the mean loss over the points."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError, choose
from gdviz.base.numbers import short

_FAR = 500
"""A residual is far out past this many widths of a loss's rounded bottom. A stable step covers about one."""
_TIED = 1e-12
"""Scores this close differ only by rounding. The first of the classes then wins, as it does in an exact tie."""


@dataclass(frozen=True)
class Loss(ABC):
    factor: float = 1.0
    threshold: float | None = None
    """The δ of a loss such as Huber's. Where it is None, the trainer chooses it, and everything else takes 1."""

    usage: ClassVar[str]
    """What a user types, as in `huber:THRESHOLD`."""
    title: ClassVar[str]
    mean_name: ClassVar[str]
    sum_name: ClassVar[str]
    for_classes: ClassVar[bool] = False
    is_quadratic: ClassVar[bool] = False
    is_smooth: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require(0 < self.factor < math.inf, "A loss's factor must be above 0.")
        if self.threshold is not None:
            require(self.takes_threshold, f"The {self.title} takes no number. Write {self.key}.")
            require(0 < self.threshold < math.inf, f"The threshold must be above 0, as in {self.key}:1.5.")

    @abstractmethod
    def value(self, output: Array, y: Array) -> Array:
        """Return each point's loss, without the factor."""

    @abstractmethod
    def slope(self, output: Array, y: Array) -> Array:
        """Return the derivative of `value` by the output."""

    @abstractmethod
    def greatest_curvature(self, typical_residual: float) -> float:
        """Return the greatest second derivative of `value`, which is what limits the rate."""

    def weight(self, output: Array, y: Array) -> Array:
        """Return each point's curvature, as iteratively reweighted least squares takes it."""
        gap = np.abs(output - y)
        gap = np.maximum(gap, gap.mean() * 1e-7 + 1e-150)
        return self.slope(gap, np.zeros(1)) / gap

    def mean(self, outputs: Array, y: Array) -> Array:
        """Return one cost for each theta, from outputs of shape (thetas, rows, outputs)."""
        return self.factor * self.value(outputs[..., 0], y).mean(axis=-1)

    def slopes(self, outputs: Array, y: Array) -> Array:
        """Return `slope` for outputs of shape (rows, outputs)."""
        return self.slope(outputs, y[:, None])

    def seen_from(self, residual: float) -> "Loss":
        """Return the loss as it looks at this residual. From far out in a straight tail, it is the absolute loss."""
        if self.for_classes or not self.is_smooth or not 0 < residual < math.inf:
            return self
        slope = float(self.slope(np.array(residual), np.zeros(())))
        is_far = self.greatest_curvature(residual) * residual > _FAR * slope
        return Absolute(self.factor * slope) if is_far else self

    def has_no_bottom(self, output: Array, y: Array) -> bool:
        """True if outputs like these show that the cost falls for ever."""
        return False

    @property
    def key(self) -> str:
        return self.usage.partition(":")[0]

    @property
    def takes_threshold(self) -> bool:
        return ":" in self.usage

    @property
    def spec(self) -> str:
        """The text that `parse_loss` reads back."""
        return self.key if self.threshold is None else f"{self.key}:{self.threshold!r}"

    def is_summed(self, rows: int) -> bool:
        return rows > 1 and self.factor == rows

    def convention(self, rows: int) -> Callable[[Any], Any]:
        """Return the factor as a function of the number of points. SSE/2 stays SSE/2, and an unusual one stays put."""
        usual = (factor for factor in _USUAL_FACTORS.values() if math.isclose(factor(rows), self.factor))
        return next(usual, lambda _: self.factor)

    def name(self, rows: int) -> str:
        """Return the loss's name with its convention, as in SSE/2n."""
        for name, factor in zip(_USUAL_FACTORS, usual_factors(rows), strict=False):
            if math.isclose(factor, self.factor):
                return name.format(mean=self.mean_name, sum=self.sum_name)
        return f"{short(self.factor)} × {self.mean_name}"


class Squared(Loss):
    usage = "squared"
    title = "squared loss"
    mean_name = "MSE"
    sum_name = "SSE"
    is_quadratic = True

    def value(self, output: Array, y: Array) -> Array:
        return (output - y) ** 2

    def slope(self, output: Array, y: Array) -> Array:
        return 2 * (output - y)

    def greatest_curvature(self, typical_residual: float) -> float:
        return 2.0


class Absolute(Loss):
    usage = "absolute"
    title = "absolute loss"
    mean_name = "MAE"
    sum_name = "SAE"
    is_smooth = False

    def value(self, output: Array, y: Array) -> Array:
        return np.abs(output - y)

    def slope(self, output: Array, y: Array) -> Array:
        return np.sign(output - y)

    def greatest_curvature(self, typical_residual: float) -> float:
        """A kink has no bound, but many kinks at different places add up to a bowl as wide as the residuals."""
        return 2 / (typical_residual or 1.0)


class RoundedAbsolute(Absolute):
    """|r| with its kink rounded off over the threshold. It is only a way to the minimum of the absolute loss."""

    usage = "rounded:THRESHOLD"

    def value(self, output: Array, y: Array) -> Array:
        gap, width = output - y, self.threshold or 1.0
        return np.sqrt(gap * gap + width * width)

    def slope(self, output: Array, y: Array) -> Array:
        return (output - y) / self.value(output, y)

    def weight(self, output: Array, y: Array) -> Array:
        """Return the true curvature, so that Newton's method converges in a few steps."""
        value = self.value(output, y)
        return np.square((self.threshold or 1.0) / value) / value


class Huber(Loss):
    usage = "huber:THRESHOLD"
    title = "Huber loss"
    mean_name = "Huber"
    sum_name = "summed Huber"

    def value(self, output: Array, y: Array) -> Array:
        slope = self.slope(output, y)
        return slope * (output - y - slope / 2)

    def slope(self, output: Array, y: Array) -> Array:
        threshold = self.threshold or 1.0
        return np.minimum(np.maximum(output - y, -threshold), threshold)

    def greatest_curvature(self, typical_residual: float) -> float:
        return 1.0


class LogCosh(Loss):
    usage = "logcosh"
    title = "log-cosh loss"
    mean_name = "log-cosh"
    sum_name = "summed log-cosh"

    def value(self, output: Array, y: Array) -> Array:
        # In the form that cannot overflow.
        gap = np.abs(output - y)
        return gap + np.log1p(np.expm1(-2 * gap) / 2)

    def slope(self, output: Array, y: Array) -> Array:
        return np.tanh(output - y)

    def greatest_curvature(self, typical_residual: float) -> float:
        return 1.0


class LogLoss(Loss):
    """The output is the second class's logit, or else one logit for each class. y is the class's number."""

    usage = "logistic"
    title = "logistic loss"
    mean_name = "log loss"
    sum_name = "summed log loss"
    for_classes = True

    def value(self, output: Array, y: Array) -> Array:
        against = output * (1 - 2 * y)
        return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))

    def slope(self, output: Array, y: Array) -> Array:
        # The sigmoid, in the form that takes the fewest operations and cannot overflow.
        return 0.5 * np.tanh(0.5 * output) + (0.5 - y)

    def greatest_curvature(self, typical_residual: float) -> float:
        return 0.25

    def weight(self, output: Array, y: Array) -> Array:
        return sigmoid(output) * sigmoid(-output)

    def mean(self, outputs: Array, y: Array) -> Array:
        if outputs.shape[-1] == 1:
            return super().mean(outputs, y)
        return self.factor * self.softmax_value(outputs, y[:, None] == np.arange(outputs.shape[-1])).mean(axis=-1)

    def slopes(self, outputs: Array, y: Array) -> Array:
        if outputs.shape[-1] == 1:
            return super().slopes(outputs, y)
        return self.softmax_slopes(outputs, y[:, None] == np.arange(outputs.shape[-1]))

    def softmax_value(self, logits: Array, is_right: Array) -> Array:
        """Return each point's loss, from a logit for each class. `is_right` marks the point's own."""
        return np.logaddexp.reduce(logits, axis=-1) - np.where(is_right, logits, 0).sum(axis=-1)

    def softmax_slopes(self, logits: Array, is_right: Array) -> Array:
        return softmax(logits) - is_right

    def has_no_bottom(self, output: Array, y: Array) -> bool:
        """With every point on its own side, a steeper boundary always costs less."""
        return bool((output * (2 * y - 1) > 0).all())


LOSSES: dict[str, type[Loss]] = {
    "squared": Squared,
    "absolute": Absolute,
    "huber": Huber,
    "logcosh": LogCosh,
    "logistic": LogLoss,
}
"""The commonest loss comes first, among those for numbers and among those for classes."""
CONVENTIONS: dict[str, Callable[[int], Loss]] = {
    "half-squared": lambda rows: Squared(factor=0.5),
    "sum-squared": lambda rows: Squared(factor=float(rows)),
}
"""Textbooks' multiples of those losses, from the number of points."""
_USUAL_FACTORS: dict[str, Callable[[Any], Any]] = {
    "{mean}": lambda rows: 1,
    "{sum}/2n": lambda rows: 0.5,
    "{sum}": lambda rows: rows,
    "{sum}/2": lambda rows: rows / 2,
    "{sum}/(n−1)": lambda rows: rows / (rows - 1),
    "{sum}/2(n−1)": lambda rows: rows / (rows - 1) / 2,
}
"""Each convention's name, and its factor as a function of the number of points."""
_OTHER_NAMES = {"mse": "squared", "mae": "absolute"}


def losses_for(*, classes: bool) -> list[Loss]:
    return [kind() for kind in LOSSES.values() if kind.for_classes == classes]


def parse_loss(spec: str, rows: int) -> Loss:
    """Read a loss or a convention, with any threshold or factor: `huber:1.5`, `half-squared` or `8.5*squared`."""
    if "*" in str(spec):
        factor, _, rest = str(spec).partition("*")
        loss = parse_loss(rest, rows)
        try:
            return replace(loss, factor=float(factor) * loss.factor)
        except ValueError as error:
            raise GdvizError(f"Cannot read the loss {spec!r}. Put the factor first, as in 0.5*squared.") from error
    name, _, argument = str(spec).partition(":")
    known: dict[str, Any] = LOSSES | CONVENTIONS
    kind = choose("loss", _OTHER_NAMES.get(name.strip().lower(), name), known)
    if kind in CONVENTIONS.values():
        require(not argument, f"The loss {name} takes no number. Write {name}.")
        return cast(Loss, kind(rows))
    try:
        return cast(Loss, kind(threshold=float(argument) if argument else None))
    except ValueError as error:
        raise GdvizError(f"Cannot read the loss {spec!r}. Write it as {kind.usage}.") from error


def usual_factors(rows: int) -> list[float]:
    return [factor(rows) for name, factor in _USUAL_FACTORS.items() if rows > 1 or "n−1" not in name]


def sigmoid(logits: Array) -> Array:
    small = np.exp(-np.abs(logits))
    return np.where(logits >= 0, 1, small) / (1 + small)


def likeliest(logits: Array) -> Array:
    """Return the number of the likeliest class, from one logit or from one for each class."""
    if logits.shape[-1] == 1:
        return (logits[..., 0] > _TIED).astype(int)
    return (logits >= logits.max(axis=-1, keepdims=True) - _TIED).argmax(axis=-1)


def log_probabilities(logits: Array) -> Array:
    """Return the log of each class's probability, from a logit for each class."""
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def probabilities(logits: Array) -> Array:
    """Return a column of probabilities for each class, from one logit or from one for each class."""
    if logits.shape[-1] == 1:
        second = sigmoid(logits)
        return np.concatenate([1 - second, second], axis=-1)
    return softmax(logits)


def softmax(logits: Array) -> Array:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
