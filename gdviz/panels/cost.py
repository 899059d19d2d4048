"""The cost curve, on a scale that shows both the first drop and the long tail."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from gdviz.arrays import Array
from gdviz.describe import cost_name
from gdviz.drawing.axes import Axis, frame_axes, heading, round_ticks
from gdviz.drawing.stage import Drawing, Key, Stage, together
from gdviz.drawing.track import Track
from gdviz.landscape.divergence import HUGE, course_of
from gdviz.landscape.levels import round_near
from gdviz.landscape.terrain import same_terrain
from gdviz.landscape.window import bounds, padded
from gdviz.numbers import distinct, short
from gdviz.panels.base import Panel
from gdviz.panels.marks import exit_mark
from gdviz.run import Run
from gdviz.timeline import Position, Timeline

_TEST_DASHES = (0, (1.6, 1.7))


class Cost(Panel):
    weight = 0.86

    def shares(self, first: Run, other: Run) -> bool:
        if first.loss and other.loss:
            return (
                first.loss == other.loss
                and first.scale.y_scale == other.scale.y_scale
                and first.points.same_points(other.points)
            )
        if first.function or other.function:
            return same_terrain(first, other)
        return first.data is None or other.data is None or first.data.same_points(other.data)

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        tested = [run for run in runs if run.test_cost is not None]
        if not tested:
            return []
        first = tested[0]
        summed = (
            first.loss and first.points.test_y is not None and first.loss.factor >= max(2.1, len(first.points.y) / 2)
        )
        text = stage.say("test cost, scaled to {n} points", n=len(first.points.y)) if summed else stage.say("test cost")
        color = stage.theme.test if len(stage.timeline.runs) == 1 else stage.theme.muted
        return [Key(text, {"color": color, "linewidth": stage.theme.line * 0.8, "linestyle": _TEST_DASHES})]

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        x, y = _clock_axis(stage), _cost_axis(runs, stage)
        box, name = frame_axes(ax, stage, x, y), cost_name(runs[0], stage.say)
        heading(stage, stage.say("Cost ({name})", name=name) if name else stage.say("Cost"), box.left)
        return together(*(_curves(ax, run, stage, x, y) for run in runs))


def _curves(ax: Axes, run: Run, stage: Stage, x: Axis, y: Axis) -> Drawing:
    clock, course = stage.timeline.clocks[run], course_of(run)
    shown = min(course.followed + 1, len(run))
    points = np.column_stack([clock, run.cost])[:shown]
    curve, dot = Track(ax, points, **stage.stroke(run, 0.9)), stage.dot(ax, run, 3.3)
    tests = []
    if run.test_cost is not None:
        alone = {"color": stage.theme.test} if len(stage.timeline.runs) == 1 else {}
        style = stage.stroke(run, 0.8) | {"linestyle": _TEST_DASHES} | alone
        tests.append(Track(ax, np.column_stack([clock, run.test_cost])[:shown], **style))

    def update(position: Position) -> None:
        place = position.places[run]
        tip = curve.grow(place)
        dot.set_data(*tip[: 0 if place >= course.followed else 1].T)
        for test in tests:
            test.grow(place)

    if course.diverged is None:
        return Drawing([*tests, curve, dot], update)
    with np.errstate(all="ignore"):
        shares = np.column_stack([x.share(points[:, 0]), y.share(points[:, 1])])
    return together(Drawing([*tests, curve, dot], update), exit_mark(ax, stage, run, shares))


def _clock_axis(stage: Stage) -> Axis:
    timeline = stage.timeline
    end = timeline.stretch(np.array(timeline.horizon)) or 1.0
    low, high = timeline.unstretch(np.array([-0.03, 1.04]) * end)
    label = stage.say(timeline.unit)
    if timeline.knee is None:
        return Axis(low, high, label, lambda count: _counts(round_ticks(low, high, count, whole=True)[0]))
    scale = timeline.stretch, timeline.unstretch
    return Axis(low, high, stage.say("{axis} (log scale)", axis=label), lambda count: _decades(timeline, count), scale)


def _decades(timeline: Timeline, count: int) -> tuple[Array, list[str]]:
    powers = 10.0 ** np.arange(17)
    powers = powers[(powers >= timeline.start + (timeline.knee or 1)) & (powers <= timeline.horizon)]
    return _counts(np.append(timeline.start, powers[::-1][:: -(-max(len(powers), 1) // count)][::-1]))


def _counts(ticks: Array) -> tuple[Array, list[str]]:
    def compact(count: float) -> str:
        unit, letter = (1e6, "M") if abs(count) >= 1e6 else (1e3, "k")
        round_number = ticks.max() >= 1e4 and count and count % (unit / 10) == 0 and abs(count) >= unit
        return short(count / unit, 9) + letter if round_number else short(count, 16)

    return ticks, [compact(tick) for tick in ticks]


def _cost_axis(runs: Sequence[Run], stage: Stage) -> Axis:
    """Linear, logarithmic, or logarithmic in the excess over the least cost: the first that shows the tail."""
    sound = [run for run in runs if course_of(run).diverged is None]
    series = []
    for run in runs:
        count = course_of(run).watched if sound else course_of(run).followed
        series += [values[:count] for values in (run.cost, run.test_cost) if values is not None]
    series = [values[np.abs(values) < HUGE] for values in series]
    (low,), (high,) = bounds(*(values[:, None] for values in series))
    label, span = stage.say("cost"), high - low
    tail = min((_tail(run.cost, low, span) for run in sound), default=span * (1 if high < 50 * abs(low) else 0))
    if tail > 0.2 * span and not (low > 0 and high > 30 * low):
        return Axis(*padded(np.array([[low], [high]]), 0.05)[:, 0], label)

    def share(knee: float) -> float:
        return float(np.log1p(tail / knee) / np.log1p(span / knee))

    plain = low > span * 1e-14 and (share(low) > 0.08 or not sound or low < span * 1e-4)
    knees = span * 10.0 ** np.arange(0, -7.5, -0.5)
    knee = low if plain else next((knee for knee in knees if share(knee) > 0.25), knees[-1])

    def stretch(cost: Array) -> Array:
        return np.sign(cost - low) * np.log1p(np.minimum(np.abs(cost - low), 1e250 * min(knee, 1)) / knee)

    def unstretch(height: Array) -> Array:
        return low + np.sign(height) * np.expm1(np.minimum(np.abs(height), 600)) * knee

    top = float(stretch(np.array(high)))

    def ticks(count: int) -> tuple[Array, list[str]]:
        if plain and top > 6:
            exponents = np.arange(np.ceil(np.log10(low)), np.log10(high) + 0.02 * top)
            stride = -(-len(exponents) // count)
            return 10.0 ** exponents[exponents % stride == 0], [
                short(10.0**power) for power in exponents if power % stride == 0
            ]
        gap = top / (count - 0.4)
        ranges = [unstretch(np.array([max(0, mark - 0.22), mark + 0.22]) * gap) for mark in np.arange(count) + 0.1]
        values = np.unique([round_near(pair.mean(), np.ptp(pair) / 2) for pair in ranges])
        return values, distinct(values)

    template = "{axis} (log scale)" if plain else "{axis} (stretched near the minimum)"
    if not plain and stage.cell.height < 460:
        template = "{axis} (stretched)"
    return Axis(*unstretch(np.array([-0.05, 1.05]) * top), stage.say(template, axis=label), ticks, (stretch, unstretch))


def _tail(cost: Array, low: float, span: float) -> float:
    """How far above the least cost a run is once an eighth of its active part has passed."""
    active = np.flatnonzero(np.abs(cost - cost[-1]) > span * 1e-7)
    end = active[-1] + 1 if len(active) else 1
    return float(np.nan_to_num(np.median(cost[end // 8 : end // 6 + 1]) - low, nan=span))
