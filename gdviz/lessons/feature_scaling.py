"""The same data raw and standardized: a ravine beside a bowl."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import number, settling_step
from gdviz.lessons.points import Points, Script

RAVINE = 10
"""From this condition number on, the contours are over three times as long as they are wide."""
CALM, BOLD = 0.2, 0.88
"""Shares of the stability limit. In a ravine, the raw run gets nearly all the rate that it can take."""
STEPS, MOST_STEPS = 40, 100_000
SETTLING = 2.4
"""Settling takes at most this many steps, times the condition number, over the share of the limit."""
FAST_FORWARD = 300
"""More steps than this blur past."""


def script(own: Points | None) -> Script:
    data = own or study_hours()
    condition = data.condition_number()
    share = BOLD if condition >= RAVINE else CALM
    rate = float(f"{share * data.stability_limit():.2g}")
    epochs = int(min(MOST_STEPS, STEPS + SETTLING * condition / share))
    raw = data.fit(scale="none", lr=rate, epochs=epochs, name="raw x, {rate}")
    scaled = data.fit(scale="standard", lr=CALM, epochs=STEPS, name="standardized, {rate}")
    slow, fast = settling_step(raw, data.least_cost()), settling_step(scaled, data.least_cost()) or STEPS
    facts = {"raw": number(condition), "rate": number(rate), "step": slow or epochs}
    captions: list[tuple] = [
        (0, "Condition number: {raw} for the raw ravine, 1 for the round bowl", facts),
        (0, "The ravine's steep walls hold the rate down to {rate}", facts),
    ]
    if condition < RAVINE:
        captions = [(0, "This x leaves no ravine: its condition number is {raw}, against 1 standardized", facts)]
    if slow is not None and slow <= fast:
        captions.append((slow, "The raw run has settled by step {step}: here, scaling gains nothing", facts))
    else:
        waiting = "The standardized run has settled, and the raw one has not"
        if (slow or epochs) > FAST_FORWARD:
            waiting = "The bowl is done, but the ravine's floor is long. Fast-forward: watch the counter"
        ending = "The raw run settles only now, at step {step}" if slow else "At step {step}, raw has still not settled"
        captions += [(fast, waiting), (slow or epochs, ending, facts)]
    captions.append((slow or epochs, "Scaling changes the way down, but not the best line"))
    return {"runs": [raw, scaled], "title": "Feature scaling", "panels": "contour,cost", "captions": captions}
