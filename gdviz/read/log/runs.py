"""Several runs in one file: the columns that tell them apart, and the places where one ends and the next starts."""

import re

import numpy as np

from gdviz.base.arrays import Array
from gdviz.read.column import Column
from gdviz.read.log.names import RUN, is_loss, kind_of, words
from gdviz.read.log.series import COARSEST_FIRST, Series, is_shuffled


def run_columns(
    candidates: list[Column], within: list[Column], counters: dict[str, Column], counts: list[Array]
) -> list[Column]:
    """The columns that tell runs apart: those named for it, and those without which a step would come twice.

    `within` are the columns that tell one run's rows apart, beside the counters.
    """
    runs = [column for column in candidates if is_named_for_runs(column) and has_groups(column)]
    if not counts or any((np.diff(numbers) > 0).all() for numbers in counts):
        return runs
    steps = list(zip(*np.nan_to_num(counts, nan=-1).tolist(), strict=True))

    def repeats(columns: list[Column]) -> int:
        return len(steps) - len(set(zip(steps, *(column.cells for column in within + columns), strict=True)))

    left = repeats(runs)
    for column in candidates:
        if left and _is_a_setting(column, counters, steps) and (fewer := repeats([*runs, column])) < left:
            runs.append(column)
            left = fewer
    return runs


def run_name(column: Column, row: int) -> str:
    cell = column.cells[row].strip()
    return f"{column.name} {cell}" if column.is_numeric else cell


def is_named_for_runs(column: Column) -> bool:
    return re.fullmatch(RUN, column.name, re.IGNORECASE) is not None


def has_groups(column: Column) -> bool:
    return 1 < len(set(column.cells)) <= len(column.cells) / 2


def _is_a_setting(column: Column, counters: dict[str, Column], steps: list[tuple[float, ...]]) -> bool:
    """True for a column such as the optimizer or the rate, and false for a metric that takes few values."""
    if kind_of(column.name) or is_loss(column.name) or not has_groups(column):
        return False
    if list(counters) == ["epoch"] and _counts_batches(column, counters["epoch"]):
        return False
    starts: dict[str, tuple[float, ...]] = {}
    for cell, step in zip(column.cells, steps, strict=True):
        starts[cell] = min(starts.get(cell, step), step)
    return len(set(starts.values())) == 1  # Every run starts at the same step.


def _counts_batches(column: Column, epoch: Column) -> bool:
    """True for whole numbers after the epoch that mostly go up from one row to the next."""
    if column.position < epoch.position or column.plain is None or "size" in words(column.name):
        return False
    return bool((column.plain == np.round(column.plain)).all() and (np.diff(column.plain) > 0).mean() >= 0.5)


def split_at_fresh_starts(run: list[Series], cost: Series) -> list[list[Series]]:
    """Split a log where training starts afresh: the count goes back to its start, and so does the cost."""
    if cost.values.ndim > 1:
        return [run]
    restarts = _restarts(cost)
    fresh, first = [], 0
    for number, restart in enumerate(restarts):
        latter_half = cost.values[((restarts[number - 1] if number else 0) + restart) // 2 : restart]
        if _is_back_at_start(cost.values[first], latter_half, cost.values[restart]):
            fresh.append(number)
            first = restart
    if not fresh:
        return [run]
    parts: list[list[Series]] = [[] for _ in range(len(fresh) + 1)]
    for series in run:
        own = _restarts(series)
        cuts = own[fresh] if len(own) == len(restarts) else np.searchsorted(series.places, cost.places[restarts[fresh]])
        for part, rows in zip(parts, np.split(np.arange(len(series)), cuts), strict=True):
            part.append(series.take(rows))
    return parts


def _restarts(series: Series) -> Array:
    """The values at which the coarsest count goes back to where it began. Batches do so within one run."""
    numbers = next((count for unit in COARSEST_FIRST[:-1] if (count := series.full_count(unit)) is not None), None)
    if numbers is None:
        return np.zeros(0, int)
    restarts = np.flatnonzero((np.diff(numbers) < 0) & (numbers[1:] <= numbers[0])) + 1
    return restarts[:0] if len(restarts) and is_shuffled(numbers) else restarts


def _is_back_at_start(start: float, latest: Array, now: float) -> bool:
    if not np.isfinite(latest).all():
        return bool(np.isfinite(now))  # Nothing goes on from a run that blew up.
    has_left_the_noise = abs(latest[-1] - start) > np.ptp(latest)
    return bool(has_left_the_noise and abs(now - start) < abs(now - latest[-1]))
