"""Records in a log that is a table, such as a Keras CSVLogger file."""

import re
from collections.abc import Sequence

from gdviz.errors import GdvizError
from gdviz.read.column import Column, Sheet
from gdviz.read.log_labels import HELD_OUT, assign_roles, meaning
from gdviz.read.log_printed import Series
from gdviz.read.log_values import VALUE, unwrap
from gdviz.read.source import quote

EXAMPLE = "--columns step,W,b,cost (_ skips a column)"
_PHASE = re.compile(rf"\s*(?:{HELD_OUT}|train|training)\s*", re.IGNORECASE)


def parse_names(columns: str | Sequence[str]) -> list[str]:
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else map(str, columns))]
    seen = set()
    for name in names:
        if name != "_" and (meaning(name) is None or meaning(name) in seen):
            raise GdvizError(
                f"--columns: {quote(name)} is unknown, or given twice. "
                "Use step, epoch, iteration, cost, test_cost, W (or W1, W2, ...), b, or _ to skip a column."
            )
        seen.add(meaning(name))
    return names


def column_series(sheet: Sheet, names: list[str] | None) -> Series:
    if names and len(names) != len(sheet.columns):
        raise GdvizError(
            f"--columns has {len(names)} names, but {sheet.name} has {len(sheet.columns)} columns. "
            "Give one for each, with _ for a column to skip."
        )
    series: Series = {}
    for name, column in zip(names or [column.name for column in sheet.columns], sheet.columns, strict=True):
        if meaning(name):
            texts = _spellings(sheet, column)
            if names and not any(texts):
                raise GdvizError(f"{sheet.name} has no numbers in {column.title}. In --columns, name each number.")
            if any(meaning(other) == meaning(name) and series[other].count("") == texts.count("") for other in series):
                raise GdvizError(f"{sheet.name} has two columns for the same quantity. Choose with {EXAMPLE}.")
            series[name] = texts
    for column in sheet.columns:
        if all(map(_PHASE.fullmatch, column.cells)) and (cost := assign_roles(series).cost):
            series |= _by_phase(cost, series[cost], column)
    return series


def _by_phase(cost: str, texts: list[str], phases: Column) -> Series:
    """A column of "train" and "val" says whose cost each row holds. Give each phase a column of its own."""
    labels = [cost if "train" in phase.lower() else f"{phase}_{cost}" for phase in phases.cells]
    rows = list(zip(labels, texts, strict=True))
    return {label: [text if own == label else "" for own, text in rows] for label in {cost, *labels}}


def _spellings(sheet: Sheet, column: Column) -> list[str]:
    if column.is_numeric:
        return sheet.spellings(column)
    cells = (unwrap(cell).strip() for cell in column.cells)
    return [cell if re.fullmatch(VALUE, cell) else "" for cell in cells]
