"""Which part of parameter space to show. A window is an array of two rows: its lower and its upper corner."""

from collections.abc import Callable

import numpy as np

from gdviz.arrays import Array

Cost = Callable[[Array], Array]
"""The cost at each row of an array of points."""

MARGIN = 0.1
_RING = 0.42
"""How far, in widths of the path's box, a closed contour reaches from the minimum."""
_THINNEST = 0.22
"""The least ratio between a closed contour's width and height on screen."""


def bounds(*points: Array) -> Array:
    """The box round all the points. A side of no length gets one, so that it can be an axis."""
    filled = [part for part in points if len(part)] or [np.zeros((1, points[0].shape[1]))]
    low = np.min([[column.min() for column in part.T] for part in filled], axis=0)
    high = np.max([[column.max() for column in part.T] for part in filled], axis=0)
    size = np.maximum(np.abs(low), np.abs(high))
    flat = high - low <= np.maximum(size * 1e-11, 1e-100)
    if (high - low).max() <= size.max() * 1e-11:
        # One point, up to rounding.
        flat[:], size = True, np.where(size > size.max() * 1e-11, size, size.max())
    room = (high - low)[~flat].max() / 4 if not flat.all() else 0
    reach = np.where(flat, np.maximum(room, size * 1e-6) if room else np.where(size > 1e-100, size / 2, 1), 0)
    return np.array([low - reach, high + reach])


def padded(window: Array, margin: float = MARGIN) -> Array:
    return window + np.outer([-margin, margin], window[1] - window[0])


def inside(window: Array, points: Array) -> Array:
    within = np.ones(len(points), dtype=bool)
    for column, low, high in zip(points.T, *window, strict=True):
        within &= (column >= low) & (column <= high)
    return within


def frame(cost: Cost, paths: list[Array], minima: Array) -> Array:
    """Frame the paths and the minima, with room for a closed contour round each minimum, even in a ravine."""
    box = bounds(*paths, minima)
    if box.shape[1] == 1:
        # Both walls of a valley, as high as the path started.
        return padded(bounds(box, *(2 * minimum - box for minimum in minima[:1])), 0.12)
    rings = [ring for minimum in minima if (ring := _ring(cost, minimum, box[1] - box[0])) is not None]
    if not len(minima):
        return padded(box, 0.3)
    return padded(bounds(box, *rings), MARGIN if rings else 0.3)


def _ring(cost: Cost, minimum: Array, size: Array) -> Array | None:
    """The box round an elliptic contour near a minimum, widened on the side where it would be a sliver."""
    steps = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1], [0, 0]])
    with np.errstate(all="ignore"):
        values = cost(minimum + steps * size * 0.05)
        rises = (values[:8:2] + values[1:8:2]) - 2 * values[8]
        across, up, skew = rises[0], rises[1], (rises[2] - rises[3]) / 4
        if not (np.isfinite(rises).all() and across > 0 and up > 0):
            return None
        # An ellipse's half-widths go as the roots of the inverse Hessian's diagonal.
        reach = np.sqrt([up, across] / max(across, up))
        thinness = np.sqrt(max(1 - skew**2 / (across * up), 0))
    # A tilted ravine is thin however the axes are stretched, and stretching only shrinks its path.
    thinnest = _THINNEST if thinness > 0.05 else _THINNEST / 4
    stretch = max(1.0, thinnest / reach.min())
    if stretch > 1:
        reach = reach * stretch
    return np.array([minimum - _RING * reach * size, minimum + _RING * reach * size])


def equalized(window: Array, size: tuple[float, float], tolerance: float) -> tuple[Array, bool]:
    """Widen one side so that both axes have the same scale, if that costs less than a factor of `tolerance`."""
    per_pixel = (window[1] - window[0]) / size
    if per_pixel.max() > tolerance * per_pixel.min():
        return window, False
    half = per_pixel.max() * np.array(size) / 2
    return np.array([window.mean(axis=0) - half, window.mean(axis=0) + half]), True


def mesh(axes: tuple[Array, ...] | list[Array]) -> Array:
    """Every point of a grid, the last axis running fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def even_axes(window: Array, count: int) -> list[Array]:
    return [np.linspace(low, high, count) for low, high in window.T]


def exit_point(window: Array, path: Array) -> tuple[int, Array] | None:
    """The first snapshot after which a path stays outside the window, and where it crossed the edge."""
    within = inside(window, path)
    if within[-1] or not within.any():
        return None
    last = len(within) - 1 - int(within[::-1].argmax())
    with np.errstate(all="ignore"):
        step = path[last + 1] - path[last]
        shares = np.where(step == 0, np.inf, (np.where(step > 0, window[1], window[0]) - path[last]) / step)
    return last + 1, path[last] + shares.min() * step if np.isfinite(step).all() else path[last]
