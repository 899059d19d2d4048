"""The options of `gdviz.animate`, checked."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from gdviz.base import limits
from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError, choose

SIZES = {"16:9": (1280, 720), "4:3": (960, 720), "square": (720, 720), "720p": (1280, 720), "1080p": (1920, 1080)}
SMALLEST_SIDE = 90


@dataclass(frozen=True)
class Caption:
    step: float
    text: str
    values: Mapping[str, object] = field(default_factory=dict)
    """They fill the text's {fields} after any translation."""


@dataclass(frozen=True)
class Annotation:
    panel: str
    point: tuple[float, float]
    text: str


@dataclass(frozen=True)
class Options:
    """docs/reference.md describes each."""

    panels: Any = None
    size: Any = SIZES["16:9"]
    fps: float = 25
    duration: float = 6
    theme: str | None = None
    title: str | None = None
    captions: Any = ()
    annotations: Any = ()
    labels: Mapping[str, str] | None = None
    colors: str | Sequence[str] | None = None
    background: str | None = None
    font: str | None = None
    residuals: Any = False
    trail: bool | int = False
    batch: bool = True
    gradient: bool = False
    velocity: bool = False
    field: bool = False
    orbit: bool = False
    apart: bool = False
    plane: str | Sequence[str] | None = None
    parameter: str | None = None
    clock: str = "steps"

    def __post_init__(self) -> None:
        for name in ("fps", "duration"):
            value = getattr(self, name)
            number = hasattr(value, "__float__") and not isinstance(value, str)
            require(number and 0 < value < math.inf, f"{name} must be a number above 0, not {value!r}.")
        require(self.fps <= 240, "fps can be at most 240.")
        require(0.02 <= self.duration <= 3600, "duration must be between 0.02 and 3600 seconds.")
        limits.require_within(self.frames, limits.FRAMES, "frames", "Lower the duration or the fps.")
        require(
            isinstance(self.trail, int) and self.trail >= 0, "trail must be True, or a number of steps between lines."
        )
        residuals = {"false": False, "none": False, "true": "bars", "bars": "bars", "squares": "squares"}
        checked = {
            "size": _size(self.size),
            "captions": _captions(self.captions or ()),
            "annotations": _annotations(self.annotations or ()),
            "residuals": choose("residuals", self.residuals, residuals),
            "clock": choose("clock", self.clock, {"steps": "steps", "examples": "examples"}),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def frames(self) -> int:
        return max(1, round(self.duration * self.fps))


def _size(size: Any) -> tuple[int, int]:
    wanted = f"Give the size in pixels, as in 1280x720, or one of: {', '.join(SIZES)}."
    try:
        sides = SIZES.get(size.lower()) or re.split("[x×,]", size.lower()) if isinstance(size, str) else size
        width, height = (int(side) for side in sides)
    except (TypeError, ValueError, OverflowError) as error:
        raise GdvizError(f"Cannot read the size {size!r}. {wanted}") from error
    require(min(width, height) >= SMALLEST_SIDE, f"{width}x{height} is under {SMALLEST_SIDE} pixels a side. {wanted}")
    require(max(width, height) <= 6 * min(width, height), f"{width}x{height} is over six times as long as it is wide.")
    limits.require_within(width * height, limits.PIXELS, "pixels in a frame", "Choose a smaller size.")
    return width, height


def _captions(captions: Any) -> tuple[Caption, ...]:
    try:
        entries = captions.items() if isinstance(captions, Mapping) else captions
        made = [
            entry if isinstance(entry, Caption) else Caption(float(entry[0]), str(entry[1]), *entry[2:])
            for entry in entries
        ]
    except (TypeError, ValueError, IndexError) as error:
        raise GdvizError(
            'Give captions as (step, text) pairs, as in [(0, "The start"), (20, "Nearly there")].'
        ) from error
    return tuple(sorted(made, key=lambda caption: caption.step))


def _annotations(annotations: Any) -> tuple[Annotation, ...]:
    flat = {name: name for name in ("fit", "contour", "slice", "cost")}
    try:
        entries = [astuple(entry) if isinstance(entry, Annotation) else entry for entry in annotations]
        return tuple(
            Annotation(choose("panel", name, flat), (float(x), float(y)), str(text)) for name, (x, y), text in entries
        )
    except (TypeError, ValueError) as error:
        raise GdvizError('Give annotations as in [("fit", (3.5, 80), "an outlier")].') from error
