"""From a frame to a position in the runs. Wherever the clip rests, that position is the one of a still."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from gdviz.analysis.start import begins_at_the_start
from gdviz.base.arrays import Array, require
from gdviz.base.words import Words
from gdviz.run.run import Run
from gdviz.stage.options import Options
from gdviz.stage.timeline.beat_passages import beat_passages, natural_seconds
from gdviz.stage.timeline.clock import Clock
from gdviz.stage.timeline.pace import Pace, pace_of
from gdviz.stage.timeline.passages import Passage, passages_for, smooth
from gdviz.stage.timeline.position import Position, between

__all__ = ["Position", "Timeline", "between"]

_SLOWEST_MOTION = 5
"""Below this many frames a second, a frame is seen as a still, so it must not lie between two snapshots."""


class Timeline(Clock):
    def __init__(self, runs: Sequence[Run], options: Options) -> None:
        super().__init__(runs, options.clock, options.steps)
        self._options = options

    @cached_property
    def positions(self) -> list[Position]:
        """The position of each frame."""
        captions = [passage.caption for passage in self._passages for _ in range(passage.frames)]
        positions, cues = self._positions(self._places, self._turns, captions), self._options.cues
        if not cues:
            return positions
        reveals: list[float] = []
        glides: list[float] = []
        notes: list[float] = []
        for passage, cue in zip(self._passages, cues, strict=True):
            reveals += passage.reveals().tolist() if cue.reveals else [1.0] * passage.frames
            glides += passage.glides().tolist() if cue.zooms else [1.0] * passage.frames
            notes += passage.notes().tolist() if cue.notes else [1.0] * passage.frames
        return [
            replace(position, reveal=reveal, glide=glide, note=note)
            for position, reveal, glide, note in zip(positions, reveals, glides, notes, strict=True)
        ]

    def shown_indices(self, run: Run) -> list[int]:
        """Return the snapshots that the frames show, in order."""
        return sorted({position.index(run) for position in self.positions})

    @cached_property
    def beats(self) -> list[range]:
        """The frames of each beat."""
        ends = np.cumsum([passage.frames for passage in self._passages]).tolist()
        return [range(*pair) for pair in pairwise([0, *ends])] if self._options.cues else []

    @property
    def natural_duration(self) -> float:
        """The seconds that the beats need, with time to read each caption."""
        return natural_seconds(self._options.cues, self._cue_moments, self._pace)

    @cached_property
    def stops(self) -> list[int]:
        """The frames that a player may stop on: the first of each moment that the clip shows, and of each caption."""
        firsts: dict[tuple[float, ...], int] = {}
        for frame, (place, position) in enumerate(zip(self._places, self.positions, strict=True)):
            progress = (place, position.reveal, position.glide, position.note)
            if all(value == int(value) for value in progress):
                # With one snapshot, only the camera has anything to step through.
                view = position.turn if len(self.moments) == 1 else 0
                firsts.setdefault((*progress, position.caption, view), frame)
        return list(firsts.values())

    def position_at(self, clock: float | None) -> Position:
        """Return the position of the last snapshots at or before a step; by default, where the clip ends."""
        if clock is None and self._options.cues:
            return self.positions[-1]
        clock = self.end if clock is None else clock
        require(
            self.start <= clock <= self.end, f"Choose a step from {self.start:.0f} to {self.end:.0f}, not {clock:g}."
        )
        moment = self._moment_at(clock)
        if self._options.cues:
            return self._position_in_beats(moment)
        caption = sum(start <= moment for start in self._caption_moments) - 1
        turn = 0.0
        if self._options.camera_turns:
            # The camera is where the clip has it on arriving at this moment.
            turn = self._turns[self._places.searchsorted(moment)]
        return self._positions(np.array([moment]), np.array([turn]), [caption])[0]

    def _position_in_beats(self, moment: int) -> Position:
        """Return a moment's position in the last beat that rests there, or else plays through it, or else the last."""
        moments = self._cue_moments
        if resting := [beat for beat, end in enumerate(moments) if end == moment]:
            return self.positions[self.beats[resting[-1]][-1]]
        passing = [beat for beat, (start, end) in enumerate(pairwise([0, *moments])) if start <= moment < end]
        beat = passing[-1] if passing else len(moments) - 1
        frames = self.beats[beat]
        nearest = frames[int(np.abs(self._places[frames.start : frames.stop] - moment).argmin())]
        return self._positions(np.array([moment]), self._turns[[nearest]], [beat])[0]

    def _moment_at(self, clock: float) -> int:
        return max(0, int(self.moments.searchsorted(clock, side="right")) - 1)

    def clocks_at(self, shares: Array) -> Array:
        """Return the moments nearest to these shares of the clip's moving part."""
        return self.moments[self._pace.moment_at(shares).round().astype(int)]

    def reached(self, position: Position) -> int:
        """Return the recorded step that a position shows. A run that starts later is only waiting."""
        return int(max(clock[position.index(run)] for run, clock in self.clocks.items() if clock[0] <= position.clock))

    def opening_name(self, run: Run, say: Words) -> str:
        """Return a name for the place where a run is as the clip opens. A record may begin after training did."""
        index = self.opening_index(run)
        if index == 0 and begins_at_the_start(run):
            return say("start")
        return f"{say(self.unit)} {self.clocks[run][index]:.0f}"

    def opening_index(self, run: Run) -> int:
        """Return a run's snapshot as the clip opens. It is the first, unless the run has blown up before then."""
        return int(self.snapshots_at(run, np.array(0)))

    @cached_property
    def _pace(self) -> Pace:
        return pace_of(self)

    @cached_property
    def _caption_moments(self) -> list[int]:
        """For each caption, the first moment that has reached its step, or else the last moment."""
        steps = [caption.step for caption in self._options.captions]
        return np.minimum(self.moments.searchsorted(steps), len(self.moments) - 1).tolist()

    @cached_property
    def _cue_moments(self) -> list[int]:
        return [self._moment_at(cue.step) for cue in self._options.cues]

    @cached_property
    def _passages(self) -> list[Passage]:
        if self._options.cues:
            return beat_passages(self._options.cues, self._cue_moments, self._pace, self._options.frames)
        return passages_for(self._caption_moments, len(self.moments) - 1, self._options)

    @cached_property
    def _places(self) -> Array:
        """For each frame, a moment's index plus the share of the way to the next."""
        places = np.concatenate([passage.places(self._pace) for passage in self._passages])
        earlier, later = np.floor(places).astype(int), np.ceil(places).astype(int)
        eased = np.full(len(places), self._options.fps >= _SLOWEST_MOTION)
        for run in self.runs:
            # Between stored predictions that are not neighbours, nothing is known.
            eased &= self.snapshots_at(run, later) - self.snapshots_at(run, earlier) <= 1
        return np.where(eased, places, earlier)

    @cached_property
    def _turns(self) -> Array:
        """For each frame, how far the camera has gone. It turns while a passage plays, and waits out the holds."""
        if not self._options.camera_turns:
            return np.zeros(len(self._places))
        turns, travelled = [], 0
        for passage in self._passages:
            plays = passage.start != passage.end or len(self.moments) == 1
            span = passage.moving + 1 if plays else 0
            turns.append(travelled + span * smooth(passage.motion()))
            travelled += span
        return np.concatenate(turns) / max(travelled, 1)

    def _positions(self, places: Array, turns: Array, captions: Sequence[int]) -> list[Position]:
        """Return each place's position. A run with fewer snapshots waits, and moves as its next one falls due."""
        earlier, later = np.floor(places).astype(int), np.ceil(places).astype(int)

        def eased(before: Array, after: Array) -> list[float]:
            return (before + (places - earlier) * (after - before)).astype(float).tolist()

        clocks = eased(self.moments[earlier], self.moments[later])
        each = {run: eased(self.snapshots_at(run, earlier), self.snapshots_at(run, later)) for run in self.runs}
        return [
            Position(clocks[frame], {run: each[run][frame] for run in self.runs}, float(turns[frame]), caption)
            for frame, caption in enumerate(captions)
        ]
