"""One candidate set against the evidence: which costs, if any, it reproduces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.base.rounding import SINGLE_PRECISION, roundest
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import Evidence, Series
from gdviz.identify.witnesses import PENALTIES, Term, Witness, as_one_logit, penalties_of, term_of, terms_for
from gdviz.maths.losses import Absolute, Loss, Squared, probabilities

_SUMMING_ERROR = 2e-5
"""The share by which a cost that was added up in single precision may be off."""
_LEAST_LOSS_SHARE = 0.05
_VALUES_AT_ONCE = 200_000
_SAMPLE = 1000
"""Rows enough to tell a likely candidate from an unlikely one."""
_STANDARD_ERRORS = 4
NEAR_MISS = 0.5
"""A misfit on a sample, whose doubt is wide, that is worth a search over all the rows."""


@dataclass(frozen=True)
class Formula:
    """A cost: the sum of these terms and penalties, each times its factor."""

    witness: Witness
    penalties: tuple[str, ...]
    factors: tuple[float, ...]


@dataclass(frozen=True)
class Match:
    """A formula that gives every cost of the evidence."""

    formula: Formula
    doubt: Array
    """How far from each cost it could have been."""
    room: float
    """The share of that doubt in which another term could hide. Numbers that agree far better leave less."""
    free: list[Array]
    """How the costs change with each number that was chosen to fit them."""


class Trial:
    def __init__(self, candidate: Candidate, evidence: Evidence, *, sampled: bool = False) -> None:
        self.candidate, self.evidence, self._sampled = candidate, evidence, sampled
        self.costs, self.rows = evidence.costs, len(candidate.data.y)
        self.is_large = self.rows > _SAMPLE
        self._series: dict[Term, Series] = {}

    @cached_property
    def rough(self) -> "Trial":
        """The same on a sample of the rows. It can rank a formula or rule it out, and never prove it."""
        return Trial(self.candidate.on_a_sample(_SAMPLE), self.evidence, sampled=True) if self.is_large else self

    def of_term(self, term: Term) -> Series:
        if term not in self._series:
            self._series[term] = self._evaluate(term)
        return self._series[term]

    def parts(self, witness: Witness, penalties: tuple[str, ...]) -> list[Series]:
        return [*map(self.of_term, witness), *(self._penalties[name] for name in penalties)]

    def of_formula(self, formula: Formula) -> Series:
        return _sum_of(self.parts(formula.witness, formula.penalties), np.array(formula.factors))

    def rest_after(self, formula: Formula) -> Series:
        """What the formula leaves of the costs."""
        series = self.of_formula(formula)
        return Series(self.costs.values - series.values, self.costs.doubt + series.doubt + 1e-100)

    def matched(self, formula: Formula, free: int = 0) -> Match | None:
        """Whether the formula gives the costs. Its last `free` factors were chosen to fit them."""
        rest, parts = self.rest_after(formula), self.parts(formula.witness, formula.penalties)
        if not (np.abs(rest.values) <= rest.doubt).all() or not np.isfinite(rest.doubt).all():
            return None
        room = float(np.clip(2 * np.abs(rest.values / rest.doubt).max(), 1e-12, 1))
        return Match(formula, rest.doubt, room, [part.values for part in parts[len(parts) - free :]])

    def factors_that_fit(self, term: Term, costs: Series | None = None) -> tuple[float, float]:
        """The least and the greatest, where the least is the greater if none fits."""
        # A sample rules most terms out, which spares a pass over all the rows.
        low, high = _factors_that_fit(self.rough.of_term(term), costs or self.costs)
        return (low, high) if low > high else _factors_that_fit(self.of_term(term), costs or self.costs)

    def at_one_of(self, term: Term, factors: list[float]) -> Match | None:
        """The first of these factors under which the term gives the costs."""
        low, high = self.factors_that_fit(term)
        return next((self.matched(Formula((term,), (), (each,))) for each in factors if low <= each <= high), None)

    def at_any_factor(self, term: Term) -> Match | None:
        """The roundest factor under which the term gives the costs."""
        low, high = self.factors_that_fit(term)
        return self.matched(Formula((term,), (), (roundest(low, high),)), 1) if 0 < low <= high < np.inf else None

    def penalized(self, term: Term, factor: float, penalty: str) -> Match | None:
        """The roundest strength of a penalty that makes up the rest of the costs."""
        if self.is_large and self.rough.penalized(term, factor, penalty) is None:
            return None
        low, high = _factors_that_fit(self._penalties[penalty], self.rest_after(Formula((term,), (), (factor,))))
        if not (low <= high < np.inf and high > 0):
            return None
        return self.matched(Formula((term,), (penalty,), (factor, roundest(low, high))), 1)

    def witnessed(self, witness: Witness, penalties: tuple[str, ...]) -> Match | None:
        """The factors under which these terms and penalties add up to the costs."""
        factors = least_squares(self.parts(witness, penalties), self.costs)[0]
        return self.matched(Formula(witness, penalties, tuple(factors)), len(factors))

    def bits(self, match: Match) -> float:
        """How much could have refuted the model. A cost that is nearly all penalty says nothing of it."""
        witness, factors = match.formula.witness, match.formula.factors
        loss = self.of_formula(Formula(witness, (), factors[: len(witness)])).values
        is_telling = loss >= _LEAST_LOSS_SHARE * self.costs.values
        return self.evidence.bits(np.where(is_telling, match.doubt, np.inf), match.free)

    def misfit(self, witness: Witness, penalties: tuple[str, ...] = PENALTIES[-1]) -> float:
        """How far the costs are from these terms and penalties. Up to 1 is within their doubt."""
        return least_squares(self.parts(witness, penalties), self.costs)[1]

    @cached_property
    def blend_misfit(self) -> float:
        """The same for all the witnesses at once. Where they cannot give the costs together, none can alone."""
        return self.misfit(tuple(terms_for(self.candidate.data)))

    def likeliest_thresholds(self, loss: Loss) -> list[Loss]:
        """The loss at the threshold that comes nearest to the costs, rounded ever less."""
        from scipy.optimize import minimize_scalar

        typical = self.rough.of_term(term_of(Absolute())).values.max()
        if not 1e-100 < typical < 1e100:
            return []
        coarse = np.log(typical) + np.arange(-12, 2, 0.5)
        best = min(coarse, key=self.rough._threshold_misfit(loss))
        if self.is_large and self.rough.misfit((term_of(_with_threshold(loss, best)),), ("L2",)) > NEAR_MISS:
            return []
        bounds, options = (best - 0.7, best + 0.7), {"xatol": 1e-7, "maxiter": 25}
        found = minimize_scalar(self._threshold_misfit(loss), bounds=bounds, method="bounded", options=options)
        thresholds = dict.fromkeys(round_to(np.exp(found.x), digits) for digits in (1, 2, 3, 4, 7))
        losses = [replace(loss, threshold=threshold) for threshold in thresholds]
        # A threshold that only one snapshot reaches could stand in for any other difference there.
        return [loss for loss in losses if np.count_nonzero(self.change_with_threshold(loss)) > 1]

    def _threshold_misfit(self, loss: Loss) -> Callable[[float], float]:
        """Against the log of the threshold, allowing for the two common penalties."""
        candidate, costs = self.candidate, self.costs
        penalties = [self._penalties[name].values for name in ("L1", "L2")]
        output = candidate.model.output(self.evidence.thetas[:, candidate.order], candidate.inputs())
        y, squared = candidate.scaling.y_in(candidate.data.y), self.of_term(term_of(Squared()))
        doubt = costs.doubt + np.abs(costs.values) * np.minimum(squared.doubt / (squared.values + 1e-300), 1) + 1e-100

        def misfit(log_threshold: float) -> float:
            columns = np.column_stack([_with_threshold(loss, log_threshold).mean(output, y), *penalties])
            return float(np.linalg.norm((columns @ _factors_for(columns, costs.values, doubt) - costs.values) / doubt))

        return misfit

    def change_with_threshold(self, loss: Loss) -> Array:
        """Of each snapshot's loss, if the threshold were a little wider."""
        wider = replace(loss, threshold=(loss.threshold or 1) * 1.01)
        return self.of_term(term_of(wider)).values - self.of_term(term_of(loss)).values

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


def _sum_of(parts: list[Series], factors: Array) -> Series:
    return Series(factors @ [part.values for part in parts], factors @ [part.doubt for part in parts])


def _factors_that_fit(series: Series, costs: Series) -> tuple[float, float]:
    values, doubt = series.values, series.doubt
    if not np.isfinite(values + doubt).all():
        return np.inf, 0
    lows = (costs.values - costs.doubt) / (values + doubt + 1e-300)
    highs = np.where(values > doubt, (costs.values + costs.doubt) / (values - doubt), np.inf)
    return float(lows.max(initial=0)), float(highs.min(initial=np.inf))


def least_squares(parts: list[Series], costs: Series) -> tuple[Array, float]:
    """Factors of no less than 0 for the parts, and by how many doubts their sum typically misses the costs."""
    columns = np.column_stack([part.values for part in parts])
    # The doubts depend on the factors, so a first pass finds those roughly.
    rough = _factors_for(columns, costs.values, costs.doubt + 1e-3 * np.abs(costs.values) + 1e-100)
    factors = _factors_for(columns, costs.values, costs.doubt + _sum_of(parts, rough).doubt + 1e-100)
    misses = (columns @ factors - costs.values) / (costs.doubt + _sum_of(parts, factors).doubt + 1e-100)
    return factors, float(np.nan_to_num(np.sqrt(np.mean(misses**2)), nan=np.inf))


def _factors_for(columns: Array, cost: Array, doubt: Array) -> Array:
    """All 0 where a column has overflowed."""
    from scipy.optimize import nnls

    weighted = columns / doubt[:, None]
    norms = np.linalg.norm(weighted, axis=0) + 1e-100
    if not ((norms < 1e150).all() and np.isfinite(cost).all()):
        return np.zeros(len(norms))
    return nnls(weighted / norms, cost / doubt, maxiter=1000)[0] / norms
