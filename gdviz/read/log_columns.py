"""Records in a log that is a table, such as a Keras CSVLogger file."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from gdviz.errors import GdvizError
from gdviz.read.column import Column, Sheet
from gdviz.read.grid import SAMPLE
from gdviz.read.log_labels import assign_roles, meaning
from gdviz.read.log_printed import Series
from gdviz.read.log_values import VALUE, spell, unwrap
from gdviz.read.source import quote

EXAMPLE = "--columns step,W,b,cost (_ skips a column)"
_VALUE = re.compile(VALUE)


def parse_names(columns: str | Sequence[str]) -> list[str]:
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else map(str, columns))]
    used = [name for name in names if name != "_"]
    for name in used:
        if meaning(name) is None:
            raise GdvizError(
                f"--columns: unknown name {quote(name)}. "
                "Use step, epoch, iteration, cost, test_cost, W (or W1, W2, ...), b, or _ to skip a column."
            )
    if len(set(map(meaning, used))) < len(used):
        raise GdvizError("--columns gives one name twice. Number several weights W1, W2, and skip a column with _.")
    return names


def has_log_header(lines: list[str]) -> bool:
    """Whether a line of names, one of them a cost or a weight, stands above rows of numbers."""
    sample = (line for line in islice(filter(str.strip, lines), SAMPLE) if re.search(r"\w", line))
    for line, following in pairwise(sample):
        cells = [cell.strip("\"'# ") for cell in re.split(r"[,;\t|]" if re.search(r"[,;\t|]", line) else " ", line)]
        roles = assign_roles(cells)
        labelled = re.search(r"[:=]\s*[-\[\d]|\s[-\d]", line) or re.search(r"[a-z]\s*[:=]", following)
        if (roles.cost or roles.params) and not labelled and re.search(r"\d", following):
            return True
    return False


def column_series(sheet: Sheet, names: list[str] | None) -> Series:
    if names is None:
        if not sheet.has_header:
            raise GdvizError(f"{sheet.name} has {len(sheet.columns)} unlabelled columns. Name them, as in {EXAMPLE}.")
        names = [column.name for column in sheet.columns]
        known = [found for found in map(meaning, names) if found]
        if len(set(known)) < len(known):
            raise GdvizError(f"{sheet.name} has two columns for the same quantity. Choose with {EXAMPLE}.")
    elif len(names) != len(sheet.columns):
        raise GdvizError(
            f"--columns has {len(names)} names, but {sheet.name} has {len(sheet.columns)} columns. "
            "Give one for each, with _ for a column to skip."
        )
    named = zip(names, sheet.columns, strict=True)
    return {name: _spellings(sheet, column) for name, column in named if meaning(name)}


def _spellings(sheet: Sheet, column: Column) -> list[str]:
    if column.is_numeric:
        return sheet.spellings(column)
    cells = (unwrap(cell).strip() for cell in column.cells)
    return [spell(cell, sheet.name) if _VALUE.fullmatch(cell) else "" for cell in cells]
