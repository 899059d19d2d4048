"""The update rule with this step's numbers in it."""

import re
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from gdviz.analysis.divergence import useful_span
from gdviz.analysis.update_terms import UpdateTerms, update_terms_of
from gdviz.base.arrays import Array, early_indices
from gdviz.base.numbers import DIGIT_SPACE, MINUS, SIGN_SPACE, FixedWidth, short
from gdviz.landscape.plane import parameter_index
from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Stage
from gdviz.scene.drawing.text import BRACKET_SPACE
from gdviz.scene.panels.builtin import Update
from gdviz.scene.timeline import Position

_FIELD = re.compile(r"\{(\w+)\}")
_SYMBOLS = {"name": "θ", "theta": "θ", "g": "gradient", "lr": "rate", "alpha": "α", "kept": "(1 − rate × decay)"}


def height(run: Run, stage: Stage) -> float:
    updates = _update_terms(run)
    rows = len(updates.rule.lines)
    return len(_rule_lines(run, stage)) * stage.theme.small * 1.4 + rows * _size(updates, stage) * 1.35 + 4


def draw(panel: Update, ax: Axes, run: Run, stage: Stage) -> Drawing:
    ax.set_visible(False)
    cell, small = stage.cell, stage.theme.small
    updates, columns = _update_terms(run), _columns(panel, run, stage)
    top = cell.bottom + (cell.height + height(run, stage)) / 2
    for line in _rule_lines(run, stage):
        top -= small * 1.4
        stage.label(cell.left + cell.width / 2, top + 0.4 * small, line, ha="center", color=stage.theme.muted)
    writers = [[_writer(run, updates, line, column) for line in updates.rule.lines] for column in columns]
    room, widest = cell.width / len(columns), [_widest(run, stage, lines) for lines in writers]
    size, shown = min(stage.typeface.largest(text, room - 15, _size(updates, stage), small) for text in widest), []
    for place, lines in enumerate(writers):
        left = cell.left + room * place + max(0, room - stage.typeface.width(widest[place], size)) / 2
        for row, writer in enumerate(lines, start=1):
            baseline = top - row * _size(updates, stage) * 1.35 + 0.3 * size
            shown.append((stage.label(left, baseline, "", size, color=stage.color(run)), writer))
    baseline, text = top - _size(updates, stage) * 1.35 + 0.3 * size, stage.say("training ends here")
    ending = stage.label(cell.left + cell.width / 2, baseline, text, size, ha="center", color=stage.theme.muted)

    def update(position: Position) -> None:
        index = position.index(run)
        known = index < np.shape(updates.terms["theta"])[0]
        ending.set_visible(not known)
        for label, writer in shown:
            label.set_text(writer(index) if known else "")

    return Drawing([ending, *(label for label, _ in shown)], update)


def _update_terms(run: Run) -> UpdateTerms:
    updates = update_terms_of(run)
    assert updates is not None
    return updates


def _size(updates: UpdateTerms, stage: Stage) -> float:
    return stage.theme.small + (7.5 if len(updates.rule.lines) == 1 else 2)


def _columns(panel: Update, run: Run, stage: Stage) -> list[int]:
    """The first and the last parameter side by side, where there is room, or else one."""
    if panel.parameter is not None:
        return [parameter_index(panel.parameter, run.names)]
    both, updates = sorted({0, run.size - 1}), _update_terms(run)
    writers = [_writer(run, updates, line, column) for line in updates.rule.lines for column in both]
    widest = _widest(run, stage, writers)
    return both if 2 * stage.typeface.width(widest, stage.theme.small) + 30 < stage.cell.width else [0]


def _widest(run: Run, stage: Stage, writers: list[Callable[[int], str]]) -> str:
    indices = early_indices(min(len(run) - 1, useful_span(run).on_curve), 10)
    return max(
        (writer(index) for writer in writers for index in indices),
        key=lambda text: stage.typeface.width(text, stage.theme.small),
    )


def _rule_lines(run: Run, stage: Stage) -> list[str]:
    """The rule in symbols."""
    updates, symbols = _update_terms(run), _SYMBOLS
    if run.data is not None and (run.settings.batch_size or np.inf) < len(run.data.y):
        # This is not the slope of the whole cost, which other panels show.
        symbols = symbols | {"g": "batch gradient"}

    def symbol(field: re.Match[str]) -> str:
        value = updates.terms.get(field[1])
        return short(value, 4) if isinstance(value, float) else stage.say(symbols.get(field[1], field[1][0]))

    lines = [line.rpartition(" = ")[0] for line in updates.rule.lines]
    if updates.rule.rate_formula is not None:
        lines.append(updates.rule.rate_formula)
    parts, rows = [_FIELD.sub(symbol, line) for line in lines], [""]
    for part in parts:
        longer = f"{rows[-1]};   {part}" if rows[-1] else part
        rows[-1:] = [longer] if stage.typeface.width(longer, stage.theme.small) < stage.cell.width else [rows[-1], part]
    return [row for row in rows if row]


def _writer(run: Run, updates: UpdateTerms, line: str, column: int) -> Callable[[int], str]:
    name, watched = run.names[column], max(1, useful_span(run).in_view - 1)
    fields: dict[str, Callable[[int], str]] = {"name": lambda _: name}
    for key in set(_FIELD.findall(line)) - {"name"}:
        term = updates.terms[key]
        values = np.atleast_2d(term)[:, min(column, np.shape(term)[-1] - 1) if np.ndim(term) else 0]
        bracketed = not line.endswith(f"{{{key}}}") and f"← {{{key}}}" not in line
        # A term and its new value share a format, so that one step's result is the next step's start.
        twin = updates.terms.get(key.removesuffix("1") if key.endswith("1") else f"{key}1", term)
        sizes = np.append(
            values[:watched], np.atleast_2d(twin)[:watched, column] if np.shape(twin)[1:] == (run.size,) else []
        )
        fields[key] = _field(values, sizes, bracketed, fades=not key.startswith("theta"))
    return lambda index: _FIELD.sub(lambda field: fields[field[1]](index), line)


def _field(values: Array, sizes: Array, bracketed: bool, *, fades: bool) -> Callable[[int], str]:
    if (values == values[0]).all():
        constant = short(values[0], 6)
        return lambda _: f"({constant})" if bracketed and values[0] < 0 else constant
    fixed_width = FixedWidth.of(sizes[np.argsort(np.abs(sizes))], 4, follow_to_zero=fades)

    def text(index: int) -> str:
        number = fixed_width(values[index])
        digits = number.lstrip(DIGIT_SPACE + SIGN_SPACE)
        if bracketed and (digits.startswith(MINUS) or "e" in digits):
            return f"{number[: len(number) - len(digits)]}({digits})"
        if bracketed and fixed_width.signed:
            return 2 * BRACKET_SPACE + number
        return number

    return text
