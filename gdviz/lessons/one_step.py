"""The tangent, the gradient and the update's arithmetic, for a few slow steps."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import READOUT_DIGITS, cost_at, number
from gdviz.lessons.points import STANDARDIZED, SYMBOLS, Points, Script

RATE = 0.2
"""On standardized x, each step covers 40% of the way that is left."""


def script(own: Points | None) -> Script:
    data = (own or study_hours()).standardized()
    run = data.fit(scale="none", lr=RATE, epochs=4)
    slopes = 2 * (run.params["W"] - data.best_line()[0])
    first = {"rate": number(RATE), "slope": number(slopes[0], READOUT_DIGITS)}
    second = {"slope": number(slopes[1], READOUT_DIGITS)}
    last = {"slope": number(slopes[-1]), "cost": cost_at(run, -1)}
    return {
        "runs": run,
        "title": "One step of gradient descent",
        "panels": "slice,contour,update",
        "gradient": True,
        "labels": STANDARDIZED,
        "captions": [
            (0, "The tangent's slope is the gradient's {W} part: {slope}", first),
            (0, "Step against it: take {rate} × ({slope}) away from {W}", first),
            (0, "{b} takes its own step too, so the curve sinks", SYMBOLS),
            (1, "The slope has eased to {slope}, so the next step is shorter", second),
            (1, "Repeat: find the slope, and step against it"),
            (4, "After four steps the slope is {slope}, and the cost is {cost}", last),
        ],
    }
