"""What the fit panel's views share: predictions at a position, the points, and the equation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.data import Data
from gdviz.describe import coefficients
from gdviz.drawing.axes import heading
from gdviz.drawing.stage import Drawing, Key, Stage, together
from gdviz.landscape.divergence import course_of
from gdviz.landscape.probes import input_window, probe_inputs
from gdviz.models.linear import Exponential, Linear
from gdviz.models.losses import probabilities
from gdviz.numbers import MINUS, Steady
from gdviz.run import Run
from gdviz.timeline import Position, between

MOST_POINTS = 3000
_MARKERS = "o^sDvP"


def predictor(run: Run, x: Array | None = None) -> tuple[Array, Callable[[float], Array]]:
    """Some inputs, and the predictions for them at a fractional snapshot: one column, or one for each class."""
    stored = run.predictions
    if stored is not None:
        return stored.inputs, lambda place: between(
            stored.values, np.interp(place, stored.snapshots, range(len(stored.values)))
        )
    x = probe_inputs(run.points) if x is None else x
    model, scale, classes = run.formula, run.scale, run.points.classes
    inputs = model.inputs(scale.x_in(x))

    def predict(place: float) -> Array:
        output = model.output(between(run.thetas, place)[None], inputs)[0]
        return probabilities(output) if classes else scale.y_out(output)

    return x, predict


def shown_rows(count: int) -> Array:
    """All the rows, or a fixed random sample of a cloud too large to draw."""
    if count <= MOST_POINTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, MOST_POINTS, replace=False))


def point_style(stage: Stage, data: Data, *, test: bool = False, label: int | None = None) -> dict[str, Any]:
    theme, count = stage.theme, len(data.y)
    size = float(np.interp(np.log10(count), [0.6, 1.3, 2.3, 3.5], [15, 12, 8.5, 4])) * theme.line / 4
    color = theme.classes[label % len(theme.classes)] if label is not None else theme.test if test else theme.points
    marker = _MARKERS[label % len(_MARKERS)] if label is not None else "D" if test else "o"
    size *= 1 if label is None else 1.45 if marker in "^v" else 1.15
    style = {"linestyle": "none", "marker": marker, "color": color, "zorder": 3}
    if test:
        return style | {"markersize": size * 0.8, "markerfacecolor": theme.background, "markeredgewidth": size / 5}
    return style | {"markersize": size, "markeredgecolor": theme.background, "markeredgewidth": size / 14}


def point_groups(stage: Stage, data: Data) -> list[tuple[Array, Array, dict[str, Any]]]:
    """The points to draw, as x, y and a style for each set and class."""
    groups = []
    for test, (x, y) in enumerate(data.sets()):
        rows = shown_rows(len(y))
        for label in range(len(data.classes)) or [None]:
            chosen = rows if label is None else rows[y[rows] == label]
            groups.append((x[chosen], y[chosen], point_style(stage, data, test=bool(test), label=label)))
    return groups


def has_batches(run: Run, stage: Stage) -> bool:
    return stage.options.batch and run.updates is not None and run.updates.batches is not None


def batch_style(stage: Stage, run: Run, color: str) -> dict[str, Any]:
    size = point_style(stage, run.points)["markersize"] + 8 + 7 * stage.timeline.runs.index(run)
    return {
        "linestyle": "none",
        "marker": "o",
        "markersize": size,
        "fillstyle": "none",
        "markeredgewidth": 2.6,
        "color": color,
    }


def keys_for(runs: Sequence[Run], stage: Stage) -> list[Key]:
    data, say, keys = runs[0].points, stage.say, []
    scores = any(run.predictions and not run.predictions.calibrated for run in runs)
    if data.classes and data.features == 2:
        keys += [
            Key(say(name), point_style(stage, data, label=label) | {"markersize": 12})
            for label, name in enumerate(data.classes)
        ]
        keys += [Key(say("shades: 50%, 65%, 80%, 95% sure"))] * (
            len(runs) == 1 and len(data.classes) == 2 and not scores
        )
    keys += [Key(say("scores, not probabilities"))] * scores
    if data.test_y is not None and data.features <= 2:
        keys += [Key(say("training data"), point_style(stage, data) | {"markersize": 11})] * (not data.classes)
        test = point_style(stage, data, test=True) | {"markersize": 9, "markeredgewidth": 2}
        keys.append(Key(say("test data"), test | ({"color": stage.theme.muted, "marker": "o"} if data.classes else {})))
    batched = [run for run in runs if has_batches(run, stage)]
    if batched and data.features == 1:
        color = stage.color(batched[0]) if len(batched) == 1 else stage.theme.muted
        keys.append(Key(say("current batch"), batch_style(stage, batched[0], color) | {"markersize": 15}))
    if len(data.y) > MOST_POINTS and data.features <= 2:
        keys.append(Key(say("{shown} of {all} points shown", shown=f"{MOST_POINTS:,}", all=f"{len(data.y):,}")))
    return keys


def feature_names(runs: Sequence[Run], stage: Stage) -> list[str]:
    """Two features' names, with the symbols that the equation gives them."""
    names, in_equation = [stage.say(name) for name in runs[0].points.x_names], len(runs) == 1 and runs[0].model
    if not (in_equation and isinstance(runs[0].formula, Linear)) or names == ["x1", "x2"]:
        return names
    return [f"{symbol}: {name}" for symbol, name in zip(("x₁", "x₂"), names, strict=True)]


def equation_heading(runs: Sequence[Run], stage: Stage, left: float | None, otherwise: str) -> Drawing:
    """The model's equation in the data's units, where there is one run and room for it."""
    run = runs[0]
    values = None if len(runs) > 1 or stage.subject else coefficients(run, run.thetas)
    model = run.formula if values is not None else None
    if values is not None and isinstance(model, Linear):
        watched = course_of(run).watched
        for digits in (4, 3, 2, 5, 6, 7):
            terms = [(history, Steady.of(history[:watched], digits), name) for history, name in model.terms(values)]
            widest = max((_equation(model, terms, index) for index in (0, watched - 1, len(run) - 1)), key=len)
            fits = stage.typeface.width(widest, stage.theme.small) < stage.cell.width
            if fits and _true_as_printed(run, model, values[watched - 1], terms, watched - 1):
                label = heading(stage, "", left, widest=widest, color=stage.color(run))

                def update(position: Position) -> None:
                    label.set_text(_equation(model, terms, position.index(run)))  # noqa: B023

                return Drawing([label], update)
    heading(stage, stage.say(otherwise), left)
    return together()


def _true_as_printed(
    run: Run, model: Linear, coefficients: Array, terms: list[tuple[Array, Steady, str]], index: int
) -> bool:
    """Far from x = 0, as with years, large terms cancel, and a few digits of each would give another curve."""
    x = input_window(run.points)
    sizes = np.abs(replace(model, bias=True).inputs(x)).max(axis=0)
    totals = replace(model, bias=True).inputs(run.points.x[shown_rows(len(run.points.y))]) @ coefficients
    printed = [
        abs(float(steady.size(history[index]).replace(MINUS, "-").replace("∞", "inf")) - abs(history[index]))
        for history, steady, _ in terms
    ]
    weights = [size for size, _ in model.terms(sizes[None])]
    error = sum(gap * size[0] for gap, size in zip(printed, weights, strict=False))
    return not error > 0.03 * max(np.ptp(totals), np.ptp(run.points.y) if type(model) is not Exponential else 0) > 0


def _equation(model: Linear, terms: list[tuple[Array, Steady, str]], index: int) -> str:
    history, steady, name = terms[0]
    text = f"{steady(history[index])} {name}"
    for history, steady, name in terms[1:]:
        text += f" {MINUS if history[index] < 0 else '+'} {steady.size(history[index])} {name}"
    return model.equation.format(text.rstrip(" "))
