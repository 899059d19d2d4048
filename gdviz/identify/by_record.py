"""What recorded costs prove, also where each was taken one update before the weights beside it, or one after."""

import math
from dataclasses import replace

import numpy as np

from gdviz.analysis.start import one_step_on
from gdviz.base.arrays import Array, spread_indices
from gdviz.base.numbers import short
from gdviz.base.rounding import rounding_of
from gdviz.identify import evidence
from gdviz.identify.by_costs import Proof, proved_by_costs
from gdviz.identify.by_path import rate_to_test
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import Evidence
from gdviz.identify.trial import Trial
from gdviz.maths.losses import Loss
from gdviz.run.run import Run

_MOST_CHECKED = 2_000_000
"""Rows times snapshots. Costs that stay as they are need not all be checked, where that would take longer."""


def proved_by_the_record(run: Run, chosen: Array, candidates: list[Candidate], stated: Loss | None) -> Proof | None:
    """The search takes the chosen snapshots. What it finds has to give the other costs too."""
    is_dense, sound = evidence.is_dense(run), evidence.sound_snapshots(run)

    def replayed(candidate: Candidate, snapshots: Array = chosen) -> list[Evidence]:
        rate = None if is_dense or len(sound) < len(run) else rate_to_test(run, candidate, stated)
        if rate is None:
            return []
        return evidence.before_each_update(run, snapshots, candidate.objective(stated), candidate.order, rate)

    pairings = [evidence.recorded(run, chosen, lag) for lag in ((0, 1, -1) if is_dense and len(chosen) > 2 else (0,))]
    # Short numbers may also be exact, as those of a line that is moved by hand are.
    unrounded = evidence.exact(run.thetas[chosen], run.cost[chosen], is_dense=is_dense)
    proof = proved_by_costs(candidates, pairings, stated, replayed, unrounded)
    if proof is None:
        return None
    if proof.lag and not is_dense:
        return proof if any(_if_it_gives(proof, each) for each in replayed(proof.candidate, sound)) else None
    if not proof.lag:
        sound = sound[spread_indices(len(sound), max(_MOST_CHECKED // len(run.known_data.y), 2))]
    if proof.loss is not None:
        # Most costs need no allowance for rounding, and squared loss shows that without a pass over the rows.
        thetas = run.thetas[np.clip(sound - proof.lag, 0, len(run) - 1)][:, proof.candidate.order]
        costs = proof.candidate.objective(proof.loss, proof.penalty)(thetas)
        sound = sound[~np.isclose(costs, run.cost[sound], rtol=1e-5, atol=0)]
    return _if_it_gives(proof, evidence.recorded(run, sound, proof.lag))


def _if_it_gives(proof: Proof, others: Evidence) -> Proof | None:
    assert proof.formula is not None
    trial, formula = Trial(proof.candidate, others), proof.formula
    if not len(others.thetas) or trial.matched(formula):
        return proof
    # The factors of a cost that has no name were fitted to the chosen snapshots, and may be fitted again.
    match = None if proof.loss else trial.witnessed(formula.witness, formula.penalties)
    return None if match is None else replace(proof, formula=match.formula)


def realigned(run: Run, proof: Proof) -> Run:
    """The run with each cost beside its own weights, and a note that says what moved."""
    if not proof.lag:
        return run
    if not evidence.is_dense(run):
        cost = proof.candidate.objective(proof.loss)(run.thetas[:, proof.candidate.order])
        change = "those of the recorded weights are computed from the formula that gives them all"
        is_start = not run.thetas[0].any() or math.isclose(run.cost[0], cost[0], rel_tol=1e-4)
    elif proof.lag > 0:
        cost = np.append(run.cost[1:], _computed(run.thetas[-1:], proof))
        # A loop may log its start with that start's own cost, or with a stand-in for one.
        is_stand_in = not (0 < run.cost[0] < np.inf and run.thetas[0].any())
        is_start = is_stand_in or math.isclose(run.cost[0], run.cost[1], rel_tol=1e-6)
        change = "each is shown with its own weights, and the last is computed"
        change += "" if is_start else f". The first, {short(run.cost[0], 6)}, is of weights that were not recorded"
    else:
        cost, is_start = np.append(_computed(run.thetas[:1], proof), run.cost[:-1]), True
        change = "each is shown with its own weights, and the first is computed"
        change += f". The last, {short(run.cost[-1], 6)}, is of weights that were not recorded"
    run = replace(run, test_cost=_test_cost(run, proof))
    when = "before" if proof.lag > 0 else "after"
    run = replace(run, cost=cost).noted(
        f"Each cost is from one update {when} the weights beside it. Realigned: {change}."
    )
    return run if is_start or run.steps[0] != 0 else one_step_on(run)


def _test_cost(run: Run, proof: Proof) -> Array | None:
    """It moves too, if the test data shows that it has the same lag."""
    if run.test_cost is None or run.known_data.test_y is None or proof.loss is None or not evidence.is_dense(run):
        return run.test_cost
    own = proof.candidate.objective(proof.loss, test=True)(run.thetas[:, proof.candidate.order])
    moved = np.append(run.test_cost[1:], own[-1]) if proof.lag > 0 else np.append(own[0], run.test_cost[:-1])
    return moved if np.allclose(moved, own, rtol=1e-4, atol=2 * rounding_of(run.test_cost).max()) else run.test_cost


def _computed(thetas: Array, proof: Proof) -> Array:
    assert proof.formula is not None
    return Trial(proof.candidate, evidence.exact(thetas, thetas[:, 0])).of_formula(proof.formula).values
