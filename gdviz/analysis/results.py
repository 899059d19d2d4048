"""The model that a run reached: its coefficients in the data's units, and its accuracy."""

import numpy as np

from gdviz.base.arrays import Array
from gdviz.run.memo import per_run
from gdviz.run.run import Run


def coefficients(run: Run, thetas: Array) -> Array | None:
    """Weights and then biases, in the data's own units, for the models that have them."""
    if run.model is None or not run.known_model.has_weights:
        return None
    with np.errstate(all="ignore"):
        return run.known_model.in_data_units(thetas, run.scaling_used)


@per_run
def _inputs(run: Run) -> Array:
    return run.known_model.inputs(run.scaling_used.x_in(run.known_data.x))


def accuracy(run: Run, index: int) -> float | None:
    """The share of training points that a classifier gets right at a snapshot."""
    if run.data is None or not run.data.classes:
        return None
    if run.model is not None:
        with np.errstate(all="ignore"):
            logits = run.known_model.output(run.thetas[[index]], _inputs(run))[0]
        return float(((logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(axis=1)) == run.data.y).mean())
    stored = run.predictions
    if stored is None or stored.accuracy is None:
        return None
    return float(stored.accuracy[np.searchsorted(stored.snapshots, index, side="right") - 1])


def result_index(run: Run) -> int:
    """The snapshot of the model that training left: the one that was kept, or the last with a finite cost."""
    if run.kept_step is not None:
        return int(run.steps.searchsorted(run.kept_step))
    finite = np.flatnonzero(np.isfinite(run.cost))
    return int(finite[-1]) if len(finite) else 0
