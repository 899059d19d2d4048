"""The contour panel's window and axes."""

from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.landscape.terrain import Terrain
from gdviz.landscape.window import equalized
from gdviz.maths.boxes import inside
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import frame_axes, plot_box
from gdviz.scene.drawing.stage import Box, Stage
from gdviz.scene.drawing.ticks import Axis
from gdviz.scene.panels import arrows, landscapes, marks
from gdviz.scene.panels.builtin import Contour

_MOST_WIDENING, _MOST_WIDENING_FOR_ARROWS = 2.1, 4
"""How far a side of the window may grow to make the axes equal. An arrow's right angle is worth a smaller path."""
_LOOKS_EQUAL = 1.01


def caveat(panel: Contour, terrain: Terrain, window: Array, equal: bool) -> str:
    if panel.has_limits and not _is_known(terrain, window):
        return "blank where not sampled"
    return "unequal axes" if arrows.shows_gradient(panel) and not equal else ""


def _is_known(terrain: Terrain, window: Array) -> bool:
    return terrain.extent is None or bool(inside(terrain.extent, window).all())


def framed(panel: Contour, ax: Axes, stage: Stage, terrain: Terrain, run: Run) -> tuple[Array, Box, bool]:
    """The window, its place on the frame, and whether both axes have one scale."""
    names, brief = (landscapes.axis_names(terrain, run, stage, brief=brief) for brief in (False, True))
    if panel.has_limits:
        window = marks.window_of(panel, terrain.window)
        box = plot_box(stage, Axis(window[:, 1], names[1]))
        _, equal = equalized(window, (box.width, box.height), _LOOKS_EQUAL)
    else:
        most_widening = _MOST_WIDENING_FOR_ARROWS if arrows.shows_gradient(panel) else _MOST_WIDENING
        window, box, equal = _equal_if_cheap(stage, terrain, names[1], most_widening)
    x, y = (Axis(window[:, side], names[side], brief=brief[side]) for side in (0, 1))
    frame_axes(ax, stage, x, y, box, grid=False)
    return window, box, equal


def _equal_if_cheap(stage: Stage, terrain: Terrain, y_label: str, most_widening: float) -> tuple[Array, Box, bool]:
    """Equal axes where they cost little, since only there is a bowl round and a gradient square to its contour."""
    box = plot_box(stage, Axis(terrain.window[:, 1], y_label))
    # A wider window may have wider tick labels, which narrow the box again.
    for _ in range(3):
        window, equal = equalized(terrain.window, (box.width, box.height), most_widening)
        if not _is_known(terrain, window):
            window, equal = terrain.window, False
        needed = plot_box(stage, Axis(window[:, 1], y_label))
        if needed.left <= box.left:
            break
        box = needed
    return window, box, equal
