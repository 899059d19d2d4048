"""Stills: one moment, or a strip of key moments on one page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gdviz.base.arrays import Array
from gdviz.base.numbers import short
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Key, Stage, together
from gdviz.scene.panels.base import Panel
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.timeline import Position, Timeline


def still(plan: Plan, step: float | None) -> Figure:
    position = plan.timeline.position_at(step)
    figure, drawing = build(plan)
    drawing.update(position)
    return figure


def strip(plan: Plan, count: int) -> Figure:
    """The first plot at moments spread as the clip spreads its time, with the earlier lines fading."""
    timeline, (panel, runs) = plan.timeline, plan.cells[0]
    fading_panel = panel.with_history()
    cells = [(_Frozen(fading_panel, timeline.position_at(clock)), runs) for clock in _key_moments(timeline, count)]
    fading = replace(plan.options, captions=(), cues=(), hide={*plan.options.hide, "readout"})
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
    """Equal whatever the moment, so that each moment gets the same room."""

    _panel: Panel
    _position: Position = field(compare=False)

    def __post_init__(self) -> None:
        self.title, self.xlabel, self.ylabel = self._panel.title, self._panel.xlabel, self._panel.ylabel

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        # A still has no later, so a key for a mark in any moment is there.
        return [key._replace(since=None) for key in self._panel.keys(runs, stage)]

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        moment = f"{stage.say(stage.timeline.unit)} {stage.timeline.reached(self._position)}"
        if len(runs) == 1:
            cost = short(runs[0].cost[self._position.index(runs[0])], 4)
            moment += f": {stage.say.symbol('cost')} = {stage.say.number(cost)}"
        self._panel.draw(ax, runs, replace(stage, subject=moment)).update(self._position)
        return together()


def pixels_of(figure: Figure) -> Array:
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
