"""The user's table, and whether a lesson can take it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

import gdviz
from gdviz.base import limits
from gdviz.base.arrays import require
from gdviz.base.images import is_image
from gdviz.base.spelling import spelled
from gdviz.lessons.points import Points

_FEWEST_ROWS = 4
_MOST_CODES = 4
"""A y of numbers with at most this many values is taken for classes, wherever a lesson could take it either way."""


class Takes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One kind of table that a lesson takes."""

    y: Literal["numbers", "two classes", "classes", "images"] = "numbers"
    columns: Annotated[int, msgspec.Meta(ge=1)] = 1
    """The most x columns."""
    rows: Annotated[int, msgspec.Meta(ge=_FEWEST_ROWS)] | None = None
    """A longer table is sampled, mostly so that single points can be seen."""


class Table:
    """A table or an (x, y) pair, for lessons that take these kinds. `reading` has the options of `read_table`."""

    def __init__(self, source: Any, reading: Mapping[str, Any], kinds: Sequence[Takes]) -> None:
        wants_numbers = any(kind.y == "numbers" for kind in kinds)
        wants_classes = any(kind.y != "numbers" for kind in kinds)
        has_choice = reading["x"] is not None or reading["y"] is not None
        self._for_classes = self._for_numbers = points = _read(source, reading, wants_classes or has_choice)
        if wants_numbers and points.has_classes and points.x.shape[1] > 1 and not has_choice and not _is_pair(source):
            # Unless columns are chosen, one of text is a remark to a lesson that can do without it.
            self._for_numbers = _read(source, reading, may_be_text=False)
        self._is_read_both_ways = wants_numbers and wants_classes

    def points_for(self, kinds: Sequence[Takes]) -> tuple[Points, Takes]:
        """Return the points as the first kind that suits them, or raise a GdvizError that says what is needed."""
        require(kinds, "It takes no table.")
        refusals = []
        for kind in kinds:
            try:
                return self._as(kind), kind
            except gdviz.GdvizError as refusal:
                refusals.append(refusal)
        raise refusals[-1 if self._has_codes(self._for_classes) else 0]

    def _as(self, kind: Takes) -> Points:
        points = self._for_numbers if kind.y == "numbers" else self._for_classes
        require(len(points.y) >= _FEWEST_ROWS, f"It needs at least {_FEWEST_ROWS} rows.")
        if kind.y == "images":
            return _as_images(points)
        values, has_codes, other_y = len(np.unique(points.y)), self._has_codes(points), _choose("y")
        if kind.y == "numbers":
            are_numbers = not (points.has_classes or (self._is_read_both_ways and has_codes))
            require(are_numbers and values > 1, f"It needs a y of numbers that vary, not of classes. {other_y}")
        else:
            most = 2 if kind.y == "two classes" else limits.CLASSES
            are_classes = has_codes or not self._is_read_both_ways
            need = "two classes" if most == 2 else f"up to {most} classes"
            require(are_classes and 1 < values <= most, f"It needs a y of {need}. {other_y}")
        need = "one x column" if kind.columns == 1 else f"at most {kind.columns} x columns"
        require(points.x.ndim == 2 and points.x.shape[1] <= kind.columns, f"It takes {need}. {_choose('x')}")
        require(np.ptp(points.x, axis=0).all(), f"An x column is constant, so it has no slope. {_choose('x')}")
        if kind.y != "numbers":
            return replace(points, has_classes=True)
        return points if points.x.shape[1] > 1 else replace(points, x=points.x[:, 0])

    def _has_codes(self, points: Points) -> bool:
        values = len(np.unique(points.y))
        return points.has_classes or (values <= _MOST_CODES and values <= len(points.y) / 2)


def _choose(column: str) -> str:
    return f"Choose with {spelled(column)}."


def _as_images(points: Points) -> Points:
    """Flat rows, such as a table's, are square and grey."""
    pixels = points.x[0].size
    shape = points.x.shape[1:] if points.x.ndim > 2 else (math.isqrt(pixels),) * 2
    are_images = math.prod(shape) == pixels and is_image(shape) and np.ptp(points.x, axis=0).any()
    advice = f"In a table, name the class with {spelled('y')}, and have a column for each pixel of a square."
    require(are_images, f"It needs images that differ, of at least 4 × 4 pixels. {advice}")
    return Points(points.x.reshape(-1, *shape), points.y, y_name=points.y_name, has_classes=True)


def _is_pair(source: Any) -> bool:
    return isinstance(source, tuple | list) and len(source) == 2


def _read(source: Any, reading: Mapping[str, Any], may_be_text: bool) -> Points:
    """Return the complete rows. They have classes only if y is text."""
    # For a pair, these are its names.
    x, y = reading["x"], reading["y"]
    if not _is_pair(source):
        table = gdviz.read_table(source, **reading, labels=may_be_text)
        source, x, y = table.pair, table.x_names, table.y_name
    data = gdviz.from_history(cost=[0], data=source, x=x, y=y).known_data
    names = list(data.x_names)
    for scale in data.time_scales:
        names[scale.column] += f" ({scale.in_words})"
    labels = np.array(data.classes)[data.y.astype(int)] if data.classes else data.y
    rows = data.x.reshape(-1, *data.image) if data.image else data.x
    return Points(rows, labels, tuple(names), data.y_name, has_classes=bool(data.classes))
