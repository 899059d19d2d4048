"""What the beats have revealed, and where they have zoomed, at each position.

The figure holds every part from the start, and a panel once for each window that it rests on. A fade is a mix of two
whole pictures, so it works for any artist.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image

from gdviz.base.arrays import Array
from gdviz.scene.drawing.parts import Parts
from gdviz.scene.drawing.stage import Drawing
from gdviz.scene.options import OWN_WINDOW, Cue, Window, hidden_after, windows_after
from gdviz.scene.timeline import Position

_HANDOVER = 0.3
"""The share of a glide in which one window's picture fades into the other's."""


class View(NamedTuple):
    """One drawing of a panel."""

    cell: int
    panel: str
    window: Window


class _Framing(NamedTuple):
    limits: Array
    """A row for each axis, on that axis's own scale."""
    box: Array

    @classmethod
    def of(cls, ax: Axes) -> "_Framing":
        limits = [axis.get_transform().transform(axis.get_view_interval()) for axis in (ax.xaxis, ax.yaxis)]
        return cls(np.array(limits), np.array(ax.get_position().bounds))

    @property
    def sizes(self) -> Array:
        return self.limits[:, 1] - self.limits[:, 0]

    def towards(self, other: "_Framing", share: float) -> "_Framing":
        """The size changes by one factor in each frame, which the eye sees as a steady zoom."""
        growth = np.log(other.sizes / self.sizes)
        done = np.where(np.abs(growth) > 1e-6, np.expm1(share * growth) / np.expm1(growth), share)
        limits = self.limits + done[:, None] * (other.limits - self.limits)
        return _Framing(limits, self.box + share * (other.box - self.box))


class Staging:
    def __init__(self, cues: Sequence[Cue], parts: Parts, views: Mapping[View, Axes], drawing: Drawing) -> None:
        self._cues, self._parts, self._views, self._drawing = cues, parts, views, drawing
        self._framings = {view: _Framing.of(ax) for view, ax in views.items()}
        self._moved: dict[Axes, tuple[tuple[float, float], tuple[float, float], Array]] = {}
        self._veiled: list[Artist] = []
        self._before: frozenset[Hashable] = frozenset()
        self._after: frozenset[Hashable] = frozenset()
        self._fade, self._glide = 1.0, 1.0

    def update(self, position: Position) -> None:
        if not self._cues:
            self._drawing.update(position)
            return
        self._unveil()
        self._put_back()
        beat = position.caption
        # A beat reveals and zooms in turn, so at most one of them is under way.
        shown = beat if position.reveal > 0 else beat - 1
        zoomed = beat if position.glide > 0 else beat - 1
        self._before = self._after = self._hidden(shown, zoomed)
        self._fade, self._glide = 1.0, 1.0
        if 0 < position.reveal < 1:
            self._before, self._fade = self._hidden(beat - 1, zoomed), position.reveal
        elif 0 < position.glide < 1:
            self._before, self._glide = self._hidden(shown, beat - 1), position.glide
            self._fade = self._move_windows(beat, position.glide)
        self._drawing.update(position)
        self._veil(self._after if self._fade > 0 else self._before)

    def picture(self, draw: Callable[[Hashable], Array]) -> Array:
        """`draw` paints the figure as it stands, into one buffer. Its argument changes with the static part."""
        if not 0 < self._fade < 1:
            return draw((self._after if self._fade > 0 else self._before, self._glide))
        self._veil(self._before)
        earlier = Image.fromarray(draw((self._before, self._glide)).copy())
        self._veil(self._after)
        pixels = draw((self._after, self._glide))
        pixels[:] = Image.blend(earlier, Image.fromarray(pixels), self._fade)
        return pixels

    def _hidden(self, shown: int, zoomed: int) -> frozenset[Hashable]:
        windows = windows_after(self._cues, zoomed)
        resting = [view for view in self._views if view.window != windows.get(view.panel, OWN_WINDOW)]
        return frozenset([*hidden_after(self._cues, shown), *resting])

    def _veil(self, hidden: frozenset[Hashable]) -> None:
        self._unveil()
        self._veiled = [artist for part in hidden for artist in self._parts.artists[part] if artist.get_visible()]
        for artist in self._veiled:
            artist.set_visible(False)

    def _unveil(self) -> None:
        for artist in self._veiled:
            artist.set_visible(True)
        self._veiled = []

    def _move_windows(self, beat: int, share: float) -> float:
        """Returns how far the new windows' pictures have taken over. The wider picture serves for most of the way."""
        earlier, later = windows_after(self._cues, beat - 1), windows_after(self._cues, beat)
        fades = []
        for source in self._views:
            target = source._replace(window=later.get(source.panel, OWN_WINDOW))
            if source.window != earlier.get(source.panel, OWN_WINDOW) or source == target:
                continue
            if not _same_kind(self._views[source], self._views[target]):
                fades.append(share)
                continue
            start, end = self._framings[source], self._framings[target]
            for view in (source, target):
                self._move(self._views[view], start.towards(end, share))
            narrows = end.sizes.prod() < start.sizes.prod()
            fades.append(1 - (1 - share) / _HANDOVER if narrows else share / _HANDOVER)
        return float(np.clip(min(fades, default=1), 0, 1))

    def _move(self, ax: Axes, framing: _Framing) -> None:
        self._moved[ax] = ax.get_xlim(), ax.get_ylim(), np.array(ax.get_position().bounds)
        x, y = (
            tuple(axis.get_transform().inverted().transform(ends))
            for axis, ends in zip((ax.xaxis, ax.yaxis), framing.limits, strict=True)
        )
        ax.set(xlim=x, ylim=y, position=framing.box)

    def _put_back(self) -> None:
        for ax, (x, y, box) in self._moved.items():
            ax.set(xlim=x, ylim=y, position=box)
        self._moved = {}


def _same_kind(first: Axes, other: Axes) -> bool:
    """A linear axis cannot glide into a logarithmic one, nor a cost into its excess over the minimum."""
    return all(
        (one.get_scale(), one.get_label_text()) == (two.get_scale(), two.get_label_text())
        for one, two in ((first.xaxis, other.xaxis), (first.yaxis, other.yaxis))
    )
