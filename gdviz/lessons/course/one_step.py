"""The tangent, the gradient and the update's arithmetic."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
LOSS = "squared"
STEPS = 4
RATE = 0.2
"""On standardized x, the squared loss diverges above a rate of 1."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = data.standardized()
    run = data.fit(loss=LOSS, lr=RATE, epochs=STEPS, scale="none")
    # Each step is the rate times the slope, so one more step gives the slope at every snapshot.
    slopes = -np.diff(data.fit(loss=LOSS, lr=RATE, epochs=STEPS + 1, scale="none").params["W"]) / RATE
    # At a rate of 0.5, one step leaves only rounding error.
    slopes[np.abs(slopes) < 1e-12 * abs(slopes[0])] = 0
    facts = {"rate": RATE, "slope": slopes[: len(run.steps)], "cost": run.cost, "step": run.steps}
    second = "The slope has eased to {slope}, so the next step is shorter"
    if abs(slopes[1]) > 0.99 * abs(slopes[0]):
        second = "The slope is now {slope}, so the next step is hardly shorter, if at all"
    beats = [
        Beat("The arrow, the negative gradient, points downhill. How is it worked out?"),
        Beat("Hold {b} still, and plot the cost against {W}, with a line that just touches it", "slice", values=facts),
        Beat("The tangent's slope, {slope}, is the gradient's {W} part", values=facts),
        Beat("Step against it: take the learning rate, {rate}, times ({slope}) away from {W}", "update", values=facts),
        Beat("Will the step after this one be longer, or shorter?"),
        Beat("{b} takes its own step too, so the curve shifts as {W} moves", to=1, values=facts),
        Beat(second, values=facts),
        Beat("Repeat: find the slope, and step against it", to="end"),
        Beat("After {step} steps the slope is {slope}, and the cost is {cost}", values=facts),
    ]
    return gdviz.animate(
        run,
        title="One step of gradient descent",
        panels="contour,slice,update",
        gradient=True,
        hide="settings",
        beats=beats,
    )
