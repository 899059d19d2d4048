"""Three starts on a cost with two basins and a saddle between them."""

import gdviz
from gdviz.lessons.figures import cost_at
from gdviz.lessons.points import Points, Script

FORMULA = "x**4 + 0.3*x**3 - 2*x**2 + 0.45*y**2"
STARTS = [(-0.15, 1.2), (1.3, 1.1), (0, -1.2)]
PLACES = ["global minimum", "local minimum", "saddle"]
STEPS = 140


def script(_: Points | None) -> Script:
    runs = gdviz.descend(FORMULA, init=STARTS, epochs=STEPS)
    costs = {"deep": cost_at(runs[0], -1), "shallow": cost_at(runs[1], -1)}
    ends = [(run.params["x"][-1], run.params["y"][-1]) for run in runs]
    return {
        "runs": runs,
        "title": "Local minima and saddles",
        "panels": "contour,surface",
        "annotations": [("contour", end, name) for end, name in zip(ends, PLACES, strict=True)],
        "captions": [
            (0, "Descent knows only the slope under its feet"),
            (8, "So the start decides which basin it falls into"),
            (STEPS, "One basin reaches {deep}; the other is a local minimum at {shallow}", costs),
            (STEPS, "A start exactly on the ridge stalls at the saddle: level ground, but no minimum"),
        ],
    }
