"""From snapshots to a run: whatever needs the live model is worked out here, and stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.landscape import explain
from gdviz.landscape.divergence import watched_thetas
from gdviz.landscape.guess import BROADCAST, NO_MODEL, broadcasts, guess, plain_reading
from gdviz.landscape.plane import find_plane
from gdviz.landscape.recognise import Evidence, recognise
from gdviz.landscape.sampling import sample_surface
from gdviz.landscape.window import bounds
from gdviz.messages import warn
from gdviz.record.live import Live
from gdviz.record.predictions import Predictor
from gdviz.record.snapshots import Snapshot
from gdviz.run import Run

CLOSED = "The session was closed before its cost could be sampled. Read rec.run while it is open."
_PROBE_REACH = (0.3, 0.3, 1, 1, 1, 3, 3, 10)


@dataclass(frozen=True)
class Examiner:
    live: Live
    known: dict[str, Any]
    """The fields of the run that were given."""
    predict: Callable[[Any], Any] | None
    x: Any
    """The x that the user gave, whose shape and type `predict` expects."""
    model: str | None
    plane: str | Sequence[str] | None

    def sketch(self, snapshots: list[Snapshot]) -> Run:
        """A quick run for a live figure. It touches no variable and says nothing."""
        run = self._bare(snapshots)
        candidates, evidence = explain.candidate_readings(run, self.model), self._recorded(run)
        if found := recognise(candidates[:2], evidence):
            return explain.with_reading(run, *found)
        line = candidates and not self.predict and plain_reading(run, candidates, evidence, stated=bool(self.model))
        return explain.with_reading(run, line, None) if line else run

    def examine(self, snapshots: list[Snapshot], thinning: int) -> Run:
        run = self._bare(snapshots)
        if self.live.alive:
            with self.live.borrowed():
                run = self._explained(run, snapshots)
        else:
            run = self._explained(run, None)
        if thinning > 1:
            run = explain.noted(run, f"Kept one snapshot in {thinning}, evenly, to stay within memory.")
        if run.data and run.data.test_y is not None and run.test_cost is None:
            run = explain.noted(run, "There is no test curve, since the cost has no known formula. Give test_cost=.")
        for note in run.notes:
            warn(note)
        return run

    def _bare(self, snapshots: list[Snapshot]) -> Run:
        steps, values, cost, test_cost = zip(*snapshots, strict=True)
        params = {name: np.array([each[index] for each in values]) for index, name in enumerate(self.live.names)}
        for history in params.values():
            history.flags.writeable = False
        tested = None if np.isnan(test_cost).all() else np.array(test_cost)
        return Run(np.array(steps), params, np.array(cost), tested, **self.known)

    def _recorded(self, run: Run) -> Evidence:
        chosen = explain.telling_snapshots(run)
        return Evidence(run.thetas[chosen], run.cost[chosen])

    def _explained(self, run: Run, snapshots: list[Snapshot] | None) -> Run:
        """`snapshots` is None where the variables are gone."""
        candidates, evidence = explain.candidate_readings(run, self.model), self._recorded(run)
        repeatable = snapshots is not None and len(evidence.cost) > 0 and self._repeats(run, snapshots)
        if repeatable and candidates:
            evidence = self._with_probes(evidence)
        if found := recognise(candidates, evidence):
            return explain.with_reading(run, *found)
        if not repeatable and (aligned := explain.realigned(run, candidates)):
            return aligned
        reading, remark = None, None
        if self.predict is not None and run.data is not None and snapshots is not None:
            predictor = Predictor(self.live, self.predict, self.x, run, snapshots)
            reading = predictor.matching(candidates)
            run = run if reading else predictor.stored()
            remark = BROADCAST if reading and broadcasts(reading, evidence) else None
        elif candidates and (self.predict is None or self.model):
            cost_at = self.live.cost_at if repeatable else None
            reading, remark = guess(run, candidates, evidence, stated=self.model is not None, cost_at=cost_at)
        elif run.data is not None:
            remark = NO_MODEL
        run = run if reading is None else explain.with_reading(run, reading, None)
        if not repeatable:
            run = explain.noted(run, CLOSED if snapshots is None else _why_not_repeatable(run, evidence))
        run = run if remark is None else explain.noted(run, remark)
        if snapshots is None or not repeatable:
            return run
        self.live.write(snapshots[explain.telling_snapshots(run)[-1]].values)
        return self._with_surface(run, np.argsort(reading.order) if reading else slice(None))

    def _repeats(self, run: Run, snapshots: list[Snapshot]) -> bool:
        """Whether going back to recorded values gives the recorded costs again."""
        chosen = explain.telling_snapshots(run)
        slack = 1e-6 * np.median(np.abs(run.cost[chosen]))
        for index in [*chosen, chosen[0]]:
            self.live.write(snapshots[index].values)
            if not np.isclose(self.live.cost(), run.cost[index], rtol=1e-4, atol=slack):
                return False
        return True

    def _with_probes(self, evidence: Evidence) -> Evidence:
        """Add costs from off the path, where a penalty term or Huber's straight part would show."""
        box = bounds(evidence.thetas)
        size = np.maximum(box[1] - box[0], 0.1 * np.abs(box).max())
        directions = np.random.default_rng(0).normal(size=(len(_PROBE_REACH), len(size)))
        # Single precision, so that the variables hold exactly these values.
        thetas = (box.mean(axis=0) + directions * size * np.c_[list(_PROBE_REACH)]).astype(np.float32).astype(float)
        with np.errstate(all="ignore"):
            costs = np.array([self.live.cost_at(theta) for theta in thetas])
        sound = np.abs(costs) < 1e30
        return Evidence(np.vstack([evidence.thetas, thetas[sound]]), np.append(evidence.cost, costs[sound]))

    def _with_surface(self, run: Run, to_given_order: Array | slice) -> Run:
        path = watched_thetas(run)
        plane = find_plane([path], run.names, self.plane) if run.size > 2 else None
        with self.live.sampler(lambda points: (plane.lift(points) if plane else points)[:, to_given_order]) as cost:
            count = 25 if plane else 61 if run.size == 2 else 301
            return replace(run, surface=sample_surface(cost, [plane.project(path) if plane else path], count, plane))


def _why_not_repeatable(run: Run, evidence: Evidence) -> str:
    if not len(evidence.cost):
        return "The cost was never finite."
    if len(run) > 2 and (run.thetas == run.thetas[0]).all():
        return "The recorded variables never changed. Update them in place, as in W -= step, not W = W - step."
    return (
        "The cost does not depend on the parameters alone, so it has no surface. It may use the current mini-batch "
        "or dropout, or something that changed before rec.run was read."
    )
