"""Whether the rest of a cost, beyond a known loss, is an L1 or L2 penalty on the weights, and of what strengths."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.identify.evidence import beyond
from gdviz.identify.trial import Formula, Match, Trial, least_squares
from gdviz.identify.witnesses import term_of
from gdviz.maths.losses import Loss
from gdviz.maths.penalties import Penalty

FORMS = (("L2",), ("L1",), ("L1", "L2"))
_MARGIN = 0.02
"""A strength is named only if the costs would have shown one that differs by this share."""
_MARGIN_IF_NOT_ROUND = 0.001
"""A penalty of a slightly different shape passes for L1 or L2 of an odd strength."""
_MOST_HIDDEN = 0.2
"""Any other regularizer would have shown too, had it been this share as strong."""
_POWER_MARGIN = 0.05
"""So would a power that differs by this much, such as 1.95 for 2."""
_MOST_DIGITS = 6


def penalty_beside(trial: Trial, loss: Loss, form: tuple[str, ...]) -> tuple[Penalty, Match] | None:
    """The roundest penalty of this form that gives the costs, with the loss at its own factor, and leaves no doubt."""
    witness = (term_of(loss),)
    strengths, misfit = least_squares(trial.parts((), form), trial.rest_after(Formula(witness, (), (loss.factor,))))
    if misfit > 1 or not (strengths > 0).all():
        return None
    for rounded, margin in _ever_less_rounded(strengths, trial.rows):
        if match := trial.matched(Formula(witness, form, (loss.factor, *rounded)), len(form)):
            penalty = Penalty(**{name.lower(): float(value) for name, value in zip(form, rounded, strict=True)})
            return (penalty, match) if _is_the_only_one(trial, match, margin) else None
    return None


def _ever_less_rounded(strengths: Array, rows: int) -> Iterator[tuple[Array, float]]:
    """Each with the margin that it needs."""
    short = [np.array(list(map(round_to, strengths, digits))) for digits in product((1, 2), repeat=len(strengths))]
    # Textbooks write λ/m and λ/2m, and a penalty inside a sum over the points counts m times.
    by_rows = [
        np.array([round_to(each / unit, 1) * unit for each in strengths]) for unit in (1 / rows, 0.5 / rows, rows)
    ]
    for rounded in (*short, *by_rows):
        yield rounded, _MARGIN
    for digits in range(3, _MOST_DIGITS + 1):
        yield np.array([round_to(each, digits) for each in strengths]), _MARGIN_IF_NOT_ROUND


def _is_the_only_one(trial: Trial, match: Match, margin: float) -> bool:
    """On a straight path from 0, b² is a multiple of Σw², and no cost can tell which of them the penalty holds."""
    formula, mask = match.formula, trial.candidate.weight_mask
    form, (factor, *strengths) = formula.penalties, formula.factors
    columns = [values / match.doubt for values in match.free]
    weights = np.abs(trial.evidence.thetas[:, trial.candidate.order][:, mask])
    # Strengths of different powers compare only on a parameter of some size.
    size = np.median(weights.max(axis=1))

    def could_hide(values: Array, at: float, power: int, share: float) -> bool:
        """Whether a term of this power could be more than this share of the penalty, on a weight of that size."""
        whole = sum(strength * at ** _power_of(name) for name, strength in zip(form, strengths, strict=True))
        return not _unseen_strength(values / match.doubt, columns) * at**power <= share * whole

    for place, (name, strength) in enumerate(zip(form, strengths, strict=True)):
        if _unseen_strength(columns[place], columns[:place] + columns[place + 1 :]) > margin * strength:
            return False
        with_the_power = (weights ** _power_of(name) * np.log(weights + 1e-300)).sum(axis=1)
        if could_hide(with_the_power / match.room, size, _power_of(name), _POWER_MARGIN):
            return False
    for name in [name for name in _rivals(mask) if name not in form]:
        fits_instead = trial.penalized(formula.witness[0], factor, name)
        if fits_instead or could_hide(trial.parts((), (name,))[0].values, size, _power_of(name), _MOST_HIDDEN):
            return False
    # On small weights log(1 + w²) passes for w², and only a fourth power tells them apart.
    return not could_hide((weights**4).sum(axis=1) / match.room, max(size, 1), 4, _MOST_HIDDEN)


def _power_of(penalty: str) -> int:
    return 2 if penalty.startswith("L2") else 1


def _rivals(weight_mask: Array) -> list[str]:
    """The known regularizers that differ on this model."""
    names = ["L1", "L2"]
    if weight_mask.sum() > 1:
        names.append("length")
    if not weight_mask.all():
        names += ["L1 with the bias", "L2 with the bias"]
    return names


def _unseen_strength(column: Array, others: list[Array]) -> float:
    """How much of a term the costs could hold, with the others changed to hide it. All are in units of the doubt."""
    return float(1 / (np.abs(beyond(column, others)).max() + 1e-300))
