"""A scene as plain data: its timing, and the words that go with its frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from gdviz.export.plaintext import one_line

PLAYER_LABELS = {
    "play": "Play",
    "pause": "Pause",
    "back": "Back",
    "next": "Next",
    "previous_step": "Previous step",
    "next_step": "Next step",
    "position": "Training step",
    "speed": "Speed",
    "loop": "Loop",
    "describe": "Description",
    "full_screen": "Full screen",
    "contents": "Contents",
    "course": "Gradient descent",
    "unknown_address": "This link was not found here:",
    "unplayable": "This browser cannot play the clip, so this is its last frame.",
    "untrusted": "This is the last frame. To play the clip, trust the notebook or run the cell again.",
}
"""The HTML player's own words, by their names in its template."""


@dataclass(frozen=True)
class ClipStop:
    """A picture that a player may rest on. It is exactly one snapshot."""

    frame: int
    """The first frame of that picture."""
    step: int
    state: str = ""
    """In a beat, the step's numbers as sentences."""


@dataclass(frozen=True)
class ClipBeat:
    frames: range
    """Its first frame has the picture on which the beat before it rested, under this beat's caption."""
    rest: int
    """The first frame of its resting picture, which is a stop. The frames after it only hold that picture."""
    caption: str
    description: str
    """What its picture shows. The numbers change with the step, so the stops have those."""
    notes: str
    needs_typesetting: bool = False
    """True if the caption has a formula that ordinary characters cannot carry."""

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
    steps: Sequence[str]
    """For each frame, its training step as shown, such as "epoch 12"."""
    stops: Sequence[ClipStop]
    """In the order of their frames."""
    title: str
    description: str
    """A few sentences for someone who cannot see the clip."""
    notes: str
    """The run's settings and result, one fact a line."""
    player_labels: Mapping[str, str] = field(default_factory=PLAYER_LABELS.copy)
    """`PLAYER_LABELS` in the user's wording."""
    beats: Sequence[ClipBeat] = ()
    """Slides, pages and players wait for a click after each beat. A clip with none plays straight through."""
    keeps_title: bool = False
    """True if bare frames have the title after all, because `title` cannot carry its formula."""
    captions: Mapping[int, str] = field(default_factory=dict)
    """Each caption, by its first frame. They are drawn in a band, which is the lowest thing in the frame."""
    keeps_captions: bool = False
    """True if that band must stay in view, because `captions` cannot carry a formula in it."""
    name: str | None = None
    """A short name that a link may use instead of the title, such as "one-step"."""
    section: str | None = None
    """The heading in a course over this clip and its neighbours that have the same one."""

    @property
    def frames(self) -> range:
        return range(len(self.held))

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

    def as_one_beat(self) -> ClipBeat:
        """Return the whole clip as a beat without a caption."""
        return ClipBeat(self.frames, self.frames[-1], "", self.description, self.notes)

    def resting_description(self, beat: ClipBeat) -> str:
        """Return a beat's last picture in words, with its numbers."""
        return " ".join([beat.description, *(stop.state for stop in self.stops if stop.frame == beat.rest)]).strip()

    def excerpt(self, frames: range, extra: int = 0) -> "Clip":
        """Return these frames as a clip without beats, with the last one held for `extra` more."""
        taken = [*frames, *[frames[-1]] * extra]
        return replace(
            self,
            duration=len(taken) / self.fps,
            held=[*self.held[frames.start : frames.stop], *[True] * extra],
            steps=[self.steps[frame] for frame in taken],
            stops=[replace(stop, frame=stop.frame - frames.start) for stop in self.stops if stop.frame in frames],
            captions={first - frames.start: text for first, text in self.captions.items() if first in frames},
            beats=(),
        )


def section_headings(clips: Sequence[Clip]) -> list[str | None]:
    """Return, for each clip of a course, the name of the section that it opens, or None."""
    sections = [None, *(clip.section for clip in clips)]
    return [one_line(section) if section and section != before else None for before, section in pairwise(sections)]
