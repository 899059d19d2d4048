"""Whether another cost fits the evidence as well as a named one, and yet would be drawn otherwise."""

import numpy as np

from gdviz.identify.evidence import Series, beyond, exact
from gdviz.identify.trial import Formula, Match, Trial
from gdviz.identify.witnesses import terms_for
from gdviz.maths.boxes import bounds, padded
from gdviz.maths.losses import usual_factors

_VISIBLE = 0.1
"""Two costs look different if they part by this share of their range over the landscape."""
_POINTS, _MARGIN = 16, 0.3
"""The landscape is judged at this many points in a box this much wider than the path and the minimum."""


def has_a_rival(trial: Trial, match: Match, *, at_any_factor: bool) -> bool:
    """A rival is another loss, or the same with a penalty too faint to show on the path.

    Any cost is twice Huber's while its residuals are small. So against the commonest loss, in a usual convention,
    other losses count only in the usual conventions too.
    """
    named, window = match.formula, _landscape(trial)
    heights = window.of_formula(named).values
    visible = np.full(len(heights), _VISIBLE * np.ptp(heights))
    # The last point is the minimum, where less of a difference moves the star.
    visible[-1] = _VISIBLE / 2 * np.ptp(np.append(trial.costs.values, heights[-1]))
    rivals = [*_other_losses(trial, named, at_any_factor), *_hidden_penalties(trial, match)]
    return not all((np.abs(window.of_formula(rival).values - heights) <= visible).all() for rival in rivals)


def _landscape(trial: Trial) -> Trial:
    """The trial's candidate at points all over what would be drawn."""
    candidate, path = trial.rough.candidate, trial.evidence.thetas
    if (best := candidate.best_fit()) is not None:
        path = np.vstack([path, best])
    low, high = padded(bounds(path), _MARGIN)
    points = np.random.default_rng(0).uniform(low, high, (_POINTS, len(low)))
    return Trial(candidate, exact(np.vstack([points, path[-1]]), np.zeros(_POINTS + 1)))


def _other_losses(trial: Trial, named: Formula, at_any_factor: bool) -> list[Formula]:
    """Each in place of the whole cost, and in place of its loss beside the same penalty."""
    shares: list[tuple[Formula, Series]] = [(Formula((), (), ()), trial.costs)]
    if named.penalties:
        penalty = Formula((), named.penalties, named.factors[1:])
        shares.append((penalty, trial.rest_after(penalty)))
    rivals = []
    for term in terms_for(trial.candidate.data):
        for penalty, costs in shares:
            low, high = trial.factors_that_fit(term, costs)
            factors = [factor for factor in usual_factors(trial.rows) if low <= factor <= high]
            if at_any_factor and low <= high < np.inf:
                factors.append((low + high) / 2)
            rivals += [Formula((term,), penalty.penalties, (factor, *penalty.factors)) for factor in factors[:1]]
    return rivals


def _hidden_penalties(trial: Trial, match: Match) -> list[Formula]:
    """The named cost with as much of L1 or L2 as it could hold, if it has no penalty yet."""
    named = match.formula
    if named.penalties:
        return []
    rivals = []
    for name, part in zip(("L1", "L2"), trial.parts((), ("L1", "L2")), strict=True):
        seen = np.abs(beyond(part.values / match.doubt, [column / match.doubt for column in match.free])).max()
        rivals.append(Formula(named.witness, (name,), (*named.factors, match.room / (seen + 1e-300))))
    return rivals
