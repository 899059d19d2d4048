"""The cost against one parameter, with the tangent and the step that it leads to."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from gdviz.arrays import Array, early_indices
from gdviz.drawing.axes import Axis, frame_axes, heading, to_points
from gdviz.drawing.stage import MOVING, Box, Drawing, Key, Stage, add_line, together
from gdviz.drawing.track import Track
from gdviz.landscape.divergence import course_of, watched_thetas
from gdviz.landscape.objective import objective_of
from gdviz.landscape.plane import parameter_index
from gdviz.landscape.terrain import full_cost, same_terrain, terrain_of, why_no_terrain
from gdviz.landscape.window import Cost, bounds, padded
from gdviz.numbers import Steady
from gdviz.panels import marks
from gdviz.panels.arrows import arrow
from gdviz.panels.base import Panel
from gdviz.run import Run, scalar_names
from gdviz.timeline import Position


class Slice(Panel):
    def why_not(self, run: Run) -> str | None:
        return why_no_terrain(run) or (None if full_cost(run) else "its cost was only sampled on one plane")

    def shares(self, first: Run, other: Run) -> bool:
        return same_terrain(first, other)

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        tangent = Key(stage.say("tangent"), {"color": stage.theme.ink, "linewidth": 2.5})
        return [tangent, *marks.exit_keys(runs, stage)]

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        first, names = runs[0], scalar_names(runs[0].moved)
        column = parameter_index(stage.options.parameter or names[0], names)
        cost, objective = full_cost(first), objective_of(first)
        assert cost is not None
        low, high = _range(runs, column)
        work = 1 if objective is None else objective.work
        axis = np.linspace(low, high, int(np.clip(300_000 // work, 25, 160)))
        curves = np.array([_along(cost, theta, column, axis) for run in runs for theta in _some(watched_thetas(run))])
        heights = np.concatenate([run.cost[: course_of(run).watched] for run in runs])
        seen = np.concatenate([heights, np.fmin.reduce(curves, axis=1), curves[0] if first.size == 1 else []])
        (bottom,), (top,) = bounds(seen[np.abs(seen) < 1e100][:, None])
        window = np.array(
            [[low, bottom - 0.14 * (top - bottom)], [high, top + (0.05 if first.size == 1 else 0.3) * (top - bottom)]]
        )
        box = frame_axes(ax, stage, Axis(low, high, stage.say(names[column])), Axis(*window[:, 1], stage.say("cost")))
        if first.size == 1:
            add_line(ax, axis, curves[0], color=stage.theme.points, linewidth=stage.theme.line)
        drawings = [_ball(ax, stage, run, cost, column, axis, window, box) for run in runs]
        return together(*drawings, _heading(stage, runs, cost, column, high - low, box))


def _some(thetas: Array) -> Array:
    return thetas[early_indices(len(thetas), 6)]


def _range(runs: Sequence[Run], column: int) -> Array:
    if runs[0].size == 1:
        return terrain_of(runs).window[:, 0]
    box = bounds(*(watched_thetas(run)[:, [column]] for run in runs))
    objective = objective_of(runs[0])
    ends = watched_thetas(runs[0])[-1] if objective is None or objective.optimum is None else objective.optimum
    # Part of the far wall too, so that it reads as a valley.
    return padded(bounds(box, ends[column] + 0.6 * (ends[column] - box)), 0.15)[:, 0]


def _along(cost: Cost, theta: Array, column: int, values: Array) -> Array:
    thetas = np.tile(theta, (len(values), 1))
    thetas[:, column] = values
    return cost(thetas)


def _tangent(cost: Cost, theta: Array, column: int, size: float) -> tuple[float, float]:
    """The cost and its slope."""
    with np.errstate(all="ignore"):
        before, here, after = _along(cost, theta, column, theta[column] + np.array([-1e-5, 0, 1e-5]) * size)
        return here, (after - before) / (2e-5 * size)


def _ball(ax: Axes, stage: Stage, run: Run, cost: Cost, column: int, axis: Array, window: Array, box: Box) -> Drawing:
    theme, size, watched = stage.theme, window[1] - window[0], course_of(run).watched
    on_frame = {"transform": stage.overlay.transData, "zorder": MOVING + 2}
    with np.errstate(all="ignore"):
        points = np.column_stack([run.thetas[:, column], run.cost])
        shares = (points - window[0]) / size
    alone = len(stage.timeline.runs) == 1
    if run.size == 1:
        curve = Track(ax, points[: marks.last_shown(run, shares) + 1], **stage.stroke(run, 0.75))
    else:
        curve = add_line(ax, **stage.stroke(run) | ({"color": theme.points} if alone else {}))
    tangent, dot = add_line(ax, color=theme.ink, linewidth=2.5, **on_frame), stage.dot(ax, run, 4.6)
    step = add_line(ax, color=stage.color(run), linewidth=3.5, **on_frame)
    drop = add_line(ax, color=stage.color(run), linewidth=1.6, linestyle=(0, (2, 2.2)), **on_frame)

    def update(position: Position) -> None:
        index, theta = position.index(run), position.eased(run, run.thetas)
        for artist in (tangent, dot, step, drop):
            artist.set_visible(index < watched)
        with np.errstate(all="ignore"):
            if isinstance(curve, Track):
                curve.grow(position.places[run])
            else:
                curve.set_data(axis, _along(cost, theta, column, axis).clip(None, window[1, 1] + 50 * size[1]))
            height, slope = _tangent(cost, theta, column, size[0])
            here = to_points(box, window, np.array([theta[column], height])).clip(-1e5, 1e5)
            way = np.array([box.width / size[0], slope * box.height / size[1]])
            tangent.set_data(*(here + np.outer([-1, 1], way / np.hypot(*way) * box.width * (0.2 if alone else 0.08))).T)
            ends = to_points(box, window, points[[index, min(index + 1, len(run) - 1)]])[:, 0].clip(-1e3, 5e3)
        dot.set_data([theta[column]], [height])
        level = box.bottom + 16
        step.set_data(*arrow(np.array([ends[0], level]), np.array([ends[1] - ends[0], 0])).T)
        drop.set_data([here[0], here[0]], [here[1], level])

    return together(
        Drawing([curve, tangent, step, drop, dot], update),
        marks.exit_mark(ax, stage, run, shares[:: 1 if course_of(run).diverged else len(run)]),
    )


def _heading(stage: Stage, runs: Sequence[Run], cost: Cost, column: int, size: float, box: Box) -> Drawing:
    run, name = runs[0], stage.say(scalar_names(runs[0].moved)[column])
    if len(stage.timeline.runs) > 1:
        heading(stage, stage.say("Cost against {name}", name=name), box.left)
        return together()
    slopes = np.array([_tangent(cost, theta, column, size)[1] for theta in _some(watched_thetas(run))])
    steady = Steady.of(slopes[np.argsort(np.abs(slopes))])

    def text(slope: float) -> str:
        return stage.say("slope along {name} = {slope}", name=name, slope=steady(slope))

    label = heading(stage, "", box.left, widest=text(-1e100))
    return Drawing(
        [label], lambda position: label.set_text(text(_tangent(cost, run.thetas[position.index(run)], column, size)[1]))
    )
