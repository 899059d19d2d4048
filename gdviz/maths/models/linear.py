"""Models that start from a weighted sum of their inputs: the weights come first, the bias last."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.maths.data import Data, Scaling
from gdviz.maths.models.base import Model, Term

HIGHEST_DEGREE = 15
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Linear(Model):
    """y = W·x + b."""

    bias: bool = True
    name: ClassVar[str] = "linear"
    equation: ClassVar[str] = "y = {}"

    @classmethod
    def parse(cls, argument: str) -> Self:
        if argument not in ("", "nobias"):
            raise ValueError(f"write {cls.name} or {cls.name}:nobias")
        return cls(bias=not argument)

    @property
    def spec(self) -> str:
        return self.name if self.bias else f"{self.name}:nobias"

    def shapes(self, data: Data) -> dict[str, tuple[int, ...]]:
        weights = self._weights(data)
        return {"W": () if weights == 1 else (weights,)} | ({"b": ()} if self.bias else {})

    def inputs(self, x: Array) -> Array:
        return np.column_stack([x, np.ones(len(x))]) if self.bias else x

    def output(self, thetas: Any, inputs: Any, xp: Any = np) -> Any:
        return xp.expand_dims(self.link(xp.matmul(thetas, xp.transpose(inputs)), xp), -1)

    def link(self, total: Any, xp: Any = np) -> Any:
        return total

    def link_slope(self, total: Array) -> Array | float:
        return 1.0

    def in_data_units(self, thetas: Array, scaling: Scaling) -> Array:
        """The result has a bias even where the model has none, since a shift of the data makes one."""
        features = len(scaling.x_scale)
        weights = thetas[:, :features] / scaling.x_scale
        bias = (thetas[:, features] if self.bias else 0) - weights @ scaling.x_shift
        return np.column_stack([weights * scaling.y_scale, scaling.y_out(bias)])

    def terms(self, coefficients: Array) -> list[Term]:
        """The sum inside `equation`, from parameters in the data's units."""
        weights = coefficients.shape[1] - 1
        names = ["x"] if weights == 1 else [f"x{column + 1}".translate(_LOWERED) for column in range(weights)]
        terms = list(zip(coefficients.T, [*names, ""], strict=True))
        return terms if self.bias or coefficients[:, -1].any() else terms[:-1]

    def _weights(self, data: Data) -> int:
        return data.features


class Logistic(Linear):
    """The output is the logit of the second class."""

    name = "logistic"
    equation = "p = σ({})"
    class_counts = (2,)


class Exponential(Linear):
    """y = exp(W·x + b). With the factor inside the exponent, both parameters have the same curvature."""

    name = "exponential"
    equation = "y = exp({})"

    def link(self, total: Any, xp: Any = np) -> Any:
        return xp.exp(total)

    def link_slope(self, total: Array) -> Array | float:
        return np.exp(total)


@dataclass(frozen=True)
class Polynomial(Linear):
    """y = W[0] x + W[1] x² + ... + b."""

    degree: int = 2

    @classmethod
    def parse(cls, argument: str) -> Self:
        if not (argument.isdecimal() and 1 <= int(argument) <= HIGHEST_DEGREE):
            raise ValueError(f"give a degree from 1 to {HIGHEST_DEGREE}, as in poly:3")
        return cls(degree=int(argument))

    @property
    def spec(self) -> str:
        return f"poly:{self.degree}"

    def inputs(self, x: Array) -> Array:
        return x ** np.roll(np.arange(self.degree + 1), -1)

    def in_data_units(self, thetas: Array, scaling: Scaling) -> Array:
        shift, scale, powers = scaling.x_shift[0], scaling.x_scale[0], range(self.degree + 1)
        binomial = [[math.comb(k, j) * (-shift) ** max(k - j, 0) / scale**k for j in powers] for k in powers]
        ascending = np.roll(thetas, 1, axis=1) @ np.array(binomial)
        return np.column_stack([ascending[:, 1:] * scaling.y_scale, scaling.y_out(ascending[:, 0])])

    def terms(self, coefficients: Array) -> list[Term]:
        powers = range(self.degree, 0, -1)
        names = {power: "x" if power == 1 else f"x{power}".translate(_RAISED) for power in powers}
        return [(coefficients[:, power - 1], names[power]) for power in powers] + [(coefficients[:, -1], "")]

    def _weights(self, data: Data) -> int:
        require(data.features == 1, f"{self.spec} takes one x column, and this data has {data.features}. Choose one.")
        return self.degree
