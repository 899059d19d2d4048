"""The curvature of a quadratic cost, and the rate below which descent on it is stable."""

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.base.arrays import Array
from gdviz.run.run import Run

_ROUNDING = 1e-15


def curvatures(run: Run) -> Array | None:
    """The Hessian's eigenvalues, smallest first, where the cost is quadratic but for any L1 penalty."""
    objective = objective_of(run)
    if objective is not None and objective.quadratic:
        return np.linalg.eigvalsh(objective.curvature(run.thetas[0]))
    if run.function is None:
        return None
    # A function is quadratic if its second differences are the same everywhere.
    units = np.eye(run.size)
    corners = np.array([[[a + b, a, b, 0 * a] for b in units] for a in units]).reshape(-1, run.size)
    signs = np.array([1, -1, -1, 1])
    places = np.random.default_rng(0).normal(scale=3, size=(6, run.size))
    values = np.array([run.function(place + corners).reshape(run.size, run.size, 4) for place in places])
    hessians = values @ signs
    if not (np.isfinite(hessians).all() and np.allclose(hessians, hessians[0], rtol=1e-7, atol=1e-9)):
        return None
    found = np.linalg.eigvalsh(hessians[0])
    # A plane has no curvature, but its differences have rounding error.
    return np.where(np.abs(found) > _ROUNDING * np.abs(values).max(), found, 0.0)


def curvature_of_a_bowl(run: Run) -> float | None:
    """The greatest, where the cost is quadratic and nowhere bends down."""
    values = curvatures(run)
    return None if values is None or values[-1] <= 0 or values[0] < -1e-9 * values[-1] else float(values[-1])


def stability_limit(run: Run) -> float | None:
    """The rate below which full-batch descent, with the run's momentum if any, converges on a quadratic cost."""
    curvature, rule = curvature_of_a_bowl(run), run.settings.rule
    return None if rule is None or curvature is None else rule.stability_limit(curvature)
