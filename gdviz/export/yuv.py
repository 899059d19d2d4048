"""A video picture kept up to date by converting only what changed: several times cheaper than converting it all."""

import numpy as np

from gdviz.export.changes import Change

_LUMA = np.array([0.2126, 0.7152, 0.0722])
_Y = _LUMA * 219 / 255
_U = ([0, 0, 1] - _LUMA) / (2 - 2 * _LUMA[2]) * 224 / 255
_V = ([1, 0, 0] - _LUMA) / (2 - 2 * _LUMA[0]) * 224 / 255
# From the 16 RGBA bytes of a 2x2 block to its four lumas and two mean chromas.
_MATRIX = np.vstack([np.kron(np.eye(4), [*_Y, 0]), np.tile([*_U, 0], 4) / 4, np.tile([*_V, 0], 4) / 4]).astype("f4")
# The halves turn truncation into rounding.
_OFFSET = np.array([[16.5]] * 4 + [[128.5]] * 2, "f4")
# Small products stay in the cache, and do not wake BLAS's threads.
_BLOCKS_AT_ONCE = 2048


class YuvPicture:
    """Limited-range BT.709 yuv420p. An odd side is made even by repeating the edge."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._width, self._height = size
        self.size = width, height = self._width + self._width % 2, self._height + self._height % 2
        self.planes = np.zeros((height * 3 // 2, width), np.uint8)
        self._colors = np.zeros(self._width * self._height, "<u4")

    def update(self, change: Change) -> None:
        width, height = self.size
        self._colors[change.where] = change.colors
        rows = change.where // self._width
        touched = np.zeros(width * height // 4, bool)
        touched[(rows >> 1) * (width // 2) + ((change.where - rows * self._width) >> 1)] = True
        blocks = np.flatnonzero(touched)

        block_rows = blocks // (width // 2)
        top, left = block_rows * 2, (blocks - block_rows * (width // 2)) * 2
        bottom, right = np.minimum(top + 1, self._height - 1), np.minimum(left + 1, self._width - 1)
        corners = [self._colors[row * self._width + column] for row in (top, bottom) for column in (left, right)]
        rgba = np.stack(corners, axis=1, dtype="<u4").view(np.uint8)
        yuv = np.empty((6, len(blocks)), np.uint8)
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
            part = slice(start, start + _BLOCKS_AT_ONCE)
            yuv[:, part] = _MATRIX @ rgba[part].astype("f4").T + _OFFSET

        flat, first = self.planes.reshape(-1), top * width + left
        for offset, luma in zip((0, 1, width, width + 1), yuv[:4], strict=True):
            flat[offset:][first] = luma
        for plane, chroma in zip(flat[width * height :].reshape(2, -1), yuv[4:], strict=True):
            plane[blocks] = chroma
