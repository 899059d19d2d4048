"""Five optimizers race in 2D and 3D."""

import math

import numpy as np

import gdviz
from gdviz import Beat

NAMES = {"sgd": "Gradient descent", "momentum": "Momentum", "adagrad": "Adagrad", "rmsprop": "RMSprop", "adam": "Adam"}
FUNCTION = "beale"
"""Without a table, they race on this function, whose least value is 0."""
STEPS = 400
EARLY = 0.15
"""After this share of the winner's steps, the paths differ but the race is still open."""


def lesson(data: gdviz.Points | None) -> gdviz.Scene:
    if data:
        runs, least = data.fit(scale="minmax", optimizer=list(NAMES), epochs=STEPS), data.least_cost()
    else:
        runs, least = gdviz.descend(FUNCTION, optimizer=list(NAMES), epochs=STEPS), 0
    settled = [settling_step(run, least) for run in runs]
    first = min((step for step in settled if step is not None), default=STEPS)
    winners = [name for name, step in zip(NAMES.values(), settled, strict=True) if step == first]
    result = "{name} settles first, at step {step}"
    if len(winners) > 1:
        result = "{count} of them settle first, together, at step {step}"
    elif not winners:
        result = "At step {step}, none has settled yet"
    beats = [
        Beat("An optimizer is a rule that turns gradients into steps. Five will start here"),
        Beat("Plain gradient descent simply steps along the negative gradient", to=math.ceil(EARLY * first)),
        Beat("Momentum also remembers where it was going", show="momentum"),
        Beat("Adagrad and RMSprop size each parameter's step separately", show=["adagrad", "rmsprop"]),
        Beat("Adam does both: it has momentum, and a step size for each parameter", show="adam"),
        Beat("Which of them will settle at the minimum first?"),
        Beat("The race goes on, each at a rate that was chosen to suit it", to=first),
        Beat(result, values={"name": "".join(winners[:1]), "count": len(winners), "step": first}),
        Beat("No optimizer always wins: other rates or another cost can change the order", to="end"),
    ]
    return gdviz.animate(runs, title="A race of optimizers", panels="contour,surface", hide="settings", beats=beats)


def settling_step(run: gdviz.Run, least: float) -> int | None:
    """Return the step from which the cost stays within 1% of the least, or has made 99.99% of its drop."""
    is_near = run.cost <= least + max(0.01 * least, 1e-4 * (run.cost[0] - least))
    return int(run.steps[np.flatnonzero(~is_near).max(initial=-1) + 1]) if is_near[-5:].all() else None
