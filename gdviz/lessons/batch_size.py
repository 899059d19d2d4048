"""Full batch, mini-batch and per sample at one rate, on a clock of examples seen."""

import math

import numpy as np

import gdviz
from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import cost_at
from gdviz.lessons.points import Points, Script

RATE = 0.035
"""On standardized x: slow for the full batch, and stable for any single point within five standard deviations."""
PASSES = 5
VISIBLE = 0.001
"""A smaller change in the cost is lost in the readout's digits."""


def script(own: Points | None) -> Script:
    data = (own or study_hours()).at_most(60)
    rows = len(data.y)
    size = max(2, rows // 8)
    updates = math.ceil(rows / size)
    mini, single, full = data.fit(scale="standard", lr=RATE, batch_size=[size, 1, rows], epochs=PASSES, shuffle=True)
    counts = {"rows": rows, "size": size, "updates": updates}
    costs = {"full": cost_at(full, 1), "mini": cost_at(mini, updates), "single": cost_at(single, rows)}
    return {
        "runs": [mini, single, full],
        "title": "Batch size",
        "clock": "examples",
        "captions": [
            (0, "An update uses the {size} ringed points, or just 1. Full batch waits for all {rows}", counts),
            (rows // 4, "In one pass, full batch makes 1 update; the others make {updates} and {rows}", counts),
            (rows, "After one pass: cost {full} full, {mini} in batches, {single} per sample", costs),
            (rows, "All three go on at one rate, and see the same number of examples"),
            (PASSES * rows, _verdict(mini, single, full)),
        ],
    }


def _verdict(mini: "gdviz.Run", single: "gdviz.Run", full: "gdviz.Run") -> str:
    if not (single.cost <= single.cost[0]).all():
        return "Here single samples threw the line about: at times it cost more than at the start"
    if max(mini.cost[-1], single.cost[-1]) > (1 - VISIBLE) * full.cost[-1]:
        return "Here smaller is not always better: full batch did as well as a smaller one, or better"
    last_pass = single.cost[-len(single) // PASSES :]
    if (np.diff(last_pass) > VISIBLE * last_pass[:-1]).any():
        return "Small batches got further on the same examples, but per sample still jitters"
    return "Small batches got further on the same examples, and here per sample ends smoothly"
