"""A line is a point on the cost surface."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
LOSS = "squared"
STEPS = 70
RATE = 0.05
"""On standardized x, the squared loss diverges above a rate of 1."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    run = data.standardized().fit(loss=LOSS, lr=RATE, epochs=STEPS, scale="none")
    facts = {"cost": run.cost, "step": run.steps}
    one_step, early = "The line moves with the point, towards the data", "Step after step, the cost falls"
    if not run.cost[1] < run.cost[0]:
        one_step, early = "The line moves with the point, but this step is too long", "Now the cost does not fall"
    lengths = np.hypot(np.diff(run.params["W"]), np.diff(run.params["b"]))
    late = "As the ground flattens, the steps get shorter" if lengths[-1] < lengths[0] / 2 else "Descent goes on"
    beats = [
        Beat("Here is the data. Which straight line fits it best?", show="data"),
        Beat("Start with any line. This one costs {cost}", show="line", values=facts),
        Beat("Each line is one point on a map of the cost: {W} across, {b} up", show="contour", values=facts),
        Beat("If the point takes a step downhill, what happens to the line?"),
        Beat(one_step, to=1),
        Beat(early, show="cost", to=min(8, run.steps[-1])),
        Beat(late, to="end"),
        Beat(ending(run), show="minimum", values=facts),
    ]
    return gdviz.animate(run, title="A line is a point", panels="fit,contour,cost", hide="settings", beats=beats)


def ending(run: gdviz.Run) -> str:
    least = gdviz.info(run)["least_cost"]
    if least is not None and run.cost[-1] <= 1.01 * least:
        return "The lowest point is the best line, and it costs about {cost}"
    if least is not None and run.cost[-1] - least < (run.cost[0] - least) / 1000:
        return "The lowest point is the best line. At a cost of {cost}, this one is nearly there"
    return "The lowest point is the best line. After {step} steps, this one costs {cost}"
