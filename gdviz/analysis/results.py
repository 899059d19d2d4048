"""The model that a run reached: its snapshot, and its coefficients in the data's units."""

import numpy as np

from gdviz.base.arrays import Array
from gdviz.run.run import Run


def coefficients(run: Run, thetas: Array) -> Array | None:
    """Weights and then biases, in the data's own units, for the models that have them."""
    if run.model is None or not run.known_model.has_weights:
        return None
    with np.errstate(all="ignore"):
        return run.known_model.in_data_units(thetas, run.scaling_used)


def result_index(run: Run) -> int:
    """The snapshot of the model that training left: the one that was kept, or the last with a finite cost."""
    if run.kept_step is not None:
        return int(run.steps.searchsorted(run.kept_step))
    finite = np.flatnonzero(np.isfinite(run.cost))
    return int(finite[-1]) if len(finite) else 0
