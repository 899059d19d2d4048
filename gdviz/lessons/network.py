"""A small network learns two spirals, beside a slice of its landscape."""

import gdviz
from gdviz.lessons.datasets import two_spirals
from gdviz.lessons.figures import beats_guessing
from gdviz.lessons.points import Points, Script


def script(own: Points | None) -> Script:
    data = (own or two_spirals()).at_most(1000)
    run = data.fit(model="mlp:16,16", loss="logistic", optimizer="adam", scale="standard", epochs=400)
    facts = gdviz.info(run)
    accuracy = f"{facts['accuracy']:.1%}"
    ending = "The boundary has bent to get {accuracy} of the points right"
    if not beats_guessing(run):
        ending = "It gets {accuracy} right: no better than always naming the commonest class"
    elif own:
        # Other classes may need no bend.
        ending = "It ends with {accuracy} of the points right"
    return {
        "runs": run,
        "title": "A neural network",
        "panels": "fit,contour",
        "fps": 12.5,
        "captions": [
            (0, "Two hidden layers and {size} parameters, trained by Adam", {"size": facts["parameters"]}),
            (60, "The landscape is a slice, along the two directions that moved most"),
            (400, ending, {"accuracy": accuracy}),
        ],
    }
