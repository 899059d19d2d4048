"""Whether a run's first snapshot is where training began. Many loops record only after each update."""

from dataclasses import replace

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.analysis.divergence import useful_span
from gdviz.analysis.plain_descent import plain_rate
from gdviz.run.excerpt import skipped, whole_of
from gdviz.run.memo import per_run
from gdviz.run.run import Run

_PARALLEL = 0.999
"""The cosine above which a first snapshot lies along the gradient at zero, and so is worth a replay."""


def begins_at_the_start(run: Run) -> bool:
    return not skipped(run) and run.steps[0] == 0 and not _follows_zeros(whole_of(run))


def counted_from_the_start(run: Run) -> Run:
    """For steps that gdviz has counted itself, from 0."""
    return one_step_on(run) if run.steps[0] == 0 and _follows_zeros(run) else run


def one_step_on(run: Run) -> Run:
    """For a run whose snapshot 0 is known to follow an update."""
    kept_step = None if run.kept_step is None else run.kept_step + 1
    note = f"The first weights are from after an update, so they are {run.unit} 1, and not the start."
    return replace(run, steps=run.steps + 1, kept_step=kept_step).noted(note)


@per_run
def _follows_zeros(run: Run) -> bool:
    """Whether the descent that made the path leads from all zeros to its first snapshot in one update."""
    objective, first = objective_of(run), run.thetas[0]
    if objective is None or run.updates is not None or run.size < 2 or not first.any():
        return False
    with np.errstate(all="ignore"):
        downhill = -objective.gradient(0 * first)
        if not downhill @ first > _PARALLEL * np.linalg.norm(downhill) * np.linalg.norm(first):
            return False
    thetas = np.vstack([0 * first, run.thetas[: useful_span(run).in_view]])
    return plain_rate(objective, thetas, np.append(run.steps[0] - 1, run.steps)) is not None
