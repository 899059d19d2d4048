"""One bad point added to the data, under squared, absolute and Huber loss."""

from dataclasses import replace

import numpy as np

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    clean = own.at_most(20) if own else study_hours(14)
    slope, intercept = np.polyfit(clean.x, clean.y, 1)
    x = np.quantile(clean.x, 0.95)
    y = slope * x + intercept - 1.35 * np.ptp(clean.y) * np.sign(slope or 1)
    data = replace(clean, x=np.append(clean.x, x), y=np.append(clean.y, y))
    runs = data.fit(loss=["squared", "absolute", "huber"], epochs=300)
    squared, absolute, huber = (number(run.params["W"][-1]) for run in runs)
    return {
        "runs": runs,
        "title": "One outlier, three losses",
        "panels": "fit",
        "annotations": [("fit", (x, y), "outlier")],
        "captions": [
            (0, "One bad point has been added. Without it, the best slope is {slope}", {"slope": number(slope)}),
            (25, "Squaring makes a far point count most, so it holds back the squared-loss line"),
            (300, "Slopes: squared {a}, absolute {b}, Huber {c}", {"a": squared, "b": absolute, "c": huber}),
        ],
    }
