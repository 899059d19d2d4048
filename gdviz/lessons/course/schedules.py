"""Noisy descent settles only as the rate falls."""

import math

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
TAKES = {"rows": 40}
RATE = 0.15
BATCH = 2
STEPS = 160
START = np.array([-1.8, -1.0])
"""The start is this many typical residuals from the minimum. The jitter has that scale too, so it needs no zoom."""
NO_NOISE = 1e-4
"""Residuals under this share of y's spread are only rounding."""
CLOSE_UP = (-0.7, 7)
"""The cost axis about the least cost, in sizes of the jitter, which the first fall would otherwise dwarf."""
JITTER = 0.01
CALMER = 4
"""Over the run's last tenth, a cost jitters if it is 1% above the least, and is calmer with a quarter of that."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = data.standardized()
    least = data.least_cost()
    is_noisy = math.sqrt(least) > NO_NOISE * data.y.std()
    start = data.best_line() + START * (math.sqrt(least) if is_noisy else data.y.std())
    # Below this rate, not even a batch of the furthest point overshoots by more than it corrects.
    rate = RATE if data.is_built_in else min(RATE, float(f"{0.9 / (1 + np.max(data.x**2)):.2g}"))
    epochs = math.ceil(STEPS / math.ceil(len(data.y) / BATCH))
    runs = data.fit(
        scale="none", lr=rate, batch_size=BATCH, epochs=epochs, init=start, schedule=["constant", "exponential"]
    )
    steady, falling = (run.cost[-round(len(run.cost) / 10) :].mean() - least for run in runs)
    jitters = is_noisy and steady > JITTER * least
    first = "It never settles: each batch pulls it a different way"
    second = "As the rate falls, so does the jitter, and the run settles by the minimum"
    if not jitters:
        first = "Here the batches hardly disagree, so there is little jitter"
        second = "With so little jitter to calm, a falling rate has little to gain"
    elif falling > min(steady / CALMER, JITTER * least):
        second = "Here the rate fell before the run could settle by the minimum"
    question = "Now let the rate fall, on the very same batches. What will change?"
    beats = [
        Beat("Each step sees only {size} points. Will descent come to rest?", values={"size": BATCH}),
        Beat("First, the rate stays the same throughout", show="cost", to="end"),
        Beat(first),
        Beat(question, show=["exponential decay", "rate"], hide="cost", to="start"),
        Beat("It starts with the same long steps, and ends with very short ones", to="end"),
        Beat(second, show="cost", hide="rate"),
    ]
    cost = gdviz.Cost(xscale="linear", ylim=least + steady * np.array(CLOSE_UP) if jitters else None)
    return gdviz.animate(
        runs,
        title="Learning rate schedules",
        panels=["contour", cost, "rate"],
        apart=True,
        colors="#6f7985,#d55e00",
        hide="settings",
        fps=15,
        beats=beats,
    )
