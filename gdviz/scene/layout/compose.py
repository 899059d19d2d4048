"""Drawing all that a clip shows: its captions, and the frame once for each arrangement of its panels."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gdviz.analysis.race import RaceLabels
from gdviz.base.arrays import Array
from gdviz.drawing.axes.ticks import Ruling
from gdviz.scene.cells import Cell
from gdviz.scene.layout.annotations import annotated
from gdviz.scene.layout.arrangement import lay_out
from gdviz.scene.layout.captions import draw_captions
from gdviz.scene.layout.grid import GAP_ACROSS, GAP_DOWN
from gdviz.scene.layout.panel_view import PanelView
from gdviz.scene.layout.plain_axes import draw_panel
from gdviz.stage.options import OWN_WINDOW, Arrangement, Window, arrangement_after, hidden_after, windows_after
from gdviz.stage.panel import zoomed
from gdviz.stage.stage import Drawing, Stage, together

_Zoom = tuple[int, int]
"""A position's `zoomed_beats`."""


@dataclass
class Composition:
    layers: dict[Hashable, Drawing] = field(default_factory=dict)
    """What comes into sight as one: a `PanelView`, an arrangement's header and footer, or, as None, the captions."""
    views: dict[PanelView, Axes] = field(default_factory=dict)
    edges: dict[PanelView, Array] = field(default_factory=dict)
    """Of each view's cell and plot, as `transitions.Seats` has them."""

    @cached_property
    def whole(self) -> Drawing:
        return together(*self.layers.values())


def compose(figure: Figure, stage: Stage, cells: Sequence[Cell], labels: RaceLabels) -> Composition:
    captions, band = draw_captions(stage)
    composition = Composition({None: captions})
    above_captions = stage.cell._replace(bottom=stage.cell.bottom + band, height=stage.cell.height - band)
    for arrangement, moments in _arrangements(stage, cells).items():
        frame, in_view = replace(stage, cell=above_captions, exits=[]), {cell: cells[cell] for cell in arrangement}
        absent = frozenset.intersection(*(hidden_after(stage.options.cues, beat) for beat, _ in moments))
        with stage.parts.drawing(arrangement):
            composition.layers[arrangement], stages = lay_out(frame, in_view, labels, absent)
        for cell, own in zip(arrangement, stages, strict=True):
            view = PanelView(arrangement, cell, cells[cell][0].name, OWN_WINDOW)
            _draw_cell(figure, view, cells[cell], own, [zoom for _, zoom in moments], composition)
    return composition


def _arrangements(stage: Stage, cells: Sequence[Cell]) -> dict[Arrangement, list[tuple[int, _Zoom]]]:
    """Return the arrangements that the clip shows, each with the beats whose parts and windows it is seen with."""
    cues = stage.options.cues
    if not cues:
        return {tuple(range(len(cells))): [(-1, (-1, -1))]}
    found = defaultdict(list)
    for revealed, zoom in dict.fromkeys((each.revealed_beats, each.zoomed_beats) for each in stage.timeline.positions):
        for beat in revealed:
            found[arrangement_after(cues, beat)].append((beat, zoom))
    return found


def _draw_cell(
    figure: Figure, usual: PanelView, cell: Cell, stage: Stage, zooms: Sequence[_Zoom], into: Composition
) -> None:
    """Draw the panel once for each window that it rests on, and once for each glide between two."""
    (panel, runs), views = cell, into.views

    def draw(view: PanelView, window: Window, own: Stage) -> None:
        whose = runs if len(runs) == 1 and stage.subject else []
        with stage.parts.drawing(view.cell, view, *whose):
            views[view] = ax = figure.add_axes((0, 0, 1, 1), label=panel.name)
            into.layers[view] = annotated(draw_panel(zoomed(panel, window), ax, runs, own), panel, ax, runs, own)
        into.edges[view] = _edges(ax, stage)

    def window_after(beat: int) -> Window:
        return windows_after(stage.options.cues, beat).get(panel.name, OWN_WINDOW)

    ways = dict.fromkeys((window_after(first), window_after(last)) for first, last in zooms)
    for window in dict.fromkeys(window for way in ways for window in way):
        draw(usual._replace(window=window), window, stage)
    for source, target in ways:
        ends = {window: views[usual._replace(window=window)] for window in (source, target)}
        # Only gdviz's own ticks can glide. Other plots fade from one window to the next.
        if source != target and any(isinstance(artist, Ruling) for artist in ends[source].artists):
            covering = _covering({window: ax.viewLim.get_points() for window, ax in ends.items()})
            # Labels along the contours would be wrong for every window but one.
            unlabelled = replace(stage.options, hide={*stage.options.hide, "contour-labels"})
            draw(usual._replace(window=target, glides_from=source), covering, replace(stage, options=unlabelled))


def _edges(ax: Axes, stage: Stage) -> Array:
    (width, height), cell, plot = stage.overlay.viewLim.size, stage.cell, ax.get_position(original=True)
    # A tick's label may reach a little past its cell.
    left, right = (cell.left - GAP_ACROSS / 2) / width, (cell.right + GAP_ACROSS / 2) / width
    top, bottom = 1 - (cell.top + GAP_DOWN / 4) / height, 1 - (cell.bottom - GAP_DOWN / 4) / height
    down, across = [top, 1 - plot.y1, 1 - plot.y0, bottom], [left, plot.x0, plot.x1, right]
    return np.array([np.clip(down, top, bottom), np.clip(across, left, right)]).clip(0, 1)


def _covering(ends: dict[Window, Array]) -> Window:
    """From each window's corners as drawn, the limits that hold them all. An end that is ours stays open."""

    def outermost(side: int, end: int) -> float | None:
        window = (max if end else min)(ends, key=lambda each: ends[each][end, side])
        return None if window[side] is None else window[side][end]

    sides = [(outermost(side, 0), outermost(side, 1)) for side in (0, 1)]
    x, y = (None if limits == (None, None) else limits for limits in sides)
    return x, y
