"""Which class a run's model names. One that predicts a number names a class too, if y has just two labels."""

from collections.abc import Callable

import numpy as np

from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array, early_indices, spread_indices
from gdviz.maths.data import Data
from gdviz.maths.losses import likeliest
from gdviz.maths.outputs import WHY_NO_CLASSES, kind_of_output, usual_losses
from gdviz.run.excerpt import whole_of
from gdviz.run.memo import per_run
from gdviz.run.run import Run

_FEWEST_ROWS = 6
"""In fewer rows, two values other than 0 and 1, or -1 and 1, are more likely measurements than labels."""
_ROWS_COMPARED = 10_000
_SNAPSHOTS_COMPARED = 40
_FEWEST_COMPARED = 3


@per_run
def class_data(run: Run) -> Data | None:
    """Return the run's points with y as classes, or None if the run does not classify."""
    if run.data is None or run.data.classes:
        return run.data
    is_counted = _has_two_labels(run) and _kind_by_formula(whole_of(run)) not in WHY_NO_CLASSES
    return run.data.as_classes() if is_counted else None


@per_run
def cutoff(run: Run) -> float | None:
    """Return the prediction above which a model of numbers names the second label. Any other model has none.

    It lies midway between the labels, or at an output of 0 if the costs are those of a margin, as a hinge's are.
    """
    if class_data(run) is None or run.known_data.classes:
        return None
    midway, zero = float(run.known_data.label_values().mean()), float(run.scaling_used.y_shift)
    return zero if _kind_by_formula(whole_of(run)) in ("logit", "margin") else midway


def named_classes(run: Run, outputs: Array) -> Array:
    """Return the number of the class that each row of `Model.output` stands for, in `class_data(run).classes`."""
    level = cutoff(run)
    with np.errstate(all="ignore"):
        return likeliest(outputs if level is None else run.scaling_used.y_out(outputs) - level)


def with_uncounted_classes_noted(run: Run) -> Run:
    """Say why, if y has two labels and the run's formula gets no classes."""
    is_uncounted = _has_two_labels(run) and run.scores is None and class_data(run) is None
    return run.noted(WHY_NO_CLASSES[_kind_by_formula(run)]) if is_uncounted else run


def kind_by_costs(run: Run, snapshots: Array, losses_at: Callable[[int], Array], y: Array) -> str:
    """Return `kind_of_output`. `losses_at` gives the `usual_losses` at any one of these snapshots."""
    # A cost that has exploded follows no loss closely, and would drown the others.
    usable = snapshots[np.isfinite(run.cost[snapshots]) & (snapshots < max(useful_span(run).in_view, _FEWEST_COMPARED))]
    few = usable[early_indices(len(usable), _SNAPSHOTS_COMPARED)]
    if not len(few):
        return "unknown"
    losses = np.array([losses_at(index) for index in few.tolist()])
    return kind_of_output(losses, run.cost[few], [each[few] for each in run.params.values()], y)


def _has_two_labels(run: Run) -> bool:
    """True for a formula that predicts a number, where y has just two."""
    data = run.data
    if data is None or data.classes or run.model is None or not data.has_two_labels:
        return False
    rows = sum(len(y) for _, y in data.sets())
    return rows >= _FEWEST_ROWS or (rows > 2 and data.is_yes_or_no)


@per_run
@np.errstate(all="ignore")
def _kind_by_formula(run: Run) -> str:
    if run.loss is not None:
        return "label"
    data, model, scaling = run.known_data, run.known_model, run.scaling_used
    rows = spread_indices(len(data.y), _ROWS_COMPARED)
    inputs, y = model.inputs(scaling.x_in(data.x[rows])), scaling.y_in(data.y[rows])

    def losses_at(index: int) -> Array:
        return usual_losses(model.output(run.thetas[[index]], inputs)[0, :, 0], y, is_unbounded=model.is_weighted_sum)

    return kind_by_costs(run, np.arange(len(run)), losses_at, y)
