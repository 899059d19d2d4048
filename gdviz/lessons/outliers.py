"""One bad point added to the data, under squared, absolute and Huber loss."""

from dataclasses import replace

import numpy as np

from gdviz import Beat
from gdviz.lessons import Script
from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import number
from gdviz.lessons.points import Points

LOSSES = ["squared", "absolute", "huber"]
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
    runs = data.fit(loss=LOSSES, scale="standard", init=(slope, intercept), epochs=STEPS)
    lines = [(run.params["W"][-1], run.params["b"][-1]) for run in runs]
    squared, *others = (np.linalg.norm((W - slope) * clean.x + b - intercept) for W, b in lines)
    verdict = "The squared-loss line ends furthest from the best line through the good points"
    if squared <= CLEARLY * max(others):
        verdict = "On these points, the squared-loss line is not clearly the one that strays most"
    slopes = {name: number(W) for name, (W, _) in zip(LOSSES, lines, strict=True)} | {"clean": number(slope)}
    return {
        "runs": runs,
        "title": "One outlier, three losses",
        "panels": "fit",
        "annotations": [("fit", (x, y), "outlier")],
        "beats": [
            Beat("Leave out the ringed point, and this is the best line. Its slope is {clean}", values=slopes),
            Beat("Now count that point too. How far can one outlier pull the line?"),
            Beat("Squaring makes a far point count for much more than a near one", to="end"),
            Beat("With squared loss, the slope has gone from {clean} to {squared}", values=slopes),
            Beat("Absolute loss does not square the gaps. Will it be pulled as far?", show="absolute loss", to="start"),
            Beat("Huber loss lies between the two: it squares only the small gaps", show="Huber loss"),
            Beat("Under these two losses, a far point pulls no harder for being further", to="end"),
            Beat("The slopes are {squared} (squared), {absolute} (absolute) and {huber} (Huber)", values=slopes),
            Beat(verdict),
        ],
    }
