"""The options of `gdviz.animate` once they are checked, each in one plain form."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gdviz.base import limits
from gdviz.base.arrays import require
from gdviz.stage.look import Look, require_positive


@dataclass(frozen=True)
class Caption:
    step: float
    text: str
    values: Mapping[str, object] | None = None
    """They fill the text's {fields} after any translation."""


@dataclass(frozen=True)
class Annotation:
    panel: str
    point: tuple[float, float]
    text: str
    values: Mapping[str, object] | None = field(default=None, hash=False)
    """As for a caption."""
    of_a_beat: bool = False
    """True if beats say when it is in view. Otherwise it waits for the run that it tells of."""


Part = Hashable
"""What a beat shows or hides: a part's name, a cell's index, a run or an annotation."""
Arrangement = tuple[int, ...]
"""The indices of the cells that are in view together. They share the whole frame."""
Window = tuple[Any, Any]
"""A panel's `xlim` and `ylim`."""
OWN_WINDOW: Window = (None, None)


@dataclass(frozen=True)
class Cue:
    """A beat, once it has been checked against the scene."""

    step: float
    hidden: frozenset[Part] = frozenset()
    """All that is out of view once the beat rests."""
    shows: frozenset[Part] = frozenset()
    hides: frozenset[Part] = frozenset()
    """These two come and go together, in one fade."""
    notes: frozenset[Annotation] = frozenset()
    """The annotations that are new in this beat. They come last."""
    zooms: Mapping[str, Window] = field(default_factory=dict)
    """By the panel's name."""
    seconds_to_read: float = 0
    arrangement: Arrangement = ()

    @property
    def reveals(self) -> bool:
        return bool(self.shows or self.hides)


def hidden_after(cues: Sequence[Cue], beat: int) -> frozenset[Part]:
    """Return what is out of view once a beat rests. -1 stands for the time before the first."""
    if not cues:
        return frozenset()
    return cues[beat].hidden if beat >= 0 else cues[0].hidden | cues[0].shows | cues[0].notes


def arrangement_after(cues: Sequence[Cue], beat: int) -> Arrangement:
    """Return the cells that have room once a beat rests. The clip opens with the room that its first beat needs."""
    return cues[max(beat, 0)].arrangement


def windows_after(cues: Sequence[Cue], beat: int) -> dict[str, Window]:
    return {name: window for cue in cues[: beat + 1] for name, window in cue.zooms.items()}


@dataclass(frozen=True)
class Options(Look):
    """`arguments.py` describes each."""

    title: str | None
    captions: Sequence[Caption]
    pause: Sequence[float] | None
    annotations: Sequence[Annotation]
    hide: Collection[str]
    steps: tuple[float, float] | None
    """An open end is infinite."""
    apart: bool
    clock: str
    size: tuple[int, int]
    duration: float
    fps: float
    cues: Sequence[Cue] = ()
    """From `beats` or `pause`. Each has its entry in `captions`."""
    camera_turns: bool = False
    """True if any of the scene's panels moves while the runs stand still."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("fps", self.fps)
        require_positive("duration", self.duration)
        require(self.fps <= 240, "fps can be at most 240.")
        require(0.02 <= self.duration <= 3600, "duration must be between 0.02 and 3600 seconds.")
        limits.require_within(self.frames, limits.FRAMES, "frames", "Lower the duration or the fps.")

    @property
    def pauses(self) -> bool:
        """True if slides, pages and players wait after each beat."""
        return bool(self.cues) and self.pause != ()

    @property
    def frames(self) -> int:
        return max(1, round(self.duration * self.fps))
