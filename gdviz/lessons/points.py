"""The data that a lesson is given, and a few figures that captions quote."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import gdviz

Script = dict[str, Any]
"""The arguments of `gdviz.animate`."""
STANDARDIZED = {"on x as given": "on standardized x"}
"""The labels for runs on `Points.standardized`, which the trainer takes for raw data."""


@dataclass(frozen=True)
class Points:
    x: Any
    y: Any
    x_name: Any = None
    y_name: str | None = None

    def fit(self, **options: Any) -> Any:
        return gdviz.fit(self.x, self.y, x_name=self.x_name, y_name=self.y_name, **options)

    def facts(self, scale: str) -> dict[str, Any]:
        """The least-squares line, and the curvature of its cost under a scaling."""
        return gdviz.info(self.fit(scale=scale, epochs=1))

    def standardized(self) -> "Points":
        """With x itself standardized, W and b mean the same in every panel. Fit it with scale="none"."""
        name = self.x_name if isinstance(self.x_name, str) else self.x_name[0]
        return replace(self, x=(self.x - self.x.mean()) / self.x.std(), x_name=f"{name}, standardized")

    def rows(self, chosen: Any) -> "Points":
        return replace(self, x=self.x[chosen], y=self.y[chosen])

    def at_most(self, count: int) -> "Points":
        """A fixed sample, for a lesson in which single points must be seen."""
        return self.rows(np.sort(np.random.default_rng(0).permutation(len(self.y))[:count]))


def read_points(data: Any, x: Any, y: Any, *, classes: bool) -> Points:
    if isinstance(data, tuple | list) and len(data) == 2:
        checked = gdviz.from_history(cost=[0], data=data, x=x, y=y).data
        assert checked is not None
        labels = np.array(checked.classes)[checked.y.astype(int)] if checked.classes else checked.y
        points = Points(checked.x, labels, checked.x_names, checked.y_name)
    else:
        table = gdviz.read_table(data, x=x, y=y, labels=classes)
        points = Points(table.x, table.y, table.x_names, table.y_name)
    most = 2 if classes else 1
    if points.x.shape[1] > most or len(points.y) < 4:
        raise gdviz.GdvizError(f"This lesson needs at least 4 rows, and at most {most} x column(s). Choose with --x.")
    if not classes and (points.y.dtype.kind != "f" or np.ptp(points.y) == 0):
        raise gdviz.GdvizError("This lesson needs a y of numbers that vary. Choose another with --y.")
    if (np.ptp(points.x, axis=0) == 0).any():
        raise gdviz.GdvizError("An x column is constant, so there is no slope to find. Choose another with --x.")
    return points if classes else replace(points, x=points.x[:, 0])


def number(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    return (f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e9 else f"{rounded:g}").replace("-", "−").replace("e+", "e")


def arrival(run: "gdviz.Run", least: float) -> int | None:
    """The step from which the cost stays within 1% of the least, or within a sliver of its start if that is zero."""
    far = np.flatnonzero(
        ~(run.cost <= least + max(0.01 * abs(least), 1e-4 * (run.cost[0] - least) * (least < 1e-3 * run.cost[0])))
    )
    return 0 if not len(far) else None if far[-1] == len(run) - 1 else int(run.steps[far[-1] + 1])
