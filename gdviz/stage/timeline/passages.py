"""A clip as a row of passages, each of which rests on one moment, plays to another, and may rest there too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.base.arrays import Array
from gdviz.stage.options import Options
from gdviz.stage.timeline.pace import Pace

NO_CAPTION = -1

# Each hold lasts so many seconds, but in a short clip no more than a share of it.
_OPENING_SECONDS = 0.5
_OPENING_SHARE = 0.08
"""The opening hold is long enough to see where the run starts."""
_CLOSING_SECONDS = 1.5
_CLOSING_SHARE = 0.2
"""The closing hold is long enough to read the result before the clip loops."""
_CAPTION_SECONDS = 0.8
_CAPTION_SHARE = 0.25
"""A caption's hold is long enough to notice new words. The share is of the caption's own time."""
_MOST_CLOSING = 0.4
"""The share of the last caption's time that the closing hold may take."""

_FEW_STEPS = 30
"""Someone may well click through this many steps, so each gets a frame even where little changes."""
_SLOW_STEP = 12
"""A step with this many frames has time to rest before it moves."""
_RESTING_SHARE = 0.5
"""A slow step rests for this share of its time: as long to read its numbers as to watch it move."""


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    """The indices of the first and the last moment."""
    caption: int
    before: int
    """The number of frames that rest on `start`."""
    moving: int
    """The number of frames on the way, which show neither `start` nor `end` unless a slow first step lingers."""
    after: int
    """The number of frames that rest on `end`. With none, it is the next passage that arrives there."""
    revealing: int = 0
    gliding: int = 0
    annotating: int = 0
    """The numbers of frames in which a beat's parts fade in and out, it zooms, and its annotations fade in."""
    order: tuple[str, ...] = ("moving",)
    """The order of "revealing", "moving", "gliding" and "annotating", which happen in turn between the rests."""
    is_beat: bool = False

    @property
    def frames(self) -> int:
        return self.before + self.revealing + self.moving + self.gliding + self.annotating + self.after

    def places(self, pace: Pace) -> Array:
        """For each frame, return a moment's index plus the share of the way to the next."""
        first, last = sorted((self.start, self.end))
        # A click must be answered at once, so a beat's slow step rests after it has moved.
        way = _way(pace, first, last, self.moving + 1, rests_first=not self.is_beat or self.end < self.start)[1:-1]
        return self._during("moving", self.start, way if self.start <= self.end else way[::-1], self.end)

    def motion(self) -> Array:
        """For each frame, return the share of the passage's motion that is done."""
        return self._during("moving", 0, _rising(self.moving), 1)

    def glides(self) -> Array:
        return self._during("gliding", 0, _rising(self.gliding), 1)

    def reveals(self) -> Array:
        return self._during("revealing", 0, _rising(self.revealing), 1)

    def notes(self) -> Array:
        return self._during("annotating", 0, _rising(self.annotating), 1)

    def _during(self, phase: str, at_first: float, values: Array, at_last: float) -> Array:
        """Return a value for each frame: `at_first` before a phase, `values` during it, and `at_last` after it."""
        waiting = self.before + sum(getattr(self, earlier) for earlier in self.order[: self.order.index(phase)])
        done = self.frames - waiting - len(values)
        return np.concatenate([np.full(waiting, at_first), values, np.full(done, at_last)])


def _rising(frames: int) -> Array:
    """Return even steps between 0 and 1, without those ends."""
    return np.linspace(0, 1, frames + 2)[1:-1]


def passages_for(caption_moments: Sequence[int], last_moment: int, options: Options) -> list[Passage]:
    """Return a passage for each caption, all equally long, so that each can be read however many steps it covers."""
    starts = [(moment, caption) for caption, moment in enumerate(caption_moments)]
    if not starts or starts[0][0] > 0:
        starts.insert(0, (0, NO_CAPTION))
    ends = [*(moment for moment, _ in starts[1:]), last_moment]
    count = options.frames
    # However few frames there are, one is kept for the last passage.
    first_frames = np.minimum(np.ceil(np.arange(len(starts)) * count / len(starts)), count - 1).astype(int)
    lengths = np.diff(first_frames, append=count).tolist()

    def hold(seconds: float, most_frames: float) -> int:
        return round(min(seconds * options.fps, most_frames))

    passages = []
    for number, ((start, caption), end, frames) in enumerate(zip(starts, ends, lengths, strict=True)):
        if caption == NO_CAPTION:
            before = 1 + hold(_OPENING_SECONDS, _OPENING_SHARE * frames)
        else:
            before = 1 + hold(_CAPTION_SECONDS, _CAPTION_SHARE * frames)
        after = 0
        if number == len(starts) - 1:
            after = 1 + hold(_CLOSING_SECONDS, min(_CLOSING_SHARE * count, _MOST_CLOSING * frames))
        if frames:
            passages.append(_fitted(start, end, caption, frames, before, after))
    return passages


def _fitted(start: int, end: int, caption: int, frames: int, before: int, after: int) -> Passage:
    """Return a passage whose holds give way if the frames are too few, or if that lets each of a few steps show."""
    steps, fewest_held = end - start, 2 if after else 1
    needed = steps - 1 if 0 < steps <= _FEW_STEPS and steps - 1 + fewest_held <= frames else 0
    room = frames - needed
    after = min(after, max(room - 1, 1))
    before = min(before, room - after)
    return Passage(start, end, caption, before, frames - before - after, after)


def _way(pace: Pace, start: int, end: int, frames: int, *, rests_first: bool) -> Array:
    """Return the places from `start` to `end`, both included, in that many frames' time.

    Frames land exactly on moments wherever they can, and the rest are eased between those.
    """
    if start == end:
        return np.full(frames + 1, start)
    if end - start <= min(_FEW_STEPS, frames):
        landing_frames, moments = _landings_on_every_moment(pace, start, end, frames)
    else:
        landing_frames, moments = _landings_on_nearest_moments(pace, start, end, frames)
    legs = np.interp(np.arange(frames + 1), landing_frames, np.arange(len(moments)))
    leg = np.minimum(legs.astype(int), len(moments) - 2)
    done = legs - leg
    slow = np.diff(landing_frames)[leg] >= _SLOW_STEP
    waiting = _RESTING_SHARE if rests_first else 0
    done[slow] = smooth(np.clip((done[slow] - waiting) / (1 - _RESTING_SHARE), 0, 1))
    return moments[leg] + done * np.diff(moments)[leg]


def _landings_on_every_moment(pace: Pace, start: int, end: int, frames: int) -> tuple[Array, Array]:
    moments = np.arange(start, end + 1)
    passed = pace.share_at(moments)
    # Each step has one frame for certain, and the pace shares out the others.
    spare = (passed - passed[0]) / (passed[-1] - passed[0]) * (frames - (end - start))
    return moments - start + spare.round().astype(int), moments


def _landings_on_nearest_moments(pace: Pace, start: int, end: int, frames: int) -> tuple[Array, Array]:
    """Return the frames that are within half a frame of a moment, and those moments."""
    first, last = pace.share_at(np.array([start, end]))
    shares = np.linspace(first, last, frames + 1)
    earlier = pace.moment_at(shares).astype(int).clip(start, end - 1)
    since, until = np.abs(shares - pace.share_at(earlier)), np.abs(pace.share_at(earlier + 1) - shares)
    moments = np.where(since <= until, earlier, earlier + 1)
    # The two ends have frames of their own, with the right caption.
    lands = (np.minimum(since, until) <= (last - first) / frames / 2) & (moments > start) & (moments < end)
    lands[[0, -1]] = True
    moments[[0, -1]] = start, end
    return np.flatnonzero(lands), moments[lands]


def smooth(share: Any) -> Any:
    """Ease a share from 0 to 1, so that it starts and ends at rest."""
    return share * share * (3 - 2 * share)
