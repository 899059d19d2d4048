"""The FuncAnimation driver. This is the only file that touches pyplot."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import imageio_ffmpeg
import matplotlib
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist

from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.style import DRAWING, StyledFigure, styled


class _Animation(FuncAnimation):
    figure: StyledFigure

    def save(self, *args: Any, **options: Any) -> None:
        with self._exporting():
            super().save(*args, **options)

    def to_html5_video(self, *args: Any, **options: Any) -> str:
        with self._exporting():
            return super().to_html5_video(*args, **options)

    def to_jshtml(self, *args: Any, **options: Any) -> str:
        with self._exporting():
            return super().to_jshtml(*args, **options)

    @contextmanager
    def _exporting(self) -> Iterator[None]:
        # Past its limit, matplotlib drops the end of the clip, which is where the answer is.
        with styled(self.figure.settings | {"animation.embed_limit": math.inf}):
            if matplotlib.rcParams["animation.ffmpeg_path"] == "ffmpeg":
                # Video works without an FFmpeg on the PATH, by the one that pip installed.
                matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
            yield


def new_window(plan: Plan) -> StyledFigure:
    # The backend is chosen first, since choosing it may change settings that `styled` would then put back.
    with DRAWING:
        pyplot.get_backend()
    with styled(plan.settings):
        figure = pyplot.figure(FigureClass=StyledFigure, **plan.figure_options)
    assert isinstance(figure, StyledFigure)
    figure.settings = plan.settings
    return figure


def func_animation(plan: Plan) -> FuncAnimation:
    figure, positions = new_window(plan), plan.timeline.positions
    drawing = build(plan, figure)[1]

    def frame(number: int) -> list[Artist]:
        with styled(figure.settings):
            drawing.update(positions[number])
        return list(drawing.artists)

    interval = 1000 * plan.options.duration / len(positions)
    animation = _Animation(figure, frame, frames=len(positions), interval=interval, blit=figure.canvas.supports_blit)
    animation.figure = figure
    return animation


def show(plan: Plan) -> None:
    animation = func_animation(plan)
    pyplot.show()
    # A window that outlives this call, as in an interactive session, must keep its animation alive.
    animation.figure.animation = animation  # type: ignore[attr-defined]


class Window:
    """A plain window that shows one picture after another."""

    def __init__(self, width: int, height: int) -> None:
        self._figure = pyplot.figure(figsize=(width / 100, height / 100), dpi=100, layout="none")
        self._ax = self._figure.add_axes((0, 0, 1, 1))
        self._ax.set_axis_off()
        self._image: Any = None
        if self._figure.canvas.required_interactive_framework:
            self._figure.show()

    def display(self, pixels: Any) -> None:
        if self._image is None:
            self._image = self._ax.imshow(pixels)
        self._image.set_data(pixels)
        self._figure.canvas.draw()
        self._figure.canvas.flush_events()
