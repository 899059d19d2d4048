"""One pass forward and back through a small network, in numbers."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "four-plants"
TAKES = {"columns": 2}
START = (0.5, -0.3, 0.2, 0.4, 0.1, -0.2, 0.6, -0.5, 0.1)
"""On the built-in points, round weights make the first pass easy to follow."""
RATES = (0.1, 0.05, 0.02, 0.01, 0.001)
"""The first of these that lowers the cost is used."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    options = {"model": "mlp:2", "loss": "squared", "optimizer": "sgd", "epochs": 1}
    options |= {"scale": "none", "init": START} if data.is_built_in else {"scale": "standard"}
    runs = (data.fit(lr=rate, **options) for rate in RATES)
    run = next((run for run in runs if run.cost[1] < run.cost[0]), None)
    if run is None:
        raise gdviz.GdvizError("No step lowers the cost of its network on this data. Choose other columns.")
    # The losses are those that training sees, on y as it was scaled.
    y_scale = 1 if data.is_built_in else data.y.std()
    before, after = (((run.predict(data.x, step) - data.y) / y_scale) ** 2 for step in (0, 1))
    # The panel follows the example that gains most, and gives its numbers to three digits.
    row = int(np.argmax(before - after))
    first, loss = float(f"{before[row]:.3g}"), float(f"{after[row]:.3g}")
    ending = "The same example goes forward again. Its loss has fallen from {first} to {loss}"
    beats = [
        Beat("A network with two hidden units, and one example. How should each weight change?", show="example"),
        Beat("Forward: each hidden unit takes a weighted sum, and bends it with tanh", show="forward 1"),
        Beat("A weighted sum of the hidden units is the prediction", show="forward 2"),
        Beat("The loss is the squared error: {loss}", show="loss", values={"loss": first}),
        Beat("Backward: a weight's gradient is the δ after it, times the value before it", show="backward 2"),
        Beat("Each hidden unit gets its δ back along its weight, and the same rule applies", show="backward 1"),
        Beat("Take one weight: average its gradient over the examples, and step against the mean", show="move"),
        Beat("Every other weight and bias takes its own step in the same way", show="example", to=1),
        Beat(ending, show="loss", values={"first": first, "loss": loss}),
    ]
    panel = gdviz.Backprop(example=row, parameter="W1[0]" if data.x.ndim == 1 else "W1[0][0]")
    return gdviz.animate(run, title="Backpropagation", panels=panel, hide="settings", beats=beats)
