"""The minima of a cheap cost within a region, whether or not a path leads to them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gdviz.base.arrays import Array
from gdviz.landscape.sampling import find_minima
from gdviz.maths.boxes import even_axes, mesh
from gdviz.maths.costs import CostFunction, second_differences

_LINES = {1: 2001, 2: 161}
"""Of the grid, by the number of variables."""
_MOST_SEARCHES = 30
_FLAT = 1e-4
"""With a smaller ratio of curvatures, the bottom is a line or a ring, and no point of it stands out."""


def minima_within(cost: CostFunction, region: Array, known: Array) -> Array:
    """The known ones, and then others, from the region's middle outwards."""
    size = region.shape[1]
    cell = (region[1] - region[0]) / (_LINES[size] - 1)
    found = known
    for dip in _dips(cost, region)[:_MOST_SEARCHES]:
        for minimum in find_minima(cost, [np.array([dip, dip + 4 * cell])]):
            is_new = not (np.abs(found - minimum) < 2 * cell).all(axis=1).any()
            if is_new and (size == 1 or _is_a_pit(cost, minimum, cell)):
                found = np.vstack([found, minimum])
    return found


def _dips(cost: CostFunction, region: Array) -> Array:
    """The grid's points that no neighbour is below."""
    size = region.shape[1]
    axes = even_axes(region, _LINES[size])
    values = cost(mesh(axes)).reshape([len(axis) for axis in axes])
    around = sliding_window_view(values, (3,) * size).reshape(-1, 3**size)
    own, highest = around[:, 3**size // 2], around.max(axis=1)
    is_dip = (own == around.min(axis=1)) & (own < highest) & np.isfinite(around).all(axis=1)
    places = mesh([axis[1:-1] for axis in axes])[is_dip]
    return places[np.argsort(np.linalg.norm(places - region.mean(axis=0), axis=1))]


def _is_a_pit(cost: CostFunction, point: Array, cell: Array) -> bool:
    rises = np.nan_to_num(second_differences(cost, point, cell / 20))
    least, greatest = np.linalg.eigvalsh(rises)
    return bool(least > _FLAT * greatest)
