"""Finding the few pixels that differ from one frame to the next, so that writers work on those alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdviz.export.clip import Clip

Colors = NDArray[np.uint32]
"""RGBA colours, each packed in one number with red in the lowest byte."""


class Change(NamedTuple):
    where: NDArray[np.intp]
    """Ascending positions in the flattened frame."""
    colors: Colors


def changes(clip: Clip, frames: Iterable[int]) -> Iterator[Change]:
    """Draw each frame and yield what is new in it: the first time, every pixel."""
    width, height = clip.size
    # Transparent black differs from every pixel of an opaque frame.
    previous = np.zeros(width * height, "<u4")
    for frame in frames:
        current = clip.draw(frame).reshape(-1).view("<u4")
        where = np.flatnonzero(current != previous)
        colors = current[where]
        previous[where] = colors
        yield Change(where, colors)
