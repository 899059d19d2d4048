"""A small network learns two spirals, unit by unit."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "two-spirals"
TAKES = {"y": "classes", "columns": 2, "rows": 1000}
MODEL = "mlp:6,6"
RATE = 0.02
STEPS = 400
TEST_SHARE = 0.25


def lesson(data: gdviz.Points) -> gdviz.Scene:
    options = {"loss": "logistic", "optimizer": "adam", "scale": "standard", "test": TEST_SHARE}
    run = data.fit(model=MODEL, lr=RATE, epochs=STEPS, **options)
    info = gdviz.info(run)
    facts = {"size": info["parameters"], "train": f"{info['accuracy']:.1%}", "test": f"{info['test_accuracy']:.1%}"}
    counts = np.array(info["confusion"])
    ending = "Its training accuracy is {train}. Its test accuracy, on the hollow points, is {test}"
    if counts.trace() <= counts.sum(axis=1).max():
        ending = "A test accuracy of {test} is no better than naming the commonest class"
    beats = [
        Beat("Could one straight cut tell these classes apart?", show="data"),
        Beat("The hollow points are held back from training, as a test"),
        Beat("Each unit squashes a weighted sum of the inputs. Its tile shows one soft cut", show="network"),
        Beat("The next layer's units do the same, but their inputs are those cuts", show="layer 2"),
        Beat("The output mixes them once more. The weights start out random", show=["outputs", "line"]),
        Beat("Descent tunes all {size} weights and biases at once. Watch the links", to=3 * STEPS // 8, values=facts),
        Beat("The idea is the same as for a line: keep stepping downhill", to="end"),
        Beat("In the first layer, each unit is still one cut. All else comes from mixing them"),
        Beat(ending, values=facts),
    ]
    return gdviz.animate(run, title="A neural network", panels="fit,network", hide="settings", fps=12.5, beats=beats)
