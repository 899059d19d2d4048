"""Activations: what a unit does to its weighted sum."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.errors import choose


@dataclass(frozen=True)
class Activation(ABC):
    name: ClassVar[str]
    """What a user types."""
    title: ClassVar[str]
    """What a picture calls it."""
    gain: ClassVar[float] = 1.0
    """A factor for a layer's first weights, with which a signal keeps its size from layer to layer."""
    centre: ClassVar[float] = 0.0
    """The value about which its outputs start. The next layer's first biases make up for it."""
    is_one_sided: ClassVar[bool] = False
    """True if it passes on little or nothing of a sum below 0."""

    @abstractmethod
    def value(self, sums: Array) -> Array:
        """Return the unit's output."""

    @abstractmethod
    def slope(self, values: Array) -> Array:
        """Return the derivative by the sum, from the unit's output. At a kink it is the left one, as in TensorFlow."""

    @property
    def spec(self) -> str:
        """The text that `parse_activation` reads back."""
        return self.name


class Tanh(Activation):
    name = "tanh"
    title = "tanh"

    def value(self, sums: Array) -> Array:
        return np.tanh(sums)

    def slope(self, values: Array) -> Array:
        return 1 - values * values


class ReLU(Activation):
    name = "relu"
    title = "ReLU"
    is_one_sided = True

    def value(self, sums: Array) -> Array:
        return np.maximum(sums, 0)

    def slope(self, values: Array) -> Array:
        return np.sign(values)


class Sigmoid(Activation):
    name = "sigmoid"
    title = "sigmoid"
    gain = 2.0  # It is tanh at half the height and twice the width.
    centre = 0.5

    def value(self, sums: Array) -> Array:
        # The form that cannot overflow.
        return 0.5 * np.tanh(0.5 * sums) + 0.5

    def slope(self, values: Array) -> Array:
        return values * (1 - values)


@dataclass(frozen=True)
class LeakyReLU(Activation):
    leak: float = 0.01
    """The slope below 0."""

    name = "leaky-relu"
    title = "leaky ReLU"
    is_one_sided = True

    def value(self, sums: Array) -> Array:
        return np.maximum(sums, self.leak * sums)

    def slope(self, values: Array) -> Array:
        return np.where(values > 0, 1.0, self.leak)

    @property
    def spec(self) -> str:
        return f"{self.name}={self.leak!r}"


class Identity(Activation):
    name = "none"
    title = "no activation"

    def value(self, sums: Array) -> Array:
        return sums

    def slope(self, values: Array) -> Array:
        return np.ones_like(values)


class Exp(Activation):
    """What the exponential model does to its sum. No layer of a network has it."""

    name = "exp"
    title = "exp"

    def value(self, sums: Array) -> Array:
        return np.exp(sums)

    def slope(self, values: Array) -> Array:
        return values


ACTIVATIONS: dict[str, type[Activation]] = {kind.name: kind for kind in (Tanh, ReLU, Sigmoid, LeakyReLU, Identity)}
TRAINED_ACTIVATIONS = {kind.name: kind() for kind in (Tanh, ReLU, Sigmoid)}
"""The choices for `activation=`. The others are for networks that are read from a framework."""


def parse_activation(spec: str) -> Activation:
    """Read a name, or `leaky-relu=0.2`. A wrong number raises a ValueError that says what to write."""
    name, _, number = str(spec).partition("=")
    kind = choose("activation", name, ACTIVATIONS)
    if not number:
        return kind()
    with suppress(ValueError):
        if kind is LeakyReLU and 0 <= float(number) <= 1:
            return LeakyReLU(float(number))
    raise ValueError("only leaky-relu takes a number, from 0 to 1, as in leaky-relu=0.2")
