"""What a loop's costs prove: a model with its loss, or the model alone.

Simple explanations are tried first. Some thousands are tried in all, so the more unusual one is, the more sharply the
evidence must have been able to refute it. That is counted in bits; the tests' battery is what sets them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.identify.by_path import arrival_bits, is_far_off
from gdviz.identify.by_penalty import FORMS, penalty_beside
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import Costs, Evidence, Timing
from gdviz.identify.trial import NEAR_MISS, Match, Trial
from gdviz.identify.witnesses import COMMON, PENALTIES, Term, Witness, term_of, terms_for, witnesses_for
from gdviz.maths.losses import Loss, losses_for, usual_factors
from gdviz.maths.penalties import Penalty

_BITS = 13
"""What the plainest explanation needs."""
_BITS_FOR_A_CHOICE = 4
"""For each unusual part: a scaling that was not stated, a delay, a rarer loss, a penalty, a free number."""
_CLOSENESS = 0.02
"""A cost is named only if some snapshot would have shown a difference of this share."""
_NEAR_FACTOR, _SHARPER = 0.25, 100
"""The log of a ratio within which two factors are near, and how many times more exactly costs must then be known."""
_MOST_LIKELY = 4
"""How many candidates, or witnesses, get the searches that are too slow to try on all."""
_SHARP_TIMINGS = (Timing.ON_TIME, Timing.BEFORE_UPDATE)


@dataclass(frozen=True)
class Proof:
    candidate: Candidate
    timing: Timing = Timing.ON_TIME
    loss: Loss | None = None
    """None where the cost is not one of gdviz's own."""
    witness: Witness = ()
    penalties: tuple[str, ...] = ()
    factors: Array | None = None
    """Of the witness's terms, and then of the penalties."""
    penalty: Penalty | None = None
    """Beside a `loss`."""


def proved_by_costs(candidates: list[Candidate], versions: list[Evidence], stated: Loss | None) -> Proof | None:
    """`versions` are ways to take the same snapshots. The last is the one that allows the most."""
    # Most loops are the first candidate under a usual convention, and this spares them the rest.
    first, loss = Trial(candidates[0], versions[-1]), _losses_for(candidates[0], stated)[0]
    for _, timing, costs in _under(_SHARP_TIMINGS, [first]):
        if proof := next(_named(first, timing, loss, first.usual_factor(loss, costs)), None):
            return proof
    trials = [first, *(Trial(candidate, versions[-1]) for candidate in candidates[1:])]
    if trials[0].rough is not trials[0]:
        # On a large table, trying every candidate would take minutes.
        trials = _likeliest(trials)
    every = [Trial(trial.candidate, evidence) for evidence in versions[:-1] for trial in trials] + trials
    weighted_sums = [trial for trial in trials if trial.candidate.model.is_weighted_sum]
    with_weights = [trial for trial in trials if trial.candidate.model.has_weights]
    networks = [trial for trial in trials if trial not in with_weights]
    searches = (
        _usual(every, stated),
        _with_any_factor(every, stated),
        _with_one_penalty(with_weights),
        _witnessed(with_weights, PENALTIES[:1]),
        _with_any_threshold(weighted_sums, stated),
        _witnessed(with_weights, PENALTIES[1:]),
        _with_a_named_penalty(networks, _SHARP_TIMINGS, stated),
        _loosely(trials, stated),
    )
    for proofs in searches:
        if proof := next(proofs, None):
            # Along one line, different scalings can give the same costs. Then neither is proved.
            has_rival = proof.candidate.guesses_scaling and any(_are_rivals(proof, other) for other in proofs)
            if has_rival:
                return None
            if proof.loss is not None:
                return proof
            # A penalty is named only for a model that is proved, so its free strengths let no other model in.
            same = [trial for trial in trials if trial.candidate is proof.candidate]
            return next(_with_a_named_penalty(same, (proof.timing,), stated), proof)
    return None


def could_be_true(candidate: Candidate, evidence: Evidence, *, loosely: bool) -> bool:
    """Whether the costs allow this candidate under the commonest loss, however little they prove."""
    trial, loss = Trial(candidate, evidence), _losses_for(candidate, None)[0]
    if any(trial.usual_factor(loss, costs) for _, _, costs in _under(_SHARP_TIMINGS, [trial])):
        return True
    match = trial.usual_factor(loss, evidence.costs[Timing.NEAR_UPDATE]) if loosely else None
    return match is not None and not trial.fits_in_part(loss, match)


def _are_rivals(first: Proof, other: Proof) -> bool:
    return first.timing is other.timing and not first.candidate.draws_like(other.candidate)


def _usual(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    for trial, timing, costs in _under(_SHARP_TIMINGS, trials):
        for loss in _possible_losses(trial, costs, stated):
            yield from _named(trial, timing, loss, trial.usual_factor(loss, costs))


def _loosely(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    """The commonest loss, for a descent whose single updates cannot be told from its snapshots."""
    for trial, timing, costs in _under((Timing.NEAR_UPDATE,), trials):
        loss = _losses_for(trial.candidate, stated)[0]
        match = None if trial.is_ruled_out(loss, costs) else trial.usual_factor(loss, costs)
        # So loose a match cannot tell a sum over n − 1 from a mean that mini-batches have raised a little.
        if match is None or match.factors[0] not in _plain_factors(trial):
            continue
        if not trial.fits_in_part(loss, match) and not _another_loss_fits(trial):
            yield from _named(trial, timing, loss, match)


def _another_loss_fits(trial: Trial) -> bool:
    """One that fits sharply is likelier than one that fits loosely, even if it is not proved."""
    others = witnesses_for(trial.candidate.data)[1:] if trial.candidate.model.is_weighted_sum else []
    single = [witness for witness in others if len(witness) == 1]
    return any(trial.witnessed(each, (), costs) for _, _, costs in _under(_SHARP_TIMINGS, [trial]) for each in single)


def _with_any_factor(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    for trial, timing, costs in _under(_SHARP_TIMINGS, trials):
        for loss in _possible_losses(trial, costs, stated):
            match = trial.any_factor(loss, costs)
            if match is None or _could_be_a_slip(trial, timing, match) or _could_be_a_delay(trial, loss, match):
                continue
            if _is_commonest(trial, loss) or not (
                _several_terms_fit(trial, costs) or _rests_on_one_snapshot(trial, loss)
            ):
                yield from _named(trial, timing, loss, match)


def _rests_on_one_snapshot(trial: Trial, loss: Loss) -> bool:
    """A threshold that only one snapshot reaches could stand in for any other difference there."""
    return loss.takes_threshold and int(np.count_nonzero(trial.change_with_threshold(loss))) <= 1


def _is_commonest(trial: Trial, loss: Loss) -> bool:
    return loss.key == _losses_for(trial.candidate, None)[0].key


def _several_terms_fit(trial: Trial, costs: Costs) -> bool:
    """While the line stays on one side of all the points, pinball loss is a multiple of MAE."""
    fitting = [term for term in terms_for(trial.candidate.data) if trial.rough.misfit((term,), costs, ()) <= 1]
    return sum(trial.witnessed((term,), (), costs) is not None for term in fitting) > 1


def _could_be_a_slip(trial: Trial, timing: Timing, match: Match) -> bool:
    """A faint penalty looks like a factor near a usual one, unless the costs are known far better than that gap."""
    gap = min(abs(math.log(match.factors[0] / factor)) for factor in _plain_factors(trial))
    is_exact = timing is Timing.ON_TIME or trial.evidence.every_update
    return gap < _NEAR_FACTOR and not (is_exact and gap > _SHARPER * match.closeness)


def _plain_factors(trial: Trial) -> list[float]:
    """The mean and the sum, each whole and halved."""
    return usual_factors(len(trial.candidate.data.y))[:4]


def _could_be_a_delay(trial: Trial, loss: Loss, match: Match) -> bool:
    """Where a cost falls by the same share at every step, a factor and a delay look alike."""
    for _, timing, costs in _under(tuple(Timing), [trial]):
        other = trial.usual_factor(loss, costs) if timing is Timing.NEAR_UPDATE else trial.any_factor(loss, costs)
        if other and other.factors[0] != match.factors[0] and not _is_round(float(match.factors[0])):
            return True
    return False


def _with_one_penalty(trials: list[Trial]) -> Iterator[Proof]:
    """Ridge and lasso as they are usually written. With only the strength unknown, a few costs can prove these."""
    for trial, timing, costs in _under(_SHARP_TIMINGS, trials):
        loss = _losses_for(trial.candidate, None)[0]
        for penalty, factor in product(("L2", "L1"), _plain_factors(trial)):
            if trial.rough is not trial and trial.rough.penalized(loss, factor, penalty, costs) is None:
                continue
            match = trial.penalized(loss, factor, penalty, costs)
            if match and _is_enough(trial, timing, match, choices=1.5):
                yield Proof(trial.candidate, timing, None, (term_of(loss),), (penalty,), match.factors)


def _with_a_named_penalty(trials: list[Trial], timings: tuple[Timing, ...], stated: Loss | None) -> Iterator[Proof]:
    """A known loss in a plain convention, plus L1, L2 or both on the weights."""
    for trial, timing, costs in _under(timings, trials):
        for loss in _at_likely_thresholds(trial, costs, stated):
            for form, factor in product(FORMS, _plain_factors(trial)):
                found = penalty_beside(trial, replace(loss, factor=factor), form, costs)
                if found is None or found[1].closeness > _CLOSENESS:
                    continue
                if _is_enough(trial, timing, found[1], 1 + len(form) + _choices_in(trial, loss)):
                    yield Proof(trial.candidate, timing, replace(loss, factor=factor), penalty=found[0])


def _at_likely_thresholds(trial: Trial, costs: Costs, stated: Loss | None) -> Iterator[Loss]:
    """Each loss as it usually is, and only then the slow search for another threshold."""
    losses = _losses_for(trial.candidate, stated)
    yield from losses
    for kind in losses:
        if kind.takes_threshold and (stated is None or stated.threshold is None):
            likely = trial.likeliest_thresholds(kind, costs)
            yield from (loss for loss in likely if not _rests_on_one_snapshot(trial, loss))


def _with_any_threshold(trials: list[Trial], stated: Loss | None) -> Iterator[Proof]:
    """A loss with an unknown threshold, alone or with a penalty."""
    may_name = stated is None or (stated.takes_threshold and stated.threshold is None)
    for trial, timing, costs in _under(_SHARP_TIMINGS, _likeliest(trials)):
        kinds = [loss for loss in _losses_for(trial.candidate, None) if loss.takes_threshold]
        losses = [loss for kind in kinds for loss in trial.likeliest_thresholds(kind, costs)]
        losses = [loss for loss in losses if not _rests_on_one_snapshot(trial, loss)]
        for loss in losses if may_name else ():
            usual = trial.usual_factor(loss, costs)
            if match := usual or trial.any_factor(loss, costs):
                match = trial.with_free_threshold(match, loss, costs, free_factor=usual is None)
                yield from _named(trial, timing, loss, match)
        for loss in losses[:3]:
            yield from _witnessed_by(trial, timing, (Term(loss.value),), PENALTIES[1:], choices=2)


def _witnessed(trials: list[Trial], penalty_sets: list[tuple[str, ...]]) -> Iterator[Proof]:
    for trial, timing, costs in _under(_SHARP_TIMINGS, trials):
        witnesses = witnesses_for(trial.candidate.data)
        if trial.rough.blend_misfit(timing) > 1:
            continue
        if trial.rough is not trial:
            misfits = {witness: trial.rough.misfit(witness, costs, penalty_sets[-1]) for witness in witnesses}
            witnesses = [witness for witness in witnesses if misfits[witness] <= NEAR_MISS][:_MOST_LIKELY]
        for witness in witnesses:
            yield from _witnessed_by(trial, timing, witness, penalty_sets, choices=0)


def _witnessed_by(
    trial: Trial, timing: Timing, witness: Witness, penalty_sets: list[tuple[str, ...]], choices: int
) -> Iterator[Proof]:
    costs = trial.evidence.costs[timing]
    if trial.misfit(witness, costs) > 1:
        return  # Not even with every penalty.
    for penalties in penalty_sets:
        match = trial.witnessed(witness, penalties, costs)
        if match and _missing_bits(trial, timing, match, choices + len(match.factors)) <= 0:
            yield Proof(trial.candidate, timing, None, witness, penalties, match.factors)


def _named(trial: Trial, timing: Timing, loss: Loss, match: Match | None) -> Iterator[Proof]:
    if match is None or match.closeness > _CLOSENESS:
        return
    factor, choices = float(match.factors[0]), _choices_in(trial, loss)
    if factor not in _plain_factors(trial):
        choices += 1 if _is_round(factor) else 3
    if _is_enough(trial, timing, match, choices):
        yield Proof(trial.candidate, timing, replace(loss, factor=factor))


def _choices_in(trial: Trial, loss: Loss) -> int:
    choices = 0 if _is_commonest(trial, loss) else 1
    return choices if loss.threshold in (None, 1) else choices + 2


def _is_round(factor: float) -> bool:
    """Short, and not so near to a usual factor that it could be a slip of one."""
    return math.isclose(round_to(factor, 2), factor) and abs(math.log(factor)) > _NEAR_FACTOR


def _is_enough(trial: Trial, timing: Timing, match: Match, choices: float) -> bool:
    """For a common cost, a path that ends on the best fit makes up for some missing bits."""
    missing = _missing_bits(trial, timing, match, choices)
    return missing <= 0 or missing <= arrival_bits(trial.last_gap)


def _missing_bits(trial: Trial, timing: Timing, match: Match, choices: float) -> float:
    if timing is not Timing.ON_TIME and not trial.evidence.every_update:
        # A delay between sparse snapshots hides the first one, which tells costs apart best. Each choice counts more.
        choices = 1 + 1.5 * choices
    if trial.candidate.guesses_scaling:
        choices += 1
    if choices and is_far_off(trial.last_gap):
        # Far from the data, many formulas give much the same costs.
        choices += 1
    if trial.candidate.defies_names:
        choices += 3
    return _BITS + _BITS_FOR_A_CHOICE * choices - match.bits


def _under(timings: tuple[Timing, ...], trials: list[Trial]) -> Iterator[tuple[Trial, Timing, Costs]]:
    """Every trial under the first timing, and then under the next."""
    for timing in timings:
        for trial in trials:
            if timing in trial.evidence.costs:
                yield trial, timing, trial.evidence.costs[timing]


def _possible_losses(trial: Trial, costs: Costs, stated: Loss | None) -> list[Loss]:
    return [loss for loss in _losses_for(trial.candidate, stated) if not trial.is_ruled_out(loss, costs)]


def _losses_for(candidate: Candidate, stated: Loss | None) -> list[Loss]:
    if stated is not None:
        return [stated]
    losses = losses_for(classes=bool(candidate.data.classes))
    return [replace(loss, threshold=1.0) if loss.takes_threshold else loss for loss in losses]


def _likeliest(trials: list[Trial]) -> list[Trial]:
    """The first, and those that a sample shows to come nearest to the costs, in their given order."""

    def misfit(trial: Trial, penalties: tuple[str, ...]) -> float:
        common = witnesses_for(trial.candidate.data)[:COMMON]
        timings = _under(_SHARP_TIMINGS, [trial])
        return min(trial.rough.misfit(witness, costs, penalties) for _, _, costs in timings for witness in common)

    if len(trials) <= _MOST_LIKELY or not trials[0].candidate.model.has_weights:
        return trials
    # With a penalty to help, many candidates fit a straight path. So most are picked without one.
    plain = sorted(trials[1:], key=lambda trial: misfit(trial, ()))[: _MOST_LIKELY - 1]
    penalized = sorted(trials[1:], key=lambda trial: misfit(trial, ("L2",)))[:2]
    # A sample cannot tell apart candidates that draw alike.
    picked = [trial.candidate for trial in (trials[0], *plain, *penalized)]
    return [trial for trial in trials if any(map(trial.candidate.draws_like, picked))]
