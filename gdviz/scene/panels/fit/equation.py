"""The model's equation, in the data's units."""

from collections.abc import Sequence

import numpy as np

from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array
from gdviz.base.numbers import MINUS, FixedWidth
from gdviz.maths.models.base import Model
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import heading
from gdviz.scene.drawing.stage import Drawing, Stage, together
from gdviz.scene.panels.fit.points import shown_rows

Terms = list[tuple[Array, FixedWidth, str]]
"""Each coefficient's history, its format, and what it multiplies."""


def equation_heading(runs: Sequence[Run], stage: Stage, left: float | None, otherwise: str) -> Drawing:
    """The equation, where there is one run and room for it."""
    run = runs[0]
    model = run.known_model if run.model and len(runs) == 1 and not stage.subject else None
    if model is None or not model.equation or not (terms := _formatted(run, model, stage)):
        heading(stage, stage.say(otherwise), left)
        return together()
    label = heading(stage, "", left, widest=_widest(run, model, terms), color=stage.color(run))
    return Drawing([label], lambda position: label.set_text(_equation(model, terms, position.index(run))))


def _formatted(run: Run, model: Model, stage: Stage) -> Terms:
    """With four digits if that fits and is true, or else with as many as do. Empty if none will."""
    values, watched = model.in_data_units(run.thetas, run.scaling_used), useful_span(run).in_view
    for digits in (4, 3, 2, 5, 6, 7):
        terms = [(history, FixedWidth.of(history[:watched], digits), name) for history, name in model.terms(values)]
        fits = stage.typeface.width(_widest(run, model, terms), stage.theme.small) < stage.cell.width
        if fits and _true_as_printed(run, model, values, terms):
            return terms
    return []


def _widest(run: Run, model: Model, terms: Terms) -> str:
    return max((_equation(model, terms, index) for index in (0, useful_span(run).in_view - 1, len(run) - 1)), key=len)


def _true_as_printed(run: Run, model: Model, values: Array, terms: Terms) -> bool:
    """Far from x = 0, as with years, large terms cancel, and a few digits of each would give another curve."""
    data, index = run.known_data, useful_span(run).in_view - 1
    inputs = model.with_bias().inputs(data.x[shown_rows(len(data.y))])
    largest = [size[0] for size, _ in model.terms(np.abs(inputs).max(axis=0)[None])]
    error = sum(
        fixed_width.error(history[index]) * size
        for (history, fixed_width, _), size in zip(terms, largest, strict=False)
    )
    spread = max(np.ptp(inputs @ values[index]), np.ptp(data.y) if model.is_linear_in_parameters else 0)
    return not error > 0.03 * spread > 0


def _equation(model: Model, terms: Terms, index: int) -> str:
    history, fixed_width, name = terms[0]
    text = f"{fixed_width(history[index])} {name}"
    for history, fixed_width, name in terms[1:]:
        text += f" {MINUS if history[index] < 0 else '+'} {fixed_width.size(history[index])} {name}"
    return model.equation.format(text.rstrip(" "))
