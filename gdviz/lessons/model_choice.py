"""A straight line against an exponential, on the same points and the same cost."""

from gdviz.lessons.datasets import house_prices
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    line, curve = (own or house_prices()).fit(model=["linear", "exponential"])
    costs = {"line": number(line.cost[-1], 4), "curve": number(curve.cost[-1], 4)}
    ending = "The exponential fits better: a cost of {curve} against {line}"
    if line.cost[-1] <= curve.cost[-1]:
        ending = "The straight line fits better: a cost of {line} against {curve}"
    return {
        "runs": [curve, line],
        "title": "Choosing the model",
        "panels": "fit,cost",
        "captions": [
            (0, "Two models on the same cost: y = W x + b, and y = exp(W x + b)"),
            (12, "Descent finds the best of each shape, but cannot change the shape"),
            (max(line.steps[-1], curve.steps[-1]), ending, costs),
        ],
    }
