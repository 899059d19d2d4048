"""Templates of handwritten digits emerge from noise."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "handwritten-digits"
TAKES = {"y": "images", "rows": 2000}
STEPS = 300
EARLY = 25
TEST_SHARE = 0.25
NOISE = 3.5
"""Enough to be seen beside the final weights."""
RATE = 3
"""Over the number of pixels, this is stable even if all the pixels change together."""
PENALTY = 0.0015
"""Times the number of pixels, this L2 strength leaves about 7% of the first weights by the end."""
LIKENESS = 0.5
"""Weights are a template if their correlation with what sets the class's mean image apart is at least this."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    pixels, classes = data.x[0].size, len(np.unique(data.y))
    weights = np.random.default_rng(0).normal(0, NOISE / np.sqrt(pixels * data.x.var(axis=0).sum()), (pixels, classes))
    start = np.append(weights, -data.x.mean(axis=0).ravel() @ weights)
    options = {"optimizer": "sgd", "lr": RATE / pixels, "scale": "standard", "epochs": STEPS, "test": TEST_SHARE}
    run = data.fit(model="softmax", init=start, l2=PENALTY * pixels, **options)
    counts = np.array(gdviz.info(run)["confusion"])
    mistakes = counts * (1 - np.eye(classes, dtype=int))
    true, taken = np.unravel_index(mistakes.argmax(), mistakes.shape)
    facts = {"size": pixels, "accuracy": f"{counts.trace() / counts.sum():.1%}", "times": mistakes.max()}
    facts |= {"true": run.data.classes[true], "taken": run.data.classes[taken]}

    title, opening = "Images", "Each image is {size} numbers. Can a weighted sum of them tell the classes apart?"
    if data.is_built_in:
        title = "Handwritten digits (Alpaydin and Kaynak, CC BY 4.0)"
        opening = "Each digit is {size} numbers, one for each pixel. Can a weighted sum read it?"
    learnt = "Each has become a template: positive where its class has higher values than most"
    if least_likeness(run.data.x, run.data.y, run.params["W"][-1]) < LIKENESS:
        learnt = "Here the weights do not all come to look like their classes"
    score = "The table counts its answers on images that it never saw. The test accuracy is {accuracy}"
    if counts.trace() <= counts.sum(axis=1).max():
        score = "A test accuracy of {accuracy} is no better than naming the commonest class"
    ending = "No mistake is commoner than taking “{true}” for “{taken}”, with a count of {times}"
    if not mistakes.any():
        ending = "It makes no mistake on these test images"
    beats = [
        Beat(opening, values=facts),
        Beat("Each class has a weight for each pixel, so its weights are an image: noise, at first", show="weights"),
        Beat("The class with the highest sum wins. What will descent make of the noise?", show="predictions"),
        Beat("Each step adds a little of a class's own images, and takes away those that fool it", to=EARLY),
        Beat("A penalty on large weights lets the noise fade", to="end"),
        Beat(learnt),
        Beat(score, show="confusion", hide="weights", values=facts),
        Beat(ending, values=facts),
    ]
    panels = "examples,weights,confusion"
    return gdviz.animate(run, title=title, panels=panels, hide=["settings", "readout"], fps=15, beats=beats)


def least_likeness(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    pairs = [(own, x[y == label].mean(axis=0) - x.mean(axis=0)) for label, own in enumerate(weights.T)]
    return min(np.corrcoef(own, apart)[0, 1] if np.ptp(apart) else 0.0 for own, apart in pairs)
