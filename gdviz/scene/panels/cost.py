"""The cost curve as it grows, with the test curve where there is one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdviz.analysis.describe import cost_name
from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import frame_axes, heading
from gdviz.scene.drawing.stage import Drawing, Key, Stage, together
from gdviz.scene.drawing.ticks import Axis
from gdviz.scene.drawing.track import Track
from gdviz.scene.panels.builtin import Cost
from gdviz.scene.panels.cost_axes import clock_axis, cost_axis
from gdviz.scene.panels.marks import exit_key, exit_mark, is_cut_off, kept_keys, kept_mark
from gdviz.scene.timeline import Position

_TEST_DASHES = (0, (1.6, 1.7))


def keys(panel: Cost, runs: Sequence[Run], stage: Stage) -> list[Key]:
    cut_off = [run for run in runs if _is_cut_off(panel, run, stage)]
    return _test_keys(runs, stage) + kept_keys(runs, stage) + exit_key(cut_off, stage)


def _test_keys(runs: Sequence[Run], stage: Stage) -> list[Key]:
    tested = next((run for run in runs if run.test_cost is not None), None)
    if tested is None:
        return []
    summed = (
        tested.loss
        and tested.known_data.test_y is not None
        and tested.loss.factor >= max(2.1, len(tested.known_data.y) / 2)
    )
    if summed:
        text = stage.say("test cost, scaled to {n} points", n=len(tested.known_data.y))
    else:
        text = stage.say("test cost")
    style = {"linewidth": stage.theme.line * 0.9, "linestyle": _TEST_DASHES}
    if len(stage.timeline.runs) > 1:
        return [Key(text, style | {"color": stage.theme.muted})]
    return [Key(stage.say("training cost"), stage.stroke(tested, 0.9)), Key(text, style | {"color": stage.theme.test})]


def _is_cut_off(panel: Cost, run: Run, stage: Stage) -> bool:
    """Whether the curve leaves over the top or the bottom. That time runs on past the right edge needs no mark."""
    points = np.column_stack([stage.timeline.clocks[run], run.cost])
    if panel.xlim is not None and panel.xlim[1] is not None:
        points = points[points[:, 0] <= panel.xlim[1]]
    return is_cut_off(panel, points)


def draw(panel: Cost, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    x = clock_axis(panel, stage)
    y = cost_axis(panel, runs, stage, x)
    box, names = frame_axes(ax, stage, x, y), {cost_name(run, stage.say) for run in runs}
    # A name must be true of every curve beneath it.
    name = names.pop() if len(names) == 1 else ""
    title = stage.say("Cost ({name})", name=name)
    fits = stage.typeface.width(title, stage.theme.small, bold=True) < stage.cell.width
    heading(stage, title if name and fits else stage.say("Cost"), box.left)
    kept = [kept_mark(ax, stage, run, _kept_point(run, stage)) for run in runs if run.kept_step is not None]
    return together(*(_curves(panel, ax, run, stage, x, y) for run in runs), *kept)


def _kept_point(run: Run, stage: Stage) -> Array:
    """On the test curve, which is what early stopping watches."""
    index = run.steps.searchsorted(run.kept_step or 0)
    tested = run.test_cost is not None and np.isfinite(run.test_cost[index])
    costs = run.test_cost if tested and run.test_cost is not None else run.cost
    return np.array([stage.timeline.clocks[run][index], costs[index]])


def _curves(panel: Cost, ax: Axes, run: Run, stage: Stage, x: Axis, y: Axis) -> Drawing:
    clock, span = stage.timeline.clocks[run], useful_span(run)
    gone = span.on_curve
    if panel.ylim is not None:
        # The user's window may reach higher than ours, so a run that blows up is followed for as long as it can be.
        gone = max(gone, np.flatnonzero(np.isfinite(run.cost)).max(initial=-1) + 1)
    shown = min(gone + 1, len(run))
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
        dot.set_data(*tip[: 0 if place >= gone else 1].T)
        for test in tests:
            test.grow(place)

    on_axis = points[points[:, 0] <= x.high]
    if not len(on_axis) or (span.diverged_from is None and not _is_cut_off(panel, run, stage)):
        return Drawing([*tests, curve, dot], update)
    shares = np.column_stack([x.share(on_axis[:, 0]), y.share(on_axis[:, 1])])
    return together(Drawing([*tests, curve, dot], update), exit_mark(ax, stage, run, shares))
