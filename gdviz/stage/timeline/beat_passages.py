"""A passage for each beat: it reveals, plays, zooms and annotates, and then holds while its caption is read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdviz.stage.options import OWN_WINDOW, Cue, arrangement_after
from gdviz.stage.timeline.pace import Pace
from gdviz.stage.timeline.passages import Passage

# These times are in seconds.
_REVEAL = 0.5
_REARRANGE = 0.6
_GLIDE = 1.3
_ANNOTATE = 0.3
_REWIND = 0.7
_WHOLE_RUN = 5.0
_SINGLE_STEP = 1.4
_SEVERAL_STEPS = 2.0
"""Steps are worth watching for this long, however little they change."""
_LEAST_HOLD = 1.3
_TO_LOOK_UP = 0.7
"""The eye needs time to go from the caption to the picture."""
_BEFORE_LOOPING = 1.0
FEWEST_FRAMES = 2
"""A beat opens on the picture before it, and ends on its own."""


class _Seconds(NamedTuple):
    reveal: float
    motion: float
    glide: float
    note: float
    hold: float

    @property
    def total(self) -> float:
        return self.reveal + self.motion + self.glide + self.note + self.hold


def natural_seconds(cues: Sequence[Cue], moments: Sequence[int], pace: Pace) -> float:
    return sum(seconds.total for seconds in _seconds(cues, moments, pace))


def beat_passages(cues: Sequence[Cue], moments: Sequence[int], pace: Pace, count: int) -> list[Passage]:
    """Share `count` frames among the beats in proportion to their natural times. The beats rest at `moments`."""
    timed = _seconds(cues, moments, pace)
    totals = np.array([seconds.total for seconds in timed])
    spare = max(0, count - FEWEST_FRAMES * len(cues))
    lengths = FEWEST_FRAMES + np.diff(np.round(np.cumsum(totals) / totals.sum() * spare), prepend=0).astype(int)
    passages = []
    for number, (start, end, seconds, frames) in enumerate(zip([0, *moments], moments, timed, lengths, strict=False)):
        rate = (frames - FEWEST_FRAMES) / seconds.total
        revealing, moving, gliding, annotating = (int(each * rate) for each in seconds[:4])
        after = int(frames) - 1 - revealing - moving - gliding - annotating
        order = (*_order(cues[number], goes_back=end < start), "annotating")
        passages.append(
            Passage(start, end, number, 1, moving, after, revealing, gliding, annotating, order, is_beat=True)
        )
    return passages


def _order(cue: Cue, *, goes_back: bool) -> tuple[str, ...]:
    """Order a beat's phases so that the run plays in the wider window, and nothing new comes in only to be rewound."""
    order = ("moving", "revealing") if goes_back else ("revealing", "moving")
    widens = all(window == OWN_WINDOW for window in cue.zooms.values())
    return ("gliding", *order) if widens else (*order, "gliding")


def _seconds(cues: Sequence[Cue], moments: Sequence[int], pace: Pace) -> list[_Seconds]:
    timed = []
    for number, (cue, start, end) in enumerate(zip(cues, [0, *moments], moments, strict=False)):
        fade = _REVEAL if cue.reveals else 0
        reveal = fade if cue.arrangement == arrangement_after(cues, number - 1) else _REARRANGE
        glide, note = _GLIDE if cue.zooms else 0, _ANNOTATE if cue.notes else 0
        hold = max(_LEAST_HOLD, _TO_LOOK_UP + cue.seconds_to_read)
        if number == len(cues) - 1:
            hold += _BEFORE_LOOPING
        timed.append(_Seconds(reveal, _playing(start, end, pace), glide, note, hold))
    return timed


def _playing(start: int, end: int, pace: Pace) -> float:
    if end <= start:
        return _REWIND if end < start else 0
    first, last = pace.share_at(np.array([start, end]))
    slowest = _SINGLE_STEP * (end - start)
    return float(min(slowest, max(_WHOLE_RUN * (last - first), _SEVERAL_STEPS)))
