"""Placing a panel's axes in its cell, with room for exactly the labels that it has."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.scene.drawing.stage import Box, Stage
from gdviz.scene.drawing.text import Label
from gdviz.scene.drawing.ticks import TICK_GAP, Axis, draw_ticks, tick_count, x_marks


def heading_size(stage: Stage) -> float:
    return stage.theme.small + 3.5


def below_heading(stage: Stage) -> Box:
    return stage.cell._replace(height=stage.cell.height - heading_size(stage) * 1.55)


def heading(stage: Stage, text: str, left: float | None = None, *, widest: str | None = None, **style: Any) -> Label:
    """A panel's heading. Give `widest` for one that changes."""
    cell, typeface = stage.cell, stage.typeface
    if stage.subject and widest is None:
        text = stage.subject
    left = cell.left if left is None else left
    size = typeface.largest(widest or text, cell.width, heading_size(stage), stage.theme.small, bold=widest is None)
    text = typeface.clipped(text, cell.width, size, bold=widest is None) if widest is None else text
    left = max(cell.left, min(left, cell.right - typeface.width(widest or text, size, bold=widest is None)))
    return stage.label(left, cell.top - heading_size(stage), text, size, bold=widest is None, **style)


def plot_box(stage: Stage, y: Axis) -> Box:
    """Where the data will be drawn."""
    room, small = below_heading(stage), stage.theme.small
    bottom = 2.55 * small + TICK_GAP
    height = max(room.height - bottom, 20)
    widths = [stage.typeface.width(text, small) for text in y.marks(tick_count(height, 62))[1]]
    # A least width lines up plots that stand above each other.
    least = 2.55 * small if room.width > 400 else 0
    left = max([*widths, least]) + TICK_GAP + (1.6 * small if y.label else 0) + 2
    return Box(room.left + left, room.bottom + bottom, max(room.width - left - 2, 20), height)


def place(ax: Axes, stage: Stage, box: Box) -> None:
    width, height = stage.overlay.get_xlim()[1], stage.overlay.get_ylim()[1]
    ax.set_position((box.left / width, box.bottom / height, box.width / width, box.height / height))


def frame_axes(ax: Axes, stage: Stage, x: Axis, y: Axis, box: Box | None = None, *, grid: bool = True) -> Box:
    """Fix the limits for good, and label the axes."""
    box, small, typeface = box or plot_box(stage, y), stage.theme.small, stage.typeface
    place(ax, stage, box)
    if x.scale:
        ax.set_xscale("function", functions=x.scale)
    if y.scale:
        ax.set_yscale("function", functions=y.scale)
    ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high), autoscale_on=False)
    x_ticks, y_ticks = x_marks(stage, x, box), y.marks(tick_count(box.height, 62))
    for axis, names, length in ((ax.xaxis, x, box.width), (ax.yaxis, y, box.height + 2.5 * small)):
        label = names.brief if names.brief and typeface.width(names.label, small + 1) > length else names.label
        axis.set_label_text(typeface.clipped(label, length, small + 1))
    ax.xaxis.set_label_coords(0.5, -(1.3 * small + TICK_GAP) / box.height)
    widest = max((typeface.width(text, small) for text in y_ticks[1]), default=0)
    ax.yaxis.set_label_coords(-(widest + TICK_GAP + 0.4 * small) / box.width, 0.5)
    draw_ticks(ax, stage, box, (x.share(x_ticks[0]), x_ticks[1]), (y.share(y_ticks[0]), y_ticks[1]), grid)
    return box


def to_points(box: Box, window: Array, places: Array) -> Array:
    """From data on linear axes to points on the frame."""
    return np.array(box[:2]) + (places - window[0]) / (window[1] - window[0]) * box[2:]
