"""A small fully connected network with tanh between its layers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from gdviz.base import limits
from gdviz.maths.data import Data
from gdviz.maths.models.base import Model

MOST_LAYERS, WIDEST = 5, 64


@dataclass(frozen=True)
class Network(Model):
    hidden: tuple[int, ...]
    class_counts = (0, *range(2, limits.CLASSES + 1))

    @classmethod
    def parse(cls, argument: str) -> Self:
        widths = [width.strip() for width in (argument or "8,8").split(",")]
        if len(widths) > MOST_LAYERS or not all(width.isdecimal() and 1 <= int(width) <= WIDEST for width in widths):
            raise ValueError(f"give up to {MOST_LAYERS} layer widths from 1 to {WIDEST}, as in mlp:8,8")
        return cls(tuple(map(int, widths)))

    @property
    def spec(self) -> str:
        return "mlp:" + ",".join(map(str, self.hidden))

    def shapes(self, data: Data) -> dict[str, tuple[int, ...]]:
        outputs = len(data.classes) if len(data.classes) > 2 else 1
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (before, after) in enumerate(pairwise([data.features, *self.hidden, outputs]), start=1):
            shapes |= {f"W{layer}": (before, after), f"b{layer}": (after,)}
        return shapes

    def output(self, thetas: Any, inputs: Any, xp: Any = np) -> Any:
        values, start, before = xp.expand_dims(inputs, 0), 0, inputs.shape[1]
        for after in self.hidden:
            values, start = _dense(values, thetas, start, before, after, xp)
            values, before = xp.tanh(values), after
        outputs = (thetas.shape[1] - start) // (before + 1)
        return _dense(values, thetas, start, before, outputs, xp)[0]


def _dense(values: Any, thetas: Any, start: int, before: int, after: int, xp: Any) -> tuple[Any, int]:
    middle, end = start + before * after, start + (before + 1) * after
    weights = xp.reshape(thetas[:, start:middle], (-1, before, after))
    return xp.matmul(values, weights) + xp.expand_dims(thetas[:, middle:end], 1), end
