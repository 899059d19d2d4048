"""The start decides the basin, and a saddle can stall."""

import gdviz
from gdviz import Beat

TAKES: list[dict[str, object]] = []
FORMULA = "x**4 + 0.3*x**3 - 2*x**2 + 0.45*y**2"
STARTS = {"A": (1.3, 1.1), "B": (-0.15, 1.2), "C": (0, -1.2)}
RATE = 0.04
STEPS = 140


def lesson(_: None) -> gdviz.Scene:
    runs = [gdviz.descend(FORMULA, init=start, lr=RATE, epochs=STEPS, name=name) for name, start in STARTS.items()]
    costs = {"shallow": runs[0].cost, "deep": runs[1].cost}
    shallow, deep, saddle = (
        ("contour", (run.params["x"][-1], run.params["y"][-1]), name)
        for run, name in zip(runs, ["local minimum", "global minimum", "saddle point"], strict=True)
    )
    stuck = "A is stuck at a cost of {shallow}: from a local minimum, every way is uphill"
    found = "B has found the global minimum: a cost of {deep}, against {shallow}"
    beats = [
        Beat("Not every cost is one bowl. This one has two basins, and the left one is deeper"),
        Beat("Will descent find the deeper basin from A?"),
        Beat("Descent knows only the slope under its feet", to="end"),
        Beat(stuck, annotate=shallow, values=costs),
        Beat("B starts beside the ridge, and C exactly on it. Where will they end?", show=["B", "C"], to="start"),
        Beat("The start decides where descent ends", to="end"),
        Beat(found, annotate=[shallow, deep], values=costs),
        Beat(
            "C stalls at the saddle, where the ground is level without being a minimum",
            annotate=[shallow, deep, saddle],
        ),
    ]
    return gdviz.animate(runs, title="Local minima and saddles", panels="contour,surface", hide="minimum", beats=beats)
