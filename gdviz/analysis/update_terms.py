"""The arithmetic of each update, offered only where it reproduces the recorded path."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gdviz.analysis.cost import full_cost, objective_of
from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.maths.costs import slopes
from gdviz.maths.optimizers import Optimizer
from gdviz.run.excerpt import Excerpt
from gdviz.run.memo import per_run
from gdviz.run.run import Run

_MOST_WORK = 200_000_000
_RATE_CHANGE = 1.05
"""Steps whose rates differ by less than this factor may only have been rounded."""

Terms = dict[str, Array | float]


@dataclass(frozen=True)
class UpdateTerms:
    rule: Optimizer
    terms: Terms
    """Constants, or arrays with one row for each update. A last row may hold the one that would come next."""
    shrunk: Array | None = None
    """Where the steps are proximal, which parameters they shrink. The term g then leaves the L1 penalty out."""

    def shrinks(self, column: int) -> bool:
        return self.shrunk is not None and bool(self.shrunk[column])


@per_run
def update_terms_of(run: Run) -> UpdateTerms | None:
    if isinstance(run, Excerpt):
        return _terms_of_part(run)
    rule = run.settings.rule
    if len(run) < 2 or (np.diff(run.steps) != 1).any() or rule is None:
        return None
    with np.errstate(all="ignore"):
        gradient = _gradients(run)
        if gradient is None:
            return None
        strengths = _strengths(run)
        for rates in _possible_rates(run, gradient[: len(run) - 1]):
            # The update after the last snapshot is known only if its gradient is, and the rate never changed.
            count = len(gradient) if (rates == rates[0]).all() else len(rates)
            theta, rate = run.thetas[:count], np.resize(rates, (count, 1))
            terms = _replayed(rule, theta, gradient[:count], rate, strengths)
            if _reproduces(run, np.asarray(terms["theta1"])):
                after = np.vstack([run.thetas[1:], np.asarray(terms["theta1"])[len(run) - 1 :]])
                terms |= {"theta": theta, "theta1": after, "g": gradient[:count], "lr": rate}
                return UpdateTerms(rule, terms, None if strengths is None else strengths > 0)
    return None


def _strengths(run: Run) -> Array | None:
    """Of the L1 penalty on each parameter in one update, where the steps are proximal."""
    objective = objective_of(run)
    if objective is None or not run.settings.proximal:
        return None
    return objective.penalty_of_a_batch(run.settings.batch_size or len(objective.targets)).l1 * objective.weight_mask


def _terms_of_part(part: Excerpt) -> UpdateTerms | None:
    """An optimizer's memory and its count of updates go back to the whole run's start."""
    whole, rows = update_terms_of(part.whole), slice(part.first, part.first + len(part))
    if whole is None or len(part) < 2:
        return None
    terms = {name: term[rows] if isinstance(term, np.ndarray) else term for name, term in whole.terms.items()}
    return UpdateTerms(whole.rule, terms, whole.shrunk)


def _replayed(rule: Optimizer, thetas: Array, gradients: Array, rates: Array, strengths: Array | None) -> Terms:
    """The terms that the rule's formula names, from each recorded theta."""
    counts = np.arange(1, len(rates) + 1)[:, None]
    alpha, kept = rule.effective_rate(rates, counts), rule.kept_share(rates)
    terms: Terms = {"alpha": alpha} | {name: float(value) for name, value in rule.constants.items()}
    names, first_memory = rule.memory, rule.first_memory()
    if strengths is not None:
        terms |= {"strength": float(strengths.max()), "t": counts}
        names, first_memory = ("tau", *names), (0.0, *first_memory)
    if not names:
        return terms | {"theta1": rule.step(thetas * kept, gradients, alpha)[0]}
    rows = [(thetas[0], *(np.full(thetas.shape[1], value) for value in first_memory))]
    for theta, gradient, rate in zip(thetas * kept, gradients, alpha[:, 0].tolist(), strict=True):
        if strengths is None:
            rows.append(rule.step(theta, gradient, rate, *rows[-1][1:]))
        else:
            rows.append(rule.proximal_step(theta, gradient, rate, strengths, len(rows), *rows[-1][1:]))
    after, *memory = np.array(rows).swapaxes(0, 1)
    for name, history in zip(names, memory, strict=True):
        terms |= {name: history[:-1], f"{name}1": history[1:]}
    return terms | {"theta1": after[1:]}


def _possible_rates(run: Run, gradient: Array) -> Iterator[Array]:
    """The rate of each update: as recorded, as stated, or as the steps of plain descent show it."""
    if run.updates is not None:
        yield run.updates.lr
        return
    if run.rates is not None:
        yield run.rates[:-1]
        return
    moves = -np.diff(run.thetas, axis=0)
    shown = np.nan_to_num((moves * gradient).sum(axis=1) / (gradient * gradient).sum(axis=1))
    yield np.full(len(shown), run.settings.lr or round_to(shown[0], 4))
    # With one parameter, any step at all would pass for some rate.
    lengths = np.abs(moves[: checked_updates(run)]).max(axis=1)
    clear = shown[: len(lengths)][lengths > 1e-3 * np.maximum.accumulate(lengths)]
    if run.size > 1 and len(clear) > 2 and clear.min() > 0 and clear.max() > _RATE_CHANGE * clear.min():
        yield np.array([round_to(rate, 4) for rate in shown])


def checked_updates(run: Run) -> int:
    """A sampled cost is known only near the part of the path that is in view."""
    span = useful_span(run)
    return max(1, span.in_view - 1 if run.surface else min(span.on_curve, len(run) - 1))


def _reproduces(run: Run, after: Array) -> bool:
    count = checked_updates(run)
    recorded = run.thetas[1 : count + 1]
    moves = np.abs(recorded - run.thetas[:count])
    allowed = 1e-3 * moves + 1e-5 * np.maximum.accumulate(moves) + 1e-6 * np.abs(recorded)
    finite = np.abs(recorded) < 1e30
    return bool((np.abs(after[:count] - recorded) <= allowed)[finite].all() and finite[0].all())


def _gradients(run: Run) -> Array | None:
    """At every snapshot, or at all but the last where that one's is not known."""
    if run.updates is None:
        return _full_gradients(run, run.thetas)
    full_batch = run.data is None or run.settings.batch_size == len(run.data.y)
    last = _full_gradients(run, run.thetas[-1:]) if full_batch else None
    return run.updates.gradient if last is None else np.vstack([run.updates.gradient, last])


def _full_gradients(run: Run, thetas: Array) -> Array | None:
    objective = objective_of(run)
    if objective is not None and run.settings.proximal:
        objective = objective.with_penalty(objective.penalty.smooth_part)
    if objective is not None and objective.quadratic:
        return objective.gradient(thetas)
    if objective is not None and objective.model.has_weights:
        affordable = objective.work * len(thetas) < _MOST_WORK and len(thetas) < 50_000
        return np.array([objective.gradient(theta) for theta in thetas]) if affordable else None
    if run.function is not None:
        return slopes(run.function, thetas, 1e-6 * (1 + np.abs(thetas).max(axis=0)))
    cost = full_cost(run) if run.surface else None
    return slopes(cost, thetas, np.ptp(run.surface.window, axis=0) * 1e-4) if cost and run.surface else None
