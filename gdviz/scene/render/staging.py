"""What the beats have in view, and where they have zoomed, at each position.

The figure holds every part from the start, and a panel once for each arrangement and window that it rests in. A
transition is made from two whole pictures, so it works for any artist.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.drawing.parts import Parts
from gdviz.scene.layout.compose import Composition
from gdviz.scene.layout.panel_view import PanelView
from gdviz.scene.render.glide import Glide
from gdviz.scene.render.transitions import Seats, fade, rearrange
from gdviz.stage.options import OWN_WINDOW, Cue, arrangement_after, hidden_after, windows_after
from gdviz.stage.timeline import Position
from gdviz.stage.timeline.passages import smooth

_HANDOVER = 0.18
"""The share of a zoom, at either end, in which a resting picture and the gliding one fade into each other."""


Hidden = frozenset[Hashable]
"""The parts and the layers that are out of sight."""


class Staging:
    def __init__(self, cues: Sequence[Cue], parts: Parts, composition: Composition) -> None:
        self._cues, self._parts, self._composition = cues, parts, composition
        self._views, self._layers = composition.views, composition.layers
        self._glides = {view: Glide(view, self._views) for view in self._views if view.glides_from is not None}
        # Most layers are out of sight for a whole beat, so they are put away once, and are not updated meanwhile.
        self._stowed: dict[Hashable, list[Artist]] = {}
        self._veiled: list[Artist] = []
        self._before: Hidden = frozenset()
        self._after: Hidden = frozenset()
        self._mix: Callable[[Array, Array], None] | None = None
        self._travelled = 0.0

    @property
    def resting_axes(self) -> list[Axes]:
        return [ax for view, ax in self._views.items() if view.glides_from is None]

    def update(self, position: Position) -> None:
        if not self._cues:
            self._composition.whole.update(position)
            return
        gliding = self._choose_pictures(position)
        self._veil(())
        self._stow(self._before & self._after)
        for glide in gliding:
            glide.move(self._travelled)
        for layer, drawing in self._layers.items():
            if layer not in self._stowed:
                drawing.update(position)
        self._veil(self._after)

    def picture(self, draw: Callable[[Hashable], Array]) -> Array:
        """Return the frame. `draw` paints the figure into one buffer, and its argument changes with the static part."""
        if self._mix is None:
            return draw((self._after, self._travelled))
        earlier, pixels = self.both_pictures(draw)
        self._mix(earlier, pixels)
        return pixels

    def both_pictures(self, draw: Callable[[Hashable], Array]) -> tuple[Array, Array]:
        """Return the pictures that a transition goes from and to. The second is `draw`'s own buffer."""
        self._veil(self._before)
        earlier = draw((self._before, self._travelled)).copy()
        self._veil(self._after)
        return earlier, draw((self._after, self._travelled))

    def mixed(self, position: Position, pictures: Sequence[Array]) -> Array:
        """Return a frame of a transition from its two pictures, without drawing anything."""
        earlier, pixels = (picture.copy() for picture in pictures)
        self._choose_pictures(position)
        if self._mix is not None:
            self._mix(earlier, pixels)
        return pixels

    def unveil(self) -> None:
        """Show all that the beats have hidden, until the next update."""
        self._veil(())
        self._stow(frozenset())

    def _veil(self, hidden: Iterable[Hashable]) -> None:
        _show(self._veiled)
        self._veiled = self._hide(part for part in hidden if part not in self._stowed)

    def _stow(self, hidden: Hidden) -> None:
        for layer in self._layers:
            if layer not in hidden:
                _show(self._stowed.pop(layer, []))
            elif layer not in self._stowed:
                self._stowed[layer] = self._hide([layer])

    def _hide(self, parts: Iterable[Hashable]) -> list[Artist]:
        """Hide these parts' artists, and return those that were visible."""
        artists = [artist for part in parts for artist in self._parts.artists[part] if artist.get_visible()]
        for artist in artists:
            artist.set_visible(False)
        return artists

    def _choose_pictures(self, position: Position) -> list[Glide]:
        """Set the two pictures that make the frame, and how they are mixed. Return the glides that are under way."""
        ends = list(zip(position.revealed_beats, position.zoomed_beats, strict=True))
        first, last = (self._hidden(*beats) for beats in ends)
        notes = self._cues[position.caption].notes
        self._before = first | notes if position.note < 1 else first
        self._after = last | notes if position.note == 0 else last
        self._mix, self._travelled = None, 0.0
        # A beat reveals, zooms and annotates in turn, so at most one of them is under way.
        if 0 < position.glide < 1:
            return self._zoom(position.glide)
        if len({arrangement_after(self._cues, beat) for beat in position.revealed_beats}) > 1:
            before, after = self._seats(first), self._seats(last)
            self._mix = partial(rearrange, before=before, after=after, share=position.reveal)
        elif self._before != self._after:
            self._mix = partial(fade, share=smooth(position.reveal if position.reveal < 1 else position.note))
        return []

    def _hidden(self, revealed: int, zoomed: int) -> Hidden:
        """Return what is out of sight once one beat has shown its parts, and the same or another has zoomed."""
        arrangement, windows = arrangement_after(self._cues, revealed), windows_after(self._cues, zoomed)
        resting = {
            view
            for view in self._views
            if view == PanelView(arrangement, view.cell, view.panel, windows.get(view.panel, OWN_WINDOW))
        }
        return hidden_after(self._cues, revealed).union(self._layers.keys() - resting - {arrangement, None})

    def _seats(self, hidden: Hidden) -> Seats:
        return {view.cell: edges for view, edges in self._composition.edges.items() if view not in hidden}

    def _zoom(self, share: float) -> list[Glide]:
        at_first, at_last = self._before, self._after
        glides = {
            view: glide
            for view, glide in self._glides.items()
            if glide.is_possible and glide.source not in at_first and glide.target not in at_last
        }
        if not glides:
            self._mix = partial(fade, share=share)
            return []
        on_the_way = at_first.difference(glides).union(glide.source for glide in glides.values())
        self._travelled = float(smooth(np.clip((share - _HANDOVER) / (1 - 2 * _HANDOVER), 0, 1)))
        if share < _HANDOVER:
            self._after, self._mix = on_the_way, partial(fade, share=share / _HANDOVER)
        elif share > 1 - _HANDOVER:
            self._before, self._mix = on_the_way, partial(fade, share=1 - (1 - share) / _HANDOVER)
        else:
            self._before = self._after = on_the_way
        return list(glides.values())


def _show(artists: Iterable[Artist]) -> None:
    for artist in artists:
        artist.set_visible(True)
