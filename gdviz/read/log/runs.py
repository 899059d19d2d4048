"""Several runs in one file: the columns that tell them apart, and the parts that are one run after all."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from gdviz.base.arrays import Array
from gdviz.read.column import Column
from gdviz.read.log.names import RUN, is_loss, kind_of, words
from gdviz.read.log.series import COARSEST_FIRST, Series

_RATE = re.compile(r"(?:lr|learning.?rate) (\d*\.?\d+(?:e-\d+)?)", re.IGNORECASE)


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


def carries_on(earlier: Series, later: Series) -> bool:
    """True for the costs of one training in two parts, as when a job resumes under a new id or in the next cell."""
    if earlier.values.ndim > 1 or later.values.ndim > 1 or earlier.name != later.name:
        return False
    for unit in COARSEST_FIRST:
        before, after = earlier.full_count(unit), later.full_count(unit)
        if before is not None and after is not None and np.ptp(after) > 0:
            # A run that logs every 100 steps has its start at step 100.
            if after[0] > max(before.max(), np.diff(after).max()):
                return True
            break
    # Keras's CSVLogger has the rate in a column. In a sweep a lower rate starts higher, but not in a second fit.
    old, new = _RATE.fullmatch(earlier.run), _RATE.fullmatch(later.run)
    start, end, now = earlier.values[0], earlier.values[-1], later.values[0]
    return bool(old and new and float(new[1]) < float(old[1]) and abs(now - end) < abs(now - start))


def joined(parts: list[list[Series]]) -> list[Series]:
    """The series of a run's parts, end to end and under the first part's name."""
    pieces, end = defaultdict(list), 0
    for part in parts:
        shift = max(0, end - min(series.places[0] for series in part))  # Each cell of a notebook has a line 1.
        end = shift + max(series.places[-1] for series in part) + 1
        for series in part:
            moved = replace(series, places=series.places + shift, gaps=series.gaps + shift, run=parts[0][0].run)
            pieces[series.name, series.values.shape[1:]].append(moved)
    return [_end_to_end(alike) for alike in pieces.values()]


def _end_to_end(pieces: list[Series]) -> Series:
    return replace(
        pieces[0],
        values=np.concatenate([piece.values for piece in pieces]),
        places=np.concatenate([piece.places for piece in pieces]),
        counts={unit: np.concatenate([piece.count(unit) for piece in pieces]) for unit in pieces[0].counts},
        gaps=np.concatenate([piece.gaps for piece in pieces]),
        fault=max(piece.fault for piece in pieces),
    )
