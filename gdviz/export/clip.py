"""What a writer is given: frames and the words that go with them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

AddShot = Callable[[range], None]
Writer = AbstractContextManager[AddShot]
"""Entering it begins a file, and leaving it finishes the file. In between, it is told of each of the clip's shots."""


@dataclass(frozen=True)
class ClipBeat:
    frames: range
    """The first has the picture on which the beat before it rested, under its own caption."""
    rest: int
    """The first frame of its resting picture, which is a stop. The frames after it only hold that picture."""
    caption: str
    description: str
    """Of its resting picture."""
    notes: str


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
    beats: Sequence[ClipBeat] = ()
    """Where slides, pages and players wait for a click. With none, it is one clip."""
    bare: Callable[[tuple[int, int]], "Clip"] | None = None
    """The same frames without the title and the beats' captions, laid out for fewer pixels at the same size of type."""

    @property
    def fps(self) -> float:
        return len(self.held) / self.duration

    @property
    def exact_fps(self) -> Fraction:
        return Fraction(self.fps).limit_denominator(10_000)

    @cached_property
    def shots(self) -> list[range]:
        """The frames of each distinct picture."""
        starts = [frame for frame, repeats in enumerate(self.held) if frame == 0 or not repeats]
        return [range(*ends) for ends in pairwise([*starts, len(self.held)])]

    def draw_last(self) -> Pixels:
        return self.draw(self.shots[-1].start)


@dataclass(frozen=True)
class Still:
    draw: Callable[[], Pixels]
    savefig: Callable[..., None]
    """As matplotlib's."""


def play(clip: Clip, *writers: Writer) -> None:
    """Take the writers through the clip in step, so that one drawing of a frame can serve them all."""
    with ExitStack() as stack:
        adders = [stack.enter_context(writer) for writer in writers]
        for shot in clip.shots:
            for add in adders:
                add(shot)
