"""One bad point added to the data, under squared, absolute and Huber loss."""

from dataclasses import replace

import numpy as np

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import number
from gdviz.lessons.points import Points, Script

STEPS = 300
CLEARLY = 1.2
"""Lines that stray by more alike amounts than this look equally far off."""
LEVEL = 1e-9
"""A smaller correlation is rounding error."""


def script(own: Points | None) -> Script:
    clean = own.at_most(20) if own else study_hours(14)
    slope, intercept = clean.best_line()
    if abs(slope) * clean.x.std() < LEVEL * clean.y.std():
        slope = 0.0
    # Near one end, where it has leverage, and against the trend.
    x = np.quantile(clean.x, 0.95)
    y = slope * x + intercept - 1.35 * np.ptp(clean.y) * np.sign(slope or 1)
    data = replace(clean, x=np.append(clean.x, x), y=np.append(clean.y, y))
    runs = data.fit(loss=["squared", "absolute", "huber"], scale="standard", epochs=STEPS)
    lines = [(run.params["W"][-1], run.params["b"][-1]) for run in runs]
    squared, *others = (np.linalg.norm((W - slope) * clean.x + b - intercept) for W, b in lines)
    verdict = "The squared-loss line ends furthest from the best line through the good points"
    if squared <= CLEARLY * max(others):
        verdict = "On these points, the squared-loss line is not clearly the one that strays most"
    slopes = {name: number(W) for name, (W, _) in zip("abc", lines, strict=True)}
    return {
        "runs": runs,
        "title": "One outlier, three losses",
        "panels": "fit",
        "annotations": [("fit", (x, y), "outlier")],
        "captions": [
            (0, "One bad point has been added. Without it, the best slope is {clean}", {"clean": number(slope)}),
            (25, "Squaring makes a far point count for much more than a near one"),
            (STEPS, "Slopes: squared {a}, absolute {b}, Huber {c}", slopes),
            (STEPS, verdict),
        ],
    }
