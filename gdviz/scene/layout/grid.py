"""Dividing the frame's body among the panels."""

import math

from gdviz.drawing.canvas import Box

GAP_ACROSS = 26
GAP_DOWN = 8
_MAIN_SHARE = 0.55
"""Of the body, for the first plot where it is the main picture."""
_TALL_WIDTH = 31
_MOST_FOR_TALL = 0.63
"""A tall plot gets this many sizes of type, which hold ten columns of four digits, up to this share of the body."""
_PLOT_TO_CURVE = 1.75
"""The heights of a plot and of the low curve beneath it."""
_ASPECT = 1.25
_ASPECT_OF_FEW = 1.05
_ASPECT_OF_MANY = 1.6
"""A plot's best width for its height. A few are best compared in one row, and many need width for their names."""
_FEW = 4
_LOWEST_STACK = 19
"""In sizes of type: a body any lower cannot hold a plot above a curve."""


def arrange(
    body: Box, weights: list[float], *, first_is_main: bool, middle_is_tall: bool, last_is_low: bool, small: float
) -> list[Box]:
    """One cell for each weight. `last_is_low` means that the last panel reads well wide and low.

    `middle_is_tall` means that all between the first and the last need height, and so take the main picture's room.
    """
    count, aspect = len(weights), body.width / body.height
    if first_is_main and count in (3, 4):
        if aspect < 0.75 and middle_is_tall:
            first, tall, last = _column(body, [0.34, 0.49, 0.17 if last_is_low else 0.34])
            return [first, *_column(tall, weights[1:-1]), last]
        if aspect < 0.75:
            main, rest = _column(body, [0.42, 0.58])
            return [main, *_plots_above_one(rest, count - 1, last_is_low)]
        if aspect < 1.2 and middle_is_tall:
            rest, tall = _column(body, [1 - _MAIN_SHARE, _MAIN_SHARE])
            first, last = _row(rest, [weights[0], weights[-1]])
            return [first, *_row(tall, weights[1:-1]), last]
        if aspect < 1.2:
            main, rest = _column(body, [_MAIN_SHARE, 1 - _MAIN_SHARE])
            return [main, *_row(rest, weights[1:])]
        if middle_is_tall and not last_is_low:
            # Two plots that both need height would be too flat above each other.
            first, tall, last = _row(body, [weights[0], weights[1], weights[-1]])
            return [first, *_column(tall, weights[1:-1]), last]
        if body.height >= _LOWEST_STACK * small and middle_is_tall:
            share = min(max(_TALL_WIDTH * small / body.width, _MAIN_SHARE), _MOST_FOR_TALL)
            rest, tall = _row(body, [1 - share, share])
            first, last = _plots_above_one(rest, 2, last_is_low)
            return [first, *_column(tall, weights[1:-1]), last]
        if body.height >= _LOWEST_STACK * small:
            share = _MAIN_SHARE if count == 3 else 0.46
            main, rest = _row(body, [share, 1 - share])
            return [main, *_plots_above_one(rest, count - 1, last_is_low)]
    if first_is_main and count == 5 and aspect > 1.5 and body.height >= _LOWEST_STACK * small:
        main, rest = _row(body, [0.42, 0.58])
        return [main, *_grid(rest, weights[1:], _ASPECT)]
    *cells, last = _grid(body, weights, _ASPECT)
    # A curve takes what is left of its row.
    return [*cells, last._replace(width=round(body.right - last.left)) if last_is_low else last]


def multiples(body: Box, count: int, y_name: float, x_name: float) -> list[Box]:
    """Equal plots on one scale. Only those at the left and at the bottom get the room for their axes' names."""
    inner = Box(body.left + y_name, body.bottom + x_name, body.width - y_name, body.height - x_name)
    cells = _grid(inner, [1.0] * count, _ASPECT_OF_FEW if count <= _FEW else _ASPECT_OF_MANY)
    widened = []
    for cell in cells:
        at_left, at_bottom = edges(cell, cells)
        left, below = y_name if at_left else 0, x_name if at_bottom else 0
        widened.append(Box(cell.left - left, cell.bottom - below, cell.width + left, cell.height + below))
    return widened


def edges(cell: Box, cells: list[Box]) -> tuple[bool, bool]:
    """Return whether the cell is the first of its row, and whether it is the last of its column."""
    at_left = not any(other.right < cell.left for other in cells)
    at_bottom = not any(other.top < cell.top and abs(other.right - cell.right) < 2 for other in cells)
    return at_left, at_bottom


def _plots_above_one(box: Box, count: int, last_is_low: bool) -> list[Box]:
    upper, lower = _column(box, [_PLOT_TO_CURVE if last_is_low else 1, 1])
    return [*_row(upper, [1.0] * (count - 1)), lower]


def _grid(body: Box, weights: list[float], best_aspect: float) -> list[Box]:
    """In the rows that bring the plots nearest to that aspect ratio."""
    count = len(weights)

    def awkwardness(rows: int) -> float:
        columns = math.ceil(count / rows)
        # Labels take about the same room in every cell, whatever its size.
        aspect = max(body.width / columns - 90, 1) / max(body.height / rows - 85, 1)
        return abs(math.log(aspect / best_aspect)) + 0.4 * (rows * columns - count)

    rows = min(range(1, count + 1), key=awkwardness, default=1)
    columns = math.ceil(count / rows)
    if rows == 1:
        return _row(body, weights)
    if columns == 1:
        return _column(body, weights)
    cells = [cell for strip in _column(body, [1.0] * rows) for cell in _row(strip, [1.0] * columns)]
    return cells[:count]


def _row(box: Box, weights: list[float]) -> list[Box]:
    unit, left, cells = (box.width - GAP_ACROSS * (len(weights) - 1)) / (sum(weights) or 1), box.left, []
    for weight in weights:
        cells.append(Box(round(left), box.bottom, round(unit * weight), box.height))
        left += unit * weight + GAP_ACROSS
    return cells


def _column(box: Box, weights: list[float]) -> list[Box]:
    unit, top, cells = (box.height - GAP_DOWN * (len(weights) - 1)) / (sum(weights) or 1), box.top, []
    for weight in weights:
        cells.append(Box(box.left, round(top - unit * weight), box.width, round(unit * weight)))
        top -= unit * weight + GAP_DOWN
    return cells
