"""Where the gradient comes from: the chain rule, and a mean over the examples."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "four-students"
RATE = 0.05
START = (1.0, 2.0)
"""On the built-in points, these give arithmetic that can be done in the head."""
STANDARDIZED_RATE = 0.2
"""For other points, whose x is standardized."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    if data.is_built_in:
        run = data.fit(scale="none", epochs=1, lr=RATE, init=START)
    else:
        data = data.standardized()
        run = data.fit(scale="none", epochs=1, lr=STANDARDIZED_RATE)
    errors = run.predict(data.x, step=0) - data.y
    slopes = 2 * errors * data.x
    # The panel follows the example that pulls hardest, and gives its numbers to three digits.
    row = int(np.abs(slopes).argmax())
    facts = {"error": float(f"{errors[row]:.3g}"), "slope": float(f"{slopes[row]:.3g}")}
    costs = {"first": run.cost[0], "cost": run.cost}
    wish = "The product is {slope}, so this example would like a smaller {W}"
    if slopes[row] < 0:
        wish = "The product is {slope}, so this example would like a larger {W}"
    chain = "The chain rule multiplies the slopes on the way back to {W}: 2 × error, and then {x}"
    beats = [
        Beat("The cost is the mean squared error, or MSE. How does it change with {W}?", "example", values=facts),
        Beat("Start with one example. The line predicts {Wx_b}", show="forward 1", values=facts),
        Beat(
            "Its error is {error}, and its loss is the square. The MSE is the mean of all the losses",
            "loss",
            values=facts,
        ),
        Beat(chain, show="backward 1", values=facts),
        Beat(wish, values=facts),
        Beat("The cost is the mean of the losses, so its gradient is the mean of theirs", show="mean"),
        Beat("Step against that gradient. Will the cost fall?", show="move"),
        Beat("{W} and {b} move, and the line with them", show="example", to=1, values=facts),
        Beat("One step took the cost from {first} to {cost}", show="loss", values=costs),
    ]
    return gdviz.animate(
        run,
        title="Where gradients come from",
        panels=[gdviz.Backprop(example=row), "fit"],
        residuals=True,
        annotations=[("fit", (data.x[row], data.y[row]), "example")],
        hide="settings",
        beats=beats,
    )
