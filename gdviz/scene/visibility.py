"""What is in view after each beat, from the names that the beats show, hide and annotate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdviz.analysis.describe import INFERRED
from gdviz.analysis.race import race_labels
from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError
from gdviz.base.numbers import MINUS, short
from gdviz.base.words import Words
from gdviz.run.run import Run
from gdviz.scene.beats import Beat, annotations_of, hidden_by, shown_by
from gdviz.scene.cells import Cell
from gdviz.scene.defaults import default_panels
from gdviz.scene.request import Request
from gdviz.stage.options import Annotation, Arrangement, Part
from gdviz.stage.panel import Panel, is_flat, options_of

_SETTING = re.compile(r"\d+(\.\d+)?(e[-+]?\d+)?")


class Visibility(NamedTuple):
    shows: frozenset[Part]
    """What the beat itself shows."""
    hidden: frozenset[Part]
    """All that is out of view after it, but for annotations."""
    notes: Sequence[Annotation]


def visibilities(
    beats: Sequence[Beat], runs: Sequence[Run], cells: Sequence[Cell], request: Request
) -> list[Visibility]:
    """Return one for each beat. A part is in view from the start, unless the first beat to name it shows it."""

    def parts(names: Sequence[str | Panel], action: str) -> frozenset[Part]:
        return frozenset(part for name in names for part in _parts_called(name, runs, cells, request, action))

    changes = [
        (parts(shown_by(beat), f"Beat {number} shows"), parts(hidden_by(beat), f"Beat {number} hides"))
        for number, beat in enumerate(beats, start=1)
    ]
    hidden: frozenset[Part] = frozenset()
    for shows, hides in reversed(changes):
        hidden = (hidden - hides) | shows
    found = []
    for number, (beat, (shows, hides)) in enumerate(zip(beats, changes, strict=True), start=1):
        require(shows.isdisjoint(hides), f"Beat {number} both shows and hides the same thing. Leave out one of them.")
        hidden = (hidden - shows) | hides
        in_view = cells_in_view(cells, runs, hidden)
        found.append(Visibility(shows, hidden, [_note(note, cells, in_view, number) for note in annotations_of(beat)]))
    return found


def cells_in_view(cells: Sequence[Cell], runs: Sequence[Run], hidden: frozenset[Part]) -> Arrangement:
    """Return their indices. Where runs stand side by side, a plot comes and goes with its own runs."""
    return tuple(
        number
        for number, (_, own) in enumerate(cells)
        if number not in hidden and (len(own) == len(runs) or not hidden.issuperset(own))
    )


def _note(note: Annotation, cells: Sequence[Cell], in_view: Arrangement, number: int) -> Annotation:
    """Return the annotation with its panel's own name, once that panel is known to take it."""
    flat = {index: panel.name for index, (panel, _) in enumerate(cells) if is_flat(panel)}
    alike = [index for index, name in flat.items() if name.lower() == note.panel]
    choices = f"Choose from: {', '.join(dict.fromkeys(flat.values()))}." if flat else "It has none."
    require(alike, f"Beat {number} annotates {note.panel!r}, which is no flat panel of this scene. {choices}")
    problem = f"Beat {number} annotates the {note.panel} panel, which is not in view then. Show it first."
    require(set(alike) & set(in_view), problem)
    return replace(note, panel=flat[alike[0]])


def _parts_called(
    name: str | Panel, runs: Sequence[Run], cells: Sequence[Cell], request: Request, action: str
) -> list[Part]:
    """A run goes by its own name, or else by the one that the picture gives it. `action` opens an error."""
    if isinstance(name, Panel):
        given = request.with_settings(name)
        alike: list[Part] = [index for index, (panel, _) in enumerate(cells) if _matches(given, panel)]
        require(alike, f"{action} a {name.name} panel that this scene does not have. Add it to panels.")
        return alike
    known: dict[str, list[Part]] = {}
    for panel, its_runs in cells:
        known |= {part.lower(): [part] for part in panel.revealable(its_runs)}
    for index, (panel, _) in enumerate(cells):
        known.setdefault(panel.name.lower(), []).append(index)
    labels = race_labels(runs, Words({INFERRED: "{rate}"})).names
    for run, label in zip(runs, labels, strict=True):
        if run.name or len(runs) > 1:
            for text in {label, run.name, run.settings.optimizer or ""} - {""}:
                known.setdefault(text.lower(), []).append(run)
    wanted = name.strip().lower().replace(INFERRED.format(rate=""), "")
    if wanted in known:
        return known[wanted]
    for text, found in known.items():
        if _with_plain_numbers(text) == _with_plain_numbers(wanted):
            return found
    # A setting may have turned off a part that a lesson reveals.
    for panel in request.panels or default_panels(runs, request):
        if panel.name in request.settings and wanted in request.completed(panel).revealable(runs):
            return [wanted]
    offered = [part for panel, its_runs in cells for part in panel.revealable(its_runs)]
    offered += [panel.name for panel, _ in cells]
    offered += [repr(label) for run, label in zip(runs, labels, strict=True) if run.name or len(runs) > 1]
    choices = ", ".join(dict.fromkeys(offered))
    raise GdvizError(f"{action} {name!r}, which this scene does not have. Choose from: {choices}.")


def _with_plain_numbers(name: str) -> str:
    """The picture rounds a setting and has its own minus sign, so "rate 1e-05" must find "rate 1e−5"."""
    return _SETTING.sub(lambda number: short(float(number[0]), 4), name.replace(MINUS, "-").replace(",", ""))


def _matches(given: Panel, panel: Panel) -> bool:
    """True if the panel is the given one, in which the scene may have filled the options that were left open."""
    attributes = vars(given) | options_of(given)
    pairs = [(value, getattr(panel, name, "")) for name, value in attributes.items() if name != "layout"]
    return type(panel) is type(given) and all(a is None or a is b or np.array_equal(a, b) for a, b in pairs)
