"""Stills: one moment, a strip of key moments on one page, a page for each beat, or a slide's typeset caption."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import IdentityTransform

from gdviz.base.arrays import Array
from gdviz.base.numbers import short
from gdviz.drawing.text.label import Label
from gdviz.drawing.text.typeface import Typeface, one_line
from gdviz.panels.backprop import Backprop
from gdviz.panels.fit import Fit
from gdviz.run.run import Run
from gdviz.scene.layout.plain_axes import draw_panel
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.style import styled
from gdviz.stage.panel import Layout, Panel, changed, options_of
from gdviz.stage.stage import Drawing, Key, Stage, together
from gdviz.stage.timeline import Position, Timeline

_CAPTION_LEADING = 0.2
"""The gap between a caption's lines, in sizes of type."""
_CAPTION_SHRINK = 0.95


def still(plan: Plan, step: float | None) -> Figure:
    position = _usual_position(plan) if step is None else plan.timeline.position_at(step)
    figure, drawing = build(plan)
    drawing.update(position)
    return figure


def _usual_position(plan: Plan) -> Position:
    """Return the clip's end, unless a pass is worked out, which is at the first step."""
    has_a_pass = any(isinstance(panel, Backprop) for panel, _ in plan.cells)
    return plan.timeline.position_at(plan.timeline.start if has_a_pass else None)


def page_positions(plan: Plan) -> list[Position]:
    """Return where each beat rests. Without pauses, there is only the end."""
    timeline = plan.timeline
    if plan.options.pauses and timeline.beats:
        return [timeline.positions[frames[-1]] for frames in timeline.beats]
    return [_usual_position(plan)]


def pdf_pages(plan: Plan, after_page: Callable[[], object]) -> bytes:
    """Return the pages as one PDF, so that each font is embedded once."""
    from matplotlib.backends.backend_pdf import PdfPages

    document = io.BytesIO()
    # The fonts are written as the file closes, by the settings of that moment. Without a date, the file is repeatable.
    with styled(plan.settings), PdfPages(document, metadata={"CreationDate": None}) as pages:
        figure, drawing = build(plan)
        for position in page_positions(plan):
            drawing.update(position)
            pages.savefig(figure)
            after_page()
    return document.getvalue()


def strip(plan: Plan, count: int) -> Figure:
    """Return the first plot at moments spread as the clip spreads its time, with the earlier lines fading."""
    timeline, (panel, runs) = plan.timeline, plan.cells[0]
    fading_panel = changed(panel, {"trail": panel.trail or True}) if isinstance(panel, Fit) else panel
    words = [options_of(panel).get(name) for name in ("title", "xlabel", "ylabel")]
    positions = [timeline.position_at(clock) for clock in _key_moments(timeline, count)]
    cells = [(_Frozen(fading_panel, position, *words), runs) for position in positions]
    lasting = [note for note in plan.options.annotations if not note.of_a_beat]
    fading = replace(plan.options, captions=(), cues=(), annotations=lasting, hide={*plan.options.hide, "readout"})
    figure, drawing = build(replace(plan, cells=cells, options=fading))
    drawing.update(timeline.position_at(timeline.end))
    return figure


def _key_moments(timeline: Timeline, count: int) -> Array:
    # Where a run has few steps, neighbouring shares land on the same one, so ask for more until there are enough.
    for asked in [*range(count, 20 * count), 999]:
        clocks = np.unique(timeline.clocks_at(np.linspace(0, 1, asked)))
        if len(clocks) >= count:
            break
    return clocks[np.unique(np.linspace(0, len(clocks) - 1, count).round().astype(int))]


@dataclass
class _Frozen(Panel):
    """A panel held at one moment. It compares equal whatever the moment, so that each gets the same room."""

    _panel: Panel
    _position: Position = field(compare=False)
    title: str | None
    xlabel: str | None
    ylabel: str | None

    layout = Layout(places_axes=True)

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        # A still has no later, so a key for a mark in any moment is there.
        return [Key(*key)._replace(since=None) for key in self._panel.keys(runs, stage)]

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        moment = f"{stage.say(stage.timeline.unit)} {stage.timeline.reached(self._position)}"
        if len(runs) == 1:
            cost = short(runs[0].cost[self._position.index(runs[0])], 4)
            moment += f": {stage.say.symbol('cost')} = {stage.say.number(cost)}"
        draw_panel(self._panel, ax, runs, replace(stage, subject=moment)).update(self._position)
        return together()


def caption_pixels(plan: Plan, text: str, size: tuple[int, int], largest: float) -> Array:
    """Return a caption alone and whole, in type of at most `largest` pixels."""
    width, height = size
    with styled(plan.settings):
        # At 72 dots an inch a point is a pixel. The extra half keeps matplotlib from rounding one away.
        figure = Figure(figsize=((width + 0.5) / 72, (height + 0.5) / 72), dpi=72)
        FigureCanvasAgg(figure)
        typeface, em = Typeface(plan.families, 72), largest
        while True:
            lines = typeface.wrapped(text, width, em, most=len(text))
            reaches = [typeface.reach(line, em) for line in lines]
            needed = sum(map(sum, reaches)) + _CAPTION_LEADING * em * len(lines)
            if em < 2 or (needed <= height and " ".join(lines).split() == one_line(text).split()):
                break
            em *= _CAPTION_SHRINK
        top, style = (height + needed - _CAPTION_LEADING * em) / 2, {"ha": "center", "transform": IdentityTransform()}
        for line, (above, below) in zip(lines, reaches, strict=True):
            figure.add_artist(Label(typeface, width / 2, top - above, line, em, False, color=plan.theme.ink, **style))
            top -= above + below + _CAPTION_LEADING * em
        return pixels_of(figure)


def vector_of(figure: Figure, kind: str) -> bytes:
    """Return a "pdf" or an "svg". It is made in memory, since on a full disk matplotlib may raise no error."""
    drawing = io.BytesIO()
    # Without a date, the same scene gives the same file.
    figure.savefig(drawing, format=kind, metadata={"CreationDate" if kind == "pdf" else "Date": None})
    return drawing.getvalue()


def pixels_of(figure: Figure) -> Array:
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
