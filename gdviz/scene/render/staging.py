"""What the beats have revealed, and where they have zoomed, at each position.

The figure holds every part from the start, and a panel once for each window that it rests on. A fade is a mix of two
whole pictures, so it works for any artist.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image

from gdviz.base.arrays import Array
from gdviz.base.pixels import packed
from gdviz.drawing.parts import Parts
from gdviz.scene.layout.panel_view import PanelView
from gdviz.scene.render.glide import Glide
from gdviz.stage.options import OWN_WINDOW, Cue, hidden_after, windows_after
from gdviz.stage.stage import Drawing
from gdviz.stage.timeline import Position
from gdviz.stage.timeline.passages import smooth

_HANDOVER = 0.18
"""The share of a zoom, at either end, in which a resting picture and the gliding one fade into each other."""


Hidden = frozenset[Hashable]
"""The parts and the panels' views that are out of sight."""


class Staging:
    def __init__(self, cues: Sequence[Cue], parts: Parts, views: Mapping[PanelView, Axes], drawing: Drawing) -> None:
        self._cues, self._parts, self._views, self._drawing = cues, parts, views, drawing
        self._glides = {view: Glide(view, views) for view in views if view.glides_from is not None}
        self._veiled: list[Artist] = []
        self._before: Hidden = frozenset()
        self._after: Hidden = frozenset()
        self._fade, self._travelled = 1.0, 0.0

    @property
    def resting_axes(self) -> list[Axes]:
        return [ax for view, ax in self._views.items() if view.glides_from is None]

    def update(self, position: Position) -> None:
        if not self._cues:
            self._drawing.update(position)
            return
        self.unveil()
        beat = position.caption
        # A beat reveals, zooms and annotates in turn, so at most one of them is under way.
        hidden = hidden_after(self._cues, beat if position.reveal > 0 else beat - 1)
        hidden |= self._cues[beat].notes if position.note == 0 else frozenset()
        others = self._views_hidden(beat if position.glide > 0 else beat - 1)
        self._before = self._after = hidden | others
        self._fade, self._travelled = 1.0, 0.0
        if 0 < position.reveal < 1:
            self._before, self._fade = hidden_after(self._cues, beat - 1) | others, position.reveal
        elif 0 < position.glide < 1:
            self._zoom(beat, position.glide, hidden)
        elif 0 < position.note < 1:
            self._before, self._fade = self._after | self._cues[beat].notes, position.note
        self._drawing.update(position)
        self._veil(self._after)

    def picture(self, draw: Callable[[Hashable], Array]) -> Array:
        """Return the frame. `draw` paints the figure into one buffer, and its argument changes with the static part."""
        if self._fade == 1:
            return draw((self._after, self._travelled))
        self._veil(self._before)
        earlier = draw((self._before, self._travelled)).copy()
        self._veil(self._after)
        pixels = draw((self._after, self._travelled))
        _mix(earlier, pixels, self._fade)
        return pixels

    def unveil(self) -> None:
        """Show all that the beats have hidden, until the next update."""
        for artist in self._veiled:
            artist.set_visible(True)
        self._veiled = []

    def _veil(self, hidden: Hidden) -> None:
        self.unveil()
        self._veiled = [artist for part in hidden for artist in self._parts.artists[part] if artist.get_visible()]
        for artist in self._veiled:
            artist.set_visible(False)

    def _views_hidden(self, beat: int) -> Hidden:
        """Return all views but those on which the panels rest after that beat."""
        windows = windows_after(self._cues, beat)
        return frozenset(
            view
            for view in self._views
            if view != PanelView(view.cell, view.panel, windows.get(view.panel, OWN_WINDOW))
        )

    def _zoom(self, beat: int, share: float, hidden: Hidden) -> None:
        at_first, at_last = (hidden | self._views_hidden(number) for number in (beat - 1, beat))
        glides = {
            view: glide
            for view, glide in self._glides.items()
            if glide.is_possible and glide.source not in at_first and glide.target not in at_last
        }
        if not glides:
            self._before, self._after, self._fade = at_first, at_last, share
            return
        on_the_way = at_first.difference(glides).union(glide.source for glide in glides.values())
        self._travelled = float(smooth(np.clip((share - _HANDOVER) / (1 - 2 * _HANDOVER), 0, 1)))
        for glide in glides.values():
            glide.move(self._travelled)
        if share < _HANDOVER:
            self._before, self._after, self._fade = at_first, on_the_way, share / _HANDOVER
        elif share > 1 - _HANDOVER:
            self._before, self._after, self._fade = on_the_way, at_last, 1 - (1 - share) / _HANDOVER
        else:
            self._before = self._after = on_the_way


def _mix(earlier: Array, later: Array, share: float) -> None:
    """Mix `earlier` into `later`, of which `share` stays. Only the pixels that differ are worked out."""
    old, new = packed(earlier), packed(later)
    differs = old != new
    rows = [Image.fromarray(colors[differs].view(np.uint8).reshape(1, -1)) for colors in (old, new)]
    new[differs] = np.frombuffer(Image.blend(rows[0], rows[1], share).tobytes(), new.dtype)
