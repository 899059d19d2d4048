"""What a classifier's lone output stands for, where only the costs can tell.

Each kind of output has its usual losses. A "logit" and a "margin" name the second class above 0, a "probability" above
one half, and a "label" above the middle of the two labels.
"""

from collections.abc import Iterable
from itertools import permutations

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.losses import LogLoss

WHY_NO_CLASSES = {
    "swapped": (
        "The costs show that a high output stands for the smaller label, so no classes are drawn or counted. "
        "Give the y that the loop trains on."
    ),
    "unknown": (
        "The costs do not show whether the model names the second class above 0 or midway between the labels, so no "
        "classes are drawn or counted. Record the cost of all the rows, or give y as -1 and 1 for a cut at 0."
    ),
}
_KINDS = np.array(["label"] * 3 + ["probability", "logit"] + ["margin"] * 5)
"""The kind of output that each of `usual_losses` is a loss of."""
_SQUARED, _MISTAKES_AT_MIDWAY, _OF_A_PROBABILITY, _OF_A_LOGIT = 0, 2, 3, 4
"""The places of four of those losses."""
_EXACT = 1e-8
"""A misfit this small is that of costs which were rounded to about four digits."""
_UNROUNDED = 1e-13
"""Single precision leaves less."""
_PROOF = (1e3, 1e4, 1e4, 1e6, 1e6, 1e6)
"""For each form in `_misfits`, how many times worse another cut must fit. Smooth costs fit any loss closely."""
_LEARNT = 0.75
"""A model has clearly learnt if its loss is less than this share of the best constant's."""
_ASTRAY = 2
"""Outputs whose squared loss is so many times the best constant's are far from the labels."""
_RISEN = 1.5
"""Mini-batches alone do not raise a squared loss to so many times its least."""
_LAST_FEW = 4
"""One wild step may throw the outputs off. They have to stay away for this many snapshots."""
_OFTEN = 0.25
"""A loss that rises from this share of the snapshots to the next is not on its way down."""
_BENT, _STRAIGHT = 0.2, 1e-5
"""Over a range as wide as the first, a sigmoid strays from a straight line by far more than the second."""
_AS_CLOSE = 2
"""Rough costs fit two losses equally well if their misfits are within this factor."""
_FAR_BETTER = 0.1
_MOST_PERMUTED = 6
"""Up to this many classes, every order is tried."""
_FEWEST_ROUGH = 6
"""Fewer costs, if they are of mini-batches, may follow a wrong loss or the wrong labels by chance."""


@np.errstate(all="ignore")
def usual_losses(outputs: Array, y: Array, *, is_unbounded: bool = False) -> Array:
    """Return each class's part of each usual mean loss: with y's two labels as they are, and with them swapped."""
    outputs, low, high = outputs.astype(float), float(y.min()), float(y.max())
    classes = np.column_stack([y == low, y == high]) / len(y)
    could_be_probabilities = not is_unbounded and outputs.min() >= 0 and outputs.max() <= 1

    def losses(is_second: Array) -> Array:
        margins, gaps = np.where(is_second, outputs, -outputs), np.abs(outputs - np.where(is_second, high, low))
        hinge, chances = np.maximum(1 - margins, 0), np.where(is_second, outputs, 1 - outputs)
        of_a_label = [gaps**2, gaps, (outputs > (low + high) / 2) != is_second]
        of_a_probability = -np.log(np.maximum(chances, 1e-7)) if could_be_probabilities else outputs * np.nan
        of_a_logit = LogLoss().value(outputs, is_second)
        # The last three are a perceptron's. It counts its mistakes, with an output of 0 on either side.
        of_a_margin = [
            hinge,
            hinge**2,
            np.maximum(-margins, 0),
            (outputs > 0) != is_second,
            (outputs >= 0) != is_second,
        ]
        return np.array([*of_a_label, of_a_probability, of_a_logit, *of_a_margin]) @ classes

    return np.array([losses(y == high), losses(y == low)])


def is_weighted_sum(outputs: Array, x: Array) -> bool:
    """True if these outputs are plainly linear in x. They are then no probabilities, even if all lie from 0 to 1."""
    if len(np.unique(outputs)) < 2 * (x.shape[1] + 1) or not _BENT < np.ptp(outputs) <= 1:
        return False
    terms = np.column_stack([x - x.mean(axis=0), np.ones(len(x))])
    return bool(np.allclose(terms @ np.linalg.lstsq(terms, outputs)[0], outputs, rtol=0, atol=_STRAIGHT))


@np.errstate(all="ignore")
def kind_of_output(losses: Array, costs: Array, params: Iterable[Array], y: Array) -> str:
    """Return the kind that the costs and the outputs show, or a key of `WHY_NO_CLASSES`.

    `losses` has the `usual_losses` at each cost. `params` have a row for each too, and the cost may have a penalty on
    them.
    """
    means = losses[:, 0].sum(axis=-1)
    stays_in_range = not np.isnan(means[:, _OF_A_PROBABILITY]).any()
    # A cost of 0 is no multiple of anything.
    known = costs > 0
    squares = [np.square(each.reshape(len(each), -1)[known], dtype=float).sum(axis=1) for each in params if each.size]
    both_ways = np.moveaxis(losses[known], 0, 2)
    misfits, swapped = (np.array([_misfits(costs[known], each, squares) for each in way]).T for way in both_ways)
    closest, are_many = _least(misfits), known.sum() >= _FEWEST_ROUGH
    if are_many and _least(swapped).min() + _EXACT < _FAR_BETTER * closest.min():
        return "swapped"
    if stays_in_range and _are_probabilities(losses[:, 0], y, costs_agree=False):
        return "probability"
    midway = (y.min() + y.max()) / 2
    cuts = np.select([_KINDS == "label", _KINDS == "probability"], [midway, 0.5], 0)
    for so_far, proof in zip(np.minimum.accumulate(misfits), _PROOF, strict=True):
        best = int(so_far.argmin())
        needed = _PROOF[0] if so_far[best] < _UNROUNDED else proof
        if so_far[best] < _EXACT and so_far[best] * needed < so_far[cuts != cuts[best]].min():
            return "probability" if stays_in_range and cuts[best] else str(_KINDS[best])
    # The costs are of mini-batches, or of an unusual loss. The outputs must then be a second witness.
    at_zero = np.flatnonzero(cuts == 0)
    is_nearer, kind_at_zero = misfits[0] < misfits[0, at_zero].min(), str(_KINDS[at_zero[closest[at_zero].argmin()]])
    if stays_in_range:
        costs_agree = are_many and is_nearer[_OF_A_PROBABILITY]
        return "probability" if _are_probabilities(losses[:, 0], y, costs_agree) else "unknown"
    if not midway:
        return kind_at_zero  # All the kinds that are left are cut there.
    squared = means[:, _SQUARED] / y.var()
    wavers = len(squared) > _LAST_FEW and np.mean(np.diff(squared) > 0) >= _OFTEN
    if is_nearer.any():
        # A logit that is passing through may look like a label for a while, but it never comes to rest there.
        if wavers and is_nearer[_SQUARED] and squared[1:].max() < 1:
            return "label"
        costs_agree = misfits[0].argmin() == _SQUARED and closest[_SQUARED] < _AS_CLOSE * closest[at_zero].min()
        return "label" if are_many and costs_agree and squared[-1] < _LEARNT else "unknown"
    # Outputs that are still on their way to the labels may be far from them too. Only a logit or a margin moves away.
    ending = squared[-_LAST_FEW:].min()
    has_moved_away = ending > min(squared[0], _RISEN * squared.min())
    # It may have done so before the first snapshot. It then wavers in one place, where it beats any constant.
    has_settled = wavers and means[-1, _OF_A_LOGIT] < _entropy(y)
    return kind_at_zero if ending > _ASTRAY and (has_moved_away or has_settled) else "unknown"


def _are_probabilities(losses: Array, y: Array, costs_agree: bool) -> bool:
    """A barely trained logit may stay between 0 and 1 too, but it seldom passes one half and beats any constant."""
    means = losses.sum(axis=-1)
    if np.allclose(means[:, _SQUARED], means[:, _MISTAKES_AT_MIDWAY], rtol=1e-9, atol=0):
        return True  # Each output is 0 or 1.
    false_alarms, misses = losses[:, _MISTAKES_AT_MIDWAY].T
    passes_a_half = false_alarms.any() or not np.allclose(misses, np.mean(y == y.max()))
    return bool(passes_a_half and means[-1, _OF_A_PROBABILITY] < _entropy(y) * (1 if costs_agree else _LEARNT))


def _entropy(y: Array) -> float:
    """Return the log loss of the best constant."""
    shares = np.array([np.mean(y == y.min()), np.mean(y == y.max())])
    return float(-shares @ np.log(shares))


def _misfits(costs: Array, by_class: Array, squares: list[Array]) -> list[float]:
    """Return how far the costs are from each form of a loss, as a mean squared relative error.

    The simplest come first: the loss itself, a multiple, a root, and then with class weights, a penalty, or both.
    """
    mean = by_class.sum(axis=1)
    misfits = [np.mean(np.log(costs / mean) ** 2) if len(costs) else np.inf]
    forms = [([mean], []), ([np.sqrt(mean)], []), ([*by_class.T], []), ([mean], squares), ([*by_class.T], squares)]
    for means, penalties in forms:
        terms, left = np.column_stack([*means, *penalties]) / costs[:, None], np.inf
        # One cost to spare may fit by chance, and one that is repeated adds nothing.
        if len(np.unique(costs)) > terms.shape[1] + 1 and np.isfinite(terms).all():
            factors = np.linalg.lstsq(terms, np.ones(len(costs)), rcond=None)[0]
            left = np.mean((terms @ factors - 1) ** 2) if (factors[: len(means)] > 0).all() else np.inf
        misfits.append(left)
    return [float(each) if np.isfinite(each) else np.inf for each in misfits]


def _least(misfits: Array) -> Array:
    """Return each loss's least misfit. Forms beyond a multiple can mimic any curve, so they count only if exact."""
    return np.vstack([misfits[:2], np.where(misfits < _UNROUNDED, misfits, np.inf)]).min(axis=0)


def learnt_outputs(chances: Array, y: Array) -> Array:
    """Return the output that training gave to each class. `chances` has a row of probabilities for each y."""
    from scipy.optimize import linear_sum_assignment

    is_of_class = y == np.arange(chances.shape[1])[:, None]
    # By their means, or a common class would claim whichever output is higher everywhere.
    means = is_of_class @ chances / np.maximum(is_of_class.sum(axis=1, keepdims=True), 1)
    return np.asarray(linear_sum_assignment(np.nan_to_num(means), maximize=True)[1])


def order_by_costs(costs: Array, losses: list[Array], y: Array, learnt: Array) -> Array:
    """Return each class's output: in any order that gives the costs exactly, or else the given or the learnt one.

    Each of `losses` is one kind of loss, at each cost, on each row, if its class were that of each output.
    """
    given = np.arange(len(learnt))
    tables = [(y == given[:, None]) @ each for each in losses]

    def misfit_of(order: Array) -> float:
        return min(misfit(costs, table[:, given, order]) for table in tables)

    # A model that has hardly been trained may not have learnt its order yet.
    if len(given) <= _MOST_PERMUTED:
        best, second, *_ = sorted(map(np.array, permutations(given)), key=misfit_of)
        if misfit_of(best) < _EXACT and misfit_of(best) * _PROOF[0] < misfit_of(second):
            return np.asarray(best)
    return min(given, learnt, key=misfit_of)


def misfit(costs: Array, losses: Array) -> float:
    """Return how far the costs are from being a constant times the mean of these losses."""
    spread = np.log(costs / losses.mean(axis=1)).var() if len(costs) else np.inf
    return float(np.nan_to_num(spread, nan=np.inf))
