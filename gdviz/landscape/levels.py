"""Contour levels that follow the excess over the minimum, geometrically."""

import math

import numpy as np

from gdviz.base.arrays import Array


def contour_levels(values: Array, floor: float, minima: int) -> Array:
    """Increasing round levels for a grid of costs. Empty where the cost is flat."""
    finite = values[np.isfinite(values)]
    top = float(finite.max(initial=floor)) - floor
    if not top > max(abs(floor) * 1e-13, 1e-290):
        return np.empty(0)
    sample = finite[:: 1 + len(finite) // 20_000]
    if minima > 1:
        # Levels that crowd round the deepest basin would hide the others, so these go by area.
        levels = np.unique(np.quantile(sample, np.linspace(0.09, 0.97, 11) ** 2))
        return np.unique(
            [
                round_near(level, gap / 6)
                for level, gap in zip(levels, np.diff(levels, prepend=floor), strict=True)
                if gap > 0
            ]
        )
    lowest = top / 250
    if minima:
        # The lowest point of the border is where contours stop being closed: put two rings below it.
        border = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
        lowest = min(lowest, (np.nanmin(border, initial=floor + top) - floor) / 7)
    # The innermost ring must be wide enough to be drawn.
    inner = np.quantile(sample, 0.0015 if minima else 0.02) - floor
    lowest = min(max(lowest, inner, top * 1e-9), top / 8)
    count = int(np.clip(math.log(top / lowest) / math.log(1.9), 6, 12))
    excess = np.geomspace(lowest, top, count + 1)[:-1]
    ratio = (top / lowest) ** (1 / count)
    return np.unique([round_near(floor + step, step * min(0.12, (ratio - 1) / 9)) for step in excess])


def round_near(value: float, tolerance: float) -> float:
    """The roundest number within `tolerance` of the value."""
    for exponent in range(math.floor(math.log10(max(abs(value), tolerance))) + 1, -330, -1):
        for unit in (10.0**exponent, 10.0**exponent / 2):
            nearest = round(value / unit) * unit
            if abs(nearest - value) <= tolerance:
                return float(f"{nearest:.14e}")
    return value
