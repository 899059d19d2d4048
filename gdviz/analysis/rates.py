"""A run's learning rate over time."""

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.analysis.update_terms import checked_updates, update_terms_of
from gdviz.base.arrays import Array
from gdviz.run.excerpt import skipped, whole_of
from gdviz.run.run import Run
from gdviz.run.settings import CHANGING

_CLEAR_STEP = 1000
"""In roundings of the largest parameter. A step of this length shows its rate to three digits."""


def rates_of(run: Run) -> Array | None:
    """For each snapshot, the rate of the update that leaves it. The run's last has that of the update before.

    None where the rate is neither recorded, stated nor shown by the steps. NaN where one step is too short to show it.
    """
    if run.rates is not None:
        return run.rates
    whole = whole_of(run)
    rates = _of_updates(whole)
    if rates is not None:
        return np.append(rates, rates[-1])[skipped(run) : skipped(run) + len(run)]
    is_steady = whole.settings.lr is not None and whole.settings.schedule is None
    return np.full(len(run), whole.settings.lr) if is_steady else None


def _of_updates(run: Run) -> Array | None:
    if run.updates is not None and len(run) > 1:
        return run.updates.lr
    updates = update_terms_of(run)
    if updates is None:
        return None
    rates = np.asarray(updates.terms["lr"])[: len(run) - 1, 0]
    if (rates == rates[0]).all():
        return rates
    rounding = max(np.finfo(np.result_type(values, np.float32)).eps for values in run.params.values())
    with np.errstate(all="ignore"):
        lengths = np.abs(np.diff(run.thetas, axis=0)).max(axis=1)
        is_clear = lengths > _CLEAR_STEP * rounding * np.abs(run.thetas[:-1]).max(axis=1)
    is_clear[checked_updates(run) :] = False
    return np.where(is_clear, rates, np.nan)


def _rates_used(run: Run) -> list[float]:
    """The rates that are known to have been used: those that the steps show, or else the one that was stated."""
    run = whole_of(run)
    stated = [] if run.settings.lr is None else [run.settings.lr]
    objective = objective_of(run)
    if run.updates is not None or run.settings.schedule not in (None, CHANGING):
        return stated
    if objective is None or len(run) * max(objective.work, 200) > 10_000_000:
        return stated
    updates = update_terms_of(run)
    return stated if updates is None else np.unique(updates.terms["lr"]).tolist()


def rate_of(run: Run) -> float | None:
    """The learning rate, if it held throughout. Under a schedule, the rate that it scales."""
    rates = _rates_used(run)
    return rates[0] if len(rates) == 1 else None


def schedule_of(run: Run) -> str | None:
    rates = _rates_used(run)
    if len(rates) > 1:
        return CHANGING
    return None if rates and run.settings.schedule == CHANGING else run.settings.schedule
