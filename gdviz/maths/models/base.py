"""What every model provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container
from typing import Any, ClassVar

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.data import Data, Scaling

Term = tuple[Array, str]
"""A coefficient at each snapshot, and what it multiplies."""


class Model(ABC):
    """A prediction formula over flat parameter vectors, called thetas: one row for each vector."""

    class_counts: ClassVar[Container[int]] = (0,)
    """How many classes y may have. None, where it is a number."""

    @property
    @abstractmethod
    def spec(self) -> str:
        """The text that `parse_model` reads back."""

    @abstractmethod
    def shapes(self, data: Data) -> dict[str, tuple[int, ...]]:
        """The parameters' names and shapes, in the order of a theta."""

    @abstractmethod
    def output(self, thetas: Any, inputs: Any, xp: Any = np) -> Any:
        """Predictions, or logits, of shape (thetas, rows, outputs). `xp` is NumPy or TensorFlow."""

    def inputs(self, x: Array) -> Array:
        """What `output` takes, from x as training saw it."""
        return x

    def in_data_units(self, thetas: Array, scaling: Scaling) -> Array:
        """The parameters of the same predictions on unscaled data, where the model has such a form."""
        return thetas

    def size(self, data: Data) -> int:
        return sum(math.prod(shape) for shape in self.shapes(data).values())

    def split(self, thetas: Array, data: Data) -> dict[str, Array]:
        shapes = self.shapes(data)
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = np.split(thetas, ends[:-1], axis=1)
        return {name: part.reshape(-1, *shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}
