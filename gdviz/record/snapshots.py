"""Snapshots in memory, thinned evenly so that a long or large training stays within a budget."""

from typing import NamedTuple

from gdviz.base.arrays import Array
from gdviz.base.limits import capacity_for


class Snapshot(NamedTuple):
    step: int
    values: list[Array]
    cost: float
    test_cost: float


class Snapshots:
    def __init__(self) -> None:
        self.stride = 1
        """One snapshot in this many is kept."""
        self.latest: Snapshot | None = None
        """The newest, which ends the run even if it is not one of those kept."""
        self.marked: Snapshot | None = None
        """One that is in the run wherever it falls, in place of any other of its step."""
        self._kept: list[Snapshot] = []
        self._capacity = 0

    def add(self, snapshot: Snapshot, *, keep: bool) -> None:
        self.latest = snapshot
        if not keep:
            return
        if not self._capacity:
            self._capacity = capacity_for(sum(value.nbytes for value in snapshot.values))
        self._kept.append(snapshot)
        if len(self._kept) > self._capacity:
            del self._kept[1::2]
            self.stride *= 2

    def all(self, last: Snapshot | None = None) -> list[Snapshot]:
        """In order, ending with `last` or else the latest."""
        snapshots, last = list(self._kept), last or self.latest
        if last is not None and not (snapshots and snapshots[-1].step >= last.step):
            snapshots.append(last)
        if self.marked is not None:
            others = [snapshot for snapshot in snapshots if snapshot.step != self.marked.step]
            snapshots = sorted([*others, self.marked], key=lambda snapshot: snapshot.step)
        return snapshots
