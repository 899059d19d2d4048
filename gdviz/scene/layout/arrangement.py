"""Sharing the frame among the header, the footer and the panels that are in view together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import TypeVar

from gdviz.analysis.describe import is_scaled
from gdviz.analysis.race import RaceLabels
from gdviz.drawing.axes.frame import X_NAME, Y_NAME
from gdviz.drawing.canvas import Box
from gdviz.panels.shared.built_in import FlatPanel
from gdviz.run.run import Run
from gdviz.scene.cells import Cell
from gdviz.scene.layout import readout
from gdviz.scene.layout.footer import draw_footer, footer_height, rows_of
from gdviz.scene.layout.grid import GAP_DOWN, arrange, edges, multiples
from gdviz.scene.layout.header import Header, lay_out_header
from gdviz.stage.options import Part
from gdviz.stage.panel import Panel, options_of
from gdviz.stage.stage import Drawing, Key, Stage, together

_LEAST_BODY = 150
"""Points. With less, matplotlib's axes would be turned inside out."""
_MOST_ROWS_OF_NAMES = 2
"""In the footer. More would squeeze the plots, so a run's settings then go by its colour alone."""

_Entry = TypeVar("_Entry", Key, readout.HeaderField)


def lay_out(
    stage: Stage, cells: Mapping[int, Cell], labels: RaceLabels, absent: frozenset[Part]
) -> tuple[Drawing, list[Stage]]:
    """Draw the header and the footer for these cells, which are given by index. Return them, and each cell's stage.

    No room is kept for the `absent` parts, which are never in view with these cells.
    """

    def present(entries: list[_Entry]) -> list[_Entry]:
        return [entry for entry in entries if absent.isdisjoint(entry.parts)]

    keys = present(_keys(stage, cells)) if stage.shows("legend") else []
    shared, plots = labels.shared if stage.shows("settings") else "", list(cells.values())
    own_settings, in_footer = _own_settings(stage, labels)

    def laid_out(fields: list[readout.HeaderField]) -> tuple[Header, list[Key], list[Stage]]:
        header = lay_out_header(stage, present(fields), shared)
        left_over = [Key(shared, parts=("line",))] if shared and not header.holds_settings else []
        settings = present(own_settings + left_over)
        bottom = stage.cell.bottom + footer_height(stage, keys, settings) + 2
        body = Box(stage.cell.left, bottom, stage.cell.width, max(header.bottom - bottom - 2, _LEAST_BODY))
        return header, settings, _stages(stage, plots, body)

    # The header says only what no panel has room to say, so the panels are first placed under the least of it.
    trial = laid_out(_fields(stage, parameters=False, names=False))[2]
    namer = _naming_cell(plots, trial)
    in_headings = _named_in_headings(stage, trial, plots, absent)
    if in_headings and namer is not None and not plots[namer][0].layout.is_curve:
        # Only the curve has the room to say them again.
        namer = None
    needs_legend = stage.shows("legend") and namer is None and not in_headings and not in_footer
    fields = _fields(stage, parameters=_needs_parameters(plots, trial), names=needs_legend)
    header, settings, stages = laid_out(fields)
    around = together(header.draw(), draw_footer(stage, keys, settings))
    return around, [replace(own, tagged=number == namer) for number, own in enumerate(stages)]


def _keys(stage: Stage, cells: Mapping[int, Cell]) -> list[Key]:
    return [
        key._replace(parts=(number, *key.parts))
        for number, (panel, runs) in cells.items()
        for key in starmap(Key, panel.keys(runs, stage))
    ]


def _fields(stage: Stage, *, parameters: bool, names: bool) -> list[readout.HeaderField]:
    runs, shown = stage.timeline.runs, stage.shows("readout")
    clock = [readout.clock_field(stage)] if shown else []
    if len(runs) > 1:
        # Without names, a longer row of costs could not be matched to the runs by colour.
        costs = shown and (names or len(runs) <= max(len(stage.theme.runs), len(stage.theme.dashes)))
        fields = readout.race_fields(stage, costs=costs, names=names)
    else:
        fields = readout.run_fields(stage, runs[0], with_parameters=parameters) if shown else []
    # Before there is a line, there is no step and no cost to speak of.
    lone_run = runs[0] if len(runs) == 1 else None
    return [replace(field, parts=("line", field.run or lone_run, *field.parts)) for field in clock + fields]


def _own_settings(stage: Stage, labels: RaceLabels) -> tuple[list[Key], bool]:
    """Return a key for each run that has settings beyond its name, and whether those keys name all the runs."""

    def keys(texts: list[str]) -> list[Key]:
        entries = zip(stage.timeline.runs, texts, labels.others, strict=True)
        return [Key(text, stage.stroke(run), parts=(run,)) for run, text, others in entries if others]

    if not stage.shows("settings"):
        return [], False
    # Settings alone do not say whose they are, and two runs may have the same.
    if stage.shows("legend") and rows_of(stage, keys(labels.whole)) <= _MOST_ROWS_OF_NAMES:
        return keys(labels.whole), all(labels.others)
    return keys(labels.others), False


def _needs_parameters(cells: Sequence[Cell], stages: Sequence[Stage]) -> bool:
    """The equation has them already, unless a landscape shows those of scaled data."""
    if not any(panel.has_room_for("equation", runs, own) for (panel, runs), own in zip(cells, stages, strict=True)):
        return True
    return any(panel.layout.shows_parameters and is_scaled(runs[0]) for panel, runs in cells)


def _naming_cell(cells: Sequence[Cell], stages: Sequence[Stage]) -> int | None:
    """Which panel names a race's runs by their dots. A low curve leaves the most empty room for that."""
    able = [
        number
        for number, ((panel, runs), own) in enumerate(zip(cells, stages, strict=True))
        if len(runs) == len(own.timeline.runs) > 1 and own.shows("legend") and panel.has_room_for("names", runs, own)
    ]
    return min(able, key=lambda number: not cells[number][0].layout.is_curve, default=None)


def _named_in_headings(stage: Stage, stages: Sequence[Stage], cells: Sequence[Cell], absent: frozenset[Part]) -> bool:
    """True if every run in view has a plot of its own, with room for its whole name above it."""
    named = {
        runs[0]
        for (_, runs), own in zip(cells, stages, strict=True)
        if own.subject_color and stage.typeface.width(own.subject, stage.theme.small) <= own.cell.width
    }
    return named == set(stage.timeline.runs) - absent


def _stages(stage: Stage, cells: Sequence[Cell], body: Box) -> list[Stage]:
    boxes, stages = _boxes(stage, cells, body) if cells else [], []
    for (panel, runs), box in zip(cells, boxes, strict=True):
        subject = _subject(runs, stage)
        row = [cell for cell, other in zip(cells, boxes, strict=True) if abs(other.top - box.top) < 2]
        headed = any(
            each.layout.has_heading or options_of(each).get("title") or _subject(its_runs, stage)
            for each, its_runs in row
        )
        own = replace(stage, cell=box, subject=subject, stacked=not headed)
        own = replace(own, subject_color=stage.color(runs[0]) if subject and len(runs) == 1 else None)
        words = options_of(panel)
        own = replace(own, title=words.get("title"), xlabel=words.get("xlabel"), ylabel=words.get("ylabel"))
        if _are_multiples(cells):
            at_left, at_bottom = edges(box, boxes)
            own = replace(own, xlabel=own.xlabel if at_bottom else "", ylabel=own.ylabel if at_left else "")
        stages.append(own)
    return stages


def _are_multiples(cells: Sequence[Cell]) -> bool:
    """One flat panel for each of several runs that could have shared it, so that their axes have the same names."""
    (first, first_runs), *others = cells
    alike = all(panel is first and first.shares(first_runs[0], runs[0]) for panel, runs in others)
    return bool(others) and isinstance(first, FlatPanel) and alike


def _boxes(stage: Stage, cells: Sequence[Cell], body: Box) -> list[Box]:
    """Strips lie across the frame, under the plots."""
    if _are_multiples(cells):
        return multiples(body, len(cells), Y_NAME * stage.theme.small, X_NAME * stage.theme.small)
    bands = [panel.band(runs, stage) for panel, runs in cells]
    plots = [cell for cell, band in zip(cells, bands, strict=True) if band is None]
    strips = sum(band + GAP_DOWN for band in bands if band is not None)
    if not plots:
        # Strips alone share the spare room.
        spare, level, plot_boxes = (body.height - strips) / len(bands), body.top, []
    else:
        spare, level = 0, body.bottom + strips
        plot_boxes = _arranged(stage, plots, Box(body.left, level, body.width, max(body.height - strips, _LEAST_BODY)))
    boxes = []
    for band in bands:
        if band is None:
            boxes.append(plot_boxes.pop(0))
        else:
            level -= band + GAP_DOWN + spare
            boxes.append(Box(body.left, level, body.width, band + spare))
    return boxes


def _arranged(stage: Stage, plots: Sequence[Cell], room: Box) -> list[Box]:
    """Return a box for each plot. They keep their order, unless that leaves a lone tall one too little room."""
    order, is_tall = list(range(len(plots))), [panel.is_tall(runs) for panel, runs in plots]
    if sum(is_tall) == 1 and not is_tall[0] and not all(is_tall[1:-1]):
        order.sort(key=lambda number: (not is_tall[number], plots[number][0].layout.is_curve))
    panels = [plots[number][0] for number in order]
    boxes = arrange(
        room,
        [panel.layout.weight for panel in panels],
        # A panel that is repeated, for runs side by side, gives each the same room.
        first_is_main=not any(_is_repeat(panels[0], other) for other in panels[1:]),
        middle_is_tall=all(is_tall[number] for number in order[1:-1]),
        last_is_low=panels[-1].layout.is_curve,
        small=stage.theme.small,
    )
    return [boxes[order.index(number)] for number in range(len(plots))]


def _is_repeat(first: Panel, other: Panel) -> bool:
    # A user's panel on plain axes may hold arrays, which == cannot compare.
    return other is first or (first.layout.places_axes and other == first)


def _subject(runs: Sequence[Run], stage: Stage) -> str:
    """Whose plot it is, where runs stand side by side."""
    return "; ".join(stage.names[run] for run in runs) if len(runs) < len(stage.timeline.runs) else ""
