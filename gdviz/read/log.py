"""The log of a training that has already happened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdviz import limits
from gdviz.errors import GdvizError
from gdviz.files import PathLike
from gdviz.messages import warn
from gdviz.read.log_columns import EXAMPLE, column_series, has_log_header, parse_names
from gdviz.read.log_labels import assign_roles
from gdviz.read.log_printed import Series, labelled_series, positional_values
from gdviz.read.log_steps import choose_counter, count_steps
from gdviz.read.log_values import half_last_place, unwrap
from gdviz.read.sheet import read_sheet
from gdviz.read.source import load, name_of, some_lines


@dataclass(frozen=True)
class Log:
    steps: np.ndarray  # int64, strictly increasing
    params: dict[str, np.ndarray]  # Under the log's own names, weights first and bias last. Shape (n,) or (n, k).
    cost: np.ndarray | None  # None when the log has weights alone.
    test_cost: np.ndarray | None  # NaN where it was not measured.
    unit: str  # "epoch", "step" or "iteration"
    rounding: dict[str, np.ndarray]  # Half a unit in the last printed place, for "cost" and each parameter.


def read_log(source: PathLike, *, columns: str | Sequence[str] | None = None) -> Log:
    """Read a CSVLogger file, a table of steps, or printed output, from a file or from standard input for "-".

    `columns` names the columns of a log without labels, as in "step,W,b,cost". `_` skips one.
    """
    name = name_of(source)
    names = None if columns is None else parse_names(columns)
    content = load(source)
    if not isinstance(content, bytes) and not has_log_header(content):
        text = unwrap("\n".join(content))
        if names is None:
            series = labelled_series(text, name)
            if series:
                return _assemble(series, None, name)
            if not any(line.lstrip(' \t"|[(-')[:1].isdigit() for line in text.split("\n")):
                raise _nothing_to_draw(name)
            if "[" in text:
                raise GdvizError(f"{name} has unlabelled values. Name them, as in {EXAMPLE}.")
        elif rows := positional_values(text, len(names), name):
            return _assemble({label: [row[i] for row in rows] for i, label in enumerate(names)}, None, name)
    sheet = read_sheet(content, name)
    return _assemble(column_series(sheet, names), sheet.lines, name)


def _nothing_to_draw(name: str) -> GdvizError:
    return GdvizError(
        f"{name} has no cost or weights that gdviz recognises. "
        f"Log lines such as 'step 10 loss=0.5 W=0.4 b=0.1', or name the values, as in {EXAMPLE}."
    )


def _assemble(series: Series, lines: Sequence[int] | None, name: str) -> Log:
    series = {label: texts for label, texts in series.items() if any(texts)}
    roles = assign_roles(series)
    needed = ([roles.cost] if roles.cost else []) + roles.params
    if not needed:
        raise _nothing_to_draw(name)
    limits.require_within(len(series[needed[0]]), limits.SNAPSHOTS, f"records in {name}", "Log less often.")
    counter = choose_counter({unit: series[label] for unit, label in roles.counters.items()})
    unit = "step" if counter in (None, "batch") else str(counter)
    rows = _complete_rows(series, needed + ([roles.counters[counter]] if counter else []), lines, name)

    def numbers(label: str) -> tuple[np.ndarray, list[str]]:
        texts = [series[label][row] or "nan" for row in rows]
        if len({len(text.split()) for text in texts}) > 1:
            raise GdvizError(f"{name}: {label} changes its length from record to record. Keep one training in a log.")
        flat = " ".join(texts).split()
        values = np.array(flat, dtype=np.float64)
        return values if len(flat) == len(rows) else values.reshape(len(rows), -1), flat

    values, rounding = {}, {}
    for label in needed:
        key = "cost" if label == roles.cost else label
        values[key], printed = numbers(label)
        rounding[key] = np.array([half_last_place(text) for text in printed]).reshape(values[key].shape)
    test = numbers(roles.test)[0] if roles.test else np.full(len(rows), np.nan)
    if test.ndim > 1 or values.get("cost", test).ndim > 1:
        raise GdvizError(f"{name} has several numbers for one cost. Log their mean or their sum.")
    logged = numbers(roles.counters[counter])[0] if counter else np.arange(len(rows))
    keep, steps = count_steps(logged, [*values.values(), test], unit, name)

    params = {label: values[label][keep] for label in roles.params}
    cost = values["cost"][keep] if roles.cost else None
    if cost is not None and np.isnan(cost).all():
        if not params:
            raise GdvizError(f"{name}: every cost is NaN. Check the data for gaps, lower the rate, and train again.")
        cost = None
        del rounding["cost"]
    test_cost = None if np.isnan(test[keep]).all() else test[keep]
    return Log(steps, params, cost, test_cost, unit, {key: halves[keep] for key, halves in rounding.items()})


def _complete_rows(series: Series, labels: list[str], lines: Sequence[int] | None, name: str) -> list[int]:
    complete = [all(texts) for texts in zip(*(series[label] for label in labels), strict=True)]
    rows = [row for row, is_complete in enumerate(complete) if is_complete]
    if not rows:
        raise GdvizError(f"{name} has no record with all of {', '.join(labels)}. Log them together at each step.")
    if len(rows) < len(complete):
        gaps = [row for row, is_complete in enumerate(complete) if not is_complete]
        where = f"({some_lines([lines[row] for row in gaps[:6]])})" if lines else f"(first: record {gaps[0] + 1})"
        lacking = " or ".join(label for label in labels if not all(series[label]))
        warn(f"{name}: skipped {len(gaps):,} of {len(complete):,} records for a missing {lacking} {where}.")
    return rows
