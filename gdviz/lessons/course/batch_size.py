"""Full batch, mini-batch and per sample, against examples seen."""

import math

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
TAKES = {"rows": 60}
LOSS = "squared"
RATE = 0.035
"""On standardized x, this is slow for the full batch, and stable for any point within five standard deviations."""
PASSES = 5
VISIBLE = 0.001
"""A smaller change in the cost is lost in the readout's digits."""
JITTERS = "Small batches got further on the same examples, but per sample still jitters"


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data, rows = data.standardized(), len(data.y)
    size = max(2, rows // 8)
    options = {"loss": LOSS, "lr": RATE, "epochs": PASSES, "scale": "none", "shuffle": True}
    full = data.fit(batch_size=rows, name="full batch", **options)
    mini = data.fit(batch_size=size, name="mini-batch", **options)
    single = data.fit(batch_size=1, name="per sample", **options)
    facts = {"rows": rows, "size": size, "updates": math.ceil(rows / size), "passes": PASSES}
    costs = {"full": full.cost, "mini": mini.cost, "single": single.cost}
    ending, close = verdict(full, mini, single), None
    if ending == JITTERS:
        W, b = single.params["W"][rows:], single.params["b"][rows:]
        reach = 0.7 * max(np.ptp(W), np.ptp(b)) * np.array([-1, 1])
        xlim, ylim = ((each.min() + each.max()) / 2 + reach for each in (W, b))
        close = gdviz.Contour(xlim=xlim, ylim=ylim)
    beats = [
        Beat("Full batch looks at all {rows} points before it makes one update", values=facts),
        Beat("A mini-batch update looks at only the {size} ringed points", show="mini-batch", values=facts),
        Beat("Per sample, each update looks at just one point", show="per sample"),
        Beat("All three use the same rate. Which gets furthest in one pass through the data?", show="contour"),
        Beat("In one pass, full batch makes 1 update, the others {updates} and {rows}", to=rows, values=facts),
        Beat("The cost is now {full} for full batch, {mini} for mini-batch and {single} per sample", values=costs),
        Beat("They go on to {passes} passes, so all see the same number of examples", to="end", values=facts),
        Beat(ending, zoom=close),
    ]
    runs = [full, mini, single]
    return gdviz.animate(runs, title="Batch size", panels="fit,contour", clock="examples", hide="settings", beats=beats)


def verdict(full: gdviz.Run, mini: gdviz.Run, single: gdviz.Run) -> str:
    if not (single.cost <= single.cost[0]).all():
        return "Here single samples threw the line about: at times it cost more than at the start"
    if max(mini.cost[-1], single.cost[-1]) > (1 - VISIBLE) * full.cost[-1]:
        return "Here smaller is not always better: full batch did as well as a smaller one, or better"
    last_pass = single.cost[-len(single.cost) // PASSES :]
    if (np.diff(last_pass) > VISIBLE * last_pass[:-1]).any():
        return JITTERS
    return "Small batches got further on the same examples, and here per sample ends smoothly"
