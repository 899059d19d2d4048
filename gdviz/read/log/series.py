"""What every kind of log is turned into: named series of values, each value with the counts logged beside it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gdviz.base.arrays import Array

COARSEST_FIRST = ("epoch", "step", "iteration", "batch")


@dataclass(frozen=True, eq=False)
class Series:
    """The values that one run logged under one name, in the file's order."""

    name: str
    """As messages show it and `--metric` takes it, such as "metrics/val/loss"."""
    label: str
    """The part of the name that says what the values are, such as "val/loss"."""
    values: Array
    """Shape (n,), or (n, k) for a vector."""
    places: Array
    """The line or record that each value is in. Values that were logged together have the same place."""
    counts: dict[str, Array]
    """Each value's epoch, step and so on, by unit. NaN where it has none."""
    run: str = ""
    place_name: str = "line"
    epoch_length: int | None = None
    """The steps in an epoch, where the log states them, as in "step 100/600"."""
    gaps: Array = field(default_factory=lambda: np.zeros(0, int))
    """The places where a value was to be expected and is missing."""
    is_summary: bool = False
    """True for a value that was printed once, before or after the training loop."""
    is_from_bar: bool = False
    """True for the values that a progress bar happened to show."""
    fault: str = ""
    """Why the values could not be read as numbers. It is an error only if this series is chosen."""

    def __len__(self) -> int:
        return len(self.places)

    @property
    def title(self) -> str:
        return f"{self.run} - {self.name}" if self.run else self.name

    def take(self, index: Array | slice) -> Self:
        counts = {unit: numbers[index] for unit, numbers in self.counts.items()}
        return replace(self, values=self.values[index], places=self.places[index], counts=counts)

    def count(self, unit: str) -> Array:
        return self.counts.get(unit, np.full(len(self), np.nan))

    def full_count(self, unit: str) -> Array | None:
        """The count in this unit, if every value has one."""
        return None if np.isnan(self.count(unit)).any() else self.count(unit)


def seldom_repeats(numbers: Array) -> bool:
    return 2 * len(np.unique(numbers)) > len(numbers)


def listing(texts: Iterable[str], most: int = 30) -> str:
    """Names for a message, each once, and on one line."""
    distinct = [" ".join(text.split()) for text in dict.fromkeys(texts)]
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
