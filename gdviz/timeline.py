"""From a frame to a position in the runs: one clock, time spent where the picture changes, and holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gdviz.arrays import Array, early_indices, require
from gdviz.landscape.divergence import HUGE, course_of
from gdviz.options import Options
from gdviz.run import Run

_MOST_TICKS = 3000


@dataclass(frozen=True)
class Position:
    """A moment of the clip."""

    clock: float
    places: Mapping[Run, float]
    """For each run, a snapshot's index plus the share of the way to the next."""
    turn: float = 0.0
    """How far an orbiting camera has gone, from 0 to 1."""
    caption: int = -1

    def index(self, run: Run) -> int:
        """The nearest snapshot. Numbers on screen come from this one."""
        return round(self.places[run])

    def eased(self, run: Run, values: Array) -> Any:
        """A value for each snapshot, part of the way between two neighbours. For motion only."""
        return between(values, self.places[run])


def between(values: Array, place: float) -> Any:
    index = int(place)
    if place == index:
        return values[index]
    mixed = values[index] + (place - index) * (values[index + 1] - values[index])
    return mixed if np.isfinite(mixed).all() else values[index]


class Timeline:
    def __init__(self, runs: Sequence[Run], options: Options) -> None:
        self.runs, self._options = runs, options
        self.clocks = {run: _clock(run, options.clock) for run in runs}
        units = {run.unit for run in runs}
        self.unit = "examples seen" if options.clock == "examples" else units.pop() if len(units) == 1 else "step"
        self.start = min(clock[0] for clock in self.clocks.values())
        self.end = max(clock[-1] for clock in self.clocks.values())
        self.horizon = max(clock[min(course_of(run).followed, len(run) - 1)] for run, clock in self.clocks.items())
        """The end, or the last moment of interest if the longest run has blown up by then."""
        self.knee = self._knee()
        """The clock is drawn logarithmically from this many steps on; or linearly, if this is None."""

    def stretch(self, clock: Array) -> Array:
        """The clock as the cost curve's axis spaces it."""
        since = np.asarray(clock, dtype=float) - self.start
        return since if self.knee is None else np.arcsinh(since / self.knee * 1.5)

    def unstretch(self, stretched: Array) -> Array:
        return self.start + (stretched if self.knee is None else np.sinh(stretched) * self.knee / 1.5)

    def _knee(self) -> float | None:
        """Logarithmic where most of a run's drop would be squeezed into the first few pixels."""
        soonest, first_step = np.inf, np.inf
        for run, clock in self.clocks.items():
            cost = run.cost[: course_of(run).watched]
            if len(cost) > 1 and np.isfinite(cost).all() and course_of(run).diverged is None:
                most, some = (
                    int((cost <= cost[0] - share * (cost[0] - cost.min())).argmax()) for share in (0.85, 0.25)
                )
                if most:
                    soonest = min(soonest, clock[most] - self.start, 10 * (clock[some] - self.start))
                    first_step = min(first_step, clock[1] - clock[0])
        return float(max(first_step, soonest / 30)) if soonest < 0.035 * (self.horizon - self.start) else None

    @cached_property
    def _ticks(self) -> Array:
        """Every moment at which some run has something to draw."""
        drawn = [
            clock if run.predictions is None else clock[run.predictions.snapshots] for run, clock in self.clocks.items()
        ]
        return drawn[0] if len(drawn) == 1 else np.unique(np.concatenate(drawn))

    @cached_property
    def _pace(self) -> tuple[Array, Array]:
        """Some ticks by their index, and the share of the clip's time that has passed at each."""
        chosen = early_indices(len(self._ticks), _MOST_TICKS)
        if len(chosen) == 1:
            return chosen, np.zeros(1)
        ticks = self._ticks[chosen]
        shares = 0.22 * _shares(np.diff(self.stretch(np.minimum(ticks, self.horizon))))
        for run, clock in self.clocks.items():
            indices, progress = _progress(run)
            shares += 0.78 / len(self.runs) * np.diff(np.interp(ticks, clock[indices], progress))
        shares += 0.04 * _shares(np.diff(np.maximum(ticks, self.horizon))) + 1e-6 / len(shares)
        # One huge first step should be seen, not dwelt on.
        longest = max(0.1, 1.3 / max(1, int(np.count_nonzero(ticks < self.horizon))))
        for _ in range(6):
            shares = np.minimum(_shares(shares), longest)
        return chosen, np.append(0, np.cumsum(_shares(shares)))

    def clocks_at(self, shares: Array) -> Array:
        """The ticks nearest to shares of the clip's moving part."""
        chosen, passed = self._pace
        return self._ticks[np.interp(shares, passed, chosen).round().astype(int)]

    @cached_property
    def positions(self) -> list[Position]:
        options, (chosen, passed) = self._options, self._pace
        count = options.frames
        first, last = (
            round(min(seconds / options.duration, share) * count) for seconds, share in ((0.5, 0.08), (1.5, 0.2))
        )
        time = np.clip((np.arange(count) - first) / max(count - first - last - 1, 1), 0, 1) if count > 1 else np.ones(1)
        shares, captions = time, np.full(count, -1)
        if options.captions:
            shares, captions = self._share_time_among_captions(count, first)
        places = np.interp(shares, passed, chosen)
        places[-1] = len(self._ticks) - 1
        clocks = np.interp(self._settled(places), np.arange(len(self._ticks)), self._ticks)
        turns = _smooth(time) * options.orbit
        each = {run: self._places(run, clocks) for run in self.runs}
        return [
            Position(clocks[frame], {run: each[run][frame] for run in self.runs}, turns[frame], int(captions[frame]))
            for frame in range(count)
        ]

    def _places(self, run: Run, clocks: Array) -> Array:
        clock = self.clocks[run]
        places = np.interp(clocks, clock, np.arange(len(run)))
        if self._options.clock == "steps" or len(run) == 1:
            return places
        # A run stands still while its batch is being read, and moves as the batch's last example is seen.
        following = np.minimum(places.astype(int) + 1, len(run) - 1)
        return following - np.clip((clock[following] - clocks) / np.diff(self._ticks).min(), 0, 1)

    def _share_time_among_captions(self, count: int, first: int) -> tuple[Array, Array]:
        """Each caption gets the same time to be read, however many steps it covers."""
        chosen, passed = self._pace
        steps = [caption.step for caption in self._options.captions]
        anchors = np.interp(steps, self._ticks[chosen], passed)
        silent = int(anchors[0] > 0)
        anchors = np.concatenate([[0] * silent, anchors, [1]])
        time = np.linspace(0, len(anchors) - 1, count, endpoint=False)
        part = time.astype(int)
        ending = 0.6 if anchors[-2] < 1 else 1
        start = np.where(part == 0, min(0.4, first / count * (len(anchors) - 1)), 0)
        within = np.clip((time - part - start) / (np.where(part == len(anchors) - 2, ending, 1) - start), 0, 1)
        return anchors[part] + within * np.diff(anchors)[part], part - silent

    def _settled(self, places: Array) -> Array:
        """Land on snapshots where frames skip them, and rest on each where there are many frames to a step."""
        if len(places) < 3:
            return places.round()
        speed, whole = np.abs(np.gradient(places)), np.floor(places)
        rested = whole + _smooth(np.clip((places - whole - 0.4) / 0.45, 0, 1))
        slow = np.interp(whole + 0.5, places, speed) < 1 / 12
        settled = np.where(speed >= 1, places.round(), np.where(slow, rested, places))
        if any(run.predictions is not None for run in self.runs):
            # Between stored predictions that are not neighbours, nothing is known.
            following = np.minimum(whole + 1, len(self._ticks) - 1).astype(int)
            spacing = min(np.diff(clock).min(initial=np.inf) for clock in self.clocks.values())
            settled = np.where(
                self._ticks[following] - self._ticks[whole.astype(int)] > spacing, places.round(), settled
            )
        return np.maximum.accumulate(settled)

    def position_at(self, clock: float | None) -> Position:
        """The last snapshots at or before a step; by default, the end."""
        clock = self.end if clock is None else clock
        require(
            self.start <= clock <= self.end, f"Choose a step from {self.start:.0f} to {self.end:.0f}, not {clock:g}."
        )
        clock = self._ticks[np.searchsorted(self._ticks, clock, side="right") - 1]
        places = {run: float(max(0, np.searchsorted(own, clock, side="right") - 1)) for run, own in self.clocks.items()}
        return Position(clock, places, 0, sum(caption.step <= clock for caption in self._options.captions) - 1)

    def reached(self, position: Position) -> int:
        """The recorded step that a position shows."""
        return int(max(clock[position.index(run)] for run, clock in self.clocks.items()))


def _clock(run: Run, kind: str) -> Array:
    if kind == "steps":
        return run.steps.astype(float)
    size = run.settings.batch_size
    require(size and run.data, "clock=examples needs runs from gdviz.fit, which know their batch size.")
    assert size is not None
    rows = len(run.points.y)
    epochs, batches = np.divmod(run.steps, -(-rows // size))
    return (epochs * rows + batches * size).astype(float)


def _progress(run: Run) -> tuple[Array, Array]:
    """Some snapshots, and the share of the run's visible change that has happened at each."""
    course = course_of(run)
    indices = early_indices(min(course.watched + 1, len(run)), _MOST_TICKS if run.size < 100 else 200)
    if len(indices) < 2:
        return indices, np.zeros(1)
    columns = np.nan_to_num(np.column_stack([run.thetas[indices, :: 1 + run.size // 500], run.cost[indices]]))
    seen = columns[indices < course.watched].clip(-HUGE, HUGE)
    low, size = seen.min(axis=0), np.ptp(seen, axis=0)
    size = np.maximum(size, np.append(np.full(len(size) - 1, size[:-1].max(initial=0) * 0.05), 0)) + 1e-200
    scaled = (columns.clip(low - 0.3 * size, low + 1.3 * size) - low) / size
    path, cost = scaled[:, :-1], np.log1p(np.maximum(scaled[:, -1], 0) * 300)
    # Noise adds length without end, so what remains to be done counts for more than the distance walked.
    remaining = np.maximum.accumulate(np.linalg.norm(path - path[-1], axis=1)[::-1])[::-1]
    unsettled = np.maximum.accumulate(np.abs(cost - cost[-1])[::-1])[::-1]
    shares = (
        0.35 * _shares(np.linalg.norm(np.diff(path, axis=0), axis=1))
        + 0.35 * _shares(-np.diff(remaining))
        + 0.3 * _shares(-np.diff(unsettled))
    )
    weight = 1 if course.diverged is None else 0.7
    return indices, np.append(0, np.cumsum(_shares(shares))) * weight


def _shares(amounts: Array) -> Array:
    total = amounts.sum()
    return amounts / total if total > 0 else np.zeros(len(amounts))


def _smooth(share: Array) -> Array:
    return share * share * (3 - 2 * share)
