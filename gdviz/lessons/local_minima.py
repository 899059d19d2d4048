"""Three starts on a cost with two basins and a saddle between them."""

import gdviz
from gdviz.lessons.points import Points, Script, number

FORMULA = "x**4 + 0.3*x**3 - 2*x**2 + 0.45*y**2"
STARTS = [(-0.15, 1.2), (1.3, 1.1), (0, -1.2)]
PLACES = ["global minimum", "local minimum", "saddle"]


def script(_: Points | None) -> Script:
    runs = gdviz.descend(FORMULA, init=STARTS, epochs=140)
    deep, shallow, stalled = (number(round(run.cost[-1], 2)) for run in runs)
    ends = [(run.params["x"][-1], run.params["y"][-1]) for run in runs]
    return {
        "runs": runs,
        "title": "Local minima and saddles",
        "panels": "contour,surface",
        "annotations": [("contour", end, name) for end, name in zip(ends, PLACES, strict=True)],
        "captions": [
            (0, "Descent knows only the slope under its feet"),
            (8, "So the start decides which basin it falls into"),
            (
                30,
                "One basin reaches {deep}; the other is a local minimum at {shallow}",
                {"deep": deep, "shallow": shallow},
            ),
            (
                140,
                "A start exactly on the ridge stalls at the saddle: level ground, at a cost of {cost}",
                {"cost": stalled},
            ),
        ],
    }
