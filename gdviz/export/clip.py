"""What a writer is given: frames and the words that go with them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Clip:
    size: tuple[int, int]
    """Width and height in pixels."""
    duration: float
    """Seconds for the whole clip. Every frame lasts `duration / len(held)`."""
    held: Sequence[bool]
    """For each frame, whether it repeats the one before it."""
    draw: Callable[[int], Pixels]
    """Any frame, in any order, as opaque C-contiguous RGBA. The next call reuses the array. Calling thread only."""
    steps: Sequence[str]
    """For each frame, its training step as shown, such as "epoch 12"."""
    stops: Sequence[int]
    """The frames that a player may stop on, in order. Each is exactly one snapshot, and the first of its picture."""
    title: str
    description: str
    """A few sentences for someone who cannot see the clip."""
    notes: str
    """The run's settings and result, one fact a line."""
    remake: Callable[[tuple[int, int], float], "Clip"]
    """The same scene at another size and frame rate."""
    say: Callable[[str], str] = str
    """Turns a fixed English label, such as "Play", into the user's wording."""

    @property
    def fps(self) -> float:
        return len(self.held) / self.duration

    def shots(self) -> Iterator[tuple[int, int]]:
        """Each distinct picture, as its first frame and the frame after its last."""
        starts = [frame for frame, repeats in enumerate(self.held) if frame == 0 or not repeats]
        return zip(starts, [*starts[1:], len(self.held)], strict=True)
