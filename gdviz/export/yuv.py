"""RGBA pictures as a video's colours: limited-range BT.709, with one chroma sample for each block of 2x2 pixels.

FFmpeg takes as long to convert a whole frame as to encode it. Few pixels of a plot change, so only their blocks are
converted here.
"""

import numpy as np
from numpy.typing import NDArray

from gdviz.base.pixels import Pixels

_LUMA = np.array([0.2126, 0.7152, 0.0722, 0])
_BLUE, _RED = np.eye(4)[2], np.eye(4)[0]
_CHROMA = np.column_stack([(_BLUE - _LUMA) / 1.8556, (_RED - _LUMA) / 1.5748])
_SCALE = 2**15
"""With weights in whole multiples of its inverse, float32 sums are exact, and so the same on every machine."""
_EXACT_WEIGHTS = np.hstack([np.kron(np.eye(4), _LUMA[:, None]) * 219, np.tile(_CHROMA, (4, 1)) * 224 / 4]) / 255
_WEIGHTS = (np.round(_EXACT_WEIGHTS * _SCALE) / _SCALE).astype(np.float32)
"""From a block's 16 bytes to its four lumas, its Cb and its Cr."""
# Small products stay in the cache, and do not wake BLAS's threads.
_BLOCKS_AT_ONCE = 2048
_OFFSETS = np.tile(np.array([16, 16, 16, 16, 128, 128], np.float32) + 0.5, (_BLOCKS_AT_ONCE, 1))
"""The half makes the cast to bytes round. Adding whole rows is quicker than broadcasting six numbers."""


class YuvPicture:
    """The latest picture of a video."""

    def __init__(self, size: tuple[int, int]) -> None:
        width, height = (side + side % 2 for side in size)
        self._planes = np.empty((height * 3 // 2, width), np.uint8)
        self._luma_pairs = self._planes[:height].reshape(-1).view(np.uint16)
        self._cb, self._cr = self._planes[height:].reshape(2, -1)
        self._pairs = np.empty((height, width // 2), np.uint64)
        """The pixels, two to a number."""
        self._is_blank = True

    def _fill(self, color: Pixels) -> None:
        block = np.tile(color, (1, 4))
        self._pairs[:] = block.view(np.uint64)[0, 0]
        self._luma_pairs.view(np.uint8)[:], self._cb[:], self._cr[:] = _converted(block)[0, 3:]
        self._is_blank = False

    def of(self, pixels: Pixels) -> NDArray[np.uint8]:
        """Return the planes of yuv420p, in an array that the next call overwrites."""
        if self._is_blank:
            self._fill(pixels[0, 0])  # Most of a plot has the colour of its corner.
        across = self._pairs.shape[1]
        pairs = _evened(pixels).reshape(len(self._pairs), -1).view(np.uint64)
        differs = pairs != self._pairs
        changed = np.flatnonzero(differs[0::2] | differs[1::2])
        for start in range(0, len(changed), _BLOCKS_AT_ONCE):
            blocks = changed[start : start + _BLOCKS_AT_ONCE]
            upper = blocks + blocks // across * across
            lower = upper + across
            colors = np.empty((len(blocks), 2), np.uint64)
            for row, places in enumerate((upper, lower)):
                self._pairs.reshape(-1)[places] = colors[:, row] = pairs.take(places)
            samples = _converted(colors.view(np.uint8))
            self._luma_pairs[upper], self._luma_pairs[lower], _ = samples.view(np.uint16).T
            self._cb[blocks], self._cr[blocks] = samples[:, 4], samples[:, 5]
        return self._planes


def _converted(blocks: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return (blocks.astype(np.float32) @ _WEIGHTS + _OFFSETS[: len(blocks)]).astype(np.uint8)


def _evened(pixels: Pixels) -> Pixels:
    """An odd side is made even by repeating the edge."""
    height, width = pixels.shape[:2]
    return np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], "edge") if height % 2 or width % 2 else pixels
