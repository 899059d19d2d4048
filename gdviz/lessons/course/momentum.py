"""Velocity carries the path along the valley, and past the minimum."""

import math

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
SHARE_OF_LIMIT = 0.2
"""The rate is this share of the one at which plain descent would diverge."""
DAMPING = 0.45
"""The friction is this share of what would just prevent an overshoot."""
SWINGS = 10
"""The run's length, in radians of its swing along the valley: about one and a half full swings."""
OVERSHOOT = 0.02
"""An overshoot by less than this share of the way to the best W cannot be seen."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    valley = gdviz.info(data.fit(scale="minmax", epochs=1))
    rate = float(f"{SHARE_OF_LIMIT * valley['stability_limit']:.2g}")
    # Along the valley, plain descent covers this share of the way in a step.
    pace = 2 * SHARE_OF_LIMIT / valley["condition_number"]
    momentum = 1 - float(f"{1 - (1 - DAMPING * math.sqrt(pace)) ** 2:.2g}")
    shared = {"scale": "minmax", "lr": rate, "epochs": round(SWINGS / math.sqrt(pace))}
    ball = data.fit(optimizer="momentum", momentum=momentum, name="momentum", **shared)
    ghost = data.fit(optimizer="sgd", name="plain descent", **shared)
    start, best = ball.params["W"][0], data.best_line()[0]
    way, ghosts_way = ((run.params["W"] - start) / (best - start) for run in (ball, ghost))
    facts = {"share": round(100 * momentum, 5), "ball": ball.cost, "ghost": ghost.cost}
    keeping = "Each step keeps {share}% of the last one, and adds a push along the negative gradient"
    beats = [
        Beat("With {x} min-max scaled to lie from 0 to 1, the cost is a valley. Try plain descent", values=facts),
        Beat("Where the slope is gentle, plain descent slows to a crawl", to="end"),
        Beat("Now give it momentum, like a heavy ball. Will it stop at the bottom?", show="momentum", to="start"),
    ]
    if way.max() > 1 + OVERSHOOT:
        crossed, furthest = int((way > 1).argmax()), int(way.argmax())
        leads = (way > ghosts_way) & (ball.cost < ghost.cost)
        ahead = max(crossed // 3, 1 + np.flatnonzero(~leads[: crossed + 1])[-1])
        beats.append(Beat(keeping, to=min(ahead, crossed - 1), values=facts))
        if ahead < crossed - 1:
            beats.append(Beat("Pushes along the valley add up, and plain descent falls behind", to=crossed - 1))
        beats += [
            Beat("Its velocity carries it past the best {W}", to=furthest, values=facts),
            Beat("It turns round, and swings in", to="end"),
        ]
    else:
        beats += [Beat(keeping, to="end", values=facts), Beat("Here it does not overshoot the best {W}", values=facts)]
    ending = "At the same rate, the cost ends at {ball} with momentum, and {ghost} without"
    return gdviz.animate(
        [ball, ghost],
        title="Momentum",
        panels="contour,cost",
        gradient=True,
        velocity=True,
        colors="#d55e00,#6f7985",
        beats=[*beats, Beat(ending, show="cost", values=facts)],
    )
