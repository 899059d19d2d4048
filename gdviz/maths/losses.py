"""Loss formulas. A cost is a constant factor times the mean loss over the points."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError, choose
from gdviz.base.numbers import short

Kind = Literal["squared", "absolute", "huber", "logistic"]

_KINDS: dict[str, Kind] = {
    "squared": "squared",
    "absolute": "absolute",
    "huber": "huber",
    "logistic": "logistic",
    "mse": "squared",
    "mae": "absolute",
}
_MEAN_AND_SUM = {
    "squared": ("MSE", "SSE"),
    "absolute": ("MAE", "SAE"),
    "huber": ("Huber", "summed Huber"),
    "logistic": ("log loss", "summed log loss"),
}


@dataclass(frozen=True)
class Loss:
    kind: Kind = "squared"
    factor: float = 1.0
    delta: float | None = None
    """Where Huber's loss turns from a parabola into a line."""

    def __post_init__(self) -> None:
        require(0 < self.factor < math.inf, "A loss's factor must be above 0.")
        require(self.delta is None or 0 < self.delta < math.inf, "Huber's threshold must be above 0, as in huber:1.5.")

    def mean(self, output: Array, y: Array) -> Array:
        """One cost for each theta, from outputs of shape (thetas, rows, outputs)."""
        if output.shape[-1] > 1:
            chosen = output[:, np.arange(len(y)), y.astype(int)]
            return self.factor * (np.logaddexp.reduce(output, axis=-1) - chosen).mean(axis=-1)
        return self.factor * self.each(output[..., 0], y).mean(axis=-1)

    def each(self, output: Array, y: Array) -> Array:
        """Each point's loss, without the factor."""
        if self.kind == "logistic":
            against = output * (1 - 2 * y)
            return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
        gap = np.abs(output - y)
        if self.kind == "huber":
            near = np.minimum(gap, self._threshold)
            return near * (gap - near / 2)
        return gap * gap if self.kind == "squared" else gap

    def slope(self, output: Array, y: Array) -> Array:
        """The derivative of each point's loss by its output."""
        if self.kind == "logistic":
            return self.factor * (sigmoid(output) - y)
        gap = output - y
        if self.kind == "huber":
            return self.factor * np.clip(gap, -self._threshold, self._threshold)
        return self.factor * (2 * gap if self.kind == "squared" else np.sign(gap))

    def weight(self, output: Array, y: Array) -> Array:
        """Each point's curvature, as iteratively reweighted least squares takes it."""
        if self.kind == "logistic":
            return self.factor * sigmoid(output) * sigmoid(-output)
        if self.kind == "squared":
            return np.full(len(y), 2 * self.factor)
        gap = np.abs(output - y)
        if self.kind == "huber":
            return self.factor * self._threshold / np.maximum(gap, self._threshold)
        return self.factor / np.maximum(gap, gap.mean() * 1e-7 + 1e-150)

    @property
    def _threshold(self) -> float:
        return self.delta or 1.0

    def name(self, rows: int) -> str:
        mean, total = _MEAN_AND_SUM[self.kind]
        names = [mean, f"{total}/2n", total, f"{total}/2", f"{total}/(n−1)", f"{total}/2(n−1)"]
        for factor, name in zip(usual_factors(rows), names, strict=False):
            if math.isclose(factor, self.factor):
                return name
        return f"{short(self.factor)} × {mean}"


def usual_factors(rows: int) -> list[float]:
    return [1, 0.5, rows, rows / 2] + ([rows / (rows - 1), rows / (rows - 1) / 2] if rows > 1 else [])


def parse_loss(spec: str) -> Loss:
    """Read `squared`, `absolute`, `logistic`, `huber`, or `huber:1.5` with its threshold."""
    name, _, argument = str(spec).partition(":")
    kind = choose("loss", name, _KINDS)
    require(kind == "huber" or not argument, f"Only huber takes a number. Write {name}.")
    try:
        return Loss(kind, delta=float(argument) if argument else None)
    except ValueError as error:
        raise GdvizError(f"Cannot read the loss {spec!r}. Write its threshold as in huber:1.5.") from error


def sigmoid(logits: Array) -> Array:
    small = np.exp(-np.abs(logits))
    return np.where(logits >= 0, 1, small) / (1 + small)


def probabilities(logits: Array) -> Array:
    """One column for each class, from one logit or from one for each class."""
    if logits.shape[-1] == 1:
        second = sigmoid(logits)
        return np.concatenate([1 - second, second], axis=-1)
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
