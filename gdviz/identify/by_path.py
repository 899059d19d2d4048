"""What the path alone shows, where the costs are missing or are those of mini-batches."""

from dataclasses import dataclass

import numpy as np

from gdviz.analysis.divergence import thetas_in_view
from gdviz.base.arrays import Array, early_indices, spread_indices
from gdviz.identify.candidates import Candidate
from gdviz.maths.losses import Loss, losses_for
from gdviz.maths.objective import Objective
from gdviz.run.run import Run

# A gap is the cost above the least, as a share of all that the best fit gains over a constant.
_ARRIVED = 0.001
_JITTERING = 0.02
"""The gap at which a run may go on jittering, if it drifts no further."""
_CLOSE = 0.1
_FAR = 0.5
"""A line with this gap is plainly off the data."""
_MOST_ARRIVAL_BITS = 11
_LEAST_NOISE, _MOST_NOISE = 1e-4, 0.3
"""As shares of the cost. Less is rounding, and more would hide a wrong model."""
_USUAL_MISS, _WORST_MISS = 3, 20
"""In units of that noise."""
_COSTS_CHECKED = 200
_FEWEST_SNAPSHOTS = 8
_SAMPLE = 20_000
_UPDATES_CHECKED = 12
_MOST_SOLVED = 100
"""Parameters of a softmax whose best fit is found in about a second."""
_MOST_ROWS_IN_ALL = 4_000_000
"""Gradients take all the rows, so on a large table only the likeliest candidates are checked."""


@dataclass(frozen=True)
class _Ending:
    start: float
    end: float
    jitters: bool

    @property
    def arrived(self) -> bool:
        return self.end <= (_JITTERING if self.jitters else _ARRIVED)


def has_noisy_costs(run: Run) -> bool:
    """Costs of mini-batches jump about to the end. Smooth costs that match no formula speak against the model."""
    late = run.cost[len(run) // 2 :]
    return _turns_often(late) and bool(np.median(np.abs(np.diff(late))) > _LEAST_NOISE * np.median(np.abs(late)))


def arriving(run: Run, candidates: list[Candidate], loss: Loss | None = None) -> Candidate | None:
    """The one candidate under which the path settled on the best fit."""
    endings = _endings(run, candidates, loss)
    arrived = [candidate for candidate, ending in endings.items() if ending.arrived]
    as_given = [candidate for candidate in arrived if candidate.scaling is candidates[0].scaling]
    close = [candidate for candidate, ending in endings.items() if ending.end <= _CLOSE]
    if as_given:
        # With W near b, the other order ends close to the data too.
        is_alone = sum(candidate.scaling is candidates[0].scaling for candidate in close) == 1
        return as_given[0] if is_alone or as_given[0].named else None
    # A path may pass a scaled fit's parameters by chance, and different scalings may have the same best fit.
    ruled_out = all(
        ending.end > _FAR for candidate, ending in endings.items() if candidate.scaling is candidates[0].scaling
    )
    if not (arrived and ruled_out):
        return None
    return arrived[0] if all(map(arrived[0].draws_like, close)) else None


def following_batch_costs(run: Run, candidates: list[Candidate]) -> Candidate | None:
    """The one candidate that ends close to the data, if the costs are its own but for the noise of mini-batches."""
    as_given = [candidate for candidate in candidates if not candidate.guesses_scaling and not candidate.defies_names]
    candidate = nearest_order(run, as_given, None)
    if candidate is None:
        return None
    chosen = early_indices(len(thetas_in_view(run)), _COSTS_CHECKED)[1:]
    objective = _objective(candidate.on_a_sample(_SAMPLE), None)
    before, after = (np.log(objective(run.thetas[rows][:, candidate.order])) for rows in (chosen - 1, chosen))
    costs, late = np.log(run.cost[chosen]), slice(len(chosen) // 2, None)
    ratios = (costs - (before + after) / 2)[late]
    noise = np.median(np.abs(np.diff(ratios, 2)))
    if not (_turns_often((costs - after)[late]) and _LEAST_NOISE < noise < _MOST_NOISE):
        return None
    for factor in (1, 0.5):
        # A mean over an epoch's batches lies between the costs at that epoch's start and at its end.
        own = costs - np.log(factor)
        misses = np.abs(own - np.clip(own, np.minimum(before, after), np.maximum(before, after)))
        if np.median(misses[late]) <= _USUAL_MISS * noise and misses.max() <= _WORST_MISS * noise:
            return candidate
    return None


def arrival_bits(gap: float) -> float:
    """How much it says for a candidate that the path ended this near to its best fit."""
    return float(np.clip(np.log2(_CLOSE / max(gap, 1e-300)), 0, _MOST_ARRIVAL_BITS))


def is_far_off(gap: float) -> bool:
    return gap > _FAR


def gap_at(candidate: Candidate, theta: Array) -> float:
    """A network has no one best fit, so it counts as neither near nor far."""
    if not candidate.model.is_weighted_sum:
        return _CLOSE
    return float(_gaps(_objective(candidate.on_a_sample(_SAMPLE), None), theta[None, candidate.order])[0])


def nearest_order(run: Run, candidates: list[Candidate], loss: Loss | None) -> Candidate | None:
    """Of candidates that differ only in their order, the one that ends close to the data while the rest are far off."""
    endings = _endings(run, candidates, loss)
    possible = [candidate for candidate, ending in endings.items() if ending.end <= _FAR]
    if len(possible) == 1 and endings[possible[0]].end <= min(_CLOSE, endings[possible[0]].start / 10):
        return possible[0]
    return None


def following_the_gradient(run: Run, candidates: list[Candidate], loss: Loss | None) -> Candidate | None:
    """The first candidate under which the first updates are those of plain descent at one rate."""
    thetas = thetas_in_view(run)[: _UPDATES_CHECKED + 1]
    if len(thetas) < 3 or (np.diff(run.steps[: len(thetas)]) != 1).any():
        return None
    for candidate in candidates[: max(2, _MOST_ROWS_IN_ALL // len(run.known_data.y))]:
        if candidate.model.has_weights:
            objective, path = _objective(candidate, loss), thetas[:, candidate.order]
            gradients, moves = np.array([objective.gradient(theta) for theta in path[:-1]]), -np.diff(path, axis=0)
            rate = np.sum(moves * gradients) / np.sum(gradients * gradients)
            if rate > 0 and (np.abs(moves - rate * gradients) <= 1e-3 * np.abs(moves).max(axis=0)).all():
                return candidate
    return None


def _objective(candidate: Candidate, loss: Loss | None) -> Objective:
    loss = loss or losses_for(classes=bool(candidate.data.classes))[0]
    return Objective(candidate.model, loss, candidate.data, candidate.scaling)


def _endings(run: Run, candidates: list[Candidate], loss: Loss | None) -> dict[Candidate, _Ending]:
    thetas = thetas_in_view(run)
    if len(thetas) < _FEWEST_SNAPSHOTS:
        return {}
    quarter = len(thetas) // 4
    earlier, later = (
        part[spread_indices(quarter, 500)] for part in (thetas[-2 * quarter : -quarter], thetas[-quarter:])
    )
    drift = np.abs(later.mean(axis=0) - earlier.mean(axis=0))
    jitters = bool((drift <= later.std(axis=0) + earlier.std(axis=0)).all() and _turns_often(later))
    places = np.array([thetas[0], later.mean(axis=0)])
    endings = {}
    for candidate in candidates:
        is_quick_to_solve = len(candidate.order) <= _MOST_SOLVED and not candidate.guesses_scaling
        if candidate.model.is_weighted_sum or (candidate.model.has_weights and is_quick_to_solve):
            start, end = _gaps(_objective(candidate.on_a_sample(_SAMPLE), loss), places[:, candidate.order])
            endings[candidate] = _Ending(start, end, jitters)
    return endings


def _turns_often(values: Array) -> bool:
    """Noise turns back at about every other step, momentum's swings less often, and a slow drift never."""
    moves = np.diff(values, axis=0)
    return len(moves) > 1 and bool((moves[1:] * moves[:-1] < 0).mean() > 0.35)


def _gaps(objective: Objective, thetas: Array) -> Array:
    best = objective.lowest[None]
    level = objective.model.output(best, objective.inputs).mean(axis=1, keepdims=True)
    levels = np.broadcast_to(np.vstack([0 * level, level]), (2, len(objective.targets), level.shape[-1]))
    constant = objective.loss.mean(levels, objective.targets).min()
    least = objective(best)[0]
    return np.nan_to_num((objective(thetas) - least) / max(constant - least, 0.0), nan=np.inf)
