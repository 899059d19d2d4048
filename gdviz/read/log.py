"""The log of a training that has already happened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from gdviz.base import limits
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike
from gdviz.base.log_labels import assign_roles
from gdviz.read.cells import decimal_mark
from gdviz.read.grid import SAMPLE
from gdviz.read.log_columns import EXAMPLE, column_series, parse_names
from gdviz.read.log_printed import Series, labelled_series, positional_series
from gdviz.read.log_steps import choose_counter, count_steps, place_tests
from gdviz.read.log_values import spell_all, unwrap
from gdviz.read.sheet import read_sheet
from gdviz.read.source import load, name_of, report_skipped


@dataclass(frozen=True)
class Log:
    steps: np.ndarray  # int64, strictly increasing
    params: dict[str, np.ndarray]  # Under the log's own names, weights first and bias last. Shape (n,) or (n, k).
    cost: np.ndarray | None  # None when the log has weights alone.
    test_cost: np.ndarray | None  # NaN where it was not measured.
    unit: str  # "epoch", "step" or "iteration"


def read_log(
    source: PathLike,
    *,
    columns: str | Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> Log:
    """`columns` names the columns of a log without labels, as in "step,W,b,cost". `_` skips one."""
    name, mark = name_of(source), decimal_mark(decimal)
    names = None if columns is None else parse_names(columns)
    content = load(source)
    if not isinstance(content, bytes) and sheet is None:
        text = unwrap("\n".join(content))
        series = positional_series(text, names) if names else labelled_series(text)
        records = max(map(len, series.values()), default=0)
        # One labelled line beside rows of numbers is a remark on a table.
        if records > 1 or (records and len(re.findall(r'(?m)^[ \t"|]*\d', text)) < 2):
            return _assemble(series, None, name, mark)
        mentioned = assign_roles(re.split(r"[\s,;|]+", " ".join(content[:SAMPLE])))
        if not (names or mentioned.cost or mentioned.params):
            raise _nothing_to_draw(name)
    table = read_sheet(content, name, mark, sheet)
    return _assemble(column_series(table, names), table.lines, name, mark)


def _nothing_to_draw(name: str) -> GdvizError:
    return GdvizError(
        f"{name} has no cost or weights that gdviz recognises. "
        f"Log lines such as 'step 10 loss=0.5 W=0.4 b=0.1', or name unlabelled values, as in {EXAMPLE}."
    )


def _assemble(series: Series, lines: Sequence[int] | None, name: str, mark: str | None) -> Log:
    series = {label: spell_all(texts, name, mark) for label, texts in series.items() if any(texts)}
    # Of two labels for one quantity, such as loss and a closing train_loss, the one with fewer gaps wins.
    roles = assign_roles(sorted(series, key=lambda label: series[label].count("")))
    needed = ([roles.cost] if roles.cost else []) + roles.params
    if not needed:
        raise _nothing_to_draw(name)
    count = len(series[needed[0]])
    limits.require_within(count, limits.SNAPSHOTS, f"records in {name}", "Log less often.")

    tested = [row for row, text in enumerate(series[roles.test]) if text] if roles.test else []
    # A record with a test cost and no training cost is validation on a row of its own.
    rows = sorted(set(range(count)) - {row for row in tested if not series[needed[0]][row]})
    counter = choose_counter({unit: [series[label][row] for row in rows] for unit, label in roles.counters.items()})
    unit = "step" if counter in (None, "batch") else str(counter)
    wanted = needed + ([roles.counters[counter]] if counter else [])
    with_gaps = [label for label in wanted if "" in series[label]]
    gaps = {row: label for row in rows for label in with_gaps if not series[label][row]}
    places = [lines[row] if lines else row + 1 for row in gaps]
    report_skipped(name, places, len(rows), " or ".join(sorted(set(gaps.values()))), "line" if lines else "record")
    rows = [row for row in rows if row not in gaps]

    def numbers(label: str, rows: Sequence[int]) -> np.ndarray:
        texts = [series[label][row] or "nan" for row in rows]
        sizes = set(map(str.count, map(str.strip, texts), repeat(" ")))
        if len(sizes) > 1 or (any(sizes) and label not in roles.params):
            raise GdvizError(f"{name}: {label} changes its length, or has several numbers. Log one number for it.")
        values = np.fromiter(map(float, " ".join(texts).split()), float)
        return values.reshape(len(rows), -1) if any(sizes) else values

    logged = numbers(roles.counters[counter], range(count)) if counter else np.full(count, np.nan)
    values = {label: numbers(label, rows) for label in needed}
    counts = logged[rows] if counter else np.arange(len(rows))
    keep, steps = count_steps(counts, np.column_stack(list(values.values())), unit, name)
    kept = [rows[i] for i in keep]

    params = {label: values[label][keep] for label in roles.params}
    cost = test_cost = None
    if roles.cost and not np.isnan(values[roles.cost]).all():
        cost = values[roles.cost][keep]
    elif not params:
        raise GdvizError(f"{name}: every cost is NaN. Check the data for gaps, lower the rate, and train again.")
    if roles.test and not np.isnan(tests := numbers(roles.test, tested)).all():
        test_cost = place_tests(tests, np.array(tested), logged, np.array(kept), name)
    return Log(steps, params, cost, test_cost, unit)
