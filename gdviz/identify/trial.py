"""One candidate set against the evidence: which costs, if any, it reproduces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.identify.by_path import gap_at
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import SINGLE_PRECISION, Costs, Evidence, Timing
from gdviz.identify.witnesses import PENALTIES, Term, Witness, as_one_logit, penalties_of, term_of, terms_for
from gdviz.maths.losses import Absolute, Loss, Squared, probabilities, usual_factors

_SUMMING_ERROR = 2e-5
"""The share by which a cost that was added up in single precision may be off."""
_VALUES_AT_ONCE = 200_000
_SAMPLE = 1000
"""Rows enough to tell a likely candidate from an unlikely one."""
_STANDARD_ERRORS = 4
NEAR_MISS = 0.5
"""A misfit on a sample, whose doubt is wide, that is worth a search over all the rows."""


@dataclass(frozen=True)
class Series:
    """A formula's value at each snapshot, and how far the rounding of the parameters could have moved it."""

    values: Array
    doubt: Array


@dataclass(frozen=True)
class Match:
    """A formula that gives every cost."""

    factors: Array
    bits: float
    """How much could have refuted it. See `Evidence.bits`."""
    closeness: float
    """The share within which the best-known cost was matched."""


class Trial:
    def __init__(self, candidate: Candidate, evidence: Evidence, *, sampled: bool = False) -> None:
        self.candidate, self.evidence, self._sampled = candidate, evidence, sampled
        self._series: dict[Term, Series] = {}
        self._terms: dict[Loss, Term] = {}
        self._blend_misfits: dict[Timing, float] = {}

    @cached_property
    def rough(self) -> "Trial":
        """The same on a sample of the rows. It can rank a formula or rule it out, and never prove it."""
        sample = self.candidate.on_a_sample(_SAMPLE)
        return self if sample is self.candidate else Trial(sample, self.evidence, sampled=True)

    @cached_property
    def last_gap(self) -> float:
        """How far the last theta is from the candidate's best fit."""
        return gap_at(self.candidate, self.evidence.thetas[-1])

    def of_loss(self, loss: Loss) -> Series:
        """Its mean, without its factor."""
        loss = replace(loss, factor=1.0)
        if loss not in self._terms:
            self._terms[loss] = term_of(loss)
        return self.of_term(self._terms[loss])

    def of_term(self, term: Term) -> Series:
        if term not in self._series:
            self._series[term] = self._evaluate(term)
        return self._series[term]

    def is_ruled_out(self, loss: Loss, costs: Costs) -> bool:
        """Whether a sample already shows that this loss cannot give the costs, which spares a pass over all rows."""
        low, high = _factors_that_fit(self.rough.of_loss(loss), costs)
        return low > high

    def usual_factor(self, loss: Loss, costs: Costs) -> Match | None:
        """The commonest convention, such as the mean or the sum, under which this loss gives the costs."""
        series = self.of_loss(loss)
        low, high = _factors_that_fit(series, costs)
        for factor in usual_factors(len(self.candidate.data.y)):
            if low <= factor <= high:
                return self._match([series], np.array([factor]), costs, free=[])
        return None

    def fits_in_part(self, loss: Loss, match: Match) -> bool:
        """Whether several snapshots fit one exact timing and not the other, while some others fit neither.

        The timing is then known, and those others refute the formula. A ReLU whose outputs turn positive does this.
        """
        series, fits = self.of_loss(loss), {}
        for timing in (Timing.ON_TIME, Timing.BEFORE_UPDATE):
            costs = self.evidence.costs[timing]
            misses = np.abs(match.factors[0] * series.values - costs.values)
            fits[timing] = misses <= _doubt([series], match.factors, costs)
        on_time, delayed = fits.values()
        if np.count_nonzero(on_time & ~delayed) >= 3 and not on_time[1:].all():
            return True
        return bool(self.evidence.every_update and np.count_nonzero(delayed & ~on_time) >= 3 and not delayed.all())

    def any_factor(self, loss: Loss, costs: Costs) -> Match | None:
        """The roundest factor under which this loss gives the costs."""
        series = self.of_loss(loss)
        low, high = _factors_that_fit(series, costs)
        if not 0 < low <= high < np.inf:
            return None
        return self._match([series], np.array([_roundest(low, high)]), costs, free=[series.values])

    def penalized(self, loss: Loss, factor: float, penalty: str, costs: Costs) -> Match | None:
        """The roundest strength of a penalty that makes up the rest of the costs."""
        parts = [self.of_loss(loss), self._penalties[penalty]]
        low, high = _factors_that_fit(parts[1], self.rest_after(replace(loss, factor=factor), costs))
        if not (low <= high < np.inf and high > 0):
            return None
        return self._match(parts, np.array([factor, _roundest(low, high)]), costs, free=[parts[1].values])

    def rest_after(self, loss: Loss, costs: Costs) -> Costs:
        """What this loss, at its own factor, leaves of the costs."""
        series = self.of_loss(loss)
        return Costs(costs.values - loss.factor * series.values, costs.doubt + loss.factor * series.doubt)

    def nearest_strengths(self, penalties: tuple[str, ...], rest: Costs) -> Array:
        """Those under which these penalties come nearest to the rest of the costs. All 0 where that is not near."""
        if not np.isfinite(rest.values).all() or np.isnan(rest.doubt).any():
            return np.zeros(len(penalties))
        strengths, misses = _least_squares(self.parts((), penalties), rest)
        return strengths if np.mean(misses**2) <= 1 else np.zeros(len(penalties))

    def with_strengths(self, loss: Loss, penalties: tuple[str, ...], strengths: Array, costs: Costs) -> Match | None:
        """Whether the loss, at its own factor, and these penalties give the costs."""
        parts, factors = [self.of_loss(loss), *self.parts((), penalties)], np.append(loss.factor, strengths)
        misses = np.abs(factors @ np.array([part.values for part in parts]) - costs.values)
        if not (misses <= _doubt(parts, factors, costs)).all():
            return None
        free = [part.values for part in parts[1:]]
        if loss.threshold not in (None, 1):
            free.append(self.change_with_threshold(loss))
        return self._match(parts, factors, costs, free)

    def witnessed(self, witness: Witness, penalties: tuple[str, ...], costs: Costs) -> Match | None:
        """The factors under which these terms and penalties add up to the costs."""
        parts = self.parts(witness, penalties)
        factors, misses = _least_squares(parts, costs)
        # A cost that is nearly all penalty says nothing of the model.
        share = sum(factor * part.values for factor, part in zip(factors[: len(witness)], parts, strict=False))
        if not (misses.max(initial=0) <= 1 and (share > 0.05 * costs.values)[np.isfinite(costs.doubt)].any()):
            return None
        return self._match(parts, factors, costs, free=[part.values for part in parts])

    def misfit(self, witness: Witness, costs: Costs, penalties: tuple[str, ...] = PENALTIES[-1]) -> float:
        """How far the costs are from these terms and penalties. Up to 1 is within their doubt."""
        misses = _least_squares(self.parts(witness, penalties), costs)[1]
        return float(np.sqrt(np.mean(misses**2)))

    def blend_misfit(self, timing: Timing) -> float:
        """The same for all the witnesses at once. Where they cannot give the costs together, none can alone."""
        if timing not in self._blend_misfits:
            terms = terms_for(self.candidate.data)
            self._blend_misfits[timing] = self.misfit(tuple(terms), self.evidence.costs[timing])
        return self._blend_misfits[timing]

    def parts(self, witness: Witness, penalties: tuple[str, ...]) -> list[Series]:
        return [*map(self.of_term, witness), *(self._penalties[name] for name in penalties)]

    def likeliest_thresholds(self, loss: Loss, costs: Costs) -> list[Loss]:
        """The loss at the threshold that comes nearest to the costs, rounded ever less."""
        from scipy.optimize import minimize_scalar

        typical = self.rough.of_loss(Absolute()).values.max()
        if not 1e-100 < typical < 1e100:
            return []
        coarse = np.log(typical) + np.arange(-12, 2, 0.5)
        best = min(coarse, key=self.rough._threshold_misfit(loss, costs))
        witness = (Term(_with_threshold(loss, best).value),)
        if self.rough is not self and self.rough.misfit(witness, costs, ("L2",)) > NEAR_MISS:
            return []
        bounds, options = (best - 0.7, best + 0.7), {"xatol": 1e-7, "maxiter": 25}
        found = minimize_scalar(self._threshold_misfit(loss, costs), bounds=bounds, method="bounded", options=options)
        thresholds = dict.fromkeys(round_to(np.exp(found.x), digits) for digits in (1, 2, 3, 4, 7))
        return [replace(loss, threshold=threshold) for threshold in thresholds]

    def _threshold_misfit(self, loss: Loss, costs: Costs) -> Callable[[float], float]:
        """Against the log of the threshold, allowing for the two common penalties."""
        candidate, penalties = self.candidate, [self._penalties[name].values for name in ("L1", "L2")]
        output = candidate.model.output(self.evidence.thetas[:, candidate.order], candidate.inputs())
        y, squared = candidate.scaling.y_in(candidate.data.y), self.of_loss(Squared())
        doubt = costs.doubt + np.abs(costs.values) * np.minimum(squared.doubt / (squared.values + 1e-300), 1) + 1e-100

        def misfit(log_threshold: float) -> float:
            columns = np.column_stack([_with_threshold(loss, log_threshold).mean(output, y), *penalties])
            return float(np.linalg.norm((columns @ _factors_for(columns, costs.values, doubt) - costs.values) / doubt))

        return misfit

    def change_with_threshold(self, loss: Loss) -> Array:
        """Of each snapshot's loss, if the threshold were a little wider."""
        wider = replace(loss, threshold=(loss.threshold or 1) * 1.01)
        return self.of_loss(wider).values - self.of_loss(loss).values

    def with_free_threshold(self, match: Match, loss: Loss, costs: Costs, *, free_factor: bool) -> Match:
        """The same match, counting that the threshold was chosen to fit."""
        series, change = self.of_loss(loss), self.change_with_threshold(loss)
        free = [change, series.values] if free_factor else [change]
        return self._match([series], match.factors, costs, free)

    def _match(self, parts: list[Series], factors: Array, costs: Costs, free: list[Array]) -> Match:
        doubt = _doubt(parts, factors, costs)
        return Match(factors, self.evidence.bits(costs, doubt, free), float(np.min(doubt / np.abs(costs.values))))

    @cached_property
    def _penalties(self) -> dict[str, Series]:
        mask, order = self.candidate.weight_mask, self.candidate.order
        sizes = np.abs(self.evidence.thetas[:, order])
        plain, blurred = (penalties_of(each, mask) for each in (sizes, sizes + self.evidence.theta_doubt[:, order]))
        return {name: Series(values, blurred[name] - values) for name, values in plain.items()}

    def _evaluate(self, term: Term) -> Series:
        candidate, evidence = self.candidate, self.evidence
        inputs, y = candidate.inputs(), candidate.scaling.y_in(candidate.data.y)
        thetas, doubts = evidence.thetas[:, candidate.order], evidence.theta_doubt[:, candidate.order]
        count = max(1, _VALUES_AT_ONCE // len(y))
        chunks = [
            self._mean_and_doubt(term, thetas[start : start + count], doubts[start : start + count], inputs, y)
            for start in range(0, len(thetas), count)
        ]
        mean, doubt = np.concatenate(chunks, axis=1)
        if term.power == 1:
            return Series(mean, doubt)
        return Series(mean**term.power, (mean + doubt) ** term.power - np.maximum(mean - doubt, 0) ** term.power)

    def _mean_and_doubt(self, term: Term, thetas: Array, doubts: Array, inputs: Array, y: Array) -> Array:
        model = self.candidate.model
        outputs = model.output(thetas, inputs)
        output, labels = outputs[..., 0], y
        if outputs.shape[-1] > 1:
            output = as_one_logit(outputs, y)
            y = y if outputs.shape[-1] == 2 else np.ones(len(y))
        if model.is_weighted_sum:
            gain = model.gain(thetas, inputs)
            arithmetic = SINGLE_PRECISION * (np.abs(thetas) @ np.abs(inputs).T * gain + np.abs(y)) + 1e-100
            blur = arithmetic + doubts @ np.abs(inputs).T * gain
        elif model.has_weights:
            # One class's logit may be off one way, and all the others' the other way.
            arithmetic = 2 * SINGLE_PRECISION * model.output(np.abs(thetas), np.abs(inputs)).max(axis=-1) + 1e-100
            blur = arithmetic + 2 * model.output(doubts, np.abs(inputs)).max(axis=-1)
        else:
            arithmetic = blur = 10 * SINGLE_PRECISION * (np.abs(outputs).max(axis=-1) + np.abs(y)) + 1e-100
        below, here, above = (term.loss(output + side * blur, y) for side in (-1, 0, 1))
        slope, bend = (above - below) / (2 * blur), np.abs(above + below - 2 * here)
        doubt = (np.abs(slope) * arithmetic + bend + _SUMMING_ERROR * np.abs(here)).mean(axis=1)
        if model.is_weighted_sum:
            # A rounded parameter moves all the outputs together, which near the minimum hardly changes the cost.
            doubt += (np.abs((slope * gain) @ inputs) * doubts).sum(axis=1) / len(y)
        elif model.has_weights:
            pulls = inputs.T @ (probabilities(outputs) - (labels[:, None] == np.arange(outputs.shape[-1])))
            doubt += (np.abs(pulls).reshape(doubts.shape) * doubts).sum(axis=1) / len(y)
        if self.candidate.data.classes:
            # The log of a probability near 1 is only as exact as that probability.
            doubt += SINGLE_PRECISION
        if self._sampled:
            doubt += _STANDARD_ERRORS * here.std(axis=1) / np.sqrt(len(y))
        if term.slack is not None:
            doubt += term.slack(output, y).mean(axis=1)
        return np.array([here.mean(axis=1), doubt])


def _with_threshold(loss: Loss, log_threshold: float) -> Loss:
    return replace(loss, threshold=float(np.exp(log_threshold)))


def _roundest(low: float, high: float) -> float:
    rounded = (round_to((low + high) / 2, digits) for digits in range(1, 18))
    return next(number for number in rounded if low <= number <= high)


def _factors_that_fit(series: Series, costs: Costs) -> tuple[float, float]:
    """The least and the greatest factor that every snapshot allows. The first is the greater where none fits."""
    known = np.isfinite(costs.doubt)
    values, doubt, cost, cost_doubt = (part[known] for part in (series.values, series.doubt, costs.values, costs.doubt))
    if not np.isfinite(values + doubt).all():
        return np.inf, 0
    lows = (cost - cost_doubt) / (values + doubt + 1e-300)
    highs = np.where(values > doubt, (cost + cost_doubt) / (values - doubt), np.inf)
    return float(lows.max(initial=0)), float(highs.min(initial=np.inf))


def _doubt(parts: list[Series], factors: Array, costs: Costs) -> Array:
    """How far a sum of the parts may be from each cost."""
    return costs.doubt + factors @ np.array([part.doubt for part in parts]) + 1e-100


def _least_squares(parts: list[Series], costs: Costs) -> tuple[Array, Array]:
    """Factors of no less than 0 for the parts, and by how many doubts their sum misses each cost."""
    columns = np.column_stack([part.values for part in parts])
    # The doubts depend on the factors, so a first pass finds those roughly.
    rough = _factors_for(columns, costs.values, costs.doubt + 1e-3 * np.abs(costs.values) + 1e-100)
    factors = _factors_for(columns, costs.values, _doubt(parts, rough, costs))
    misses = np.abs(columns @ factors - costs.values) / _doubt(parts, factors, costs)
    return factors, np.where(np.isnan(misses), np.inf, misses)


def _factors_for(columns: Array, cost: Array, doubt: Array) -> Array:
    """All 0 where a column has overflowed."""
    from scipy.optimize import nnls

    weighted = columns / doubt[:, None]
    norms = np.linalg.norm(weighted, axis=0) + 1e-100
    if not (norms < 1e150).all():
        return np.zeros(len(norms))
    return nnls(weighted / norms, cost / doubt, maxiter=1000)[0] / norms
