"""What a writer is given: frames and the words that go with them."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Typesetter = Callable[[tuple[int, int], float], Pixels]
"""Draws a text, given the picture's size and the largest size of type, both in pixels."""

AddShot = Callable[[range], None]
Writer = AbstractContextManager[AddShot]
"""Entering it begins a file, and leaving it finishes the file. In between, it is told of each of the clip's shots."""
Steps = Generator[int, None, None]
"""Work on a clip that yields each frame's number before it needs that frame."""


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
    typeset: Typesetter | None = None
    """For a caption with a formula that ordinary characters cannot carry."""

    @property
    def moving(self) -> range:
        """Its frames up to the resting one, which is all that a slide needs. One frame, if only the caption changes."""
        return range(self.frames.start, self.rest + 1)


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
    keeps_title: bool = False
    """Whether the bare picture has the title after all, because `title` cannot carry its formula."""
    course_fps: float = 0
    """In a course, the highest frame rate among its scenes."""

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

    def excerpt(self, frames: range, extra: int = 0) -> "Clip":
        """These frames as a clip for a video writer, with the last one held for `extra` more."""
        taken = [*frames, *[frames[-1]] * extra]
        return replace(
            self,
            duration=len(taken) / self.fps,
            held=[*self.held[frames.start : frames.stop], *[True] * extra],
            draw=lambda frame: self.draw(taken[frame]),
            steps=[self.steps[frame] for frame in taken],
            stops=[stop - frames.start for stop in self.stops if stop in frames],
            beats=(),
            bare=None,
        )


@dataclass(frozen=True)
class Still:
    draw: Callable[[], Pixels]
    savefig: Callable[..., None]
    """As matplotlib's."""


@contextmanager
def in_step(work: Steps) -> Iterator[AddShot]:
    """A writer that does the work as the frames fall due. It suits one that makes many files, one after another."""
    with closing(work):
        awaited = next(work, None)

        def add(shot: range) -> None:
            nonlocal awaited
            while awaited is not None and awaited < shot.stop:
                awaited = next(work, None)

        yield add
        for _ in work:
            pass


def play(clip: Clip, *writers: Writer) -> None:
    """Take the writers through the clip in step, so that one drawing of a frame can serve them all."""
    with ExitStack() as stack:
        adders = [stack.enter_context(writer) for writer in writers]
        for shot in clip.shots:
            for add in adders:
                add(shot)
