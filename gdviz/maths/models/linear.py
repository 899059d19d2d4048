"""Models that start from a weighted sum of their inputs: the weights come first, the bias last."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.maths.activations import Activation, Exp, Identity
from gdviz.maths.data import Data
from gdviz.maths.least_squares import least_squares
from gdviz.maths.losses import Loss
from gdviz.maths.models.base import Model, Term
from gdviz.maths.scaling import Scaling

HIGHEST_DEGREE = 15
MOST_COLUMNS = 65
"""A polynomial of degree 10 in two inputs has this many weights."""


@dataclass(frozen=True)
class Linear(Model):
    """y = W·x + b."""

    bias: bool = True

    usage = "linear"
    equation = "{}"
    is_weighted_sum = True
    has_weights = True
    is_linear_in_parameters = True
    is_straight = True
    activation: ClassVar[Activation] = Identity()
    """What turns the weighted sum into the output."""

    @classmethod
    def parse(cls, argument: str) -> Model:
        if argument not in ("", "nobias"):
            raise ValueError(f"write {cls.usage} or {cls.usage}:nobias")
        return cls(bias=not argument)

    @property
    def spec(self) -> str:
        return self.usage if self.bias else f"{self.usage}:nobias"

    def with_degree(self, degree: int) -> Model:
        return Polynomial(degree=degree) if self.bias and self.is_linear_in_parameters else super().with_degree(degree)

    def columns(self, features: int) -> int:
        """Return how many weights it has for this many x columns."""
        return features

    def shapes(self, data: Data) -> dict[str, tuple[int, ...]]:
        weights = self.columns(data.features)
        shapes: dict[str, tuple[int, ...]] = {"W": () if weights == 1 else (weights,)}
        if self.bias:
            shapes["b"] = ()
        return shapes

    def inputs(self, x: Array) -> Array:
        # Column by column in memory, where a product with few columns is several times faster.
        return np.vstack([x.T, np.ones(len(x))]).T if self.bias else x

    def output(self, thetas: Array, inputs: Array) -> Array:
        return self.activation.value(thetas @ inputs.T)[..., None]

    def summed_gradient(self, theta: Array, inputs: Array, targets: Array, loss: Loss) -> Array:
        return loss.slope(inputs @ theta, targets) @ inputs

    def in_data_units(self, thetas: Array, scaling: Scaling) -> Array:
        """The result has a bias even where the model has none, since a shift of the data makes one."""
        features = len(scaling.x_scale)
        weights = thetas[:, :features] / scaling.x_scale
        bias = (thetas[:, features] if self.bias else 0) - weights @ scaling.x_shift
        return np.column_stack([weights * scaling.y_scale, scaling.y_out(bias)])

    def with_bias(self) -> Self:
        return replace(self, bias=True)

    def terms(self, coefficients: Array) -> list[Term]:
        *weights, intercept = coefficients.T
        units = np.eye(len(weights), dtype=int).tolist()
        terms = [Term(history, tuple(powers)) for history, powers in zip(weights, units, strict=True)]
        return [*terms, Term(intercept, (0,) * len(weights))] if self.bias or intercept.any() else terms

    def why_not(self, data: Data) -> str | None:
        return f"{data.y_name!r} is text. Use the model logistic, or choose another y." if data.classes else None

    def scaling_for(self, data: Data, kind: str) -> Scaling:
        """y is left alone, which keeps the cost in the data's units."""
        if self.bias or kind == "none":
            return Scaling.named(kind, data, y=False)
        # A shift of x would make an intercept, so x's size is measured from 0.
        if kind == "standard":
            sizes = np.sqrt(np.mean(data.x**2, axis=0))
            is_centred = np.allclose(sizes, data.x.std(axis=0), rtol=1e-9, atol=0)
            return Scaling(np.zeros(data.features), sizes, name="standardized" if is_centred else "RMS-scaled")
        return Scaling(np.zeros(data.features), np.abs(data.x).max(axis=0), name="max-scaled")

    def start(self, data: Data, scaling: Scaling, seed: int) -> Array:
        """Start from the same prediction under any scaling or loss: against the trend, and across it if possible."""
        z = Scaling.standard(data, y=False).x_in(data.x)
        trend = z.T @ (data.y - data.y.mean())
        along = trend / np.linalg.norm(trend) if trend.any() else np.eye(data.features)[0]
        across = np.roll(along, 1) * np.resize([-1, 1], data.features) if data.features > 1 else 0
        tilt = z @ (-0.6 * along + 0.5 * across)
        return least_squares(self.inputs(scaling.x_in(data.x)), self._starting_sums(tilt, data.y)).best

    def _starting_sums(self, tilt: Array, y: Array) -> Array:
        """Return sums that are one standard deviation too low, and tilted."""
        return y.mean() + (y.std() or abs(y.mean()) / 2 or 1.0) * (tilt - 1)


class Logistic(Linear):
    """The output is the logit of the second class."""

    usage = "logistic"
    equation = r"\sigma({})"
    class_counts = (2,)
    is_straight = False

    @classmethod
    def parse(cls, argument: str) -> Model:
        if argument[:1].isdecimal():
            return cls().with_degree(parse_degree(argument, "logistic"))
        return super().parse(argument)

    def with_degree(self, degree: int) -> Model:
        if not self.bias:
            return super().with_degree(degree)
        return Logistic() if degree == 1 else CurvedLogistic(degree=degree)

    def why_not(self, data: Data) -> str | None:
        if len(data.classes) > 2:
            return f"{self.spec} takes two classes, and {data.y_name!r} has {len(data.classes)}. Use the model softmax."
        return None

    def first_guess(self, inputs: Array, targets: Array, least_squares: Array) -> Array:
        return np.zeros_like(least_squares)

    def _starting_sums(self, tilt: Array, y: Array) -> Array:
        return 1.5 * tilt + 0.6


class Exponential(Linear):
    """y = exp(W·x + b). With the factor inside the exponent, both parameters have the same curvature."""

    usage = "exponential"
    equation = r"\exp({})"
    is_linear_in_parameters = False
    is_straight = False
    activation = Exp()

    def gain(self, thetas: Array, inputs: Array) -> Array:
        return self.activation.slope(self.activation.value(thetas @ inputs.T))

    def summed_gradient(self, theta: Array, inputs: Array, targets: Array, loss: Loss) -> Array:
        output = self.activation.value(inputs @ theta)
        return (loss.slope(output, targets) * self.activation.slope(output)) @ inputs

    def why_not(self, data: Data) -> str | None:
        return super().why_not(data) or (None if data.y.mean() > 0 else "exponential needs y above 0. Try poly:2.")

    def first_guess(self, inputs: Array, targets: Array, least_squares: Array) -> Array:
        logs = np.log(np.maximum(targets, np.abs(targets).max() * 1e-3 + 1e-300))
        return np.linalg.lstsq(inputs, logs)[0]

    def _starting_sums(self, tilt: Array, y: Array) -> Array:
        return np.log(np.abs(y).mean()) - 0.5 + 0.5 * tilt


@dataclass(frozen=True)
class Polynomial(Linear):
    """y = W[0] x + W[1] x² + ... + b. With two inputs, the terms are x₁, x₂, x₁², x₁ x₂, x₂² and so on."""

    degree: int = 2

    usage = "poly:N"
    is_straight = False
    takes_powers = True

    @classmethod
    def parse(cls, argument: str) -> Model:
        return cls(degree=parse_degree(argument, "poly"))

    @property
    def spec(self) -> str:
        return f"poly:{self.degree}"

    def columns(self, features: int) -> int:
        require(features <= 2, f"A polynomial takes one or two x columns, and this data has {features}. Choose fewer.")
        count = len(self.powers(features)) - 1
        limits.require_within(count, MOST_COLUMNS, f"columns for degree {self.degree}", "Lower the degree.")
        return count

    def inputs(self, x: Array) -> Array:
        inputs = np.ones((len(x), len(self.powers(x.shape[1]))))
        for values, powers in zip(x.T, np.roll(self.powers(x.shape[1]), -1, axis=0).T, strict=True):
            inputs *= np.vander(values, self.degree + 1, increasing=True)[:, powers]
        return inputs

    def in_data_units(self, thetas: Array, scaling: Scaling) -> Array:
        def share(scaled: tuple[int, ...], raw: tuple[int, ...]) -> float:
            """Return a raw term's coefficient within a term of the scaled x, by the binomial theorem."""
            factors = zip(scaled, raw, scaling.x_shift, scaling.x_scale, strict=True)
            return math.prod(math.comb(k, j) * (-shift) ** max(k - j, 0) / scale**k for k, j, shift, scale in factors)

        terms = self.powers(len(scaling.x_scale))
        ascending = np.roll(thetas, 1, axis=1) @ np.array([[share(scaled, raw) for raw in terms] for scaled in terms])
        return np.column_stack([ascending[:, 1:] * scaling.y_scale, scaling.y_out(ascending[:, 0])])

    def terms(self, coefficients: Array) -> list[Term]:
        features = 1 if coefficients.shape[1] == self.degree + 1 else 2
        constant, *others = self.powers(features)
        return [Term(history, powers) for history, powers in zip(coefficients.T, [*others, constant], strict=True)]

    def powers(self, features: int) -> list[tuple[int, ...]]:
        """Return the power of each x in each term, from the constant up."""
        totals = range(self.degree + 1)
        if features == 1:
            return [(total,) for total in totals]
        return [(total - second, second) for total in totals for second in range(total + 1)]


class CurvedLogistic(Logistic, Polynomial):
    """The logit is a polynomial, so the boundary can bend."""

    @property
    def spec(self) -> str:
        return f"logistic:{self.degree}"


def parse_degree(argument: str, name: str) -> int:
    if not (argument.isdecimal() and 1 <= int(argument) <= HIGHEST_DEGREE):
        raise ValueError(f"give a degree from 1 to {HIGHEST_DEGREE}, as in {name}:3")
    return int(argument)
