"""A table of data points: CSV, TSV, white-space-separated text or .xlsx."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdviz.errors import GdvizError
from gdviz.files import PathLike
from gdviz.messages import warn
from gdviz.read.cells import is_missing, is_missing_label
from gdviz.read.choose import choose_columns
from gdviz.read.column import Column, Sheet
from gdviz.read.sheet import read_sheet
from gdviz.read.source import load, name_of, quote, some_lines

_LONGEST_LABEL = 200


@dataclass(frozen=True)
class Table:
    x: np.ndarray  # float64, shape (n, d)
    y: np.ndarray  # shape (n,): float64, or str for class labels in words
    x_names: tuple[str, ...]
    y_name: str
    skipped: int  # Rows left out for a missing value.
    has_header: bool


def read_table(
    source: PathLike,
    *,
    x: str | int | Sequence[str | int] | None = None,
    y: str | int | None = None,
    labels: bool = False,
) -> Table:
    """Read the x and y columns of a file, or of standard input for "-".

    `x` and `y` take names in any letter case or numbers counted from 1, with commas between several.
    With `labels`, y may be a column of class names.
    """
    name = name_of(source)
    sheet = read_sheet(load(source), name)
    x_columns, y_column = choose_columns(sheet, x, y, labels)
    inputs = np.column_stack([sheet.values(column) for column in x_columns])
    targets = sheet.values(y_column) if y_column.is_numeric else _class_names(sheet, y_column)
    present = np.column_stack([np.isfinite(inputs), np.isfinite(targets) if y_column.is_numeric else targets != ""])
    keep = np.asarray(present.all(axis=1))
    skipped = _report_skipped(sheet, [*x_columns, y_column], present)
    if y_column.is_numeric and _ends_with_total(sheet, np.column_stack([inputs, targets])):
        keep[-1] = False
    defaults = ["x"] if len(x_columns) == 1 else [f"x{i + 1}" for i in range(len(x_columns))]
    x_names = tuple(column.name or default for column, default in zip(x_columns, defaults, strict=True))
    return Table(inputs[keep], targets[keep], x_names, y_column.name or "y", skipped, sheet.has_header)


def _class_names(sheet: Sheet, column: Column) -> np.ndarray:
    """Empty where missing. "Yes" and "yes " are one class, spelled as it first appears."""
    spellings: dict[str, str] = {}
    names = {}
    for cell in dict.fromkeys(column.cells):
        key = cell.strip().casefold()
        # A NumPy string array gives every row the room of the longest.
        if len(key) > _LONGEST_LABEL:
            raise GdvizError(f"{sheet.name}: {column.title} holds long text, not class names. Choose another --y.")
        names[cell] = "" if is_missing_label(key) else spellings.setdefault(key, cell.strip())
    return np.array([names[cell] for cell in column.cells], dtype=str)


def _report_skipped(sheet: Sheet, columns: list[Column], present: np.ndarray) -> int:
    rows = np.flatnonzero(~present.all(axis=1))
    if len(rows) == len(present):
        titles = " and ".join(column.title for column in columns)
        raise GdvizError(f"{sheet.name} has no row with a value in {titles}. Choose others with --x and --y.")
    if len(rows):
        gaps = (columns[j].cells[i] for i, j in np.argwhere(~present))
        odd = next((f" or unusable value such as {quote(cell)}" for cell in gaps if not is_missing(cell)), " value")
        lines = some_lines([sheet.lines[row] for row in rows[:6]])
        warn(f"{sheet.name}: skipped {len(rows):,} of {len(present):,} rows for a missing{odd} ({lines}).")
    return len(rows)


def _ends_with_total(sheet: Sheet, values: np.ndarray) -> bool:
    """A row of sums with no label. It is surely no data point if it also lacks a cell that all others have."""
    with np.errstate(all="ignore"):
        sums = np.nansum(values[:-1], axis=0)
        if len(values) < 3 or not sums.all() or not np.allclose(sums, values[-1], rtol=1e-6, atol=0):
            return False
    place = f"{sheet.name}: line {sheet.lines[-1]} is the sum of the rows above it"
    if any(not column.cells[-1].strip() and all(column.cells[:-1]) for column in sheet.columns):
        warn(f"{place}, and is ignored.")
        return True
    if len(values) > 4:  # Short runs such as 0, 1, 2, 3 add up by chance.
        warn(f"{place}, and is read as data. If it is a total, remove it or label it Total.")
    return False
