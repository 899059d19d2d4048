"""The share of points that a classifier gets right."""

import numpy as np

from gdviz.base.arrays import Array
from gdviz.run.memo import per_run
from gdviz.run.run import Run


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
