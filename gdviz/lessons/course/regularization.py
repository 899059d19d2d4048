"""A penalty calms an overfitted polynomial, up to a point."""

from dataclasses import replace
from typing import Any

import numpy as np

import gdviz
from gdviz import Beat

DATA = "noisy-hill"
TAKES = [{"rows": 50}, {"y": "classes", "columns": 2, "rows": 200}]
DEGREE = 9
DEGREE_FOR_CLASSES = 6
STEPS_FOR_CLASSES = 3000
"""Without a penalty, the cost of classes that can be separated falls for ever, so the lesson sets an end."""
TRAINING_ROWS = 12
STRENGTHS = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]
STRONG = 1
"""The loss and the penalty both go as the square of y, so these suit any table."""
CLEARLY = 1.1
VISIBLE = 0.001
"""One cost is clearly higher than another by this factor, and by this share of y's variance."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    train, test = data.split(TRAINING_ROWS)
    options: dict[str, Any] = {"test": (test.x, test.y)}
    if data.has_classes:
        degree, slack = DEGREE_FOR_CLASSES, VISIBLE
        options |= {"model": f"logistic:{degree}", "epochs": STEPS_FOR_CLASSES}
        opening = "The filled points are for training. The hollow ones are held back, as a test"
    else:
        # The curve could not be pinned down with more weights than places.
        degree, slack = min(DEGREE, len(np.unique(train.x)) - 1), VISIBLE * data.y.var()
        options |= {"model": f"poly:{degree}"}
        opening = "The dots are for training. The diamonds are held back, as a test"
    mild = STRENGTHS[np.argmin([run.test_cost[-1] for run in train.fit(l2=STRENGTHS, **options)])]
    runs = train.fit(l2=[0, mild, STRONG], **options)
    free, calm, stiff = (run.test_cost[-1] for run in runs)
    verdict = "The test costs are {free}, {calm} and {stiff}: choose the strength on held-back points"
    if stiff <= CLEARLY * min(free, calm) + slack:
        verdict = "The test costs are {free}, {calm} and {stiff}: here a strong penalty does no clear harm"
    elif free <= CLEARLY * calm + slack:
        verdict = "The test costs are {free}, {calm} and {stiff}: here a penalty gains little"
    costs = {"train": runs[0].cost[-1], "free": free, "calm": calm, "stiff": stiff}
    facts = {"size": degree, "mild": mild, "strong": STRONG} | {
        name: float(f"{cost:.3g}") for name, cost in costs.items()
    }
    beats = [
        Beat(opening, show="data"),
        Beat("Will a polynomial of degree {size} find the pattern?", show="line", values=facts),
        Beat("Descent bends it towards the training points, and never sees the others", to="end"),
        Beat("Its training cost is {train}, and its test cost is {free}", values=facts),
        Beat("What if the cost also had a penalty: L2 times the sum of the squared weights?"),
        Beat("With L2 = {mild}, the test cost is {calm}", f"L2 = {mild:g}", values=facts),
        Beat("Would a much stronger penalty be better still?"),
        Beat("With L2 = {strong}, the test cost is {stiff}", show=f"L2 = {STRONG:g}", values=facts),
        Beat(verdict, values=facts),
    ]
    return gdviz.animate(
        [replace(runs[0], name="plain fit"), *runs[1:]],
        title="Regularization",
        panels="fit",
        apart=True,
        # The readout's costs would include the penalty, and the captions speak of the test cost.
        hide=["settings", "readout", "equation"],
        colors="#d55e00,#009e73,#b8519a",
        fps=15,
        beats=beats,
    )
