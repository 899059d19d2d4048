"""Turning NumPy code into data, by calling it with arrays that record what is done to them.

A traced array is a matrix of no fixed size, so one program serves any number of points, units and classes.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

OPERATIONS = frozenset(
    """add subtract multiply multiply_or_zero divide power negative positive absolute sign floor sqrt
    exp expm1 log log1p sin cos tan arctan sinh cosh tanh minimum maximum less greater greater_equal where
    matmul transpose add.reduce maximum.reduce logaddexp.reduce""".split()  # noqa: SIM905
)
"""NumPy's names for what `page/operations.js` can do."""

Entry = str | float | tuple[Any, ...]


class Program(TypedDict):
    entries: list[Entry]
    """Each is an input's name, a number, or an operation with the places of its operands among the earlier entries."""
    outputs: dict[str, int]


class Tape:
    """A record of operations. With `zero_wins`, a product with 0 is 0 even if the other factor is infinite or NaN."""

    def __init__(self, *, zero_wins: bool = False) -> None:
        self._places: dict[Entry, int] = {}
        self._zero_wins = zero_wins

    def input(self, name: str) -> Any:
        return Traced(self, self._place(name))

    def program(self, outputs: Mapping[str, Any]) -> Program:
        places = {name: self._place_of(value) for name, value in outputs.items()}
        return Program(entries=list(self._places), outputs=places)

    def apply(self, name: str, *operands: Any) -> "Traced":
        if name not in OPERATIONS:
            raise NotImplementedError(f"The page has no {name}. Add it to OPERATIONS and to page/operations.js.")
        return Traced(self, self._operation(name, *map(self._place_of, operands)))

    def _place_of(self, value: Any) -> int:
        return value.place if isinstance(value, Traced) else self._constant(float(value))

    def _operation(self, name: str, *places: int) -> int:
        """Record an operation. Two shortcuts matter on the page, which goes through every entry for every point."""
        if name == "power" and places[1] == self._places.get(2.0):
            return self._place(("multiply", places[0], places[0]))
        if name == "multiply" and self._places.get(1.0) in places:
            return places[1] if places[0] == self._places[1.0] else places[0]
        return self._place(("multiply_or_zero" if name == "multiply" and self._zero_wins else name, *places))

    def _constant(self, value: float) -> int:
        if math.isfinite(value):
            return self._place(float(value))
        # JSON has no infinity and no NaN.
        sign = 0.0 if math.isnan(value) else math.copysign(1, value)
        return self._place(("divide", self._place(sign), self._place(0.0)))

    def _place(self, entry: Entry) -> int:
        return self._places.setdefault(entry, len(self._places))


class Traced(NDArrayOperatorsMixin):
    """A place on a tape. As a condition it is always true, so code must choose with `np.where`."""

    shape = ()
    """Only the page knows the size. An array that is made to this shape is one number, which broadcasts."""

    def __init__(self, tape: Tape, place: int) -> None:
        self._tape, self.place = tape, place

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Traced":
        if method == "__call__":
            return self._tape.apply(ufunc.__name__, *operands)
        if options.get("axis") not in (1, -1):
            raise NotImplementedError("The page reduces a matrix only along its last axis, into a column.")
        return self._tape.apply(f"{ufunc.__name__}.{method}", *operands)

    def __array_function__(self, function: Callable[..., Any], _: Any, arguments: Any, options: Any) -> Any:
        if function is np.ones_like:
            return np.ones(self.shape)
        return self._tape.apply(function.__name__, *arguments)

    @property
    def T(self) -> "Traced":
        return self._tape.apply("transpose", self)

    def swapaxes(self, *_: int) -> "Traced":
        return self.T

    def dot(self, other: Any) -> "Traced":
        return self._tape.apply("matmul", self, other)

    def sum(self, **options: Any) -> "Traced":
        return self.__array_ufunc__(np.add, "reduce", self, **options)

    def max(self, **options: Any) -> "Traced":
        return self.__array_ufunc__(np.maximum, "reduce", self, **options)
