"""Dividing the frame's body among the panels."""

import math

from gdviz.scene.drawing.stage import Box

GAP_ACROSS, GAP_DOWN = 26, 10


def arrange(body: Box, weights: list[float], *, main_plot: int | None) -> list[Box]:
    """One cell for each weight, in the rows that make the cells nearest to a pleasant shape.

    `main_plot` is for two plots and then a curve: which of the two deserves half of the frame.
    """
    count = len(weights)
    if count == 3 and main_plot is not None and body.height > 560 and body.width > 1.3 * body.height:
        # Each gets its natural shape: one square, beside a wide plot above a wide curve.
        halves = _row(body, [1, 1])
        other, curve = _column(halves[1 - main_plot], [1.62, 1])
        return [other, halves[1], curve] if main_plot else [halves[0], other, curve]
    if count == 3 and body.width / 3 < 350:
        # Too narrow for three in a row: the first gets half, and the other two share the rest.
        if body.width > 1.2 * body.height:
            first, rest = _row(body, [1, 1])
            return [first, *_column(rest, [1.25, 1])]
        first, rest = _column(body, [1, 1.1])
        return [first, *_row(rest, weights[1:])]

    def awkwardness(rows: int) -> float:
        columns = math.ceil(count / rows)
        # Labels take about the same room in every cell, whatever its size.
        shape = max(body.width / columns - 100, 1) / max(body.height / rows - 95, 1)
        return abs(math.log(shape / 1.25)) + 0.4 * (rows * columns - count)

    rows = min(range(1, count + 1), key=awkwardness, default=1)
    columns = math.ceil(count / rows)
    parts = [weights[start : start + columns] for start in range(0, count, columns or 1)]
    if rows > 1:
        parts = [[1.0] * len(part) for part in parts]
    return [
        cell for strip, part in zip(_column(body, [1.0] * len(parts)), parts, strict=True) for cell in _row(strip, part)
    ]


def _row(box: Box, weights: list[float]) -> list[Box]:
    unit, left, cells = (box.width - GAP_ACROSS * (len(weights) - 1)) / sum(weights), box.left, []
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
