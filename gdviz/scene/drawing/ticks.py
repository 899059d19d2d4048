"""An axis, its ticks and its grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gdviz.base.arrays import Array
from gdviz.base.numbers import tick_labels
from gdviz.scene.drawing.stage import Box, Stage, add_line

Ends = tuple[float, float] | Array
TICK_GAP = 8


@dataclass(frozen=True)
class Axis:
    ends: Ends
    label: str
    ticks: Callable[[int], tuple[Array, list[str]]] | None = None
    """From how many there is room for, the ticks and their labels. By default, evenly spaced round numbers."""
    scale: tuple[Callable[[Array], Array], Callable[[Array], Array]] | None = None
    brief: str = ""
    """The label for an axis too short for the full one."""
    note: str = ""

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


def draw_ticks(
    ax: Axes, stage: Stage, box: Box, x: tuple[Array, list[str]], y: tuple[Array, list[str]], grid: bool
) -> None:
    """Two lines and some labels. matplotlib's own ticks would take longer to make than a hundred frames to draw."""
    theme, small = stage.theme, stage.theme.small
    ax.set(xticks=[], yticks=[])
    for share, text in zip(*x, strict=True):
        stage.label(
            box.left + share * box.width, box.bottom - TICK_GAP - 0.8 * small, text, ha="center", color=theme.muted
        )
    for share, text in zip(*y, strict=True):
        stage.label(
            box.left - TICK_GAP, box.bottom + share * box.height - 0.36 * small, text, ha="right", color=theme.muted
        )
    lines = [(-5 / box.height, -5 / box.width, theme.rule, 1.5)]
    if grid:
        lines.append((1, 1, theme.grid, 1.2))
    for up, across, color, width in lines:
        points = [point for share in x[0] for point in ((share, 0), (share, up), (np.nan, np.nan))]
        points += [point for share in y[0] for point in ((0, share), (across, share), (np.nan, np.nan))]
        style = {"color": color, "linewidth": width, "solid_capstyle": "butt", "snap": True}
        add_line(ax, *np.reshape(points, (-1, 2)).T, transform=ax.transAxes, clip_on=False, zorder=0.5, **style)


def tick_count(length: float, spacing: float) -> int:
    return int(np.clip(length / spacing + 0.5, 3, 7))


def x_marks(stage: Stage, x: Axis, box: Box) -> tuple[Array, list[str]]:
    """As many as fit without touching each other or leaving the cell."""
    for count in range(tick_count(box.width, 70), 0, -1):
        ticks, texts = x.marks(count)
        centres = box.left + x.share(ticks) * box.width
        halves = np.array([stage.typeface.width(text, stage.theme.small) / 2 for text in texts])
        within = (centres + halves <= stage.cell.right + 12) & (centres - halves >= stage.cell.left)
        if ((centres - halves)[1:] - (centres + halves)[:-1] > 12).all():
            break
    else:
        within[1:] = False
    return ticks[within], [text for text, keep in zip(texts, within, strict=True) if keep]
