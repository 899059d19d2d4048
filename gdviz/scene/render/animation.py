"""The FuncAnimation driver. This is the only file that touches pyplot."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import matplotlib
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist

from gdviz.base.arrays import Array, require
from gdviz.base.messages import warn
from gdviz.drawing.matplotlib_private import AnimationHooks, read_settings
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.live_ticks import live_ticks
from gdviz.scene.render.movie_figure import MovieFigure
from gdviz.scene.render.saving import save_painted
from gdviz.scene.render.style import DRAWING, styled
from gdviz.stage.timeline import Position

_OWN_SUFFIXES = (".gif", ".mp4", ".webm", ".webp")
# A user who changes one of these has asked for matplotlib's own writer.
_WRITER_SETTINGS = ("writer", "codec", "bitrate", "ffmpeg_path", "ffmpeg_args")


class _Animation(AnimationHooks, FuncAnimation):
    def __init__(self, plan: Plan) -> None:
        self.figure, self._plan = _new_figure(plan), plan
        self._drawing = build(plan, self.figure)[1]
        # So that `axes[0]` and `pyplot.gca()` are the first plot, the overlay for the text goes last.
        overlay = self.figure.axes[0]
        self.figure.delaxes(overlay)
        self.figure.add_axes(overlay)
        self.figure.sca(self.figure.axes[0])
        self._parts_as_built = self.figure.parts()
        assert self.figure.staging is not None
        self._staging = self.figure.staging
        self._staging.unveil()
        self._live_ticks = live_ticks(self._staging.resting_axes)
        self._move_to(plan.timeline.positions[0])
        self._screen_is_outdated = False
        self.figure.follow_axes = self._follow_axes
        count = len(plan.timeline.positions)
        interval = 1000 * plan.options.duration / count
        # Beats change the static part too.
        blit = self.figure.canvas.supports_blit and self.can_blit() and not plan.options.cues
        super().__init__(self.figure, self._frame, count, interval=interval, blit=blit)

    def save(
        self,
        filename: Any,
        writer: Any = None,
        fps: Any = None,
        dpi: Any = None,
        codec: Any = None,
        bitrate: Any = None,
        extra_args: Any = None,
        metadata: Any = None,
        extra_anim: Any = None,
        savefig_kwargs: Any = None,
        *,
        progress_callback: Callable[[int, int], Any] | None = None,
    ) -> None:
        """Save as matplotlib does, but a GIF, MP4, WebM or WebP by our quicker writers if the arguments allow it."""
        for_matplotlib = (writer, codec, bitrate, extra_args, metadata, extra_anim, savefig_kwargs)
        own = all(argument is None for argument in for_matplotlib) and self._suits_own_writers(filename)
        # Another animation may move anything.
        drawing = nullcontext() if extra_anim else self._drawing_what_moves()
        with self._exporting(), drawing:
            if own:
                self._save_with_own_writers(Path(filename), fps, dpi, progress_callback)
            else:
                arguments = (writer, fps, dpi, codec, bitrate, extra_args, metadata, extra_anim, savefig_kwargs)
                super().save(filename, *arguments, progress_callback=progress_callback)

    def to_html5_video(self, *args: Any, **options: Any) -> str:
        with self._exporting():
            return super().to_html5_video(*args, **options)

    def to_jshtml(self, *args: Any, **options: Any) -> str:
        with self._exporting():
            return super().to_jshtml(*args, **options)

    def _frame(self, number: int) -> list[Artist]:
        with styled(self.figure.settings):
            self._move_to(self._plan.timeline.positions[number])
        return list(self._drawing.artists)

    def _move_to(self, position: Position) -> None:
        self._position = position
        self._drawing.update(position)

    def _follow_axes(self) -> bool:
        outdated = [ticks for ticks in self._live_ticks if ticks.are_outdated()]
        if outdated:
            with styled(self.figure.settings):
                self._staging.unveil()
                for ticks in outdated:
                    ticks.redo()
                # Names stand beside dots, which have moved on the frame.
                self._move_to(self._position)
            self._screen_is_outdated = True
        return bool(outdated)

    def background_has_changed(self) -> bool:
        self._follow_axes()
        changed, self._screen_is_outdated = self._screen_is_outdated, False
        return changed

    def _drawing_what_moves(self) -> AbstractContextManager[None]:
        """Draw the static parts once, unless the user has added or reordered some, which may lie over the others."""
        if self.figure.parts() != self._parts_as_built:
            return nullcontext()
        return self.figure.drawing_only(self._drawing.artists)

    def _suits_own_writers(self, filename: Any) -> bool:
        keys = [f"animation.{name}" for name in _WRITER_SETTINGS]
        current, defaults = read_settings(matplotlib.rcParams), read_settings(matplotlib.rcParamsDefault)
        return (
            isinstance(filename, str | os.PathLike)
            and Path(filename).suffix.lower() in _OWN_SUFFIXES
            and all(current[key] == defaults[key] for key in keys)
            and self.figure.is_opaque()
        )

    def _save_with_own_writers(
        self, path: Path, fps: float | None, dpi: Any, report: Callable[[int, int], Any] | None
    ) -> None:
        self.mark_as_used()
        require(fps is None or fps > 0, f"fps must be a number above 0, not {fps!r}.")

        def paint(position: Position) -> Array:
            self._move_to(position)
            return self.figure.pixels(dpi)

        save_painted(self._plan, paint, path, fps, report or (lambda frame, total: None))

    @contextmanager
    def _exporting(self) -> Iterator[None]:
        # Past its limit, matplotlib drops the end of the clip, which is where the answer is.
        with styled(self.figure.settings | {"animation.embed_limit": math.inf}):
            if matplotlib.rcParams["animation.ffmpeg_path"] == "ffmpeg":
                # Video works without an FFmpeg on the PATH, by the one that pip installed.
                matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
            yield


def _new_figure(plan: Plan) -> MovieFigure:
    # The backend is chosen first, since choosing it may change settings that `styled` would then put back.
    with DRAWING:
        pyplot.get_backend()
    with styled(plan.settings):
        figure = pyplot.figure(FigureClass=MovieFigure, **plan.figure_options)
    assert isinstance(figure, MovieFigure)
    figure.settings = plan.settings
    return figure


def func_animation(plan: Plan) -> FuncAnimation:
    return _Animation(plan)


def show(plan: Plan) -> None:
    animation = func_animation(plan)
    if pyplot.get_backend().lower() == "agg":
        warn("matplotlib cannot open a window here. Write a file instead, such as an .html to play in a browser.")
    pyplot.show()
    # A window that outlives this call, as in an interactive session, must keep its animation alive.
    animation.figure.animation = animation  # type: ignore[attr-defined]


class PictureWindow:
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
