"""Costs that a loop took one update before the weights beside them, or one after."""

from dataclasses import replace

import numpy as np

from gdviz.analysis.start import one_step_on
from gdviz.base.arrays import Array
from gdviz.base.numbers import short
from gdviz.identify import evidence
from gdviz.identify.by_costs import Proof
from gdviz.identify.trial import Trial
from gdviz.run.run import Run


def realigned(run: Run, proof: Proof) -> Run:
    """The run with each cost beside its own weights, and a note that says what moved."""
    if not proof.lag:
        return run
    if not evidence.is_dense(run):
        cost = proof.candidate.objective(proof.loss)(run.thetas[:, proof.candidate.order])
        change, is_start = "those of the recorded weights are computed from the formula that gives them all", False
    elif proof.lag > 0:
        cost = np.append(run.cost[1:], _computed(run.thetas[-1:], proof))
        # A loop may log its start with that start's own cost, or with a stand-in for one.
        is_start = np.isclose(*run.cost[:2], rtol=1e-6, atol=0) or not (
            0 < run.cost[0] < np.inf and run.thetas[0].any()
        )
        change = "each is shown with its own weights, and the last is computed"
        change += "" if is_start else f". The first, {short(run.cost[0], 6)}, is of weights that were not recorded"
    else:
        cost, is_start = np.append(_computed(run.thetas[:1], proof), run.cost[:-1]), True
        change = "each is shown with its own weights, and the first is computed"
        change += f". The last, {short(run.cost[-1], 6)}, is of weights that were not recorded"
    when = "before" if proof.lag > 0 else "after"
    run = replace(run, cost=cost).noted(
        f"Each cost is from one update {when} the weights beside it. Realigned: {change}."
    )
    return run if is_start or run.steps[0] != 0 else one_step_on(run)


def _computed(thetas: Array, proof: Proof) -> Array:
    assert proof.formula is not None
    return Trial(proof.candidate, evidence.exact(thetas, thetas[:, 0])).of_formula(proof.formula).values
