"""The series in a program's printed output: labelled values among other lines, and progress bars."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.read.log.bars import last_draws
from gdviz.read.log.line import Line, Name, read_lines
from gdviz.read.log.names import is_loss
from gdviz.read.log.series import COARSEST_FIRST, Series
from gdviz.read.log.table import sheet_of, table_series
from gdviz.read.log.values import VALUE, to_values, unwrap

_VALUES = re.compile(rf"(?<![\w.]){VALUE}(?!%)")


class _Record(NamedTuple):
    """What is printed about one step, on one line or several."""

    place: int  # Its first line.
    counts: dict[str, float]  # Its own, and those of the heading above it.
    run: str


class _Form(NamedTuple):
    """What the lines that come from one print statement have in common."""

    units: frozenset[str]
    bar: str
    has_fraction: bool
    wording: str


@dataclass(eq=False)
class _Printed:
    """The values that one print statement gave under one name."""

    name: Name
    form: _Form
    epoch_length: int | None
    entries: list[tuple[_Record, str]] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)

    def steps(self) -> set[tuple[float, ...]]:
        return {tuple(record.counts.values()) or (record.place,) for record, _ in self.entries}


def printed_series(text: str, name: str, mark: str | None) -> list[Series]:
    lines = last_draws(_with_phases(read_lines(text)))
    _count_by_leading_numbers(lines)
    lines = _with_counts_first(lines)
    # "Trial 7" at the start of each line counts the steps, and names no run.
    has_runs = 2 * len({line.run for line in lines}) <= sum(line.has_loss for line in lines if line.values)
    # Nor does "lr=0.1" before the count, if it changes from line to line.
    settings = [line.wording for line in lines if "=" in line.wording]
    passing = set(settings) if 2 * len(set(settings)) > len(settings) else set()
    statements: dict[tuple[str, Name, _Form], _Printed] = {}
    without_loss = defaultdict(list)
    for record, line in _in_records(lines, has_runs):
        form = _Form(
            frozenset(line.counts), line.bar, line.has_fraction, "" if line.wording in passing else line.wording
        )
        if line.counts and not line.has_loss:
            without_loss[record.run, form].append(record)
        for label, value in line.values.items():
            key = (record.run, label, form)
            if key not in statements:
                statements[key] = _Printed(label, form, line.epoch_length)
            statements[key].entries.append((record, value))

    curves = _joined(list(statements.values()))
    for curve in curves:
        blank = without_loss[curve.entries[0][0].run, curve.form]
        if 0 < len(blank) < len(curve.entries):  # As in "step 7 loss None". With more, they are another statement's.
            steps = curve.steps()
            curve.gaps = [record.place for record in blank if tuple(record.counts.values()) not in steps]
    looped = [entry[0].place for curve in curves if len(curve.entries) > 1 for entry in curve.entries]
    loop = range(min(looped), max(looped) + 1) if looped else None
    return [_series(curve, title, loop, name, mark) for curve, title in zip(curves, _titles(curves), strict=True)]


def positional_series(text: str, names: list[str], name: str, mark: str | None) -> list[Series]:
    """For `--columns`: the commonest kind of line with a value for each name. Nothing for a plain table."""
    found: dict[str, dict[int, list[str]]] = defaultdict(dict)
    lines = unwrap(text).split("\n")
    for number, line in enumerate(lines, 1):
        values = _VALUES.findall(line)
        # A closing _ skips the rest of a line, unless a date or a time leaves it unclear what counts as one value.
        has_rest = names[-1] == "_" and len(values) > len(names) and not re.search(r"\d[-:]\d", line)
        if (len(values) == len(names) or has_rest) and not re.search(r";|\d,[-\d]", line):
            found["".join(_VALUES.sub("", line).split())][number] = values
    form = max(found, key=lambda form: len(found[form]), default="")
    rows = found[form]
    numbered = sum(bool(re.match(r"\s*[-+.\d]+[\s,;|]+[-+.\d]", line)) for line in lines)
    is_table = not form.strip(',|"') or numbered > len(rows)
    if is_table and not any("[" in value for row in rows.values() for value in row):
        return []
    cells = {title: [row[i] for row in rows.values()] for i, title in enumerate(names) if title != "_"}
    return table_series(sheet_of(cells, list(rows), name, mark))


def _with_phases(lines: Iterable[Line]) -> Iterator[Line]:
    """A heading such as "Test results:" holds up to the next loss, or until the training goes on."""
    phase = ""
    counts: dict[str, float] = {}
    for line in lines:
        if line.counts:
            phase = phase if line.counts.items() <= counts.items() else ""
            counts = line.counts
        if line.announces is not None:
            phase = line.announces
        elif phase:
            if not line.states_phase and line.bar != "keras":
                line.values = {name.held_out(phase): value for name, value in line.values.items()}
            phase = "" if line.has_loss else phase
        yield line


def _count_by_leading_numbers(lines: list[Line]) -> None:
    if sum(bool(line.counts) for line in lines) < 2 and len({line.leading for line in lines} - {None}) > 1:
        for line in lines:
            line.counts = {} if line.leading is None else {"step": line.leading}


def _with_counts_first(lines: list[Line]) -> list[Line]:
    """Where each count comes below its values, as "Epoch 1 done" does, move it above them."""
    ends = [row for row, line in enumerate(lines) if line.counts]
    if len(ends) < 2 or any(lines[row].has_loss for row in ends) or lines[ends[-1]].counts == lines[ends[-2]].counts:
        return lines
    blocks = [lines[start + 1 : end] for start, end in pairwise([-1, *ends, len(lines)])]
    first, second, last = (
        {name for line in blocks[i] for name in line.values if is_loss(name.label)} for i in (0, 1, -1)
    )
    if not first or first != second or not first.isdisjoint(last):
        return lines
    return [line for end, block in zip(ends, blocks, strict=False) for line in (lines[end], *block)] + blocks[-1]


def _in_records(lines: list[Line], has_runs: bool) -> Iterator[tuple[_Record, Line]]:
    """Each line with its record. A line starts a new one if it has other counts, or a value that the last one has."""
    record, run = _Record(0, {}, ""), ""
    heading: dict[str, float] = {}
    labels: set[str] = set()
    for line in lines:
        run = line.run if has_runs and line.run else run
        if "epoch" in line.counts:
            # A batch belongs to the epoch announced above it, but not to the one that was summed up above it.
            is_kept = heading.get("epoch") == line.counts["epoch"] or not line.has_loss
            heading = {"epoch": line.counts["epoch"]} if is_kept else {}
        own_labels = [name.label for name in line.values]
        counts = heading | line.counts if line.counts else record.counts
        if counts != record.counts or run != record.run or not labels.isdisjoint(own_labels) or not record.place:
            record, labels = _Record(max(line.number, record.place + 1), counts, run), set()
        labels.update(own_labels)
        yield record, line


def _joined(statements: list[_Printed]) -> list[_Printed]:
    """Join the statements that print one curve in other words, as with "new best". They never share a step."""
    alike = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: -len(statement.entries)):
        first = statement.entries[0][0]
        key = (first.run, statement.name.label.lower(), statement.form._replace(wording=""), frozenset(first.counts))
        alike[key].append(statement)
    joined = set()
    for curve, *others in alike.values():
        # Without counts nothing shows that two statements take turns, unless every line is worded anew.
        if not others or (len(curve.entries) > 1 and not curve.entries[0][0].counts):
            continue
        taken = curve.steps()
        for other in others:
            # "critic loss" and "actor loss" may take turns, and are still two curves.
            is_namesake = len(other.entries) == 1 or other.name.shown.lower() == curve.name.shown.lower()
            if is_namesake and taken.isdisjoint(steps := other.steps()):
                curve.entries += other.entries
                taken |= steps
                joined.add(other)
    return [statement for statement in statements if statement not in joined]


def _titles(curves: list[_Printed]) -> list[str]:
    """A name for each curve. Of those that share one, all but the longest also say how their lines differ."""
    namesakes = defaultdict(list)
    for curve in sorted(curves, key=lambda curve: -len(curve.entries)):
        namesakes[curve.entries[0][0].run, curve.name.shown.lower()].append(curve)
    titles = {}
    for group in namesakes.values():
        details: set[str] = set()
        for number, curve in enumerate(group, 1):
            finest = next((f"by {unit}" for unit in reversed(COARSEST_FIRST) if unit in curve.form.units), "no step")
            detail = curve.form.wording or ("" if number == 1 else "bar" if curve.form.bar else finest)
            detail = f"{detail} {number}" if detail in details else detail
            details.add(detail)
            titles[curve] = f"{curve.name.shown} ({detail})" if detail and len(group) > 1 else curve.name.shown
    return [titles[curve] for curve in curves]


def _series(curve: _Printed, title: str, loop: range | None, name: str, mark: str | None) -> Series:
    records, texts = zip(*sorted(curve.entries, key=lambda entry: entry[0].place), strict=True)
    units = set().union(*(record.counts for record in records))
    values, fault = to_values(list(texts), f"{name}: {title}", mark)
    is_outside = loop is not None and not loop.start < records[0].place < loop.stop - 1
    return Series(
        title,
        curve.name.label,
        values,
        places=np.array([record.place for record in records]),
        counts={unit: np.array([record.counts.get(unit, np.nan) for record in records], float) for unit in units},
        run=records[0].run,
        epoch_length=curve.epoch_length,
        gaps=np.array(curve.gaps, int),
        is_summary=len(records) == 1 and is_outside and not curve.form.units and not curve.form.bar,
        is_from_bar=curve.form.bar == "tqdm",
        fault=fault,
    )
