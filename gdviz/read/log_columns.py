"""Records in a log that is a table, such as a Keras CSVLogger file."""

import re
from collections.abc import Sequence

from gdviz.base.errors import GdvizError
from gdviz.base.log_labels import HELD_OUT, assign_roles, meaning
from gdviz.read.column import Column, Sheet
from gdviz.read.log_printed import Series
from gdviz.read.log_values import VALUE, unwrap
from gdviz.read.source import quote

EXAMPLE = "--columns step,W,b,cost (_ skips a column)"
_PHASE = re.compile(rf"\W*({HELD_OUT})(?![a-z])", re.IGNORECASE)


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
    cost = assign_roles(series).cost
    return series | _by_phase(sheet, cost, series[cost]) if cost else series


def _by_phase(sheet: Sheet, cost: str, texts: list[str]) -> Series:
    """Where a column marks some rows as "val" or "test", give each phase's costs a label."""
    for column in (c for c in sheet.columns if not c.is_numeric):
        labels = [f"{phase[1]}_{cost}".lower() if phase else cost for phase in map(_PHASE.match, column.cells)]
        if len(set(labels)) > 1:
            rows = list(zip(labels, texts, strict=True))
            return {label: [text if own == label else "" for own, text in rows] for label in {cost, *labels}}
    return {}


def _spellings(sheet: Sheet, column: Column) -> list[str]:
    if column.is_numeric:
        return sheet.spellings(column)
    cells = (unwrap(cell).strip() for cell in column.cells)
    return [cell if re.fullmatch(VALUE, cell) else "" for cell in cells]
