"""A race's names, each riding beside its run's dot or the end of its line."""

from collections.abc import Callable, Sequence

import numpy as np

from gdviz.base.arrays import Array
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Box, Drawing, Stage, add_line
from gdviz.scene.timeline import Position

_REACH = 24
"""From a dot to its name, in points: room for a short leader."""
_PITCH = 1.2
"""Between two names' baselines, in sizes of type."""
_MOST_OF_WIDTH = 0.36
"""Names that take more of a cell than this leave its plot too narrow."""


def tags_width(runs: Sequence[Run], stage: Stage) -> float:
    """The room that the names need to the right of the dots."""
    return _REACH + max(stage.typeface.width(stage.names[run], stage.theme.small, bold=True) for run in runs)


def tags_fit(runs: Sequence[Run], stage: Stage) -> bool:
    """Whether the cell can spare a margin for them."""
    height = (len(runs) + 3) * _PITCH * stage.theme.small
    return tags_width(runs, stage) <= _MOST_OF_WIDTH * stage.cell.width and height <= stage.cell.height


def name_tags(stage: Stage, runs: Sequence[Run], plot: Box, dots: Callable[[Position], Array]) -> Drawing:
    """`dots` gives each run's place in points on the frame. The names stand in a column just right of them all."""
    small = stage.theme.small
    names = [stage.label(0, 0, stage.names[run], bold=True, color=stage.color(run)) for run in runs]
    leaders = [add_line(stage.overlay, color=stage.color(run), linewidth=1.2) for run in runs]

    def update(position: Position) -> None:
        places = np.nan_to_num(dots(position), nan=np.inf).clip(plot[:2], (plot.right, plot.top))
        heights = spread_out(places[:, 1], _PITCH * small, plot.bottom + 0.7 * small, plot.top)
        left = places[:, 0].max() + _REACH
        for name, leader, (x, y), height in zip(names, leaders, places, heights, strict=True):
            name.set_position((left, height - 0.36 * small))
            leader.set_data([x + 9, left - 15, left - 4], [y, y, height])

    return Drawing([*leaders, *names], update)


def spread_out(heights: Array, pitch: float, lowest: float, highest: float) -> Array:
    """Heights near the given ones and in their order, at least `pitch` apart. Of equal ones, the first is on top."""
    order = np.argsort(-heights.round(), kind="stable")[::-1]
    stacked = pitch * np.arange(len(heights))
    # Less the room that those below take, the heights need only never fall.
    wanted = heights[order] - stacked
    pushed_up, pushed_down = np.maximum.accumulate(wanted), np.minimum.accumulate(wanted[::-1])[::-1]
    settled = np.maximum(np.minimum((pushed_up + pushed_down) / 2, highest - stacked[-1]), lowest)
    return (settled + stacked)[np.argsort(order)]
