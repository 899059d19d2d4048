"""One undithered palette for a whole clip."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gdviz.base.pixels import Colors

TRANSPARENT = 0
"""The index that no colour has."""

Floats = NDArray[np.float32]

_RGB = np.uint32(0xFFFFFF)
_MOST_CANDIDATES = 6000
_REFINEMENTS = 3
# A colour that covers this share of a frame is a fill, a line's core or text, and is kept exactly.
_FLAT_SHARE = 0.001
# This share of the entries is kept for colours that no sample showed.
_SPARE_SHARE = 1 / 12
# New colours get entries of their own once they would add this mean squared error to a frame. 45 dB is 2.06.
_TOLERATED_ERROR = 0.1
# Small errors are the price of any palette. One of this many levels means a colour that the samples missed.
_MISSED_DISTANCE = 12
# Small products stay in the cache, and do not wake BLAS's threads.
_ROWS_AT_ONCE = 256


class Palette:
    """A table of colours. An entry never changes, but spare ones are filled late, so read `table` last."""

    def __init__(self, samples: Sequence[Colors], size: int) -> None:
        """`samples` are all the pixels of one frame, then those that differ in a few others."""
        frame_pixels = len(samples[0])
        self._room = size - 1
        self._tolerance = _TOLERATED_ERROR * 3 * frame_pixels
        colors, counts = _merge([_histogram(sample) for sample in samples])
        wanted = self._room - int(size * _SPARE_SHARE)
        commonest = np.argsort(-counts, kind="stable")[: max(1, wanted // 4)]
        flat = commonest[counts[commonest] >= min(_FLAT_SHARE * frame_pixels, counts.max())]
        self._entries = _extend(_unpack(colors[flat]), colors, counts, wanted)
        # Zeroed pages cost nothing until touched, and TRANSPARENT marks a colour that is not looked up yet.
        self._index_of = np.zeros(2**24, np.uint8)

    def table(self) -> bytes:
        """Return the 256 RGB triples."""
        table = np.zeros((256, 3), np.uint8)
        # A viewer that ignores transparency shows the background there.
        table[TRANSPARENT] = self._entries[0]
        table[1 : len(self._entries) + 1] = self._entries
        return table.tobytes()

    def indices(self, colors: Colors) -> NDArray[np.uint8]:
        keys = colors & _RGB
        indices = self._index_of.take(keys)
        unknown = np.flatnonzero(indices == TRANSPARENT)
        if len(unknown):
            new = keys[unknown]
            distinct, counts = _histogram(new) if len(new) > _ROWS_AT_ONCE else (new, np.ones(len(new), np.float32))
            self._index_of[distinct] = self._chosen(distinct, counts)
            indices[unknown] = self._index_of.take(new)
        return indices

    def indices_of_frame(self, pixels: Colors, *, is_the_last: bool = False) -> NDArray[np.uint8]:
        """Return the same as `indices`, more quickly for a whole frame."""
        colors, lengths = _runs(pixels)
        distinct, group = np.unique(colors & _RGB, return_inverse=True)
        chosen = self._chosen(distinct, np.bincount(group, lengths).astype(np.float32))
        if not is_the_last:  # Touching the table's pages takes as long as all the rest.
            self._index_of[distinct] = chosen
        return np.repeat(chosen[group], lengths)

    def _chosen(self, colors: Colors, counts: Floats) -> NDArray[np.uint8]:
        """Return each colour's index, after giving spare entries to any that the samples missed."""
        nearest, errors = _nearest(_unpack(colors), self._entries)
        spare = self._room - len(self._entries)
        missed = errors > _MISSED_DISTANCE**2
        if spare and (errors * counts)[missed].sum() > self._tolerance:
            wanted = len(self._entries) + max(1, spare // 3)
            self._entries = _extend(self._entries, colors[missed], counts[missed], wanted)
            nearest, _ = _nearest(_unpack(colors), self._entries)
        return (nearest + 1).astype(np.uint8)


def _runs(pixels: Colors) -> tuple[Colors, NDArray[np.intp]]:
    """Return the colour and the length of each run. Plots are mostly runs of one colour, so these are few."""
    starts = np.flatnonzero(pixels[1:] != pixels[:-1]) + 1
    if len(pixels):
        starts = np.append(0, starts)
    return pixels[starts], np.diff(starts, append=len(pixels))


def _histogram(pixels: Colors) -> tuple[Colors, Floats]:
    colors, lengths = _runs(pixels)
    return _merge([(colors & _RGB, lengths.astype(np.float32))])


def _merge(histograms: list[tuple[Colors, Floats]]) -> tuple[Colors, Floats]:
    colors, counts = (np.concatenate(parts) for parts in zip(*histograms, strict=True))
    distinct, group = np.unique(colors, return_inverse=True)
    return distinct, np.bincount(group, counts).astype(np.float32)


def _unpack(colors: Colors) -> Floats:
    return colors.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)


def _nearest(points: Floats, entries: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Return each point's nearest entry, and the squared distance to it. Both are exact for whole numbers."""
    halves = np.einsum("ij,ij->i", entries, entries) / 2
    nearest = np.empty(len(points), np.intp)
    for start in range(0, len(points), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        nearest[part] = (points[part] @ entries.T - halves).argmax(axis=1)
    gaps = points - entries[nearest]
    return nearest, np.einsum("ij,ij->i", gaps, gaps)


def _means(points: Floats, weights: Floats, group: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Return the weighted mean and the total weight of each group that has members."""
    totals = np.bincount(group, weights)
    sums = np.stack([np.bincount(group, weights * channel) for channel in points.T], axis=1)
    used = totals > 0
    return (sums[used] / totals[used, None]).astype(np.float32), totals[used].astype(np.float32)


def _extend(fixed: Floats, colors: Colors, counts: Floats, size: int) -> Floats:
    """Add entries to `fixed`, up to `size` in all, by weighted k-means.

    Pillow's quantizers can neither keep given entries nor take a histogram.
    """
    points, weights = exact = _unpack(colors), counts
    # Pool near colours, coarsely enough to keep the work small.
    for mask in (0xFEFEFE, 0xFCFCFC, 0xF8F8F8):
        if len(points) > _MOST_CANDIDATES:
            points, weights = _means(*exact, np.unique(colors & mask, return_inverse=True)[1])

    # Seed each entry where the error is greatest.
    errors = _nearest(points, fixed)[1]
    channels = np.ascontiguousarray(points.T)
    seeds: list[int] = []
    while len(fixed) + len(seeds) < size and errors.any():
        seeds.append(int((errors * weights).argmax()))
        gaps = channels - channels[:, seeds[-1], None]
        np.minimum(errors, np.einsum("ij,ij->j", gaps, gaps), out=errors)

    free = points[seeds]
    for _ in range(_REFINEMENTS):
        group = _nearest(points, np.vstack([fixed, free]))[0] - len(fixed)
        movable = group >= 0
        free = _means(points[movable], weights[movable], group[movable])[0] if movable.any() else free
    return np.vstack([fixed, free.round()])
