"""Which part of parameter space to show. A window is an array of two rows: its lower and its upper corner."""

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.boxes import MARGIN, bounds, padded
from gdviz.maths.costs import CostFunction

_RING = 0.42
"""How far, in widths of the path's box, a closed contour reaches from the minimum."""
_THINNEST = 0.22
"""The least ratio between a closed contour's width and height on screen."""


def frame(cost: CostFunction, paths: list[Array], minima: Array) -> Array:
    """Frame the paths and the minima, with room for a closed contour round each minimum, even in a ravine."""
    box = bounds(*paths, minima)
    if box.shape[1] == 1:
        # Both walls of a valley, as high as the path started.
        return padded(bounds(box, *(2 * minimum - box for minimum in minima[:1])), 0.12)
    rings = [ring for minimum in minima if (ring := _ring(cost, minimum, box[1] - box[0])) is not None]
    if not len(minima):
        return padded(box, 0.3)
    return padded(bounds(box, *rings), MARGIN if rings else 0.3)


def _ring(cost: CostFunction, minimum: Array, size: Array) -> Array | None:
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
