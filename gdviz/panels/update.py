"""The update rule with this step's numbers in it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from gdviz.arrays import Array
from gdviz.drawing.stage import Drawing, Stage
from gdviz.drawing.text import BRACKET_SPACE
from gdviz.landscape.divergence import course_of
from gdviz.landscape.plane import parameter_index
from gdviz.landscape.working import Working, working_of
from gdviz.numbers import DIGIT_SPACE, MINUS, SIGN_SPACE, Steady, short
from gdviz.panels.base import Panel
from gdviz.run import Run, scalar_names
from gdviz.timeline import Position

_FIELD = re.compile(r"\{(\w+)\}")
_SYMBOLS = {"name": "θ", "theta": "θ", "g": "gradient", "lr": "rate", "alpha": "α", "kept": "(1 − rate × decay)"}
_ADAM_RATE = "α = rate × √(1 − {rho}ᵗ) / (1 − {beta}ᵗ)"


class Update(Panel):
    def why_not(self, run: Run) -> str | None:
        if working_of(run) is None:
            return "its steps are not single updates by a known rule (record every update, and give optimizer=)"
        return None

    def shares(self, first: Run, other: Run) -> bool:
        return False

    def band(self, runs: Sequence[Run], stage: Stage) -> float:
        working = _working(runs[0])
        rows = len(working.rule.lines) * (1 if _side_by_side(runs[0], stage) else len(_columns(runs[0], stage)))
        return len(_rule_lines(working, stage)) * stage.theme.small * 1.4 + rows * _size(working, stage) * 1.35 + 4

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        ax.set_visible(False)
        run, cell, small = runs[0], stage.cell, stage.theme.small
        working, columns, beside = _working(run), _columns(run, stage), _side_by_side(run, stage)
        top = cell.bottom + (cell.height + self.band(runs, stage)) / 2
        for line in _rule_lines(working, stage):
            top -= small * 1.4
            stage.label(cell.left + cell.width / 2, top + 0.4 * small, line, ha="center", color=stage.theme.muted)
        writers = [[_writer(run, working, line, column) for line in working.rule.lines] for column in columns]
        room = cell.width / len(columns) - 20 if beside else cell.width
        widest = max((writer(0) for lines in writers for writer in lines), key=len)
        size, shown = stage.typeface.largest(widest, room, _size(working, stage), small), []
        for place, lines in enumerate(writers):
            centre = cell.left + cell.width * ((place + 0.5) / len(writers) if beside else 0.5)
            left = max(cell.left, centre - max(stage.typeface.width(writer(0), size) for writer in lines) / 2)
            for row, writer in enumerate(lines, start=1 if beside else 1 + place * len(lines)):
                baseline = top - row * _size(working, stage) * 1.35 + 0.3 * size
                shown.append((stage.label(left, baseline, "", size, color=stage.color(run)), writer))

        def update(position: Position) -> None:
            # At the end there is no next update, so the last one stays.
            for label, writer in shown:
                label.set_text(writer(min(position.index(run), len(run) - 2)))

        return Drawing([label for label, _ in shown], update)


def _working(run: Run) -> Working:
    working = working_of(run)
    assert working is not None
    return working


def _size(working: Working, stage: Stage) -> float:
    return stage.theme.small + (7.5 if len(working.rule.lines) == 1 else 2)


def _columns(run: Run, stage: Stage) -> list[int]:
    if stage.options.parameter is not None:
        return [parameter_index(stage.options.parameter, scalar_names(run.moved))]
    return sorted({0, run.size - 1})


def _side_by_side(run: Run, stage: Stage) -> bool:
    working = _working(run)
    widest = max(
        stage.typeface.width(_writer(run, working, line, 0)(0), stage.theme.small + 1) for line in working.rule.lines
    )
    return 2 * (widest + 30) < stage.cell.width


def _rule_lines(working: Working, stage: Stage) -> list[str]:
    """The rule in symbols."""

    def symbol(field: re.Match[str]) -> str:
        value = working.terms.get(field[1])
        return short(value, 4) if isinstance(value, float) else stage.say(_SYMBOLS.get(field[1], field[1][0]))

    lines = [line.rpartition(" = ")[0] for line in working.rule.lines] + [_ADAM_RATE] * ("alpha" in working.terms)
    parts, rows = [_FIELD.sub(symbol, line) for line in lines], [""]
    for part in parts:
        longer = f"{rows[-1]};   {part}" if rows[-1] else part
        rows[-1:] = [longer] if stage.typeface.width(longer, stage.theme.small) < stage.cell.width else [rows[-1], part]
    return [row for row in rows if row]


def _writer(run: Run, working: Working, line: str, column: int) -> Callable[[int], str]:
    name, watched = scalar_names(run.moved)[column], max(1, course_of(run).watched - 1)
    fields: dict[str, Callable[[int], str]] = {"name": lambda _: name}
    for key in set(_FIELD.findall(line)) - {"name"}:
        term = working.terms[key]
        values = np.atleast_2d(term)[:, min(column, np.shape(term)[-1] - 1) if np.ndim(term) else 0]
        bracketed = not line.endswith(f"{{{key}}}") and f"← {{{key}}}" not in line
        # A term and its new value share a format, so that one step's result is the next step's start.
        twin = working.terms.get(key.removesuffix("1") if key.endswith("1") else f"{key}1", term)
        sizes = np.append(
            values[:watched], np.atleast_2d(twin)[:watched, column] if np.shape(twin)[1:] == (run.size,) else []
        )
        fields[key] = _field(values, sizes, bracketed)
    return lambda index: _FIELD.sub(lambda field: fields[field[1]](index), line)


def _field(values: Array, sizes: Array, bracketed: bool) -> Callable[[int], str]:
    if (values == values[0]).all():
        constant = short(values[0], 6)
        return lambda _: f"({constant})" if bracketed and values[0] < 0 else constant
    steady = Steady.of(sizes[np.argsort(np.abs(sizes))], 4, follow_to_zero=bool((sizes >= 0).all() and sizes[0] == 0))

    def text(index: int) -> str:
        number = steady(values[index])
        if not (bracketed and steady.signed):
            return number
        if MINUS not in number[: steady.whole + 1]:
            return BRACKET_SPACE + number + BRACKET_SPACE
        digits = number.lstrip(DIGIT_SPACE + SIGN_SPACE)
        return f"{number[: len(number) - len(digits)]}({digits})"

    return text
