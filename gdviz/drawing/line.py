"""A line that is quick to move."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Transform

Stroke = Callable[[RendererAgg, Path, Transform], None]


class Line(Line2D):
    """`Line2D` works its whole style out at every draw, which takes longer than the drawing. This keeps the result."""

    _pen: "_Pen | None" = None

    def set_data(self, *data: Any) -> None:
        # Every setter marks a line as stale. With this one left out, stale means that the style has changed.
        restyled = self.stale
        super().set_data(*data)
        self.stale = restyled

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        if not (isinstance(renderer, RendererAgg) and self._is_plain()):
            self._pen = None
            super().draw(renderer)
            return
        points = np.column_stack(self.get_data())
        if not len(points):
            return
        if self.stale or self._pen is None or self._pen.dpi != renderer.dpi:
            self._pen = _Pen(renderer.dpi)
            super().draw(self._pen)
        transform = self.get_transform()
        path, affine = transform.transform_path_non_affine(Path(points)), transform.get_affine()
        for stroke in self._pen.strokes:
            stroke(renderer, path, affine)

    def _is_plain(self) -> bool:
        """True if the points are drawn just as they are, with no steps, skipped markers or effects."""
        effects = self.get_path_effects() or self.get_agg_filter()
        return self.get_drawstyle() == "default" and self.get_markevery() is None and not effects


def add_line(ax: Axes, x: Any = (), y: Any = (), **style: Any) -> Line2D:
    """Add a line as `ax.plot` does, without its slow argument parsing and autoscaling."""
    line = Line(x, y, **style)
    ax.add_artist(line)
    return line


class _Pen(RendererBase):
    """A renderer that notes how a line asks to be drawn, so that other points can be drawn in the same way."""

    def __init__(self, dpi: float) -> None:
        super().__init__()
        self.dpi = dpi
        self.strokes: list[Stroke] = []

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.dpi / 72

    def draw_path(self, gc: Any, *_: Any) -> None:
        # A line with coloured gaps goes on to change `gc`.
        style = self.new_gc()
        style.copy_properties(gc)
        self.strokes.append(lambda renderer, path, affine: renderer.draw_path(style, path, affine))

    def draw_markers(self, gc: Any, shape: Path, size: Transform, _: Any, __: Any, face: Any) -> None:  # type: ignore[override]
        self.strokes.append(lambda renderer, path, affine: renderer.draw_markers(gc, shape, size, path, affine, face))
