"""Placing a panel's axes in its cell, with room for exactly the labels that it has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gdviz.base.arrays import Array
from gdviz.base.numbers import tick_labels
from gdviz.scene.drawing.stage import Box, Stage, add_line
from gdviz.scene.drawing.text import Label

Ends = tuple[float, float] | Array
_GAP = 8


@dataclass(frozen=True)
class Axis:
    ends: Ends
    label: str
    ticks: Callable[[int], tuple[Array, list[str]]] | None = None
    """From how many there is room for, the ticks and their labels. By default, evenly spaced round numbers."""
    scale: tuple[Callable[[Array], Array], Callable[[Array], Array]] | None = None
    brief: str = ""
    """The label for an axis too short for the full one."""

    @property
    def low(self) -> float:
        return float(self.ends[0])

    @property
    def high(self) -> float:
        return float(self.ends[1])

    def marks(self, count: int) -> tuple[Array, list[str]]:
        return self.ticks(count) if self.ticks else round_ticks(self.ends, count)

    def share(self, values: Array) -> Array:
        """How far along the axis the values lie, from 0 to 1."""
        low, high, *places = (self.scale[0] if self.scale else np.asarray)(np.array([self.low, self.high, *values]))
        return (np.array(places) - low) / (high - low)


def round_ticks(ends: Ends, count: int, *, whole: bool = False) -> tuple[Array, list[str]]:
    low, high = ends
    # The locator treats a tiny range as empty, so it is asked in units of the range's own magnitude.
    unit = 1.0 if whole else 10.0 ** np.floor(np.log10(high - low))
    locator = MaxNLocator(count, steps=[1, 2, 5, 10], integer=whole)
    ticks = np.asarray(locator.tick_values(low / unit, high / unit)) * unit
    ticks = np.where(np.abs(ticks) < (high - low) * 1e-9, 0, ticks)[(ticks >= low) & (ticks <= high)]
    return ticks, tick_labels(ticks)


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
    bottom = 2.55 * small + _GAP
    height = max(room.height - bottom, 20)
    widths = [stage.typeface.width(text, small) for text in y.marks(_tick_count(height, 62))[1]]
    # A least width lines up plots that stand above each other.
    least = 2.55 * small if room.width > 400 else 0
    left = max([*widths, least]) + _GAP + (1.6 * small if y.label else 0) + 2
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
    x_ticks, y_ticks = _x_marks(stage, x, box), y.marks(_tick_count(box.height, 62))
    for axis, names, length in ((ax.xaxis, x, box.width), (ax.yaxis, y, box.height + 2.5 * small)):
        label = names.brief if names.brief and typeface.width(names.label, small + 1) > length else names.label
        axis.set_label_text(typeface.clipped(label, length, small + 1))
    ax.xaxis.set_label_coords(0.5, -(1.3 * small + _GAP) / box.height)
    widest = max((typeface.width(text, small) for text in y_ticks[1]), default=0)
    ax.yaxis.set_label_coords(-(widest + _GAP + 0.4 * small) / box.width, 0.5)
    _draw_ticks(ax, stage, box, (x.share(x_ticks[0]), x_ticks[1]), (y.share(y_ticks[0]), y_ticks[1]), grid)
    return box


def _draw_ticks(
    ax: Axes, stage: Stage, box: Box, x: tuple[Array, list[str]], y: tuple[Array, list[str]], grid: bool
) -> None:
    """Two lines and some labels. matplotlib's own ticks would take longer to make than a hundred frames to draw."""
    theme, small = stage.theme, stage.theme.small
    ax.set(xticks=[], yticks=[])
    for share, text in zip(*x, strict=True):
        stage.label(box.left + share * box.width, box.bottom - _GAP - 0.8 * small, text, ha="center", color=theme.muted)
    for share, text in zip(*y, strict=True):
        stage.label(
            box.left - _GAP, box.bottom + share * box.height - 0.36 * small, text, ha="right", color=theme.muted
        )
    lines = [(-5 / box.height, -5 / box.width, theme.rule, 1.5)]
    if grid:
        lines.append((1, 1, theme.grid, 1.2))
    for up, across, color, width in lines:
        points = [point for share in x[0] for point in ((share, 0), (share, up), (np.nan, np.nan))]
        points += [point for share in y[0] for point in ((0, share), (across, share), (np.nan, np.nan))]
        style = {"color": color, "linewidth": width, "solid_capstyle": "butt", "snap": True}
        add_line(ax, *np.reshape(points, (-1, 2)).T, transform=ax.transAxes, clip_on=False, zorder=0.5, **style)


def _tick_count(length: float, spacing: float) -> int:
    return int(np.clip(length / spacing + 0.5, 3, 7))


def _x_marks(stage: Stage, x: Axis, box: Box) -> tuple[Array, list[str]]:
    """As many as fit without touching each other or leaving the cell."""
    for count in range(_tick_count(box.width, 70), 0, -1):
        ticks, texts = x.marks(count)
        centres = box.left + x.share(ticks) * box.width
        halves = np.array([stage.typeface.width(text, stage.theme.small) / 2 for text in texts])
        within = (centres + halves <= stage.cell.right + 12) & (centres - halves >= stage.cell.left)
        if ((centres - halves)[1:] - (centres + halves)[:-1] > 12).all():
            break
    else:
        within[1:] = False
    return ticks[within], [text for text, keep in zip(texts, within, strict=True) if keep]


def to_points(box: Box, window: Array, places: Array) -> Array:
    """From data on linear axes to points on the frame."""
    return np.array(box[:2]) + (places - window[0]) / (window[1] - window[0]) * box[2:]
