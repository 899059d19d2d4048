"""Snapshots in memory, thinned evenly so that a long or large training stays within a budget."""

from typing import NamedTuple

from gdviz.arrays import Array

BUDGET_BYTES = 80_000_000
MOST = 1_200_000


class Snapshot(NamedTuple):
    step: int
    values: list[Array]
    cost: float
    test_cost: float


def capacity_for(size_in_bytes: int) -> int:
    return min(MOST, max(8, BUDGET_BYTES // max(size_in_bytes, 1)))


class Snapshots:
    def __init__(self) -> None:
        self.kept: list[Snapshot] = []
        self.stride = 1
        """One snapshot in this many is kept."""
        self._capacity = 0

    def add(self, snapshot: Snapshot) -> None:
        if not self._capacity:
            self._capacity = capacity_for(sum(value.nbytes for value in snapshot.values))
        self.kept.append(snapshot)
        if len(self.kept) > self._capacity:
            del self.kept[1::2]
            self.stride *= 2
