"""The tangent, the gradient and the update's arithmetic, for a few slow steps."""

import numpy as np

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import STANDARDIZED, Points, Script, number


def script(own: Points | None) -> Script:
    data = (own or study_hours()).standardized()
    rate = round(0.2 * data.facts("none")["stability_limit"], 3)
    run = data.fit(scale="none", lr=rate, epochs=4)
    slopes = -np.diff(run.params["W"]) / rate
    first = {"rate": number(rate), "slope": number(slopes[0], 4), "step": number(-rate * slopes[0], 4)}
    costs = {"first": number(run.cost[0]), "last": number(run.cost[-1])}
    return {
        "runs": run,
        "title": "One step of gradient descent",
        "panels": "slice,contour,update",
        "gradient": True,
        "labels": STANDARDIZED,
        "captions": [
            (0, "The tangent's slope is the gradient's W part: {slope}", first),
            (0, "Step against it: −{rate} × ({slope}) = {step}. b moves too, so the curve sinks", first),
            (1, "The slope has eased to {slope}, so the next step is shorter", {"slope": number(slopes[1], 4)}),
            (2, "Repeat: four steps take the cost from {first} to {last}", costs),
        ],
    }
