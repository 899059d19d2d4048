"""A lesson's scene, under the options that its user chose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gdviz.base.messages import quietly
from gdviz.scene.beats import Beat, annotations_of, hidden_by, listed, parse_beats, shown_by, zooms_of
from gdviz.scene.parsing import parse_hidden
from gdviz.scene.request import checked_request
from gdviz.scene.scene import Scene
from gdviz.stage.theme import make_theme

_FPS = 20
"""Lessons are long, so they have fewer frames a second than other clips."""
_SECONDS_FOR_OWN_CAPTIONS = 14
"""The time to read about four captions."""


def with_options(lesson: Scene, options: Mapping[str, Any]) -> Scene:
    """Return the scene again. The user's options win over those that the lesson gave to `animate`."""
    runs, own = lesson._arguments
    given = {name: value for name, value in options.items() if value is not None}
    merged = {"fps": _FPS} | {name: value for name, value in own.items() if value is not None}
    given["hide"] = [*parse_hidden(merged.get("hide", ())), *parse_hidden(given.get("hide", ()))]
    if not _keeps_palette(lesson, given):
        merged.pop("colors", None)

    def scene(beats: Sequence[Beat] | None) -> Scene:
        with quietly():
            return Scene(runs, checked_request(merged | {"beats": beats} | given))

    if "captions" in given and "pause" not in given:
        merged["duration"] = _SECONDS_FOR_OWN_CAPTIONS
    beats = parse_beats(merged.get("beats"))
    if not beats or _replaces_beats(given):
        return scene(None)
    if "panels" in given or given.get("residuals") is False:
        merged.setdefault("residuals", "residuals" in _parts(lesson))
        beats = _on_other_panels(beats, lesson, scene([Beat(to="end")]), are_the_users="panels" in given)
    # A zoom's window and an annotation's place suit the whole run, on the axes that the lesson chose.
    has_other_plane = "plane" in given or any(getattr(panel, "plane", None) for panel in listed(given.get("panels")))
    if "steps" in given or has_other_plane:
        beats = tuple(replace(beat, zoom=None, annotate=None) for beat in beats)
    return scene(beats)


def _keeps_palette(lesson: Scene, options: Mapping[str, Any]) -> bool:
    """False if the user's theme has other colours for runs than the one that the lesson chose its own for."""
    own = replace(lesson._plan.options, colors=None)
    theirs = replace(own, **{name: options[name] for name in ("theme", "background") if name in options})
    return make_theme(theirs).runs == make_theme(own).runs


def _replaces_beats(options: Mapping[str, Any]) -> bool:
    pause = options.get("pause", False)
    has_steps = pause is not False and str(pause).strip().lower() != "none"
    return has_steps or "captions" in options or "beats" in options


def _parts(scene: Scene) -> list[str]:
    """Return the names of the scene's panels and their parts, starting with the first panel's."""
    return [name.lower() for panel, runs in scene._plan.cells for name in (panel.name, *panel.revealable(runs))]


def _on_other_panels(beats: Sequence[Beat], lesson: Scene, other: Scene, *, are_the_users: bool) -> tuple[Beat, ...]:
    """Return the same beats, without what the other scene has no place for."""
    offered = _parts(other)
    missing = set(_parts(lesson)).difference(offered)
    # The user's panels stay once they have come. The first is there from the start, or the frame could be empty.
    never_shown = missing | {offered[0]} if are_the_users else missing
    never_hidden = missing | {panel.name.lower() for panel, _ in other._plan.cells} if are_the_users else missing

    def kept(parts: Sequence[Any], dropped: set[str]) -> list[Any]:
        # Among the user's panels, one of the lesson's can be found only by its name.
        named = [getattr(part, "name", part) if are_the_users else part for part in parts]
        return [part for part in named if not isinstance(part, str) or part.lower() not in dropped]

    return tuple(
        replace(
            beat,
            show=kept(shown_by(beat), never_shown),
            hide=kept(hidden_by(beat), never_hidden),
            zoom=[zoom for zoom in zooms_of(beat) if zoom.name.lower() in offered],
            annotate=[(note.panel, note.point, note.text) for note in annotations_of(beat) if note.panel in offered],
        )
        for beat in beats
    )
