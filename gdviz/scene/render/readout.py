"""The top of the frame: the title, and the readout of recorded numbers or a race's legend."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gdviz.analysis.describe import accuracy, cost_name, divergence_text
from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array, early_indices
from gdviz.base.numbers import DIGIT_SPACE, FixedWidth
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Stage, add_line, together
from gdviz.scene.drawing.text import Label
from gdviz.scene.timeline import Position

_SWATCH = 36
_WIDEST_NUMBER = -8.88e100
"""A run that blows up needs room for a sign and a three-digit exponent."""


@dataclass(frozen=True)
class _Field:
    text: Callable[[Position], str]
    samples: list[str]
    """Its widest texts."""
    color: str


def draw_header(stage: Stage, *, numbers: bool) -> tuple[Drawing, float]:
    """Draw from the top of `stage.cell` down, and return the height at which the header ends."""
    cell, small, typeface, top = stage.cell, stage.theme.small, stage.typeface, stage.cell.top
    runs, beside_title = stage.timeline.runs, None
    if stage.options.title:
        title = stage.say(str(stage.options.title))
        size = typeface.largest(title, cell.width, small + 12, small + 6, bold=True)
        for line in typeface.wrapped(title, cell.width, size, 2, bold=True):
            stage.label(cell.left, top - size * 0.9, line, size, bold=True)
            beside_title = cell.width - typeface.width(line, size, bold=True) - 50, top - size * 0.9
            top -= size * 1.35
    if not numbers:
        return together(), top
    fields = _fields(stage, runs[0]) if len(runs) == 1 else [_clock(stage)]
    size, indent = small + 3.5, 0.0
    widths = [_width(stage, field, size) + 1.3 * size for field in fields]
    if beside_title is not None and sum(widths) - 1.3 * size <= beside_title[0]:
        lefts = cell.right + 1.3 * size - np.cumsum(widths[::-1])[::-1]
        readout = together(
            *(_shown(stage, field, left, beside_title[1], size) for field, left in zip(fields, lefts, strict=True))
        )
        top -= 4
    elif len(runs) == 1:
        readout, top = _rows(stage, fields, top)
    else:
        readout, indent = _shown(stage, fields[0], cell.left, top - small - 1, size), widths[0]
    legend, top = _legend(stage, top, indent) if len(runs) > 1 else (together(), top)
    alert, top = _alert(stage, top)
    return together(readout, legend, alert), top


def _clock(stage: Stage) -> _Field:
    timeline, name = stage.timeline, stage.say(stage.timeline.unit)
    digits = len(str(int(timeline.end)))

    def text(count: int) -> str:
        return f"{name} {str(count).rjust(digits, DIGIT_SPACE)}"

    return _Field(lambda position: text(timeline.reached(position)), [text(int(timeline.end))], stage.theme.ink)


def _series(stage: Stage, run: Run, name: str, values: Array, fixed_width: FixedWidth) -> _Field:
    prefix, span = stage.typeface.clipped(name, 260, stage.theme.small), useful_span(run)
    samples = values[early_indices(len(run), 12)].astype(float)
    if span.in_view < len(run):
        samples = np.append(samples, _WIDEST_NUMBER)

    def text(value: float) -> str:
        # Short of divergence, NaN is a cost that was not measured at this snapshot.
        return f"{prefix} = {'–' if np.isnan(value) and span.diverged_from is None else fixed_width(value)}"

    return _Field(lambda position: text(values[position.index(run)]), list(map(text, samples)), stage.theme.ink)


def _accuracy(stage: Stage, run: Run) -> list[_Field]:
    if accuracy(run, 0) is None:
        return []
    name = stage.say("accuracy")

    def text(share: float | None) -> str:
        return f"{name} = " + f"{share:.1%}".rjust(6, DIGIT_SPACE)

    return [_Field(lambda position: text(accuracy(run, position.index(run))), [text(1)], stage.theme.ink)]


def _fields(stage: Stage, run: Run) -> list[_Field]:
    say, fields, watched = stage.say, [_clock(stage)], slice(useful_span(run).in_view)
    if run.size <= (3 if run.data and run.data.classes else 4):
        # The surface's own coordinates, so that the numbers say where the dot is.
        columns = zip(run.names, run.thetas.T, strict=True)
        fields += [_series(stage, run, say(name), values, FixedWidth.of(values[watched])) for name, values in columns]
    for name, costs in (("cost", run.cost), ("test cost", run.test_cost)):
        if costs is not None:
            fields.append(_series(stage, run, say(name), costs, FixedWidth.of(costs[watched], follow_to_zero=True)))
    return fields + _accuracy(stage, run)


def _rows(stage: Stage, fields: list[_Field], top: float) -> tuple[Drawing, float]:
    small = stage.theme.small
    size = small + (5 if stage.options.title else 9)
    needed = sum(_width(stage, field, size) for field in fields) + 1.3 * size * (len(fields) - 1)
    size = max(small + 1.5, int(size * min(1, stage.cell.width / needed)))
    widths = [_width(stage, field, size) for field in fields]
    gap = float(np.clip((stage.cell.width - sum(widths)) / max(len(fields) - 1, 1), size * 0.9, size * 2))
    left, drawings = stage.cell.left, []
    for field, width in zip(fields, widths, strict=True):
        if left + width > stage.cell.right + 4 and left > stage.cell.left:
            left, top = stage.cell.left, top - size * 1.35
        drawings.append(_shown(stage, field, left, top - size * 0.9, size))
        left += width + gap
    return together(*drawings), top - size * 1.35


def _legend(stage: Stage, top: float, indent: float) -> tuple[Drawing, float]:
    """Each run's colour, settings and cost, in the fewest rows that fit."""
    runs, size, room = stage.timeline.runs, stage.theme.small + 0.5, stage.cell.width - indent
    # Costs in different units go by their own names, so that nobody compares them.
    kinds = [cost_name(run, stage.say) or stage.say("cost") for run in runs]
    if len(set(kinds)) == 1:
        kinds = [stage.say("cost")] * len(runs)
    watched = sorted(
        (run.cost[: useful_span(run).in_view] for run in runs), key=lambda cost: -np.nan_to_num(abs(cost[-1]))
    )
    shared = FixedWidth.of(np.concatenate(watched), follow_to_zero=True)
    costs = [
        replace(_series(stage, run, kind, run.cost, shared), color=stage.theme.muted)
        for run, kind in zip(runs, kinds, strict=True)
    ]
    cost_widths = [_width(stage, cost, size) for cost in costs]
    names = [stage.typeface.clipped(stage.names[run], room - max(cost_widths) - 2 * _SWATCH, size) for run in runs]
    name_widths = [_SWATCH + stage.typeface.width(name, size) + 12 for name in names]
    for rows in range(1, len(runs) + 1):
        columns = -(-len(runs) // rows)
        widths = [(max(name_widths[column::columns]), max(cost_widths[column::columns])) for column in range(columns)]
        spare = room - np.sum(widths)
        if spare >= 16 * (columns - 1):
            break
    lefts = (
        stage.cell.left
        + indent
        + np.append(0, np.cumsum(np.sum(widths, axis=1) + min(50, spare / max(columns - 1, 1))))
    )
    drawings = []
    for place, (run, name, cost) in enumerate(zip(runs, names, costs, strict=True)):
        row, column = divmod(place, columns)
        left, baseline = lefts[column], top - size * (1 + 1.35 * row)
        swatch = stage.stroke(run, 1.1) | {"zorder": 1}
        add_line(stage.overlay, [left + 3, left + _SWATCH - 10], [baseline + 0.33 * size] * 2, **swatch)
        stage.label(left + _SWATCH, baseline, name, size)
        drawings.append(_shown(stage, cost, left + widths[column][0], baseline, size))
    return together(*drawings), top - size * (1.35 * rows + 0.25)


def _alert(stage: Stage, top: float) -> tuple[Drawing, float]:
    """A line for each diverging run, which appears at the step that it names."""
    runs, size, drawings = stage.timeline.runs, stage.theme.small + 2.5, []
    for run in runs:
        if (text := divergence_text(run, stage.say)) is None:
            continue
        text = f"{stage.names[run]}: {text}" if len(runs) > 1 else text[0].upper() + text[1:]
        for line in stage.typeface.wrapped(text, stage.cell.width, size, 2, bold=True):
            label = stage.label(stage.cell.left, top - size * 0.9, line, size, bold=True, color=stage.theme.alert)
            drawings.append(_from_snapshot(label, run, useful_span(run).diverged_from or 0))
            top -= size * 1.3
    return together(*drawings), top


def _from_snapshot(label: Label, run: Run, index: int) -> Drawing:
    return Drawing([label], lambda position: label.set_visible(position.index(run) >= index))


def _width(stage: Stage, field: _Field, size: float) -> float:
    return max(stage.typeface.width(text, size) for text in field.samples)


def _shown(stage: Stage, field: _Field, left: float, baseline: float, size: float) -> Drawing:
    label = stage.label(left, baseline, "", size, color=field.color)
    return Drawing([label], lambda position: label.set_text(field.text(position)))
