"""The curvature of a quadratic cost, and the rate below which descent on it is stable."""

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.base.arrays import Array
from gdviz.run.run import Run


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
    hessians = np.array([run.function(place + corners).reshape(run.size, run.size, 4) @ signs for place in places])
    constant = np.isfinite(hessians).all() and np.allclose(hessians, hessians[0], rtol=1e-7, atol=1e-9)
    return np.linalg.eigvalsh(hessians[0]) if constant else None


def stability_limit(run: Run) -> float | None:
    """The rate below which full-batch descent, with the run's momentum if any, converges on a quadratic cost."""
    values, rule = curvatures(run), run.settings.rule
    if rule is None or values is None or values[-1] <= 0 or values[0] < -1e-9 * values[-1]:
        return None
    return rule.stability_limit(float(values[-1]))
