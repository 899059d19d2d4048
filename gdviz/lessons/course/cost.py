"""Move W and then b by hand, and watch the mean of the squared residuals."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
TAKES = {"rows": 12}
ROUNDING = 1e-15
"""Less than this share of the first cost is rounding error."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    # With x centred, each knob has one best value wherever the other stands.
    data = data.standardized()
    slope, intercept = data.best_line()
    # Each knob goes past its best value, and comes back to it.
    turn = data.y.std() * np.concatenate([np.linspace(-1, 0.5, 31), np.linspace(0.5, 0, 11)[1:]])
    slopes = slope + np.append(turn, 0 * turn[1:])
    intercepts = intercept + 0.7 * np.append(turn[0] + 0 * turn, turn[1:])
    run = data.from_history({"W": slopes, "b": intercepts}, model="linear", loss="squared", unit="move")
    facts = {"cost": run.cost}
    ending = "No line has a smaller cost than this one: {cost}"
    if run.cost[-1] < ROUNDING * run.cost[0]:
        ending = "This line goes through every point, so no gap is left"
    against_w, against_b = gdviz.Slice(parameter="W", tangent=False), gdviz.Slice(parameter="b", tangent=False)
    beats = [
        Beat("Here are some points. How can we tell whether a line fits them well?", show="data"),
        Beat("{x} is standardized: it counts standard deviations from its mean", values=facts),
        Beat("Start with a guess: the line {y} = {Wx_b}", show="line", values=facts),
        Beat("Square the gaps. Their mean is the cost, or mean squared error (MSE): {cost}", "residuals", values=facts),
        Beat("The weight {W} tilts the line. What will the cost do as {W} keeps growing?", values=facts),
        Beat("It falls at first. Too far, and the squares grow again", show=against_w, to=30),
        Beat("So go back to the bottom of the curve, where {W} is best", to=40, values=facts),
        Beat(
            "The bias {b} slides the line up and down: past its best, and back",
            show=against_b,
            hide=against_w,
            to="end",
            values=facts,
        ),
        Beat(ending, values=facts),
    ]
    panels: list[str | gdviz.Panel] = ["fit", against_w, against_b]
    return gdviz.animate(run, title="The cost of a line", panels=panels, residuals="squares", beats=beats)
