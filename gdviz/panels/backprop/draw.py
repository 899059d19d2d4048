"""The diagram, and under it the arithmetic of the phase that the beats have reached."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from gdviz.analysis.backprop import Pass, pass_of
from gdviz.base.messages import warn
from gdviz.drawing.canvas import MOVING
from gdviz.drawing.text.label import Label
from gdviz.landscape.plane import parameter_index
from gdviz.panels.backprop import Backprop, backward, forward, totals
from gdviz.panels.backprop.arithmetic import Writer
from gdviz.panels.backprop.diagram import Diagram, height_of
from gdviz.panels.backprop.phases import Phase, phases_of
from gdviz.panels.backprop.sheet import Block, Setter, Text
from gdviz.panels.backprop.symbols import Symbols
from gdviz.panels.backprop.working import Detail, Working
from gdviz.run.run import Run
from gdviz.stage.stage import Drawing, Stage
from gdviz.stage.timeline import Position
from gdviz.stage.timeline.passages import smooth

_GAP = 8
_DETAILS = (
    (Detail(stacks_fractions=True), (1.5, 1.3, 1.15)),
    (Detail(), (1.3, 1.15, 1.07, 1)),
    (Detail(is_compact=True), (1.3, 1.15, 1)),
    (Detail(is_compact=True, works_slopes=False), (1,)),
    (Detail(is_compact=True, works_slopes=False, digits=2), (1,)),
    (Detail(is_compact=True, most_units=2), (1.15, 1)),
    (Detail(is_compact=True, most_units=1), (1,)),
    (Detail(is_compact=True, most_units=1, digits=2), tuple(np.geomspace(1, 0.05, 30))),
)
"""The first of these that fits is used, at the first of its sizes, which are factors of the theme's smallest type."""
_LARGEST_BROKEN = 1.15
"""Lines are broken only in type of this size or less."""
_SAMPLES = 4
"""While a run plays, the arithmetic keeps the room that it needs at this many of its steps."""
_MOST_TEXTS = 200
"""Enough for the largest model. The artists that move must all be there from the start."""
_MOST_IN_FULL = 5
"""Up to this many parameters all have their mean and their step written out."""


def draw(panel: Backprop, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    (run,) = runs
    cell, whole = stage.cell, stage.overlay.viewLim
    ax.set(xlim=whole.intervalx, ylim=whole.intervaly)
    ax.set_axis_off()
    if stage.subject:
        subject = stage.typeface.clipped(stage.subject, cell.width, stage.theme.small)
        stage.label(cell.left, cell.top - stage.theme.small, subject, color=stage.color(run))
        cell = cell._replace(height=cell.height - 1.5 * stage.theme.small)
    sheets = _Sheets(panel, run, stage)
    height = height_of(sheets.symbols, stage.theme.small, cell.height)
    diagram = Diagram(ax, sheets.symbols, stage, cell._replace(bottom=cell.top - height, height=height), sheets.colors)
    room = cell._replace(height=cell.height - height - _GAP)
    phases, theme = phases_of(run), stage.theme
    samples = _sample_snapshots(run, phases, stage)

    @lru_cache(maxsize=2 * len(phases))
    def arithmetic(phase: Phase, index: int) -> tuple[list[Text], float, Writer]:
        for detail, factors in _DETAILS:
            versions = [sheets.written(phase, each, detail) for each in dict.fromkeys([index, *samples.get(phase, [])])]
            for factor in factors:
                size = factor * theme.small
                setter = Setter(stage.typeface, size, room, theme.ink, theme.muted, factor <= _LARGEST_BROKEN)
                if texts := setter.placed([blocks for blocks, _ in versions]):
                    return texts, size, versions[0][1]
        return [], theme.small, versions[0][1]

    if min(diagram.size, *(arithmetic(phase, 0)[1] for phase in phases)) < theme.small:
        warn("The backprop panel has little room here, so its type is small. Give it fewer panels beside it.")
    labels = [stage.label(0, 0, under=ax, zorder=MOVING + 5) for _ in range(_MOST_TEXTS)]

    def update(position: Position) -> None:
        phase, index = _phase_at(position, phases, stage), position.index(run)
        is_arriving = 0 < position.reveal < 1 and phase.name in stage.options.cues[position.caption].shows
        flow = smooth(position.reveal) if is_arriving else 1
        done = phases[: max(1, phases.index(phase) + (flow == 1))]
        written, size, write = arithmetic(phase, index)
        texts = [(text, diagram.size) for text in diagram.update(sheets.passed(index), done, phase, flow, write)]
        _write(labels, texts + [(text, size) for text in written])

    return Drawing([*diagram.artists, *labels], update)


def _phase_at(position: Position, phases: list[Phase], stage: Stage) -> Phase:
    """Return the phase that a beat has named last. Where no beat names any, the pass is finished."""
    named = [[phase for phase in phases if phase.name in cue.shows] for cue in stage.options.cues]
    begun = [each for each in named[: position.caption + (position.reveal > 0)] if each]
    if begun:
        return begun[-1][-1]
    return phases[0] if any(named) else phases[-1]


def _sample_snapshots(run: Run, phases: list[Phase], stage: Stage) -> dict[Phase, list[int]]:
    """Return a few of the snapshots at which the clip shows each phase."""
    shown: dict[Phase, set[int]] = defaultdict(set)
    for position in stage.timeline.positions:
        shown[_phase_at(position, phases, stage)].add(position.index(run))
    return {
        phase: [sorted(indices)[place] for place in np.linspace(0, len(indices) - 1, _SAMPLES, dtype=int)]
        for phase, indices in shown.items()
    }


def _write(labels: Sequence[Label], texts: Sequence[tuple[Text, float]]) -> None:
    for label, ((text, left, baseline, color), size) in zip(labels[: len(texts)], texts, strict=True):
        label.set_text(text)
        label.set_position((left, baseline))
        label.set_color(color)
        label.set_fontsize(size)
    for label in labels[len(texts) :]:
        label.set_text("")


class _Sheets:
    """The blocks of arithmetic for each phase and snapshot."""

    def __init__(self, panel: Backprop, run: Run, stage: Stage) -> None:
        self._panel, self._run, self._stage = panel, run, stage
        self.symbols = Symbols(run, stage.say)
        theme, accent = stage.theme, stage.theme.runs[0]
        self.colors = (theme.test if theme.test != accent else theme.ink, accent)
        """Of the values that flow forward, and of the gradients. They mean the same for each run of a race."""
        self.passed = lru_cache(maxsize=2 * _SAMPLES)(self._new_pass)
        self.written = lru_cache(maxsize=2 * _SAMPLES * len(_DETAILS))(self._new_sheet)

    def _new_pass(self, index: int) -> Pass:
        return pass_of(self._run, index, self._panel.example)

    def _new_sheet(self, phase: Phase, index: int, detail: Detail) -> tuple[list[Block], Writer]:
        write = Writer(self._stage.say, detail.digits, keeps_digits=phase.kind == "backward")
        working = Working(self._run, self.passed(index), self.symbols, write, detail, *self.colors)
        return self._blocks(phase, index, working), write

    def _blocks(self, phase: Phase, index: int, working: Working) -> list[Block]:
        match phase.kind:
            case "example":
                return forward.example(working)
            case "forward":
                return forward.through(working, phase.layer)
            case "loss":
                return [*forward.loss(working), totals.cost(working, index)]
            case "backward":
                return backward.through(working, phase.layer)
        columns = self._columns(working.detail)
        if phase.kind == "mean":
            return [totals.mean(working, columns)]
        lacks_some = len(columns) < self._run.size and self._panel.parameter is None
        tables = totals.gradient_tables(working) if lacks_some and working.detail.most_units is None else []
        return [*tables, totals.mean(working, columns), totals.move(working, index, columns)]

    def _columns(self, detail: Detail) -> list[int]:
        """Return the chosen parameter, or all of a few, or else the two that the update panel shows."""
        run = self._run
        if self._panel.parameter is not None:
            return [parameter_index(self._panel.parameter, run.names)]
        if run.size <= _MOST_IN_FULL and not detail.is_compact:
            return list(range(run.size))
        return sorted({0, run.size - 1})[: detail.most_units]
