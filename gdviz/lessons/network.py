"""A small network learns two spirals, beside a slice of its landscape."""

import gdviz
from gdviz import Beat
from gdviz.lessons import Script
from gdviz.lessons.datasets import two_spirals
from gdviz.lessons.figures import beats_guessing
from gdviz.lessons.points import Points


def script(own: Points | None) -> Script:
    data = (own or two_spirals()).at_most(1000)
    run = data.fit(model="mlp:16,16", loss="logistic", optimizer="adam", scale="standard", epochs=400)
    facts = gdviz.info(run)
    size = {"size": facts["parameters"]}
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
        "beats": [
            Beat("Could one straight cut tell these classes apart?", show="data"),
            Beat("A network can learn curved shapes. This one starts from random weights", show="line"),
            Beat("Descent tunes all of its {size} parameters at once", to=60, values=size),
            Beat("Of {size} directions, this map shows the two that move most", show="contour", values=size),
            Beat("The idea is the same as for a line: keep stepping downhill", to="end"),
            Beat(ending, values={"accuracy": accuracy}),
        ],
    }
