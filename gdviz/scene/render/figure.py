"""A scene's figure: everything static drawn once, and one `update` for all that moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gdviz.analysis.race import race_labels
from gdviz.drawing.canvas import Box
from gdviz.drawing.parts import Parts
from gdviz.drawing.text.typeface import Typeface
from gdviz.drawing.theme import Theme
from gdviz.scene.cells import Cell
from gdviz.scene.layout.compose import compose
from gdviz.scene.render.staging import Staging
from gdviz.scene.render.style import StyledFigure, settings_for, styled
from gdviz.stage.options import Options
from gdviz.stage.stage import Drawing, Stage
from gdviz.stage.timeline import Timeline
from gdviz.stage.wording import Wording

_SHORTER_SIDE = 720
_MARGIN_ACROSS = 20
_MARGIN_DOWN = 13
_ABOVE_ALL_TEXT = 100


@dataclass(frozen=True)
class Plan:
    """All that a figure is built from."""

    cells: Sequence[Cell]
    timeline: Timeline
    options: Options
    theme: Theme
    families: tuple[str, ...]
    say: Wording
    part_of: tuple[int, int] | None = None
    """For a picture that fills only some of a slide: the size of the whole, which sets the size of its type."""
    name: str | None = None
    section: str | None = None
    """The name of the lesson that this is, and its heading in a course."""

    @property
    def settings(self) -> dict[str, Any]:
        return settings_for(self.theme, self.families)

    @property
    def figure_options(self) -> dict[str, Any]:
        """The figure's size and dpi. A point is 1/720 of the shorter side, so the picture is alike at any size."""
        dpi = 72 * min(self.part_of or self.options.size) / _SHORTER_SIDE
        figsize = []
        for side in self.options.size:
            inches = side / dpi
            # matplotlib 3.10 truncates inches times dpi, which rounding can leave a hair short of the last pixel.
            while inches * dpi < side:
                inches = float(np.nextafter(inches, np.inf))
            figsize.append(inches)
        return {"figsize": tuple(figsize), "dpi": dpi}


class _Overlay(Axes):
    """The axes for the text, in points. They are no plot, so they ignore limits that a user sets on all axes."""

    def set_xlim(self, *ends: Any, **options: Any) -> tuple[float, float]:
        return self.get_xlim()

    def set_ylim(self, *ends: Any, **options: Any) -> tuple[float, float]:
        return self.get_ylim()


def build(plan: Plan, figure: StyledFigure | None = None) -> tuple[StyledFigure, Drawing]:
    """Return the figure and its drawing, whose artists are those to redraw in each frame, in a full redraw's order."""
    settings = plan.settings
    with styled(settings):
        if figure is None:
            figure = StyledFigure(**plan.figure_options)
            FigureCanvasAgg(figure)
        figure.settings = settings
        drawing, staging = _compose(plan, figure)
        figure.staging = staging
        # Before anything is veiled, since a static artist that is out of sight is never redrawn.
        drawing.update(plan.timeline.positions[0])
        moving = _with_those_above(figure, drawing.artists)
        staging.update(plan.timeline.positions[0])
        return figure, Drawing(moving, np.errstate(all="ignore")(staging.update))


def _compose(plan: Plan, figure: Figure) -> tuple[Drawing, Staging]:
    width, height = figure.get_size_inches() * 72
    overlay = figure.add_axes(_Overlay(figure, (0, 0, 1, 1), autoscale_on=False, zorder=1))
    overlay.viewLim.set_points(np.array([[0, 0], [width, height]]))
    overlay.set_axis_off()
    runs = plan.timeline.runs
    labels = race_labels(runs, plan.say)
    frame = Box(_MARGIN_ACROSS, _MARGIN_DOWN, width - 2 * _MARGIN_ACROSS, height - 2 * _MARGIN_DOWN)
    typeface, names = Typeface(plan.families, figure.dpi), dict(zip(runs, labels.names, strict=True))
    parts = Parts(figure, needed=bool(plan.options.cues))
    stage = Stage(
        theme=plan.theme,
        options=plan.options,
        say=plan.say,
        timeline=plan.timeline,
        typeface=typeface,
        names=names,
        overlay=overlay,
        parts=parts,
        cell=frame,
    )
    composition = compose(figure, stage, plan.cells, labels)
    for ax in figure.axes:
        # Ticks are drawn once, so zooming in a window would make them lie.
        ax.set_navigate(False)
    return composition.whole, Staging(plan.options.cues, parts, composition)


def _with_those_above(figure: Figure, moving: Sequence[Artist]) -> list[Artist]:
    """Return the moving artists, and the static ones that a full redraw would paint over them."""
    moves, ordered = set(moving), []
    for ax in sorted(figure.axes, key=Artist.get_zorder):
        children = [child for child in ax.get_children() if child is not ax.patch]
        if not ax.axison:
            children = [child for child in children if child not in (*ax.spines.values(), ax.xaxis, ax.yaxis)]
        if ax.get_zorder() > 0:
            # Nothing overlaps on the overlay, so moving text may as well come last.
            for child in moves.intersection(children):
                child.set_zorder(_ABOVE_ALL_TEXT)
        children.sort(key=Artist.get_zorder)
        first = next((place for place, child in enumerate(children) if child in moves), len(children))
        ordered += [child for child in children[first:] if child in moves or _has_ink(child)]
    return ordered


def _has_ink(artist: Any) -> bool:
    return bool(artist.get_visible() and (artist.get_text() if hasattr(artist, "get_text") else True))
