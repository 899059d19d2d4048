"""The gaps between the points and a curve, as bars or as squares."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array, spread_indices
from gdviz.drawing.canvas import MOVING, Box
from gdviz.drawing.line import add_line
from gdviz.maths.data import Data
from gdviz.panels.fit import Fit
from gdviz.panels.fit.points import shown_rows
from gdviz.panels.fit.predictor import ValuesAt
from gdviz.run.run import Run
from gdviz.stage.stage import Drawing, Stage, together
from gdviz.stage.timeline import Position

MOST_MARKED = 400
"""No more points than this get a residual, or a batch's ring."""
_MARGIN = 0.02
"""Between a square and the plot's edge, as a share of the plot."""
_MOST_WIDENING = 8
"""Squares that need a y axis this many times as long would flatten the data, so they are left to be cut off."""


def with_room_for_squares(
    heights: Array, ends: Array, curves: Mapping[Run, tuple[Array, ValuesAt]], stage: Stage, box: Box
) -> Array:
    """Widen a range of y until it holds each square that the clip shows. `ends` are those of x."""
    low, high, least_span = *heights, 0.0
    for run, (inputs, predict) in curves.items():
        x, y, sides = _points(run.known_data, *ends)
        # A square is as wide on screen as it is high, so a longer y axis also makes it narrower.
        room = (np.where(sides > 0, ends[1] - x, x - ends[0]) / np.ptp(ends) - _MARGIN) * box.width
        for index in _snapshots_shown(run, stage) if len(x) else []:
            fitted = np.interp(x, inputs[:, 0], predict(index)[:, -1])
            bottom, top = min(heights[0], fitted.min()), max(heights[1], fitted.max())
            span = (np.abs(fitted - y) * box.height / room).max()
            if np.maximum(top - bottom, span) < _MOST_WIDENING * np.ptp(heights):
                margin = _MARGIN * (top - bottom)
                low, high = min(low, fitted.min() - margin), max(high, fitted.max() + margin)
                least_span = max(least_span, span)
    return np.array([low, high]) + np.array([-0.5, 0.5]) * max(least_span - (high - low), 0)


def _snapshots_shown(run: Run, stage: Stage) -> set[int]:
    """Return those at which the run's residuals are in view, short of a blow-up."""
    parts = {"residuals", "data", "line", run}
    shown = {
        position.index(run) for position in stage.timeline.positions if parts.isdisjoint(stage.hidden_at(position))
    }
    return {index for index in shown if index < useful_span(run).in_view}


def _points(data: Data, left: float, right: float) -> tuple[Array, Array, Array]:
    """Return x and y of the points that get a residual, and the side of each square: -1 for left, or 1 for right."""
    rows = shown_rows(len(data.y))
    # The curve is known only across the window.
    rows = rows[(data.x[rows, 0] >= left) & (data.x[rows, 0] <= right)]
    rows = rows[spread_indices(len(rows), MOST_MARKED)] if len(rows) else rows
    x = data.x[rows, 0]
    # Squares lie towards the middle, where there is room.
    return x, data.y[rows], np.where(x < (left + right) / 2, 1, -1)


def draw(panel: Fit, ax: Axes, stage: Stage, run: Run, curve: ValuesAt, box: Box) -> Drawing:
    color = stage.color(run)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x_per_y = (right - left) / (top - bottom)
    x, y, sides = _points(run.known_data, left, right)
    if not len(x):
        return together()
    # The more residuals there are, the thinner their bars and the paler their squares.
    width, fill = 2.6 if len(x) < 50 else 1.4, to_rgba(color, min(0.16, 1.2 / len(x) ** 0.7))
    bars = add_line(ax, color=color, alpha=0.6, linewidth=width, solid_capstyle="butt", zorder=MOVING)
    squares = PolyCollection([], facecolors=fill, edgecolors=to_rgba(color, 0.35), linewidths=1, zorder=MOVING)
    ax.add_collection(squares, autolim=False)
    widths = sides * x_per_y * box.height / box.width

    def update(position: Position) -> None:
        fitted = np.interp(x, *curve(position.places[run]).T)
        bars.set_data(x.repeat(3), np.column_stack([y, fitted, y * np.nan]).ravel())
        if panel.residuals == "squares":
            far = x + widths * np.abs(fitted - y)
            corners = np.stack([[x, y], [far, y], [far, fitted], [x, fitted]])
            squares.set_verts(np.nan_to_num(corners.transpose(2, 0, 1)))

    return Drawing([squares, bars], update)
