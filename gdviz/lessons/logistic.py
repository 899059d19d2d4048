"""Logistic regression: the same descent, on the log loss."""

import gdviz
from gdviz.lessons.datasets import exam_results
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    run = (own or exam_results()).fit(model="logistic", epochs=200)
    result = {"accuracy": f"{gdviz.info(run)['accuracy']:.0%}", "cost": number(run.cost[-1])}
    return {
        "runs": run,
        "title": "Logistic regression",
        "panels": "fit,cost",
        "captions": [
            (0, "The sigmoid σ turns a weighted sum into a probability. The line marks 50%"),
            (1, "The log loss punishes confident mistakes, so the boundary swings round"),
            (12, "Then the weights grow, and the pale band of doubt narrows"),
            (200, "It ends with {accuracy} of the points right, at a log loss of {cost}", result),
        ],
    }
