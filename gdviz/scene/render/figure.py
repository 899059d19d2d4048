"""A scene's figure: everything static drawn once, and one `update` for all that moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gdviz.analysis.describe import race_labels
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Box, Drawing, Stage, together
from gdviz.scene.drawing.text import Typeface
from gdviz.scene.options import Options
from gdviz.scene.panels.cells import Cell
from gdviz.scene.render.annotations import annotate
from gdviz.scene.render.footer import draw_footer
from gdviz.scene.render.layout import GAP_DOWN, arrange
from gdviz.scene.render.readout import draw_header
from gdviz.scene.render.style import StyledFigure, settings_for, styled
from gdviz.scene.theme import Theme
from gdviz.scene.timeline import Timeline
from gdviz.scene.wording import Wording

_SHORTER_SIDE = 720
_MARGIN_ACROSS, _MARGIN_DOWN = 22, 15


@dataclass(frozen=True)
class Plan:
    """All that a figure is built from."""

    cells: Sequence[Cell]
    timeline: Timeline
    options: Options
    theme: Theme
    families: tuple[str, ...]
    say: Wording
    numbers: bool = True
    """Whether there is a readout."""

    @property
    def settings(self) -> dict[str, Any]:
        return settings_for(self.theme, self.families)

    @property
    def figure_options(self) -> dict[str, Any]:
        """A point is 1/720 of the shorter side, so the picture is the same at any resolution."""
        dpi = 72 * min(self.options.size) / _SHORTER_SIDE
        figsize = []
        for side in self.options.size:
            inches = side / dpi
            # matplotlib 3.10 truncates inches times dpi, which rounding can leave a hair short of the last pixel.
            while inches * dpi < side:
                inches = float(np.nextafter(inches, np.inf))
            figsize.append(inches)
        return {"figsize": tuple(figsize), "dpi": dpi}


def build(plan: Plan, figure: Figure | None = None) -> tuple[Figure, Drawing]:
    """The drawing's artists are those to redraw in each frame, in the order of a full redraw."""
    settings = plan.settings
    with styled(settings):
        if figure is None:
            figure = StyledFigure(**plan.figure_options)
            FigureCanvasAgg(figure)
        figure.settings = settings  # type: ignore[attr-defined]
        drawing = _compose(plan, figure)
        drawing.update(plan.timeline.positions[0])
        return figure, Drawing(_with_those_above(figure, drawing.artists), np.errstate(all="ignore")(drawing.update))


def _compose(plan: Plan, figure: Figure) -> Drawing:
    width, height = figure.get_size_inches() * 72
    overlay = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height), autoscale_on=False, zorder=1)
    overlay.set_axis_off()
    runs = plan.timeline.runs
    labels, shared = race_labels(runs, plan.say)
    frame = Box(_MARGIN_ACROSS, _MARGIN_DOWN, width - 2 * _MARGIN_ACROSS, height - 2 * _MARGIN_DOWN - 3)
    typeface, names = Typeface(plan.families, figure.dpi), dict(zip(runs, labels, strict=True))
    stage = Stage(plan.theme, plan.options, plan.say, plan.timeline, typeface, names, overlay, frame)
    header, top = draw_header(stage, numbers=plan.numbers)
    footer, bottom = draw_footer(
        stage, [key for panel, group in plan.cells for key in panel.keys(group, stage)], shared
    )
    bands = [panel.band(group, stage) for panel, group in plan.cells]
    weights = [panel.weight for (panel, _), band in zip(plan.cells, bands, strict=True) if band is None]
    room = max(top - bottom - GAP_DOWN - 4, 200)
    strips = sum(band + GAP_DOWN for band in bands if band is not None) if weights else room
    body = Box(frame.left, bottom + 4 + strips, frame.width, max(room - strips, 150))
    plots = iter(arrange(body, weights, main_plot=_main_plot(plan.cells)))
    level, drawings = bottom + 4 + strips, [header, footer]
    for (panel, group), band in zip(plan.cells, bands, strict=True):
        if band is None:
            cell = next(plots)
        else:
            share = band + GAP_DOWN if weights else room / len(bands)
            level -= share
            cell = Box(frame.left, level, frame.width, share - GAP_DOWN)
        split = len(group) < len(runs)
        own = replace(stage, cell=cell, subject=_subject(group, names) if split else "")
        own = replace(own, title=panel.title, xlabel=panel.xlabel, ylabel=panel.ylabel)
        own = replace(own, tagged=len(group) == len(runs) > 1 and panel.can_name_runs(group, own))
        ax = figure.add_axes((0, 0, 1, 1), label=panel.name)
        drawings.append(panel.draw(ax, group, own))
        annotate(ax, own)
    for ax in figure.axes:
        # Ticks are drawn once, so zooming in a window would make them lie.
        ax.set_navigate(False)
    return together(*drawings)


def _main_plot(cells: Sequence[Cell]) -> int | None:
    """A true cost surface is the main picture. A slice of one takes second place to the model."""
    last_panel, first_runs = cells[-1][0], cells[0][1]
    if not last_panel.suits_low_cell:
        return None
    return 0 if first_runs[0].size > 2 else 1


def _subject(group: Sequence[Run], names: dict[Run, str]) -> str:
    """The runs' names. Where settings stand in for names, the first setting is enough if it tells them apart."""
    brief = {run: name if run.name else name.partition(", ")[0] for run, name in names.items()}
    return "; ".join((brief if len(set(brief.values())) == len(names) else names)[run] for run in group)


def _with_those_above(figure: Figure, moving: Sequence[Artist]) -> list[Artist]:
    """The moving artists, and the static ones that a full redraw would paint over them."""
    moves, ordered = set(moving), []
    for ax in sorted(figure.axes, key=Artist.get_zorder):
        children = [child for child in ax.get_children() if child is not ax.patch]
        if not ax.axison:
            children = [child for child in children if child not in (*ax.spines.values(), ax.xaxis, ax.yaxis)]
        if ax.get_zorder() > 0:
            # Nothing overlaps on the overlay, so moving text may as well come last.
            for child in moves.intersection(children):
                child.set_zorder(100)
        children.sort(key=Artist.get_zorder)
        first = next((place for place, child in enumerate(children) if child in moves), len(children))
        ordered += [child for child in children[first:] if child in moves or _has_ink(child)]
    return ordered


def _has_ink(artist: Any) -> bool:
    return bool(artist.get_visible() and (artist.get_text() if hasattr(artist, "get_text") else True))
