"""Momentum along a valley, with plain descent at the same rate as a ghost."""

import math

import numpy as np

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    data = own or study_hours()
    facts = data.facts("minmax")
    rate = float(f"{0.2 * facts['stability_limit']:.2g}")
    # Along the valley, plain descent covers this share of the way in a step. The momentum is set to overshoot.
    pace = 0.4 / facts["condition_number"]
    momentum = round((1 - 0.45 * math.sqrt(pace)) ** 2, 2 if pace > 0.005 else 3)
    shared = {"scale": "minmax", "lr": rate, "epochs": round(10 / math.sqrt(pace))}
    ball = data.fit(optimizer="momentum", momentum=momentum, name="momentum", **shared)
    ghost = data.fit(name="plain descent", **shared)
    past = (ball.params["W"] - facts["optimum"]["W"][0]) * np.sign(facts["optimum"]["W"][0] - ball.params["W"][0])
    crossed, furthest = int((past > 0).argmax()), int(past.argmax())
    return {
        "runs": [ball, ghost],
        "title": "Momentum",
        "panels": "contour,cost",
        "gradient": True,
        "velocity": True,
        "colors": "#d55e00,#98a1ab",
        "captions": [
            (0, "Each step keeps {share} of the velocity, and adds the gradient's push", {"share": f"{momentum:.0%}"}),
            (crossed // 3, "Pushes along the valley add up, and plain descent falls behind"),
            (
                max(0, crossed - 2),
                "It overshoots, until the gradient turns it round at step {step}",
                {"step": furthest},
            ),
            (
                min(2 * furthest - crossed, len(ball) - 1),
                "It swings in and settles. Final cost: {ball} with momentum, {ghost} without",
                {"ball": number(ball.cost[-1], 4), "ghost": number(ghost.cost[-1], 4)},
            ),
        ],
    }
