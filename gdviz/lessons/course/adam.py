"""Adam sizes each parameter's step for itself, with the arithmetic."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
STEEPER = 4
"""In the round bowl of standardized x, W starts this many times as far from its best as b does."""
RATES_AWAY = 8
"""How far W has to go, in rates: few enough that single steps can be seen."""
STEPS = 80
REACH = 1.15
"""Each slice goes this share of W's way on either side of its best."""
HEIGHT = (-0.2, 1.35)
"""The ends of each slice's cost axis, in first costs. They leave room for the step's arrow below the curve."""
EXACTLY = 0.005
"""A first step that is within this share of the rate equals it, to the digits on screen."""
SHRUNK = 0.2
"""The steps have shrunk if the last is under this share of the first."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = data.standardized()
    rate, best = float(f"{1.5 * data.y.std() / RATES_AWAY:.1g}"), np.array(data.best_line())
    away = RATES_AWAY * rate / np.array([1, STEEPER])
    run = data.fit(scale="none", optimizer="adam", lr=rate, init=best - away, epochs=STEPS)
    moves = np.diff([run.params["W"], run.params["b"]])
    ending = "The steps have shrunk, although the rate is the same"
    if np.hypot(*moves[:, -1]) > SHRUNK * np.hypot(*moves[:, 0]):
        ending = "Here it is still on its way, and the steps have not shrunk yet"
    opening = "The slope for {W} is {size} times that for {b}, yet their first steps are equal. How?"
    first = "The slope's size cancels out, so this first step moves each by just the rate, {rate}"
    if not np.allclose(moves[:, 0], rate, EXACTLY, 0):
        opening = "The slope for {W} is {size} times that for {b}. How does Adam size their steps?"
        first = "Here the slopes are so small that ε counts, and the first steps fall short of the rate"
    # On one scale, the two slopes and the two steps can be compared by eye.
    reach, costs = REACH * away[0], tuple(run.cost[0] * np.array(HEIGHT))
    slices = [
        gdviz.Slice(parameter=name, xlim=(at - reach, at + reach), ylim=costs)
        for name, at in zip("Wb", best, strict=True)
    ]
    facts = {"size": STEEPER, "rate": rate}
    beats = [
        Beat(opening, values=facts),
        Beat("For each parameter, Adam keeps m: a running mean of its gradient", show="update", hide=slices[1]),
        Beat("It also keeps s: a running mean of that gradient's square"),
        Beat("Its step is m over the root of s, times a rate that allows for their start at 0"),
        # The arithmetic on screen is that of the step to come.
        Beat(first, values=facts),
        Beat("The second step starts from the m and s that the first one left", to=1),
        Beat(
            "Near the minimum, m will fade faster than s. What will the steps do?", "contour", hide=["slice", "update"]
        ),
        Beat("Descent goes on, and m carries it along as momentum would", to="end"),
        Beat(ending),
    ]
    return gdviz.animate(run, title="Adam", panels=["contour", *slices, "update"], fps=15, beats=beats)
