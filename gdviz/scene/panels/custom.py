"""A user's own panel: any object with `draw(ax, runs, stage)` that returns `(artists, update)`."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from gdviz.base.arrays import require
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import Axis, place, plot_box
from gdviz.scene.drawing.stage import Drawing, Stage
from gdviz.scene.panels.base import Panel


class Custom(Panel):
    def __init__(self, panel: Any) -> None:
        require(hasattr(panel, "draw"), f"A panel is a name, or an object with draw(ax, runs, stage), not {panel!r}.")
        self._panel = panel

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        place(ax, stage, plot_box(stage, Axis((-0.01, 0.01), "room for a label")))
        ax.locator_params(nbins=4)
        drawing = Drawing(*self._panel.draw(ax, runs, stage))
        ax.autoscale_view()
        ax.set_autoscale_on(False)
        return drawing
