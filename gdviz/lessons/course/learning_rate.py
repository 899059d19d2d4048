"""Four rates: slow, good, oscillating and diverging."""

import gdviz
from gdviz import Beat

DATA = "study-hours"
RATES = {"slow": 0.02, "good": 0.45, "double": 0.9, "high": 1.03}
"""On standardized x, the squared loss diverges above a rate of 1, whatever the data."""
LOSS = "squared"
STEPS = 12
HEADROOM = 2.1
"""The cost axis ends at this many first costs, as on the slice. A higher one would give the last run away."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = data.standardized()
    # A first line through the data's centre leaves b at its best, so one parabola tells the whole story.
    start = data.best_line()[0] - 1.5 * data.y.std(), data.y.mean()
    # A run's name is only its rate, since any other would give the answer away.
    runs = data.fit(loss=LOSS, lr=list(RATES.values()), init=start, epochs=STEPS, scale="none")
    slow, good, double, high = (f"rate {rate:g}" for rate in RATES.values())
    facts = {"steps": runs[1].steps, "best": runs[1].cost, "left": runs[0].cost}
    last = gdviz.info(runs[-1])
    ending = "Even at this rate, descent does not diverge"
    if last["diverged"] and last["stability_limit"]:
        ending = "Above a rate of {limit}, each jump lands higher: descent diverges"
        facts["limit"] = last["stability_limit"]
    beats = [
        Beat("The learning rate scales every step. First, try a small one: {slow}", show=slow, values=RATES),
        Beat("Small steps are safe, but slow", to="end"),
        Beat("Start again at a rate of {good}. Will it get there sooner?", show=good, to="start", values=RATES),
        Beat("One long step covers most of the way", to="end"),
        Beat("After {steps} steps it costs {best}, while the slow run still costs {left}", values=facts),
        Beat("What happens if the rate goes up to {double}?", show=double, to="start", values=RATES),
        Beat("Each step jumps over the minimum, but lands lower than the last", to="end"),
        Beat("And if the rate is higher still, at {high}?", show=high, to="start", values=RATES),
        Beat(ending, to="end", values=facts),
    ]
    return gdviz.animate(
        runs,
        title="The learning rate",
        panels=["slice", gdviz.Cost(yscale="linear", ylim=(None, HEADROOM * runs[0].cost[0]))],
        colors="#0072b2,#009e73,#b8519a,#d55e00",
        hide="settings",
        fps=15,
        beats=beats,
    )
