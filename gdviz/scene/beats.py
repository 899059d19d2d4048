"""`Beat`: one idea of a lecture, which plays and then waits."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Literal

from gdviz.base.arrays import require
from gdviz.base.declared import declared
from gdviz.base.errors import GdvizError
from gdviz.panels.shared.built_in import BuiltIn
from gdviz.stage.options import Annotation
from gdviz.stage.panel import Panel, is_flat, options_of

_MOST_BEATS = 200

_Names = str | Panel | Sequence[str | Panel]
_Note = tuple[str, tuple[float, float], str]


@dataclass(frozen=True)
class Beat:
    """One click of a lecture. It reveals, plays, zooms and annotates, and then rests on one snapshot.

    Args:
        caption: What to say. It stays up until the next beat.
        show: What comes into view: "data", "line", "residuals", "minimum", "penalty", a panel's name or a run's name,
            or a list of them. To tell two panels of one kind apart, give the panel itself. Whatever a beat shows is
            absent until then.
        to: The step to play to, which may be an earlier one; or "start" or "end". By default, the picture stays.
        zoom: A flat panel with the `xlim` and `ylim` to glide to, or a list of them. One without limits goes back.
        hide: What goes out of view, by the same names as for `show`. A later beat may show it again.
        annotate: A point to ring and name, as in ("fit", (7, 4.5), "the prediction"), or a list of them. It comes once
            the beat has played, and leaves with the next beat unless that one gives it too.
        values: They fill the {fields} of the caption and the annotations after any translation. An array such as
            `run.cost` gives its entry at the step where the beat rests. With values, even none,
            {W}, {b}, {x} and {y} are written in the scene's notation.

    Example:
        gdviz.animate(run, beats=[gdviz.Beat("The data", show="data"), gdviz.Beat("Descent", show="line", to="end")])
    """

    caption: str = ""
    show: _Names | None = None
    to: float | Literal["start", "end"] | None = None
    zoom: Panel | Sequence[Panel] | None = None
    _: KW_ONLY
    hide: _Names | None = None
    annotate: _Note | Sequence[_Note] | None = None
    values: Mapping[str, object] | None = None

    def __post_init__(self) -> None:
        require(isinstance(self.caption, str), f"A beat's caption must be text, not {self.caption!r}.")
        for option, given in (("show", self.show), ("hide", self.hide)):
            are_names = all(isinstance(name, str | Panel) for name in listed(given))
            require(are_names, f'{option} takes names, as in "data", not {given!r}.')
        is_step = isinstance(self.to, Real) and not isinstance(self.to, bool) and math.isfinite(self.to)
        is_word = self.to is None or (isinstance(self.to, str) and self.to in ("start", "end"))
        require(is_step or is_word, f'A beat plays to a step, to "start" or to "end", not to {self.to!r}.')
        require(self.values is None or isinstance(self.values, Mapping), "A beat's values must be a dict.")
        annotations_of(self)  # A wrong form raises.
        for panel in zooms_of(self):
            example = "as in gdviz.Contour(xlim=(0, 2), ylim=(0, 1))"
            can_zoom = isinstance(panel, Panel) and is_flat(panel)
            require(can_zoom, f"zoom takes a flat panel with limits, {example}; not {panel!r}.")
            # A user's panel may need other arguments to be made at all.
            others = declared(type(panel)).keys() - {"xlim", "ylim"} if isinstance(panel, BuiltIn) else set()
            extra = [name for name, value in options_of(panel).items() if name in others and value is not None]
            require(not extra, f"A zoom changes only xlim and ylim. Give {', '.join(extra)} to the panel in panels=.")


def shown_by(beat: Beat) -> list[Any]:
    return listed(beat.show)


def hidden_by(beat: Beat) -> list[Any]:
    return listed(beat.hide)


def annotations_of(beat: Beat) -> list[Annotation]:
    """Return the beat's annotations, with their panels' names in lower case."""
    entries = listed(beat.annotate)
    if entries and isinstance(entries[0], str):
        entries = [entries]
    problem = f'annotate takes a panel, a point and a text, as in ("fit", (7, 4.5), "here"); not {beat.annotate!r}.'
    try:
        notes = [(name.strip().lower(), (float(x), float(y)), str(text)) for name, (x, y), text in entries]
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise GdvizError(problem) from error
    require(all(math.isfinite(each) for _, point, _ in notes for each in point), problem)
    # Values that a text has no use for must not tell it from the same annotation in the next beat.
    return [Annotation(*note, beat.values if "{" in note[2] else None, of_a_beat=True) for note in notes]


def zooms_of(beat: Beat) -> list[Any]:
    return listed(beat.zoom)


def listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]


def parse_beats(beats: Any) -> tuple[Beat, ...]:
    if beats is None:
        return ()
    entries = tuple(beats) if isinstance(beats, Iterable) else (beats,)
    problem = 'Give beats as in [gdviz.Beat("The data", show="data"), gdviz.Beat("Descent", to="end")].'
    require(entries and all(isinstance(beat, Beat) for beat in entries), problem)
    require(len(entries) <= _MOST_BEATS, f"A scene can have at most {_MOST_BEATS} beats. Make several scenes.")
    return entries


def parse_pause(pause: Any) -> tuple[float, ...] | None:
    """The steps to pause at, in order. Empty for no pauses at all, and None where the choice is left to the beats."""
    if pause is None:
        return None
    if pause is False or (isinstance(pause, str) and pause.strip().lower() == "none"):
        return ()
    problem = f"pause takes steps, as in 0,1,20, or none; not {pause!r}."
    require(pause is not True, problem)
    entries = pause.split(",") if isinstance(pause, str) else pause
    try:
        steps = [
            math.inf if str(entry).strip() == "end" else float(entry)
            for entry in (entries if isinstance(entries, Iterable) else [entries])
        ]
    except (TypeError, ValueError, OverflowError) as error:
        raise GdvizError(problem) from error
    require(not any(map(math.isnan, steps)), problem)
    require(len(steps) < _MOST_BEATS, f"A scene can have at most {_MOST_BEATS - 1} pauses. Choose fewer.")
    return tuple(sorted(set(steps)))
