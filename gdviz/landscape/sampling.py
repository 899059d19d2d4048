"""Sampling a cost that has no formula onto a grid, and reading it back."""

import numpy as np

from gdviz.arrays import Array
from gdviz.landscape.window import Cost, bounds, even_axes, frame, inside, mesh, padded
from gdviz.stored import Plane, Surface


def sample_surface(cost: Cost, paths: list[Array], count: int, plane: Plane | None = None) -> Surface:
    """Frame the paths as a formula would be framed, and sample `count` lines each way across that window."""
    minima = np.empty((0, 2)) if plane else find_minima(cost, paths)
    window = frame(cost, paths, minima)
    # A few lines further out leave room for equal axes, and for other runs on the same cost.
    beyond = np.array([0.04, 0.1, 0.2, 0.35, 0.55, 0.8, 1.1] if count > 40 else [0.1, 0.25, 0.5, 0.9])
    axes = [
        np.concatenate([axis[0] - np.ptp(axis) * beyond[::-1], axis, axis[-1] + np.ptp(axis) * beyond])
        for axis in even_axes(window, count)
    ]
    values = cost(mesh(axes)).reshape([len(axis) for axis in axes])
    return Surface(tuple(axes), values, window, minima, plane)


def find_minima(cost: Cost, paths: list[Array], reach: float = 30) -> Array:
    """The minima that the paths were heading for, if within `reach` times the paths' own extent."""
    from scipy.optimize import minimize

    box = bounds(*paths)
    size, found = np.maximum(box[1] - box[0], np.ptp(box, axis=0).max() * 1e-3), np.empty((0, box.shape[1]))
    near = padded(np.array([box[0], box[0] + size.max()]), reach)

    def at(point: Array) -> float:
        return float(np.nan_to_num(cost(point[None] * size)[0], nan=np.inf))

    for path in (path for path in paths if len(path)):
        start = min(path[0] / size, path[-1] / size, key=at)
        simplex = start + np.vstack([np.zeros(len(size)), np.eye(len(size)) * 0.05])
        options = {"initial_simplex": simplex, "xatol": 1e-4, "fatol": np.inf, "maxfev": 500}
        with np.errstate(all="ignore"):
            result = minimize(at, start, method="Nelder-Mead", options=options)
            best = result.x * size
            # On a plateau, such as the far side of separable classes, the search stops but there is no bottom.
            walls = cost(best + np.vstack([np.eye(len(size)), -np.eye(len(size)), [result.x - start]]) * size * 0.2)
        enclosed = (walls[:-1] > result.fun).all() and walls[-1] >= result.fun - 1e-6 * abs(result.fun)
        new = not (np.abs(found - best) < 0.02 * size).all(axis=1).any()
        if result.success and enclosed and new and inside(near, best[None])[0]:
            found = np.vstack([found, best])
    return found


def interpolated(axes: tuple[Array, ...] | list[Array], values: Array) -> Cost:
    """Cubic interpolation, which is exact for a quadratic ravine where linear would scallop. NaN off the grid."""
    from scipy.interpolate import CubicSpline, RectBivariateSpline

    finite = np.abs(values) < 1e100
    filled = np.where(finite, values, values[finite].max(initial=0))
    box = padded(np.array([[axis[0] for axis in axes], [axis[-1] for axis in axes]]), 1e-9)
    # A spline rings beside a cliff, so a cost that spans many orders of magnitude is interpolated in asinh.
    floor, typical = filled.min(), np.quantile(filled - filled.min(), 0.25)
    steep = typical > 0 and np.ptp(filled) > 1e4 * typical
    heights = np.arcsinh((filled - floor) / typical) if steep else filled
    spline = CubicSpline(axes[0], heights) if len(axes) == 1 else RectBivariateSpline(*axes, heights).ev

    def cost(points: Array) -> Array:
        points = np.nan_to_num(points, nan=np.inf)
        nearest = tuple(np.searchsorted(axis[:-1], column) for axis, column in zip(axes, points.T, strict=True))
        smooth = spline(*np.clip(points, *box).T)
        return np.where(
            inside(box, points) & finite[nearest], np.sinh(smooth) * typical + floor if steep else smooth, np.nan
        )

    return cost
