"""What a loop's costs prove: a model with its loss, or the model alone.

Simple explanations are tried first. Some thousands are tried in all, so the more unusual one is, the more sharply the
evidence must have been able to refute it. That is counted in bits; the tests' batteries are what sets them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from gdviz.base.numbers import round_to
from gdviz.identify.by_penalty import FORMS, penalty_beside
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import Evidence
from gdviz.identify.rivals import has_a_rival
from gdviz.identify.trial import NEAR_MISS, Formula, Match, Trial
from gdviz.identify.witnesses import PENALTIES, Witness, blend_for, term_of, terms_for, witnesses_for
from gdviz.maths.losses import Loss, losses_for, usual_factors
from gdviz.maths.penalties import Penalty

_BITS = 13
"""What the plainest explanation needs."""
_BITS_FOR_A_CHOICE = 4
"""For each unusual part: a scaling that was not stated, a lag, a rarer loss, a penalty, a free number."""
_CLOSENESS = 0.02
"""A cost is named only if some snapshot would have shown a difference of this share."""
_NEAR_FACTOR, _SHARPER = 0.25, 100
"""The log of a ratio within which two factors are near, and how many times more exactly costs must then be known."""
_MOST_LIKELY = 4
"""How many candidates, or witnesses, get the searches that are too slow to try on all."""


@dataclass(frozen=True)
class Proof:
    candidate: Candidate
    formula: Formula | None = None
    """What gave the costs, where they are the proof."""
    lag: int = 0
    loss: Loss | None = None
    """None where the cost is not one of gdviz's own, or where the evidence leaves it a rival."""
    penalty: Penalty | None = None
    """Beside a `loss`."""


def proved_by_costs(
    candidates: list[Candidate],
    pairings: list[Evidence],
    stated: Loss | None,
    replayed: Callable[[Candidate], list[Evidence]] = lambda candidate: [],
    unrounded: Evidence | None = None,
) -> Proof | None:
    """`pairings` are ways to pair the costs with weights, the likeliest first. `replayed` gives costly ones."""
    # Most loops are the first candidate under a usual convention, and this spares them the rest.
    if proof := next(_usual([Trial(candidates[0], evidence) for evidence in pairings], stated), None):
        return proof
    trials = [Trial(candidate, evidence) for evidence in pairings for candidate in candidates]
    if trials[0].is_large:
        # On a large table, trying every candidate would take minutes.
        trials = _likeliest(trials)
        candidates = list(dict.fromkeys(trial.candidate for trial in trials))

    def searches() -> Iterator[Iterator[Proof]]:
        yield _usual(trials, stated)
        yield _usual([Trial(candidate, unrounded) for candidate in candidates if unrounded], stated)
        yield _usual([Trial(each, evidence) for each in candidates for evidence in replayed(each)], stated)
        yield _with_any_factor(trials, stated)
        # Each rarer cost is tried only where nothing else is odd.
        ordinary = [trial for trial in trials if trial.evidence.lag >= 0 and not trial.candidate.defies_names]
        with_weights = [trial for trial in ordinary if trial.candidate.model.has_weights]
        yield _with_one_penalty(with_weights)
        likeliest = _likeliest(with_weights)
        yield _witnessed(likeliest, PENALTIES[:1])
        yield _with_any_threshold([trial for trial in likeliest if trial.candidate.model.is_weighted_sum], stated)
        yield _witnessed(likeliest, PENALTIES[1:])
        yield _with_a_named_penalty([trial for trial in ordinary if trial not in with_weights], stated)

    for proofs in searches():
        if proof := next(proofs, None):
            # Along one line, different scalings or orders can give the same costs. Then neither is proved.
            if any(other.candidate.rivals(proof.candidate) for other in proofs):
                return None
            same = [trial for trial in trials if trial.candidate is proof.candidate and trial.evidence.lag == proof.lag]
            return proof if proof.loss or not same else _with_its_simplest_cost(proof, same[0], stated)
    return None


def _with_its_simplest_cost(proof: Proof, trial: Trial, stated: Loss | None) -> Proof:
    """A penalty is named only for a model that is proved, so its free strengths let no other model in."""
    for term in terms_for(trial.candidate.data):
        # A cost with no number to fit comes first. While W keeps its sign, a broadcast passes for a lasso.
        if match := trial.at_one_of(term, usual_factors(trial.rows)):
            return replace(proof, formula=match.formula)
    return next((named for named in _with_a_named_penalty([trial], stated) if named.loss), proof)


def _usual(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    for trial in trials:
        for loss in _losses_for(trial.candidate, stated):
            yield from _named(trial, loss, trial.at_one_of(term_of(loss), usual_factors(trial.rows)), stated)


def _with_any_factor(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    for trial in trials:
        at_other_lags = [other for other in trials if other.candidate is trial.candidate and other is not trial]
        for loss in _losses_for(trial.candidate, stated):
            term = term_of(loss)
            if (match := trial.at_any_factor(term)) is None:
                continue
            # Where a cost falls by the same share at every step, a lag passes for an odd factor.
            if _is_round(match.formula.factors[0]) or not any(other.at_any_factor(term) for other in at_other_lags):
                yield from _named(trial, loss, match, stated)


def _with_one_penalty(trials: list[Trial]) -> Iterator[Proof]:
    """The commonest loss and one penalty. With only the strength unknown, a few costs can prove these."""
    for trial in trials:
        term = term_of(_losses_for(trial.candidate, None)[0])
        for penalty, factor in product(PENALTIES[-1], _plain_factors(trial)):
            match = trial.penalized(term, factor, penalty)
            if match and _is_enough(trial, match, choices=1.5):
                yield Proof(trial.candidate, match.formula, trial.evidence.lag)


def _with_a_named_penalty(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    """A known loss in a plain convention, plus L1, L2 or both on the weights."""
    for trial in trials:
        for loss in _at_likely_thresholds(trial, stated):
            for form, factor in product(FORMS, _plain_factors(trial)):
                if found := penalty_beside(trial, replace(loss, factor=factor), form):
                    yield from _named(trial, loss, found[1], stated, found[0])


def _at_likely_thresholds(trial: Trial, stated: Loss | None) -> Iterator[Loss]:
    """Each loss as it usually is, and only then the slow search for another threshold."""
    losses = _losses_for(trial.candidate, stated)
    yield from losses
    for loss in losses:
        if loss.takes_threshold and loss.threshold is None:
            yield from trial.likeliest_thresholds(loss)


def _with_any_threshold(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    """A loss with an unknown threshold, alone or with a penalty."""
    for trial in trials:
        losses = [loss for loss in _at_likely_thresholds(trial, None) if loss.threshold is not None]
        for loss in losses if stated is None or (stated.takes_threshold and stated.threshold is None) else ():
            term = term_of(loss)
            match = trial.at_one_of(term, usual_factors(trial.rows)) or trial.at_any_factor(term)
            yield from _named(trial, loss, match, stated)
        for loss in losses[:3]:
            yield from _witnessed_by(trial, (term_of(loss),), PENALTIES[1:], choices=2)


def _witnessed(trials: list[Trial], penalty_sets: list[tuple[str, ...]]) -> Iterator[Proof]:
    for trial in trials:
        witnesses = witnesses_for(trial.candidate.data)
        if trial.rough.blend_misfit > 1:
            continue
        if trial.is_large:
            misfits = {witness: trial.rough.misfit(witness, penalty_sets[-1]) for witness in witnesses}
            witnesses = [witness for witness in witnesses if misfits[witness] <= NEAR_MISS][:_MOST_LIKELY]
        for witness in witnesses:
            yield from _witnessed_by(trial, witness, penalty_sets, choices=0)


def _witnessed_by(trial: Trial, witness: Witness, penalty_sets: list[tuple[str, ...]], choices: int) -> Iterator[Proof]:
    if trial.misfit(witness) > 1:
        return  # Not even with every penalty.
    for penalties in penalty_sets:
        match = trial.witnessed(witness, penalties)
        if match and _is_enough(trial, match, choices + len(match.free)):
            yield Proof(trial.candidate, match.formula, trial.evidence.lag)


def _named(
    trial: Trial, loss: Loss, match: Match | None, stated: Loss | None, penalty: Penalty | None = None
) -> Iterator[Proof]:
    """The model, if the match proves it, and the cost's name as well unless that has a rival."""
    if match is None or (closeness := np.min(match.doubt / np.abs(trial.costs.values))) > _CLOSENESS:
        return
    factor = float(match.formula.factors[0])
    choices = 0 if loss.key == _losses_for(trial.candidate, None)[0].key else 1
    if penalty:
        choices += 1 + len(match.formula.penalties)
    if loss.threshold not in (None, 1):
        choices, match = choices + 2, replace(match, free=[*match.free, trial.change_with_threshold(loss)])
    if factor not in _plain_factors(trial):
        choices += 1 if _is_round(factor) else 3
    if factor not in usual_factors(trial.rows) and not _is_round(factor):
        # A faint penalty looks like a factor near a usual one, and a lag between sparse snapshots like any factor.
        gap = min(abs(math.log(factor / plain)) for plain in _plain_factors(trial))
        if not (trial.evidence.is_dense and gap > _SHARPER * closeness):
            return
    if _is_enough(trial, match, choices):
        is_unusual = choices > (1 + len(match.formula.penalties) if penalty else 0)
        proof = Proof(trial.candidate, match.formula, trial.evidence.lag)
        if (stated is None or penalty) and has_a_rival(trial, match, at_any_factor=is_unusual):
            yield proof
        else:
            threshold = loss.threshold or (1.0 if loss.takes_threshold else None)
            yield replace(proof, loss=replace(loss, factor=factor, threshold=threshold), penalty=penalty)


def _is_round(factor: float) -> bool:
    """Short, and not so near to 1 that it could be a slip of it."""
    return math.isclose(round_to(factor, 2), factor) and abs(math.log(factor)) > _NEAR_FACTOR


def _is_enough(trial: Trial, match: Match, choices: float) -> bool:
    candidate = trial.candidate
    choices += candidate.guesses_scaling + 3 * candidate.defies_names + (trial.evidence.lag == -1)
    return trial.bits(match) >= _BITS + _BITS_FOR_A_CHOICE * choices


def _plain_factors(trial: Trial) -> list[float]:
    """The mean and the sum, each whole and halved."""
    return usual_factors(trial.rows)[:4]


def _losses_for(candidate: Candidate, stated: Loss | None) -> list[Loss]:
    return losses_for(classes=bool(candidate.data.classes)) if stated is None else [stated]


def _likeliest(trials: list[Trial]) -> list[Trial]:
    """Those of the first candidate, and of the others that a sample shows to come nearest to the costs."""
    candidates = list(dict.fromkeys(trial.candidate for trial in trials))
    if len(candidates) <= _MOST_LIKELY or not candidates[0].model.has_weights:
        return trials

    def misfit(candidate: Candidate, penalties: tuple[str, ...]) -> float:
        own = [trial.rough for trial in trials if trial.candidate is candidate]
        return min(trial.misfit(blend_for(candidate.data), penalties) for trial in own)

    # With a penalty to help, many candidates fit a straight path. So most are picked without one.
    plain = sorted(candidates[1:], key=lambda candidate: misfit(candidate, ()))[: _MOST_LIKELY - 1]
    penalized = sorted(candidates[1:], key=lambda candidate: misfit(candidate, ("L2",)))[:2]
    # A sample cannot tell apart candidates that draw alike.
    return [trial for trial in trials if any(map(trial.candidate.draws_like, (candidates[0], *plain, *penalized)))]
