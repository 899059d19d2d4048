"""`Points`: the data that a lesson is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import gdviz
from gdviz.base.arrays import require
from gdviz.base.words import STANDARDIZED

_HALVINGS = 50
_TOUCHING = 1e-9
"""The search for a boundary ends within rounding error. Classes that are this close, on standardized x, touch."""


@dataclass(frozen=True)
class Points:
    """The complete rows of a table, as a lesson's file gets them.

    Args:
        x: A row for each point. Where y is numbers and there is one column, a flat array.
        y: Numbers, or the names of classes.
        x_names: The name of each x column.
        y_name: The name of y.
        has_classes: Whether y is classes.
        is_built_in: Whether this is one of gdviz's tables, which a caption may then speak of.
    """

    x: Any
    y: Any
    x_names: tuple[str, ...] = ()
    y_name: str = "y"
    has_classes: bool = False
    is_built_in: bool = False

    @property
    def fit(self) -> Callable[..., Any]:
        """`gdviz.fit` on these points. Unless told otherwise, it fits a line even to a y of 0 and 1."""
        return partial(gdviz.fit, self.x, self.y, model="linear", x_name=self.x_names or None, y_name=self.y_name)

    @property
    def from_history(self) -> Callable[..., Any]:
        """`gdviz.from_history` on these points."""
        return partial(gdviz.from_history, data=(self.x, self.y), x=self.x_names or None, y=self.y_name)

    def standardized(self) -> "Points":
        """Return the points with x itself standardized. With scale="none", W and b then mean the same in all panels."""
        names = tuple(STANDARDIZED.format(name=name) for name in self.x_names)
        return replace(self, x=(self.x - self.x.mean(axis=0)) / self.x.std(axis=0), x_names=names)

    def best_line(self) -> tuple[float, float]:
        """Return the least-squares slope and intercept, for one x column."""
        centred = self.x - self.x.mean()
        slope = centred @ (self.y - self.y.mean()) / (centred @ centred)
        return slope, self.y.mean() - slope * self.x.mean()

    def least_cost(self) -> float:
        """Return the mean squared error of the best line."""
        slope, intercept = self.best_line()
        return np.mean((slope * self.x + intercept - self.y) ** 2)

    def split(self, most: int) -> tuple["Points", "Points"]:
        """Return points to train on, and the rest to test: half of each class, or up to `most` spread along x."""
        if self.has_classes:
            shuffled = np.random.default_rng(0).permutation(len(self.y))
            halves = [shuffled[self.y[shuffled] == label][::2] for label in np.unique(self.y)]
            is_chosen = np.isin(np.arange(len(self.y)), np.concatenate(halves))
            require(not is_chosen.all(), "Each class has one row, which leaves none to test on. Give more rows.")
            return _rows(self, is_chosen), _rows(self, ~is_chosen)
        order = np.argsort(self.x)
        chosen = order[np.linspace(0, len(order) - 1, min(most, len(order) // 2)).round().astype(int)]
        return _rows(self, chosen), _rows(self, np.setdiff1d(order, chosen))

    def is_separable(self) -> bool:
        """True if a straight line parts two classes, over one or two x columns."""
        x, is_first = self.standardized().x, self.y == self.y[0]
        points = x @ np.array([1, 1j])[: x.shape[1]]
        first, second = points[is_first], points[~is_first]
        # As complex numbers, the points turn by a product. Bisection finds a direction in which one class is ahead,
        # since any such direction is within 90° of that between the means.
        angle, turn = np.angle(second.mean() - first.mean()), np.pi / 4
        for _ in range(_HALVINGS):
            behind, ahead = first * np.exp(-1j * angle), second * np.exp(-1j * angle)
            gap = ahead[ahead.real.argmin()] - behind[behind.real.argmax()]
            if gap.real > _TOUCHING:
                return True
            # Only a turn to this side can put that pair in order.
            angle, turn = angle + np.copysign(turn, gap.imag), turn / 2
        return False


def sample(points: Points, count: int | None) -> Points:
    """Return at most this many rows, always the same ones, in which every column still varies."""
    if count is None or len(points.y) <= count:
        return points
    order = np.random.default_rng(0).permutation(len(points.y))
    columns = [column[order] for column in (*points.x.reshape(len(order), -1).T, points.y)]
    varied = np.unique([0, *(np.argmax(column != column[0]) for column in columns)])
    chosen = np.append(order[varied], np.delete(order, varied))[:count]
    return _rows(points, np.sort(chosen))


def _rows(points: Points, chosen: Any) -> Points:
    return replace(points, x=points.x[chosen], y=points.y[chosen])
