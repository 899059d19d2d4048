"""Squared, absolute and Huber loss with one bad point."""

from dataclasses import replace
from itertools import product

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
TAKES = {"rows": 20}
CLEARLY = 1.2
"""Lines that stray by more alike amounts than this look equally far off."""
STANDS_OUT = 1.5
"""An outlier is at least this many times as far from the line as any other point."""
LEVEL = 1e-9
"""A smaller correlation is rounding error."""


def lesson(clean: gdviz.Points) -> gdviz.Scene:
    slope, intercept = clean.best_line()
    if abs(slope) * clean.x.std() < LEVEL * clean.y.std():
        slope = 0.0
    # The added point has an x and a y that both occur, and so are possible, paired to lie far from the line.
    corners = product((clean.x.max(), clean.x.min()), (clean.y.min(), clean.y.max()))
    x, y = max(corners, key=lambda corner: abs(slope * corner[0] + intercept - corner[1]))
    data = replace(clean, x=np.append(clean.x, x), y=np.append(clean.y, y))
    *gaps, its_gap = np.abs(slope * data.x + intercept - data.y)
    name, question = "added outlier", "Now count that point too. How far can one outlier pull the line?"
    if its_gap < STANDS_OUT * max(gaps):
        name, question = "added point", "In so wide a scatter, it hardly stands out. How far will it pull the line?"

    runs = data.fit(loss=["squared", "absolute", "huber"], scale="standard", init=(slope, intercept))
    strays, *others = (np.linalg.norm(run.predict(clean.x) - slope * clean.x - intercept) for run in runs)
    verdict = "The squared-loss line ends furthest from the best line through the original points"
    if strays <= CLEARLY * max(others):
        verdict = "On these points, the squared-loss line is not clearly the one that strays most"
    squared, absolute, huber = (run.params["W"][-1] for run in runs)
    slopes = {"clean": slope, "squared": squared, "absolute": absolute, "huber": huber}
    beats = [
        Beat("We added the ringed point. Without it, this line is best, with a slope of {clean}", values=slopes),
        Beat(question),
        Beat("Squaring makes a far point count for much more than a near one", to="end"),
        Beat("With squared loss, the slope has gone from {clean} to {squared}", values=slopes),
        Beat("Absolute loss does not square the gaps. Will it be pulled as far?", show="absolute loss", to="start"),
        Beat("Huber loss lies between the two: it squares only the small gaps", show="Huber loss"),
        Beat("Under these two losses, a far point pulls no harder for being further", to="end"),
        Beat("The slopes are {squared} (squared), {absolute} (absolute) and {huber} (Huber)", values=slopes),
        Beat(verdict),
    ]
    return gdviz.animate(
        runs,
        title="One outlier, three losses",
        panels="fit",
        annotations=[("fit", (x, y), name)],
        # Costs under different losses cannot be compared.
        hide=["settings", "readout"],
        beats=beats,
    )
