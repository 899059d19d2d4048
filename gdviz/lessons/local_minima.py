"""Three starts on a cost with two basins and a saddle between them."""

import gdviz
from gdviz.lessons.points import Points, Script, number

FORMULA = "x**4 + 0.3*x**3 - 2*x**2 + 0.8*y**2"
STARTS = [(-0.15, 1.2), (1.3, 1.1), (0, -1.2)]


def script(_: Points | None) -> Script:
    runs = gdviz.descend(FORMULA, init=STARTS, epochs=70)
    deep, shallow, stalled = (number(round(run.cost[-1], 2)) for run in runs)
    return {
        "runs": runs,
        "title": "Local minima and saddles",
        "panels": "contour,surface",
        "captions": [
            (0, "Descent knows only the slope under its feet"),
            (8, "So the start decides which basin it falls into"),
            (
                30,
                "One basin reaches {deep}; the other is a local minimum at {shallow}",
                {"deep": deep, "shallow": shallow},
            ),
            (70, "The third stalls at {cost} on a saddle: level ground, but no minimum", {"cost": stalled}),
        ],
    }
