"""A zoom on its way from one window to another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.drawing.canvas import Box
from gdviz.scene.layout.panel_view import PanelView
from gdviz.scene.render.live_ticks import LiveTicks, ruling_of


class _Framing(NamedTuple):
    limits: Array
    """The limits, in a row for each axis and on that axis's own scale."""
    box: Array
    """The plot's place on the frame, in points."""

    @classmethod
    def of(cls, ax: Axes) -> "_Framing":
        limits = [axis.get_transform().transform(axis.get_view_interval()) for axis in (ax.xaxis, ax.yaxis)]
        return cls(np.array(limits), np.array(ruling_of(ax).box))

    @property
    def sizes(self) -> Array:
        return self.limits[:, 1] - self.limits[:, 0]

    def towards(self, other: "_Framing", share: float) -> "_Framing":
        """Return a framing on the way. Its size changes by one factor a frame, which looks like a steady zoom."""
        if share in (0, 1):
            # Exactly, or the ticks might not be those of the picture that fades in.
            return other if share else self
        growth = np.log(other.sizes / self.sizes)
        done = np.where(np.abs(growth) > 1e-6, np.expm1(share * growth) / np.expm1(growth), share)
        limits = self.limits + done[:, None] * (other.limits - self.limits)
        return _Framing(limits, self.box + share * (other.box - self.box))


class Glide:
    def __init__(self, view: PanelView, views: Mapping[PanelView, Axes]) -> None:
        assert view.glides_from is not None
        self.source, self.target = (
            view._replace(window=window, glides_from=None) for window in (view.glides_from, view.window)
        )
        self._ax, ends = views[view], [views[self.source], views[self.target]]
        self.is_possible = all(_same_kind(self._ax, end) for end in ends)
        self._start, self._end = map(_Framing.of, ends)
        self._ticks = LiveTicks(self._ax, ruling_of(self._ax))
        # The numbers on the way may be a digit wider than at either end.
        leftmost = min(end.yaxis.label.get_position()[0] for end in ends)
        self._ax.yaxis.label.set_x(leftmost - 0.5 * ruling_of(self._ax).canvas.theme.small)

    def move(self, share: float) -> None:
        ax, framing = self._ax, self._start.towards(self._end, share)
        x, y = (
            tuple(axis.get_transform().inverted().transform(ends))
            for axis, ends in zip((ax.xaxis, ax.yaxis), framing.limits, strict=True)
        )
        ax.set(xlim=x, ylim=y)
        self._ticks.redo(Box(*framing.box))


def _same_kind(first: Axes, other: Axes) -> bool:
    """True if one can glide into the other. A linear axis cannot become logarithmic, nor a cost its excess."""
    one, two = ruling_of(first), ruling_of(other)
    return (one.x.log, one.y.log, one.y.label) == (two.x.log, two.y.log, two.y.label)
