"""Logistic regression: the same descent, on the log loss."""

import numpy as np

import gdviz
from gdviz import Beat
from gdviz.lessons import Script
from gdviz.lessons.datasets import exam_results
from gdviz.lessons.figures import beats_guessing, cost_at
from gdviz.lessons.points import SYMBOLS, Points

SIGMOID = gdviz.Fit(sigmoid=True)
TURNED, STEPS = 12, 200
GROWTH = 1.2
"""Less than this hardly narrows the band on screen."""
FAINT = 0.1
"""Weights this small, on standardized x, move a probability by a few percent at most."""


def script(own: Points | None) -> Script:
    data = own or exam_results()
    if len(np.unique(data.y)) > 2:
        raise gdviz.GdvizError("This lesson needs a y of two classes. The softmax lesson takes more.")
    run = data.fit(model="logistic", scale="standard", epochs=STEPS)
    first, turned, last = run.params["W"].reshape(len(run), -1)[[0, TURNED, -1]] * data.x.std(axis=0)
    flat, learned = data.x.shape[1] == 1, beats_guessing(run)
    guess = [
        Beat("Start with a guess: a straight boundary, and a class for each side of it", show="line"),
        Beat("The sigmoid σ makes a weighted sum a probability. The boundary is at 50%", show=SIGMOID),
    ]
    turning = "Descent lowers the log loss, so the boundary swings round"
    growing = "Then the weights grow, and the band of doubt narrows"
    ending = "It ends with {accuracy} of the points right, at a log loss of {cost}"
    if flat:
        guess = [Beat("The sigmoid σ turns {Wx_b} into a probability, for each {x}", show="line", values=SYMBOLS)]
        turning = "Descent lowers the log loss, so the curve turns round"
        growing = "Then the weight grows, and the curve gets steeper"
    if not (learned and first @ turned < 0):
        turning = "Descent works as before, now on the log loss"
    if np.linalg.norm(last) <= max(GROWTH * np.linalg.norm(turned), FAINT):
        growing = "Descent goes on, but here the weights grow little, if at all"
    if not learned:
        ending = "It gets {accuracy} right: no better than always naming the commonest class"
    result = {"accuracy": f"{gdviz.info(run)['accuracy']:.1%}", "cost": cost_at(run, -1)}
    return {
        "runs": run,
        "title": "Logistic regression",
        "panels": ["fit", "cost"] if flat else ["fit", SIGMOID, "cost"],
        "beats": [
            Beat("Now each point has a class. How could we predict it for a new point?", show="data"),
            *guess,
            Beat("The cost is the log loss, which punishes confident mistakes most", show="cost"),
            Beat(turning, to=TURNED),
            Beat("Will more steps make the model surer of its answers?"),
            Beat(growing, to="end"),
            Beat(ending, values=result),
        ],
    }
