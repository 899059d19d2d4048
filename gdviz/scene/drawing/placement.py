"""Putting small labels where they cover neither the paths nor each other."""

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array, spread_indices
from gdviz.scene.drawing.stage import Box, Stage

_SPOT = 4
"""Points between samples of a line."""


def on_frame(ax: Axes, stage: Stage, points: Array) -> Array:
    """From a plot's data to points on the frame."""
    return ax.transData.transform(points) * 72 / stage.typeface.dpi


def box_of(ax: Axes, stage: Stage) -> Box:
    return Box(*(side * 72 / stage.typeface.dpi for side in ax.bbox.bounds))


class Placer:
    def __init__(self, box: Box) -> None:
        self._box = box
        self._taken = np.empty((0, 2))

    def avoid(self, points: Array) -> None:
        """Keep clear of a line through these points, which are in points on the frame."""
        points = points[np.isfinite(points).all(axis=1)].clip(-5000, 5000)
        if len(points) > 1:
            along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
            spots = np.linspace(0, along[-1], min(700, int(along[-1] / _SPOT) + 2))
            points = np.column_stack([np.interp(spots, along, column) for column in points.T])
        self._taken = np.vstack([self._taken, points])

    def take(self, centres: Array, width: float, height: float, *, enough: float) -> Array | None:
        """The clearest of the centres for a label of this size; among those that are clear enough, the first."""
        box, half = self._box, np.array([width, height]) / 2
        fits = ((centres - half >= np.add(box[:2], 4)) & (centres + half <= np.array([box.right, box.top]) - 4)).all(
            axis=1
        )
        centres = centres[fits][spread_indices(int(fits.sum()), 40)]
        if not len(centres):
            return None
        across, up = (np.abs(centres[:, None, axis] - self._taken[:, axis]) - half[axis] for axis in (0, 1))
        clearance = np.maximum(across, up).min(axis=1, initial=np.inf)
        best = int(np.minimum(clearance, enough).argmax())
        if clearance[best] < 3:
            return None
        corners = centres[best] + half * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [1, 1]])
        self.avoid(corners)
        return centres[best]

    def beside(self, point: Array, width: float, height: float) -> Array | None:
        """A place next to a marker."""
        ways = np.array([[0, 1], [0, -1], [1, 0], [-1, 0], [0.8, 1], [-0.8, 1], [0.8, -1], [-0.8, -1]])
        centres = [point + ways * [width / 2 + gap, height / 2 + gap] for gap in (14, 26)]
        return self.take(np.vstack(centres), width, height, enough=8)
