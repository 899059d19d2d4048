"""One feature: the points and a moving line or curve, with residuals, earlier lines and the current batch."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from gdviz.analysis.divergence import useful_span
from gdviz.analysis.labels import class_data, cutoff
from gdviz.base.arrays import Array, spread_indices
from gdviz.drawing.axes.frame import frame_axes, plot_box
from gdviz.drawing.axes.ticks import Axis
from gdviz.drawing.canvas import MOVING, Box
from gdviz.drawing.line import add_line
from gdviz.landscape.probes import input_window
from gdviz.maths.boxes import bounds, padded
from gdviz.maths.data import Data
from gdviz.panels.fit import Fit, residuals, units
from gdviz.panels.fit.equation import equation_heading
from gdviz.panels.fit.features import feature_axes
from gdviz.panels.fit.points import batch_style, cutoff_style, has_batches, point_groups
from gdviz.panels.fit.predictor import ValuesAt, predictor, probes_across
from gdviz.panels.shared.exits import diverges
from gdviz.panels.shared.landscapes import framed_together
from gdviz.panels.shared.marks import BREAK
from gdviz.panels.shared.overlaps import striped_lines
from gdviz.panels.shared.tags import Tag, draw_tags, race_tags, tags_width
from gdviz.run.run import Run
from gdviz.stage.plot_options import limited
from gdviz.stage.stage import Drawing, Stage, together
from gdviz.stage.timeline import Position


def draw(panel: Fit, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    data = runs[0].known_data
    ends = limited(input_window(data)[:, 0], panel.xlim)[:, None]
    probes = probes_across(data, ends)
    curves = {run: predictor(run, ends if run.model and run.known_model.is_straight else probes) for run in runs}
    tags = race_tags(runs, stage) if stage.tagged else []
    if data.classes:
        y = _class_axis(panel, data, stage)
    else:
        framed = framed_together(runs, stage, _alike)
        first = spread_indices(useful_span(runs[0]).in_view, 6) if _diverges_alone(framed) else [0]
        starts = [predictor(run, probes)[1](index)[:, 0] for run in framed for index in first]
        heights = _y_range(runs, starts)
        if panel.units:
            heights = units.with_room_for_parts(heights, runs[0], probes)
        name = stage.say.column(data.y_name)
        if panel.residuals == "squares":
            fits, room = {run: predictor(run, probes) for run in framed}, _box(stage, Axis(heights, name), tags)
            heights = residuals.with_room_for_squares(heights, ends[:, 0], fits, stage, room)
        y = Axis(limited(heights, panel.ylim), name)
    box = _box(stage, y, tags)
    frame_axes(ax, stage, feature_axes(runs, stage, ends)[0], y, box)
    with stage.parts.drawing("data"):
        as_classes = None if data.classes else class_data(runs[0])
        for x, targets, style in point_groups(stage, as_classes or data):
            add_line(ax, x[:, 0], data.label_values()[targets.astype(int)] if as_classes else targets, **style)
    drawings = [equation_heading(runs, stage, box.left, units.HEADING if panel.units else "Fit")]
    if panel.units:
        drawings.append(units.draw_parts(ax, stage, runs[0], probes, y))
    lines = {run: _curve(x[:, 0], predict, y) for run, (x, predict) in curves.items()}
    with stage.parts.drawing("line"):
        drawings.append(draw_tags(ax, stage, tags, box, partial(_ends_at, lines, ends[1, 0])))
    artists = {}
    for run, curve in lines.items():
        with stage.parts.drawing("line", run):
            artists[run] = add_line(ax, **stage.stroke(run, 1.1 if len(stage.timeline.runs) == 1 else 0.9))
            drawings.append(_following(artists[run], run, curve))
            if (level := cutoff(run)) is not None:
                drawings.append(_boundary(ax, stage, run, curve, level))
            # A diverging line is soon out of view, so its earlier places stay to tell the story.
            if panel.trail or _diverges_alone(runs):
                drawings.append(_earlier_lines(panel, ax, stage, run, curve))
        if panel.residuals:
            with stage.parts.drawing("residuals", "data", "line", run):
                drawings.append(residuals.draw(panel, ax, stage, run, curve, box))
        if panel.batch and has_batches(run):
            with stage.parts.drawing("data", "line", run):
                drawings.append(_batch(ax, stage, run))
    with stage.parts.drawing("line"):
        # Lines coincide where they start, or where they end.
        routes = [np.vstack([curve(0), BREAK, curve(useful_span(run).in_view - 1)]) for run, curve in lines.items()]
        return together(*drawings, striped_lines(stage, artists, routes))


def _box(stage: Stage, y: Axis, tags: list[Tag]) -> Box:
    box = plot_box(stage, y)
    return box._replace(width=box.width - tags_width(tags, stage)) if tags else box


def _alike(first: Run, other: Run) -> bool:
    return Fit().why_not(other) is None and Fit().shares(first, other)


def _ends_at(lines: dict[Run, ValuesAt], right: float, position: Position) -> list[Array]:
    return [np.array([[right, np.interp(right, *curve(position.places[run]).T)]]) for run, curve in lines.items()]


def _class_axis(panel: Fit, data: Data, stage: Stage) -> Axis:
    names = [stage.typeface.clipped(stage.say(name), stage.cell.width / 4, stage.theme.small) for name in data.classes]
    top = len(names) - 1
    ticks = {0: names[0], 0.5: stage.say.number("0.5"), 1: names[1]} if top == 1 else dict(enumerate(names))
    low, high = limited(np.array([-0.08, 1.08]) * top, panel.ylim)
    shown = {place: text for place, text in ticks.items() if low <= place <= high}
    if top == 1 and len(shown) < 2:
        # Too few to read a scale from, but any height is a probability.
        return Axis((low, high), stage.say.column(data.y_name))
    return Axis((low, high), stage.say.column(data.y_name), lambda _: (np.array(list(shown)), list(shown.values())))


def _diverges_alone(runs: Sequence[Run]) -> bool:
    return len(runs) == 1 and diverges(runs[0])


def _y_range(runs: Sequence[Run], starts: list[Array]) -> Array:
    """Return a range that holds the data, and enough of each first line to see where it comes from."""
    box = bounds(*(y[:, None] for _, y in runs[0].known_data.sets()))
    near = padded(box, 0.25)[:, 0]
    far = padded(box, 1.6)[:, 0]
    extra = []
    for start in (start[np.isfinite(start)] for start in starts):
        if len(start) and start.max() > far[0] and start.min() < far[1]:
            dense = np.interp(np.linspace(0, 1, 21), np.linspace(0, 1, len(start)), start)
            # The third of the line that is nearest to the data is always in view.
            nearest = dense[np.argsort(np.abs(dense - box.mean()))[:7]]
            extra += [*nearest.clip(*far), *dense.clip(*near)]
    return padded(bounds(box, np.reshape(extra, (-1, 1))), 0.06)[:, 0]


def _curve(x: Array, predict: ValuesAt, y: Axis) -> ValuesAt:
    """Return a function for the curve's points at a fractional snapshot, kept within what Agg can draw."""
    far = 300 * (y.high - y.low)

    def curve(place: float) -> Array:
        values = predict(place)
        heights = values[:, -1] if values.shape[1] <= 2 else values.argmax(axis=1).astype(float)
        if len(x) == 2 and (reach := np.abs(heights - y.low).max()) > far:
            # Scaling both ends keeps the place where a wild straight line crosses the view.
            heights = y.low + (heights - y.low) * (far / reach) if reach < np.inf else heights * np.nan
        return np.column_stack([x, heights.clip(y.low - far, y.high + far)])

    return curve


def _following(line: Line2D, run: Run, curve: ValuesAt) -> Drawing:
    return Drawing([line], lambda position: line.set_data(*curve(position.places[run]).T))


def _boundary(ax: Axes, stage: Stage, run: Run, curve: ValuesAt, level: float) -> Drawing:
    """Draw the cutoff, and an upright line wherever the curve crosses it."""
    add_line(ax, ax.get_xlim(), [level, level], **cutoff_style(stage))
    uprights = add_line(ax, **cutoff_style(stage) | {"color": stage.color(run), "linewidth": 3, "zorder": MOVING})

    def update(position: Position) -> None:
        x, heights = curve(position.places[run]).T
        above = heights - level
        before = np.flatnonzero((above[:-1] > 0) != (above[1:] > 0))
        crossings = x[before] + np.diff(x)[before] * above[before] / (above[before] - above[before + 1])
        uprights.set_data(crossings.repeat(3), np.tile([*ax.get_ylim(), np.nan], len(crossings)))

    return Drawing([uprights], update)


def _earlier_lines(panel: Fit, ax: Axes, stage: Stage, run: Run, curve: ValuesAt) -> Drawing:
    if not panel.trail:
        indices = spread_indices(useful_span(run).in_view, 14)
    elif panel.trail is True:
        clocks = stage.timeline.clocks_at(np.linspace(0, 1, 15)[:-1])
        indices = np.unique(stage.timeline.clocks[run].searchsorted(clocks).clip(0, len(run) - 1))
    else:
        indices = np.flatnonzero(np.diff(run.steps // panel.trail, prepend=-np.inf))
        indices = indices[spread_indices(len(indices), 100)]
    earlier, color = [curve(index) for index in indices], to_rgba(stage.color(run))
    lines = LineCollection([], linewidths=stage.theme.line * 0.45, zorder=MOVING)
    ax.add_collection(lines, autolim=False)

    def update(position: Position) -> None:
        count = int(indices.searchsorted(position.places[run]))
        colors = np.tile(color, (count, 1))
        colors[:, 3] = 0.14 + 0.4 * (1 - min(0.25, 3 / len(indices))) ** np.arange(count)[::-1]
        lines.set(segments=earlier[:count], edgecolor=colors)

    return Drawing([lines], update)


def _batch(ax: Axes, stage: Stage, run: Run) -> Drawing:
    assert run.updates is not None and run.updates.batches is not None
    data, batches = run.known_data, run.updates.batches
    rings = add_line(ax, zorder=MOVING + 2, **batch_style(stage, run, stage.color(run)))

    def update(position: Position) -> None:
        index = position.index(run)
        rows = batches[index, : residuals.MOST_MARKED] if index < len(batches) else np.empty(0, int)
        rings.set_data(data.x[rows[rows >= 0], 0], data.y[rows[rows >= 0]])

    return Drawing([rings], update)
