"""A small network learns two spirals, beside a slice of its landscape."""

import gdviz
from gdviz.lessons.datasets import two_spirals
from gdviz.lessons.points import Points, Script


def script(own: Points | None) -> Script:
    run = (own or two_spirals()).at_most(1000).fit(model="mlp:16,16", loss="logistic", epochs=400)
    facts = gdviz.info(run)
    accuracy = f"{facts['accuracy']:.0%}"
    return {
        "runs": run,
        "title": "A neural network",
        "panels": "fit,contour",
        "fps": 12.5,
        "captions": [
            (0, "Two hidden layers and {size} parameters, trained by Adam", {"size": facts["parameters"]}),
            (60, "The landscape is a slice, along the two directions that moved most"),
            (400, "The boundary has bent to get {accuracy} of the points right", {"accuracy": accuracy}),
        ],
    }
