"""The frames between two pictures. They are made of those two pictures' pixels, so they work for any panel."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from gdviz.base.arrays import Array
from gdviz.base.pixels import packed
from gdviz.stage.timeline.passages import smooth

Seats = Mapping[int, Array]
"""For each cell in view, the edges of the cell and of the plot within it, in shares of the frame.

One row has the four edges from the top down, and the other those from left to right.
"""

_FADE = 0.35
"""The share of a rearrangement, at its start and at its end, in which panels leave and arrive."""
_OVERLAP = 0.1
"""The share in which the others are on the move as well."""
_SWAP = (0.4, 0.6)
"""The part of its way in which a panel's old picture gives way to the new. Neither is stretched more than need be."""


def fade(earlier: Array, later: Array, share: float) -> None:
    """Mix `earlier` into `later`, of which `share` stays. Only the pixels that differ are worked out."""
    old, new = packed(earlier), packed(later)
    differs = np.flatnonzero(old != new)
    rows = [Image.fromarray(colors[differs].view(np.uint8).reshape(1, -1)) for colors in (old, new)]
    new[differs] = np.frombuffer(Image.blend(rows[0], rows[1], share).tobytes(), new.dtype)


def rearrange(earlier: Array, later: Array, before: Seats, after: Seats, share: float) -> None:
    """Turn `later` into the picture on the way to it: panels fade out, the others move, and new ones fade in.

    `earlier` is overwritten too.
    """
    size = np.array(later.shape[:2])[:, None]
    before, after = ({cell: (edges * size).round() for cell, edges in seats.items()} for seats in (before, after))
    leaving, arriving = before.keys() - after.keys(), after.keys() - before.keys()
    moved = _progress(share, _FADE - _OVERLAP if leaving else 0, 1 - _FADE + _OVERLAP if arriving else 1)
    swapped = _progress(moved, *_SWAP)
    old, new = (packed(pixels).reshape(pixels.shape[:2]) for pixels in (earlier, later))
    background = new[0, 0]

    # With no panel to move, a pause between the fades would leave the frame blank.
    fading = _FADE if before.keys() & after.keys() else 0.5
    pieces = [(before[cell], _faint(old, before[cell], 1 - _progress(share, 0, fading))) for cell in leaving]
    pieces += [(after[cell], _faint(new, after[cell], _progress(share, 1 - fading, 1))) for cell in arriving]
    for cell in sorted(before.keys() & after.keys()):
        edges = (before[cell] + moved * (after[cell] - before[cell])).round()
        piece = _stretched(new, after[cell], edges) if swapped else _stretched(old, before[cell], edges)
        if 0 < swapped < 1:
            fade(_stretched(old, before[cell], edges), piece, swapped)
        pieces.append((edges, piece))

    # What is left without the panels is the header, the footer and the caption.
    for picture, seats in ((old, before), (new, after)):
        for edges in seats.values():
            picture[_area(edges)] = background
    fade(old, new, swapped)
    for edges, piece in pieces:
        np.copyto(new[_area(edges)], piece, where=piece != background)


def _progress(share: float, start: float, end: float) -> float:
    return float(smooth(np.clip((share - start) / (end - start), 0, 1)))


def _area(edges: Array) -> tuple[slice, ...]:
    return tuple(slice(int(side[0]), int(side[-1])) for side in edges)


def _faint(picture: Array, edges: Array, strength: float) -> Array:
    piece = picture[_area(edges)].copy()
    fade(np.full_like(piece, picture[0, 0]), piece, strength)
    return piece


def _stretched(picture: Array, source: Array, target: Array) -> Array:
    """Return a cell's pixels at another size. The plot takes up the difference, so the margins keep their type."""
    # Taking the nearest pixel makes no new colours, which keeps a GIF small.
    rows, columns = (
        np.interp(np.arange(to[0], to[-1]) + 0.5, to, at).astype(int) for at, to in zip(source, target, strict=True)
    )
    return picture.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
