"""The fast driver: the static picture is drawn once, and each frame adds only what moves."""

from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from gdviz.base.arrays import Array
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.style import styled
from gdviz.scene.timeline import Position


class Painter:
    """Use inside `styled(plan.settings)`."""

    def __init__(self, plan: Plan) -> None:
        self.figure, self._drawing = build(plan)
        for artist in self._drawing.artists:
            artist.set_animated(True)
            # Marking the figure stale at every change costs a tenth of a frame, and nothing here looks at it.
            artist.stale_callback = None
        canvas = self.figure.canvas
        assert isinstance(canvas, FigureCanvasAgg)
        canvas.draw()
        self._renderer = canvas.get_renderer()
        self._pixels = np.asarray(self._renderer.buffer_rgba())
        self._background = self._pixels.copy()

    def paint(self, position: Position) -> Array:
        """RGBA pixels, which the next call overwrites."""
        np.copyto(self._pixels, self._background)
        self._drawing.update(position)
        for artist in self._drawing.artists:
            artist.draw(self._renderer)
        return self._pixels


def rgb_frames(plan: Plan) -> Iterator[Array]:
    settings = plan.settings
    with styled(settings):
        painter = Painter(plan)
    for position in plan.timeline.positions:
        with styled(settings):
            pixels = painter.paint(position)
        yield pixels[..., :3].copy()
