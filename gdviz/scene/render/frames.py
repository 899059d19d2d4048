"""The fast driver: the static picture is drawn once, and each frame adds only what moves."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg

from gdviz.base.arrays import Array
from gdviz.base.pixels import Changes
from gdviz.panels.backprop import Backprop
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.style import styled
from gdviz.stage.timeline import Position


class Backdrop:
    """The static picture, copied from a renderer that has just drawn everything but the moving artists."""

    def __init__(self, renderer: RendererAgg, moving: Sequence[Artist]) -> None:
        self._pixels, self._moving = np.array(renderer.buffer_rgba()), moving

    def draw_frame(self, renderer: RendererAgg) -> Array:
        pixels = np.asarray(renderer.buffer_rgba())
        np.copyto(pixels, self._pixels)
        for artist in self._moving:
            if artist.get_visible():
                artist.draw(renderer)
        return pixels


class Painter:
    """The fast way to draw a plan's frames. Call `paint` inside `styled(plan.settings)`."""

    def __init__(self, plan: Plan) -> None:
        self.figure, self._drawing = build(plan)
        for artist in self._drawing.artists:
            artist.set_animated(True)
        # Marking the figure stale at every change costs a tenth of a frame, and nothing here looks at it.
        for ax in self.figure.axes:
            for artist in (ax, *ax.get_children()):
                artist.stale_callback = None
        canvas = self.figure.canvas
        assert isinstance(canvas, FigureCanvasAgg)
        self._renderer = canvas.get_renderer()
        # A fade goes back and forth between two.
        self._backdrop = lru_cache(maxsize=2)(self._new_backdrop)
        # Backprop's values flow along its links during a fade. Every other panel stands still.
        self._moves_in_fades = any(isinstance(panel, Backprop) for panel, _ in plan.cells)
        self._fade: Position | None = None
        self._fade_pictures: list[Array] = []

    def paint(self, position: Position) -> Array:
        """Return RGBA pixels, which the next call overwrites."""
        staging = self.figure.staging
        assert staging is not None
        if self._moves_in_fades or not (0 < position.reveal < 1 or 0 < position.note < 1):
            self._drawing.update(position)
            return staging.picture(self._draw)
        # All the frames of a fade are made of the same two pictures.
        halfway = replace(position, reveal=0.5) if position.reveal < 1 else replace(position, note=0.5)
        if halfway != self._fade:
            self._drawing.update(halfway)
            self._fade, self._fade_pictures = halfway, [each.copy() for each in staging.both_pictures(self._draw)]
        return staging.mixed(position, self._fade_pictures)

    def _draw(self, look: Hashable) -> Array:
        return self._backdrop(look).draw_frame(self._renderer)

    def _new_backdrop(self, look: Hashable) -> Backdrop:
        self.figure.draw_look(self._renderer, look)
        return Backdrop(self._renderer, self._drawing.artists)


def rgb_frames(plan: Plan) -> Iterator[Array]:
    settings = plan.settings
    painter = Painter(plan)
    with styled(settings):
        pixels = painter.paint(plan.timeline.positions[0])
    # Dropping the alpha of a whole frame takes longer than drawing it, so only what changes is carried over.
    rgb, changes = np.dstack([pixels[..., channel] for channel in range(3)]), Changes(pixels)
    for position, repeats in groupby(plan.timeline.positions):
        with styled(settings):
            where, colors = changes.to(painter.paint(position))
        for channel in range(3):
            rgb.reshape(-1, 3)[:, channel][where] = colors.view(np.uint8)[channel::4]
        for _ in repeats:
            yield rgb.copy()
