"""The cost curve's axes: as the user asks, or else scaled to show both the first drop and the long tail."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.analysis.divergence import HUGE, useful_span
from gdviz.base.arrays import Array
from gdviz.base.numbers import short, tick_labels
from gdviz.landscape.levels import round_near
from gdviz.maths.boxes import bounds, padded
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Stage
from gdviz.scene.drawing.ticks import Axis, round_ticks
from gdviz.scene.panels.builtin import Cost
from gdviz.scene.panels.options import limited
from gdviz.scene.timeline import Timeline
from gdviz.scene.timeline.clock import stretched, unstretched

_RATIO_FOR_LOG = 30
"""On a linear axis, costs this far apart leave the lower ones looking like zero."""
_RATIO_FOR_LOG_TICKS = 4
"""Over a smaller range there are too few of 1, 2 and 5 to read a scale from."""


def clock_axis(panel: Cost, stage: Stage) -> Axis:
    timeline = stage.timeline
    knee = _clock_knee(panel, timeline)
    stretch, unstretch = (partial(way, start=timeline.start, knee=knee) for way in (stretched, unstretched))
    end = stretch(np.array(timeline.horizon)) or 1.0
    ends = limited(unstretch(np.array([-0.03, 1.04]) * end), panel.xlim)
    label = stage.say(timeline.unit)
    if knee is None:
        return Axis(ends, label, lambda count: round_ticks(ends, count, whole=True))
    full, brief = stage.say("{axis} (log scale)", axis=label), stage.say("{axis} (log)", axis=label)
    if panel.xscale is None:
        return Axis(ends, full, lambda count: _decades(timeline, count), (stretch, unstretch), brief)
    if ends[0] > 0:
        return _log_axis(ends, full, brief)

    def ticks(count: int) -> tuple[Array, list[str]]:
        # A true logarithm has no place for step 0, so this axis is linear up to the first step.
        first_step = timeline.start + knee
        values = np.array([timeline.start])
        if ends[1] > first_step:
            values = np.append(values, _log_ticks(np.array([first_step, ends[1]]), count)[0])
        values = values[values <= ends[1]]
        return values, tick_labels(values)

    return Axis(ends, full, ticks, (stretch, unstretch), brief)


def _clock_knee(panel: Cost, timeline: Timeline) -> float | None:
    if panel.xscale == "log":
        return min((clock[1] - clock[0] for clock in timeline.clocks.values() if len(clock) > 1), default=1.0)
    if panel.xscale == "linear" or panel.xlim is not None:
        return None
    return timeline.knee


def _decades(timeline: Timeline, count: int) -> tuple[Array, list[str]]:
    powers = 10.0 ** np.arange(17)
    powers = powers[(powers >= timeline.start + (timeline.knee or 1)) & (powers <= timeline.horizon)]
    ticks = np.append(timeline.start, powers[::-1][:: -(-max(len(powers), 1) // count)][::-1])
    return ticks, tick_labels(ticks)


def cost_axis(panel: Cost, runs: Sequence[Run], stage: Stage, clock: Axis) -> Axis:
    sound = [run for run in runs if useful_span(run).diverged_from is None]
    series = []
    for run in runs:
        count = useful_span(run).in_view if sound else useful_span(run).on_curve
        times = stage.timeline.clocks[run][:count]
        if sound and times[-1] < stage.timeline.start:
            # It ended, or left the view, before the steps that are shown.
            continue
        # The snapshots on either side of the axis's ends are where the curve comes from and goes to.
        shown = slice(max(times.searchsorted(clock.low, "right") - 1, 0), times.searchsorted(clock.high) + 1)
        series += [values[:count][shown] for values in (run.cost, run.test_cost) if values is not None]
        if not sound and count == 1:
            # A run that overflows at once still gets a scale to shoot off.
            series.append(np.abs(run.cost[:1]) * 1e3)
    costs = np.concatenate(series or [run.cost[-1:] for run in sound])
    costs = costs[np.abs(costs) < HUGE]
    if panel.yscale is None and not panel.has_limits:
        return _axis_for_tail(sound, costs, stage)
    return _plain_axis(panel, costs, stage)


def _plain_axis(panel: Cost, costs: Array, stage: Stage) -> Axis:
    """Linear or logarithmic. A stretch that suits the whole run would mean nothing in the user's own window."""
    label, span = stage.say("cost"), bounds(costs[:, None])
    logarithmic = panel.yscale == "log"
    if panel.yscale is None and panel.ylim is None:
        logarithmic = 0 < _RATIO_FOR_LOG * span[0, 0] < span[1, 0]
    if not logarithmic:
        return Axis(limited(padded(span, 0.05)[:, 0], panel.ylim), label)
    exponents = padded(bounds(np.log(costs[costs > 0, None])), 0.06)[:, 0]
    return _log_axis(
        limited(np.exp(exponents.clip(-690, 690)), panel.ylim), stage.say("{axis} (log scale)", axis=label)
    )


def _log_axis(ends: Array, label: str, brief: str = "") -> Axis:
    def logarithm(values: Array) -> Array:
        # Zero lies off the axis, not nowhere.
        return np.log(np.maximum(values, max(ends[0] * 1e-9, np.finfo(float).tiny)))

    ticks = partial(_log_ticks, ends) if ends[1] > _RATIO_FOR_LOG_TICKS * ends[0] else None
    return Axis(ends, label, ticks, (logarithm, np.exp), brief)


def _axis_for_tail(sound: Sequence[Run], costs: Array, stage: Stage) -> Axis:
    """Linear, logarithmic, or logarithmic in the excess over the least cost: the first that shows the tail."""
    (low,), (high,) = bounds(costs[:, None])
    label, knee = stage.say("cost"), _knee(sound, low, high)
    if knee is None:
        return Axis(padded(np.array([[low], [high]]), 0.05)[:, 0], label)

    def stretch(cost: Array) -> Array:
        if knee == low:
            return np.log(np.clip(cost, low * 1e-9, 1e290 * min(low, 1)) / low)
        return np.sign(cost - low) * np.log1p(np.minimum(np.abs(cost - low), 1e250 * min(knee, 1)) / knee)

    def unstretch(height: Array) -> Array:
        height = np.clip(height, -600, 600)
        return low * np.exp(height) if knee == low else low + np.sign(height) * np.expm1(np.abs(height)) * knee

    top = float(stretch(np.array(high)))
    ends = unstretch(np.array([-0.06, 1.06]) * top)

    def ticks(count: int) -> tuple[Array, list[str]]:
        if knee == low and high > _RATIO_FOR_LOG_TICKS * low:
            return _log_ticks(ends, count)
        gap = top / (count - 0.4)
        ranges = [unstretch(np.array([max(-0.1, mark - 0.28), mark + 0.28]) * gap) for mark in np.arange(count) + 0.1]
        values = np.unique([round_near(pair.mean(), np.ptp(pair) / 2) for pair in ranges])
        return values, tick_labels(values)

    template = "{axis} (log scale)" if knee == low else "{axis} (stretched)"
    return Axis(ends, stage.say(template, axis=label), ticks, (stretch, unstretch))


def _knee(sound: Sequence[Run], low: float, high: float) -> float | None:
    """The axis is log(1 + (cost - low) / knee): a plain logarithm where the knee is `low`, and linear for None."""
    span = high - low
    tail_if_all_diverge = span if high < 50 * abs(low) else 0.0
    tail = min((_tail(run.cost, low, span) for run in sound), default=tail_if_all_diverge)
    if tail > 0.2 * span and not (low > 0 and high > _RATIO_FOR_LOG * low):
        return None

    def share(knee: float) -> float:
        return float(np.log1p(tail / knee) / np.log1p(span / knee))

    # A training cost that falls through many decades would flatten the turn in the test cost.
    tested = [np.nanmin(run.test_cost, initial=high) for run in sound if run.test_cost is not None]
    if tested and 0 <= 20 * low < min(tested):
        return None if min(tested) > 0.25 * high else min(tested) / 2
    if sound and 0 <= low < span * 1e-7:
        # Decades of rounding error would leave the visible descent looking flat.
        return span * 1e-4
    if low > max(span * 1e-14, 1e-280) and (share(low) > 0.08 or not sound or low < span * 1e-4):
        return low
    knees = span * 10.0 ** np.arange(0, -7.5, -0.5)
    # Enlarging what a run has not finished would turn a crawl into a plunge.
    knee = max(
        next((knee for knee in knees if share(knee) > 0.25), knees[-1]), abs(low) * 2e-3, *map(_unfinished, sound)
    )
    return low if knee / 3 < low < 3 * knee else knee


def _tail(cost: Array, low: float, span: float) -> float:
    """How far above the least cost a run is once an eighth of its active part has passed."""
    active = np.flatnonzero(np.abs(cost - cost[-1]) > span * 1e-7)
    end = active[-1] + 1 if len(active) else 1
    return float(np.nan_to_num(np.median(cost[end // 8 : end // 6 + 1]) - low, nan=span))


def _unfinished(run: Run) -> float:
    """A small part of the way that the run still had to go."""
    objective = objective_of(run)
    if objective is not None and objective.quadratic:
        return float(run.cost[-1] - objective(objective.lowest[None])[0]) / 2
    return float(np.nan_to_num(run.cost[len(run) * 2 // 3] - run.cost[-1]))


def _log_ticks(ends: Array, count: int) -> tuple[Array, list[str]]:
    low, high = ends
    exponents = np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    choices = [np.outer(10.0**exponents, steps).ravel() for steps in ([1, 2, 5], [1, 3])]
    choices += [10.0 ** exponents[exponents % stride == 0] for stride in range(1, len(exponents) + 1)]
    within = (ticks[(ticks >= low) & (ticks <= high)] for ticks in choices)
    ticks = next(ticks for ticks in within if len(ticks) <= count + 1)
    return ticks, [f"1e{np.log10(tick):.0f}" if tick >= 1e5 and len(exponents) > 5 else short(tick) for tick in ticks]
