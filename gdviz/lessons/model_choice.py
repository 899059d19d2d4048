"""A straight line against an exponential, on the same points and the same cost."""

import gdviz
from gdviz.lessons.datasets import house_prices
from gdviz.lessons.figures import cost_at
from gdviz.lessons.points import SYMBOLS, Points, Script

TIE, UNSEEN = 0.01, 1e-5
"""Costs tie within 1% of each other, or within a share of y's variance that no plot would show."""


def script(own: Points | None) -> Script:
    data = own or house_prices()
    if data.y.mean() <= 0:
        raise gdviz.GdvizError("This lesson fits an exponential, so y must be mostly above 0. Choose another with --y.")
    line, curve = data.fit(model=["linear", "exponential"], scale="standard")
    lead = line.cost[-1] - curve.cost[-1]
    if gdviz.info(curve)["diverged"]:
        ending = "The exponential diverged. The straight line ends at a cost of {line}"
    elif abs(lead) <= max(TIE * line.cost[-1], UNSEEN * data.y.var()):
        ending = "Neither fits clearly better: {line} for the line, {curve} for the exponential"
    elif lead > 0:
        ending = "The exponential ends with the better fit: a cost of {curve} against {line}"
    else:
        ending = "The straight line ends with the better fit: a cost of {line} against {curve}"
    return {
        "runs": [curve, line],
        "title": "Choosing the model",
        "panels": "fit,cost",
        "captions": [
            (0, "Two models on the same cost: {y} = {Wx_b}, and {y} = exp({Wx_b})", SYMBOLS),
            (12, "Descent tunes each shape, but cannot change the shape"),
            (max(line.steps[-1], curve.steps[-1]), ending, {"line": cost_at(line, -1), "curve": cost_at(curve, -1)}),
        ],
    }
