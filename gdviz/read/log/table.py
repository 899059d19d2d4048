"""The series in a table: one for each column, or for each key of a key/value table, and apart for each run."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError
from gdviz.base.log_labels import HELD_OUT, assign_roles, meaning
from gdviz.read.cells import is_missing
from gdviz.read.column import Column, Sheet
from gdviz.read.log.names import is_held_out, is_loss, is_phase, kind_of, label_in
from gdviz.read.log.runs import has_groups, is_named_for_runs, run_columns, run_name
from gdviz.read.log.series import Series
from gdviz.read.log.values import VALUE, to_values, unwrap
from gdviz.read.source import quote

_KEY_COLUMN = re.compile(r"key|tag|variable|(?:metric|measure)s?(?:[ _]?(?:name|key))?|name", re.IGNORECASE)
_VALUE_COLUMN = re.compile(r"(?:metric[ _]?)?values?|score", re.IGNORECASE)
_PHASE_CELL = re.compile(rf"\W*({HELD_OUT})(?![a-z])", re.IGNORECASE)
_SPREAD = ("__MIN", "__MAX")  # Weights & Biases exports these beside each curve.


@dataclass(frozen=True)
class _Numbers:
    """A column as numbers. `values` has a row for each cell, which means nothing where it is not `filled`."""

    values: Array
    filled: Array
    fault: str = ""


def parse_names(columns: str | Sequence[str]) -> list[str]:
    """The names given with `--columns`."""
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


def with_names(sheet: Sheet, names: list[str]) -> Sheet:
    """The table under the names given with `--columns`."""
    if len(names) != len(sheet.columns):
        raise GdvizError(
            f"--columns has {len(names)} names, but {sheet.name} has {len(sheet.columns)} columns. "
            "Give one for each, with _ for a column to skip."
        )
    for name, column in zip(names, sheet.columns, strict=True):
        if name != "_" and not _numbers(sheet, column).filled.any():
            raise GdvizError(f"{sheet.name} has no numbers in {column.title}. In --columns, name each number.")
        column.name = "" if name == "_" else name
    return sheet


def sheet_of(cells: dict[str, list[str]], places: Sequence[int], name: str, mark: str | None = None) -> Sheet:
    """A table of columns that came from elsewhere than a table's text."""
    columns = [Column(title, position, texts) for position, (title, texts) in enumerate(cells.items(), 1)]
    return Sheet(name, columns, places, has_header=True, separator="", decimal=mark)


def is_key_value_header(line: str) -> bool:
    cells = re.findall(r"\w+", line)
    has_both = any(map(_KEY_COLUMN.fullmatch, cells)) and any(map(_VALUE_COLUMN.fullmatch, cells))
    return has_both and not re.search(r"[\d:=]", line)


def table_series(sheet: Sheet) -> list[Series]:
    counters = _counter_columns(sheet)
    counts = {unit: _count(sheet, column) for unit, column in counters.items()}
    others = [c for c in sheet.columns if kind_of(label_in(_run_and_name(c)[1])) != "counter"]
    numbers = {column: _numbers(sheet, column) for column in others if not column.name.endswith(_SPREAD)}
    texts = [column for column in numbers if not numbers[column].filled.any()]

    value = next((c for c in numbers if _VALUE_COLUMN.fullmatch(c.name) and c not in texts), None)
    key = _key_column(texts) if value else None
    phase = next((column for column in texts if column is not key and _marks_phases(column)), None)
    within = [column for column in (key, phase) if column]
    settings = [c for c in numbers if c not in (value, *within) and (c in texts or numbers[c].filled.all())]
    runs = run_columns(settings, within, counters, list(counts.values()))

    measured = [column for column in numbers if column.name and column not in texts and column not in runs]
    # The other numbers of a key/value table, such as the time, are about its values.
    measured = [value] if key and value and not any(is_loss(column.name) for column in measured) else measured
    places = np.asarray(sheet.lines)
    is_record = np.isfinite(list(counts.values())).sum(axis=0) > 0 if counts else np.ones(len(places), bool)
    found = []
    for rows in _groups(len(places), runs, key, phase):
        run = ", ".join(run_name(column, rows[0]) for column in runs)
        for column in measured:
            own_run, name = _run_and_name(column)
            name = _key(key.cells[rows[0]]) if key and column is value else name
            held_out = _phase(phase.cells[rows[0]]) if phase and not is_held_out(name) else ""
            name = f"{held_out}_{name}" if held_out else name
            filled = numbers[column].filled[rows]
            whole = Series(name, label_in(name), numbers[column].values, places, counts, own_run or run)
            # A column that is mostly empty is one that is logged now and then.
            gaps = places[rows[~filled & is_record[rows]]] if 2 * filled.sum() > len(rows) else whole.gaps
            found.append(replace(whole.take(rows[filled]), gaps=gaps, fault=numbers[column].fault))
    return [series for series in found if len(series)]


def _numbers(sheet: Sheet, column: Column) -> _Numbers:
    if column.plain is not None:
        filled = ~np.isnan(column.plain)
        # "nan" is a value, as of a run that diverged. "NA" is none.
        filled[~filled] = ["nan" in column.cells[row].lower() for row in np.flatnonzero(~filled)]
        return _Numbers(column.plain, filled)
    try:
        texts = sheet.spellings(column) if column.is_numeric else _printed_values(column)
    except GdvizError as error:
        filled = np.array([not is_missing(cell) for cell in column.cells])
        return _Numbers(np.full(len(filled), np.nan), filled, str(error))
    filled = np.array(list(map(bool, texts)))
    found, fault = to_values(list(filter(None, texts)), f"{sheet.name}: {column.title}", sheet.decimal)
    values = np.full((len(texts), *found.shape[1:]), np.nan)
    values[filled] = found
    return _Numbers(values, filled, fault)


def _printed_values(column: Column) -> list[str]:
    """The cells that hold a printed array or tensor, as bare values. Any other cell is left empty."""
    bare = {cell: unwrap(cell).strip() if "(" in cell else cell.strip() for cell in set(column.cells)}
    values = {cell: text for cell, text in bare.items() if re.fullmatch(VALUE, text)}
    return [values.get(cell, "") for cell in column.cells]


def _counter_columns(sheet: Sheet) -> dict[str, Column]:
    # A "global_step" runs on where a "step" beside it starts again with each epoch.
    columns = [column for column in sheet.columns if kind_of(label_in(column.name)) == "counter"]
    columns.sort(key=lambda column: ("global" not in column.name.lower(), column.cells.count("")))
    labels = [label_in(column.name) for column in columns]
    return {unit: columns[labels.index(label)] for unit, label in assign_roles(labels).counters.items()}


def _count(sheet: Sheet, column: Column) -> Array:
    if column.plain is None:  # As in "3/100".
        column = replace(column, cells=[re.sub(r"\s*/\s*\d+\s*$", "", c) if "/" in c else c for c in column.cells])
    numbers = _numbers(sheet, column)
    require(not numbers.fault, numbers.fault)
    require(numbers.values.ndim == 1, f"{sheet.name}: {column.title} has several numbers in a cell. Log one count.")
    return numbers.values


def _run_and_name(column: Column) -> tuple[str, str]:
    """Weights & Biases heads a column with its run and its metric: "run-a - train/loss"."""
    run, _, name = column.name.rpartition(" - ")
    return (run, name) if run and not is_phase(run) and not is_phase(name) else ("", column.name)


def _key_column(texts: list[Column]) -> Column | None:
    """The column that says what each row's value is."""
    with_losses = [column for column in texts if any(map(is_loss, set(column.cells)))]
    named = [column for column in texts if _KEY_COLUMN.fullmatch(column.name)]
    # "name" may also be the run's, so it comes last.
    named.sort(key=lambda column: (column not in with_losses, column.name.lower() == "name"))
    others = [column for column in texts if not is_named_for_runs(column) and has_groups(column)]
    return next(iter(named + with_losses + [column for column in others if not _marks_phases(column)]), None)


def _key(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip(" \t.")


def _phase(cell: str) -> str:
    """A word such as "val" for a row of held-out data, and otherwise nothing."""
    word = _PHASE_CELL.match(cell)
    return word[1].lower() if word else ""


def _marks_phases(column: Column) -> bool:
    cells = set(column.cells)
    # A run may well be called "test-2", but TensorBoard's are "train" and "validation".
    may_be_phases = not is_named_for_runs(column) or all(map(is_phase, cells))
    return may_be_phases and len(set(map(_phase, cells))) > 1


def _groups(count: int, runs: list[Column], key: Column | None, phase: Column | None) -> Iterable[Array]:
    """The rows of each run, key and phase."""
    marks = [list(map(str.strip, column.cells)) for column in runs]
    for column, mark_of in ((key, lambda cell: _key(cell).casefold()), (phase, _phase)):
        if column:
            known = {cell: mark_of(cell) for cell in set(column.cells)}
            marks.append([known[cell] for cell in column.cells])
    if not marks:
        return [np.arange(count)]
    groups = defaultdict(list)
    for row, mark in enumerate(zip(*marks, strict=True)):
        groups[mark].append(row)
    return map(np.array, groups.values())
