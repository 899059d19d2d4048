"""The cost curve as it grows, with the test curve where there is one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdviz.analysis.describe import cost_name
from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array
from gdviz.landscape.terrain import same_terrain
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import Axis, frame_axes, heading
from gdviz.scene.drawing.stage import Drawing, Key, Stage, together
from gdviz.scene.drawing.track import Track
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.cost_axes import clock_axis, cost_axis
from gdviz.scene.panels.marks import exit_mark, kept_keys, kept_mark
from gdviz.scene.timeline import Position

_TEST_DASHES = (0, (1.6, 1.7))


class Cost(Panel):
    weight = 0.86

    def shares(self, first: Run, other: Run) -> bool:
        if first.loss and other.loss:
            return (
                first.loss == other.loss
                and first.scaling_used.y_scale == other.scaling_used.y_scale
                and first.known_data.same_points(other.known_data)
            )
        if first.function or other.function:
            return same_terrain(first, other)
        return first.data is None or other.data is None or first.data.same_points(other.data)

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        tested = [run for run in runs if run.test_cost is not None]
        if not tested:
            return kept_keys(runs, stage)
        first = tested[0]
        summed = (
            first.loss
            and first.known_data.test_y is not None
            and first.loss.factor >= max(2.1, len(first.known_data.y) / 2)
        )
        text = (
            stage.say("test cost, scaled to {n} points", n=len(first.known_data.y))
            if summed
            else stage.say("test cost")
        )
        color = stage.theme.test if len(stage.timeline.runs) == 1 else stage.theme.muted
        training = [Key(stage.say("training cost"), stage.stroke(first, 0.9))] * (len(stage.timeline.runs) == 1)
        test = Key(text, {"color": color, "linewidth": stage.theme.line * 0.9, "linestyle": _TEST_DASHES})
        return [*training, test, *kept_keys(runs, stage)]

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        x, y = clock_axis(stage), cost_axis(runs, stage)
        box, names = frame_axes(ax, stage, x, y), {cost_name(run, stage.say) for run in runs}
        # A name must be true of every curve beneath it.
        name = names.pop() if len(names) == 1 else ""
        title = stage.say("Cost ({name})", name=name)
        fits = stage.typeface.width(title, stage.theme.small, bold=True) < stage.cell.width
        heading(stage, title if name and fits else stage.say("Cost"), box.left)
        kept = [kept_mark(ax, stage, run, _kept_point(run, stage)) for run in runs if run.kept_step is not None]
        return together(*(_curves(ax, run, stage, x, y) for run in runs), *kept)


def _kept_point(run: Run, stage: Stage) -> Array:
    """On the test curve, which is what early stopping watches."""
    index = run.steps.searchsorted(run.kept_step or 0)
    tested = run.test_cost is not None and np.isfinite(run.test_cost[index])
    costs = run.test_cost if tested and run.test_cost is not None else run.cost
    return np.array([stage.timeline.clocks[run][index], costs[index]])


def _curves(ax: Axes, run: Run, stage: Stage, x: Axis, y: Axis) -> Drawing:
    clock, span = stage.timeline.clocks[run], useful_span(run)
    shown = min(span.on_curve + 1, len(run))
    points = np.column_stack([clock, run.cost])[:shown]
    curve, dot = Track(ax, points, **stage.stroke(run, 0.9)), stage.dot(ax, run, 3.3)
    tests = []
    if run.test_cost is not None:
        alone: dict[str, Any] = {"color": stage.theme.test} if len(stage.timeline.runs) == 1 else {}
        style: dict[str, Any] = stage.stroke(run, 0.9) | {"linestyle": _TEST_DASHES} | alone
        tests.append(Track(ax, np.column_stack([clock, run.test_cost])[:shown], **style))

    def update(position: Position) -> None:
        place = position.places[run]
        tip = curve.grow(place)
        dot.set_data(*tip[: 0 if place >= span.on_curve else 1].T)
        for test in tests:
            test.grow(place)

    if span.diverged_from is None:
        return Drawing([*tests, curve, dot], update)
    shares = np.column_stack([x.share(points[:, 0]), y.share(points[:, 1])])
    return together(Drawing([*tests, curve, dot], update), exit_mark(ax, stage, run, shares))
