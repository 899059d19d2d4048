"""A classifier learns its boundary."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "exam-results"
TAKES = {"y": "two classes", "columns": 2}
RATE = 1.0
STEPS = 200
TURNED = 12
"""By this step, the boundary has turned the right way round."""
GROWTH = 1.2
"""Weights that grow by a smaller factor hardly narrow the band on screen."""
FAINT = 0.1
"""Weights this small, on standardized x, move a probability by a few percent at most."""
SURE = np.log(0.8 / 0.2)
"""The weighted sum at which the model is 80% sure. A point with less is in doubt."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    run = data.fit(model="logistic", scale="standard", lr=RATE, epochs=STEPS)
    weights = run.params["W"].reshape(len(run.steps), -1)
    early = min(TURNED, STEPS)
    first, turned, last = weights[[0, early, -1]] * data.x.std(axis=0)
    counts = np.array(gdviz.info(run)["confusion"])
    ending, has_learnt = "It ends with a training accuracy of {accuracy}, at a log loss of {cost}", False
    if abs(run.cost[-1] - np.log(2)) < 1e-6:
        ending = "It ends with every class equally likely, so its boundaries mean nothing"
    elif counts.trace() <= counts.sum(axis=1).max():
        ending = "A training accuracy of {accuracy} is no better than naming the commonest class"
    else:
        has_learnt = True
    facts = {"accuracy": f"{counts.trace() / counts.sum():.1%}", "cost": run.cost}

    sigmoid, is_flat = gdviz.Fit(sigmoid=True), data.x.shape[1] == 1
    guess = [
        Beat("Start with a guess: a straight boundary, and a class for each side of it", show="line"),
        Beat("The sigmoid σ makes a weighted sum a probability. The boundary is at 50%", show=sigmoid),
    ]
    turning = "Descent lowers the log loss, so the boundary swings round"
    if is_flat:
        guess = [Beat("The sigmoid σ turns {Wx_b} into a probability, for each {x}", show="line", values=facts)]
        turning = "Descent lowers the log loss, so the curve turns round"
    if not (has_learnt and first @ turned < 0):
        turning = "Descent works as before, now on the log loss"
    grows = np.linalg.norm(last) > max(GROWTH * np.linalg.norm(turned), FAINT)
    loss = "The cost is the log loss: it is high where the true class gets a low probability"
    beats = [
        Beat("Now each point has a class. How could we predict it for a new point?", show="data"),
        *guess,
        Beat(loss, show="cost", hide=None if is_flat else sigmoid),
        Beat(turning, to=early),
        Beat("Will more steps make the model surer of its answers?"),
        Beat(how_sure(data, data.x @ weights[-1] + run.params["b"][-1], grows=bool(grows)), to="end"),
        Beat(ending, values=facts),
    ]
    panels: list[str | gdviz.Panel] = ["fit", "cost"] if is_flat else [gdviz.Fit(), sigmoid, "cost"]
    return gdviz.animate(run, title="Logistic regression", panels=panels, hide="settings", beats=beats)


def how_sure(data: gdviz.Points, sums: np.ndarray, *, grows: bool) -> str:
    if not data.is_separable():
        if np.median(np.abs(sums)) < SURE:
            return "No straight line separates these classes, and most points stay in doubt"
        if grows:
            return "It grows surer, but no straight line separates these classes, so doubt remains"
        return "No straight line separates these classes, so doubt remains"
    if not grows:
        return "Descent goes on, but here the weights grow little, if at all"
    if data.x.shape[1] == 1:
        return "Then the weight grows, and the curve gets steeper"
    return "Then the weights grow, and the band of doubt narrows"
