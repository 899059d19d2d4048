"""What a `KerasRecorder` keeps until `fit` shows it the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gdviz.base.arguments import ArrayLike, Number, Optimizer, Pair, StatedScale


@dataclass(frozen=True, kw_only=True)
class KerasOptions:
    """`KerasRecorder` describes each."""

    given: Pair
    test: Pair | None
    scale: StatedScale | None
    x: str | Sequence[str] | None
    y: str | None
    cost: Callable[[], Number] | None
    test_cost: Callable[[], Number] | None
    predict: Callable[[Any], ArrayLike] | None
    model: str | None
    optimizer: Optimizer | None
    lr: Number | None
    plane: str | Sequence[str] | None
    surface: bool
    name: str
    unit: str
    live: bool
