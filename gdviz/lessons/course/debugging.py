"""A loop with a bug: the class finds the cause from the steps, and sees the cure."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
RATE = 0.1
STEPS = 25
START = (-2.7, -2.0)
"""W starts against the trend, and b away from y's mean, by this many of y's standard deviations.

The bug moves W only as far as b, so the line ends still tilted the wrong way.
"""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = data.standardized()
    run = with_the_bug(data)
    if [found["cause"] for found in gdviz.info(run)["diagnosis"]] != ["wrong-gradient"]:
        raise gdviz.GdvizError("On this data its bug does not show. Choose another x or y.")
    facts = {"cost": run.cost, "least": data.least_cost()}
    compare = "Compare one step with the true gradient. Is it {W} or {b} that goes wrong?"
    cure = "Put {x} back in, and start again at the same rate"
    beats = [
        Beat("This loop has a bug. Can you tell what it is?"),
        Beat("The cost falls and levels off, as a healthy one does", to="end"),
        Beat("But it stops at {cost}, and the least is {least}. Is the rate to blame?", values=facts),
        Beat(compare, show=["contour", "step"], hide=["fit", "cost"], to=1, values=facts),
        Beat("{b} is right, but {W} takes the same step as {b}. What was left out?", values=facts),
        Beat("The gradient of {W} must multiply each error by its {x}", values=facts),
        Beat(cure, show=["cured", "fit"], hide="step", to="start", values=facts),
        Beat("Now the steps go straight downhill, to the best line", to="end"),
    ]
    return gdviz.animate(run, title="Debugging", diagnose=True, beats=beats)


def with_the_bug(data: gdviz.Points) -> gdviz.Run:
    trend = data.y.std() * (np.sign(data.best_line()[0]) or 1)
    slopes, intercepts = [START[0] * trend], [data.y.mean() + START[1] * trend]
    for _ in range(STEPS):
        errors = slopes[-1] * data.x + intercepts[-1] - data.y
        slopes.append(slopes[-1] - RATE * 2 * errors.mean())  # The right one is (errors * x).mean().
        intercepts.append(intercepts[-1] - RATE * 2 * errors.mean())
    history = {"W": slopes, "b": intercepts}
    return data.from_history(history, steps=range(STEPS + 1), loss="squared", lr=RATE, name="with the bug")
