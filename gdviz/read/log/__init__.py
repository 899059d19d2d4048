"""The log of a training that has already happened, read in two steps.

First the file becomes named series (`series.py`). Each kind of file has its source: `table.py`, `structured.py` for
JSON, `notebook.py`, and `printed.py`. Then `choose.py` picks the cost, the test cost and the weights of one run,
`steps.py` numbers the cost's values, and `align.py` sets the others beside them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike
from gdviz.base.messages import warn
from gdviz.read.cells import decimal_mark
from gdviz.read.grid import SAMPLE
from gdviz.read.log.align import tests_beside, weights_beside
from gdviz.read.log.choose import Choice, can_be_drawn, choose_series, nothing_to_draw
from gdviz.read.log.names import is_loss
from gdviz.read.log.notebook import is_notebook, notebook_series
from gdviz.read.log.printed import positional_series, printed_series
from gdviz.read.log.series import Series, counted, listing
from gdviz.read.log.steps import counts_from, number_steps, with_own_counter
from gdviz.read.log.structured import json_series, parse_json
from gdviz.read.log.table import is_key_value_header, parse_names, table_series, with_names
from gdviz.read.sheet import read_sheet
from gdviz.read.source import load, name_of, report_skipped, some_lines

_LINES_ABOVE_A_HEADER = 10
_ROW_OF_NUMBERS = re.compile(r"""(?:^ ?|[,;|\t] ?|  )["']* ?[-+\[]?\d[-+\d.e]*[\]"']*(?:$|[,;|\s])""")


@dataclass(frozen=True)
class Log:
    steps: Array  # int64, strictly increasing
    params: dict[str, Array]  # Under the log's own names, weights first and bias last. Shape (n,) or (n, k).
    cost: Array | None  # None when the log has weights alone.
    test_cost: Array | None  # NaN where it was not measured.
    unit: str  # Such as "epoch" or "step".


def read_log(
    source: PathLike,
    *,
    metric: str | None = None,
    columns: str | Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    needs_weights: bool = False,
) -> Log:
    """With `needs_weights`, weights are kept even where most of the costs must go for lack of them."""
    name = name_of(source)
    require(metric is None or isinstance(metric, str), 'Give metric= the name of one series, such as "val_loss".')
    names = None if columns is None else parse_names(columns)
    with np.errstate(invalid="ignore", over="ignore"):  # A log may hold any number, and infinity too.
        found = _find_series(load(source), name, metric, names, decimal_mark(decimal), sheet)
        return _assemble(choose_series(found, metric, name), needs_weights, name)


def _find_series(
    content: list[str] | bytes,
    name: str,
    metric: str | None,
    names: list[str] | None,
    mark: str | None,
    sheet: str | int | None,
) -> list[Series]:
    """The content decides which kind of file it is."""
    if isinstance(content, list) and sheet is None:
        document = None if names else parse_json(content, name)
        if document is not None:
            return notebook_series(document, name, mark) if is_notebook(document) else json_series(document, name)
        if names and (found := positional_series("\n".join(content), names, name, mark)):
            return found
        if not names and (found := _unless_a_table(content, name, metric, mark)):
            return found
    table = read_sheet(content, name, mark, sheet)
    return table_series(with_names(table, names) if names else table)


def _unless_a_table(lines: list[str], name: str, metric: str | None, mark: str | None) -> list[Series]:
    """The series of printed output, and nothing for a table."""
    sample = list(islice(filter(str.strip, lines), SAMPLE))
    # The rows of a key/value table would pass for labelled values.
    if any(map(is_key_value_header, sample[:_LINES_ABOVE_A_HEADER])):
        return []
    found = printed_series("\n".join(lines), name, mark)
    records = max((len(series) for series in found if can_be_drawn(series, metric)), default=0)
    rows = sum(_ROW_OF_NUMBERS.search(line) is not None for line in sample)
    # One labelled line beside rows of numbers is a remark on a table.
    if records > 1 or (records and rows < 2):
        return found
    if rows and (2 * rows >= len(sample) or max(map(len, found), default=0) < 2):
        return []
    if metric is None or not found:
        raise nothing_to_draw(found, name)
    return found


def _assemble(choice: Choice, needs_weights: bool, name: str) -> Log:
    cost, test, params = choice.cost, choice.test, choice.params
    for series in (cost, test, *params):
        if series is not None:
            require(not series.fault, series.fault)
            is_one_number = series in params or series.values.ndim == 1
            require(is_one_number, f"{name}: {series.name} has several numbers. Log one number for it.")
    lead = params[0] if cost is None else cost
    limits.require_within(len(lead), limits.SNAPSHOTS, f"records in {name}", "Log less often.")
    _report_gaps(lead, choice, name)

    lead, counter = with_own_counter(lead, choice.others, name)
    if counter is not None and test is not None:
        test = replace(test, counts=test.counts | {"step": counts_from(counter, test)})
    steps = number_steps(lead, name)
    lead = lead.take(steps.kept)
    weights, has_weights = _weights(lead, params, steps.unit, needs_weights, name)
    lead = lead.take(has_weights)

    has_cost = cost is not None and not np.isnan(lead.values).all()
    if not (has_cost or weights):
        raise GdvizError(f"{name}: every cost is NaN. Check the data for gaps, lower the rate, and train again.")
    test_cost = None if test is None else tests_beside(lead, test, steps.unit, name)
    unit = steps.unit if counter is None or len(counter.label) < 3 else counter.label.lower().removesuffix(" count")
    return Log(steps.numbers[has_weights], weights, lead.values if has_cost else None, test_cost, unit)


def _report_gaps(lead: Series, choice: Choice, name: str) -> None:
    """Count the rows that lack the cost, unless they are there for another loss."""
    gaps = lead.gaps
    for series in (choice.test, *choice.others) if len(gaps) else ():
        if series is not None and is_loss(series.label) and not np.isin(series.places, lead.places).all():
            gaps = np.setdiff1d(gaps, series.places)
    report_skipped(name, gaps.tolist(), len(lead) + len(gaps), lead.name, lead.place_name)


def _weights(
    lead: Series, params: list[Series], unit: str, needs_weights: bool, name: str
) -> tuple[dict[str, Array], Array]:
    """The weights by name, and which of the `lead`'s values have all of them."""
    everywhere = np.ones(len(lead), bool)
    if not params:
        return {}, everywhere
    beside = [weights_beside(lead, series, unit) for series in params]
    complete = np.min(beside, axis=0) >= 0
    kept, names = int(complete.sum()), listing((series.label for series in params), 8)
    if 2 * kept < len(lead) and not (needs_weights and kept > 1):
        warn(f"{name}: left out {names}, which only {kept:,} of {len(lead):,} records have. --data draws those alone.")
        return {}, everywhere
    if kept < len(lead):
        places = some_lines(lead.places[~complete].tolist(), lead.place_name)
        warn(f"{name}: skipped {len(lead) - kept:,} of {len(lead):,} records that lack one of {names} ({places}).")
    elif (spare := max(len(np.setdiff1d(series.places, lead.gaps)) for series in params) - kept) > 0:
        warn(f"{name}: left out {counted(spare, 'value')} of {names} with no cost of the same step.")
    weights = {series.label: series.values[index[complete]] for series, index in zip(params, beside, strict=True)}
    return weights, complete
