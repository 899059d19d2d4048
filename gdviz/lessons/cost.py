"""W and then b moved by hand: the cost is the total area of the residuals' squares."""

import numpy as np

import gdviz
from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    data = own.at_most(25) if own else study_hours(10)
    slope, intercept = np.polyfit(data.x, data.y, 1)
    spread = data.y.std()
    # Each knob goes a little past its best value and comes back.
    turn = np.concatenate([np.linspace(-1, 0.35, 31), np.linspace(0.35, 0, 11)[1:]])
    slopes = slope + 1.3 * spread / np.abs(data.x).max() * np.sign(data.x.mean() or 1) * np.append(turn, 0 * turn[1:])
    intercepts = intercept + 0.7 * spread * np.append(turn[0] + 0 * turn, turn[1:])
    totals = ((np.outer(slopes, data.x) + intercepts[:, None] - data.y) ** 2).sum(axis=1)
    history = {"W": slopes, "b": intercepts}
    run = gdviz.from_history(history, totals, data=(data.x, data.y), unit="move", x=data.x_name, y=data.y_name)
    return {
        "runs": run,
        "title": "The cost of a line",
        "panels": "fit,cost",
        "residuals": "squares",
        "captions": [
            (0, "Square each gap from a point to the line, and add: {total}", {"total": number(totals[0], 4)}),
            (0, "Changing W tilts the line, and the squares shrink or grow"),
            (40, "Changing b slides the line up or down"),
            (80, "No line has a smaller total than this one: {total}", {"total": number(totals[-1], 4)}),
        ],
    }
