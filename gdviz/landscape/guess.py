"""Which line to draw when no formula gives the cost, and when to draw none."""

from collections.abc import Callable

import numpy as np

from gdviz.arrays import Array
from gdviz.landscape.objective import Objective
from gdviz.landscape.recognise import Evidence, Reading, Trial
from gdviz.models.linear import Linear, Polynomial
from gdviz.models.losses import Loss
from gdviz.run import Run

BROADCAST = (
    "The cost compares every prediction with every y: a column of shape (n, 1) was probably "
    "broadcast against a row of shape (n,). Give both the same shape."
)
NO_LINE = (
    "Read as weights and a bias, these parameters do not fit the data as the cost says they do, so no fit is drawn. "
    "Check that data is (x, y), and give scale= if the loop scales it, or predict= for another model."
)
NO_MODEL = "These parameters are not those of a known model, so no fit is drawn. Give predict= or model=."
_BIAS_NAMES = ("b", "bias", "intercept", "offset", "theta0", "theta_0", "w0", "beta0", "b0")
_MOST_ROWS = 50_000
"""Past this, trying every reading is slow, and a broadcast cost would have run out of memory."""

CostAt = Callable[[Array], float]


def plain_reading(run: Run, candidates: list[Reading], evidence: Evidence, *, stated: bool) -> Reading | None:
    """The weights and then a bias, on the data as given. `stated` says that the user named the model."""
    bias_first = next(iter(run.params)).lower() in _BIAS_NAMES and run.size > 1
    order = tuple(np.roll(range(run.size), -1 if bias_first else 0))
    plain = [
        reading
        for reading in candidates
        if reading.order == order
        and reading.scaling is candidates[0].scaling
        and (stated or not isinstance(reading.model, Polynomial) or reading.data is not run.data)
    ]
    # Two-valued y may be a line's or a classifier's: take the one that the costs resemble.
    return min(plain, key=lambda reading: _misfit(reading, evidence), default=None)


def guess(
    run: Run, candidates: list[Reading], evidence: Evidence, *, stated: bool, cost_at: CostAt | None = None
) -> tuple[Reading | None, str | None]:
    """The reading to draw, and what to say about it. The plain one stands unless the costs speak against it."""
    plain = plain_reading(run, candidates, evidence, stated=stated)
    for reading in candidates if len(run.points.y) <= _MOST_ROWS else ():
        if isinstance(reading.model, Linear) and _is_loss_plus_penalty(reading, evidence):
            return reading, None
    if plain is None:
        return None, NO_MODEL
    if len(evidence.cost) < 3 or plain.data.classes or not isinstance(plain.model, Linear):
        return plain, None
    if broadcasts(plain, evidence):
        return plain, BROADCAST
    return (None, NO_LINE) if not stated and _contradicted(plain, evidence, cost_at) else (plain, None)


def broadcasts(reading: Reading, evidence: Evidence) -> bool:
    return not reading.data.classes and len(reading.data.y) <= _MOST_ROWS and Trial(reading, evidence).broadcasts()


def _is_loss_plus_penalty(reading: Reading, evidence: Evidence) -> bool:
    """Whether every cost is a known loss of this reading, plus L1 and L2 penalties."""
    from scipy.optimize import nnls

    if len(np.unique(evidence.cost)) < 9 or not (evidence.cost > 0).all():
        return False
    trial, thetas = Trial(reading, evidence), evidence.thetas[:, reading.order]
    penalties = [(np.abs(part) ** power).sum(axis=1) for part in (thetas[:, :-1], thetas[:, -1:]) for power in (1, 2)]
    for loss in [Loss("logistic")] if reading.data.classes else [Loss(), Loss("absolute"), Loss("huber")]:
        with np.errstate(all="ignore"):
            terms = np.column_stack([loss.mean(trial.output, trial.targets), *penalties]) / evidence.cost[:, None]
        if (np.abs(terms) < 1e100).all():
            factors, misfit = nnls(terms, np.ones(len(terms)), maxiter=200)
            if misfit < 3e-4 and (terms[:, 0] * factors[0]).max() > 0.05:
                return True
    return False


def _misfit(reading: Reading, evidence: Evidence) -> float:
    trial = Trial(reading.on_a_sample(), evidence)
    if reading.data.classes:
        return trial.misfit(Loss("logistic"))
    if len(reading.data.label_values()) != 2:
        return trial.misfit(Loss())
    # A hinge loss belongs to a line's score, not to a probability.
    margins = trial.output[..., 0] * np.where(trial.targets == trial.targets.max(), 1, -1)
    return min(trial.misfit(Loss()), trial.misfit_of(np.maximum(1 - margins, 0).mean(axis=1)))


def _contradicted(reading: Reading, evidence: Evidence, cost_at: CostAt | None) -> bool:
    """Whether the cost prefers these parameters to the least-squares line by more than any usual loss would."""
    sample, best = reading.on_a_sample(), int(evidence.cost.argmin())
    objective = Objective(sample.model, Loss(), sample.data, sample.scaling)
    first, at_best, least = objective(np.vstack([evidence.thetas[[0, best]][:, reading.order], objective.lowest]))
    poor = at_best > 3 * least + 0.02 * objective.targets.var()
    if cost_at is None:
        return bool(poor and evidence.cost[0] > 3 * evidence.cost[best] and at_best > 0.9 * first)
    rise = cost_at(objective.lowest[np.argsort(reading.order)]) - evidence.cost[best]
    return not rise <= (1 if poor else 20) * abs(evidence.cost[best]) + 1e-4 * abs(evidence.cost[0])
