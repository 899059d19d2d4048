"""Four rates from one start: slow, good, oscillating and diverging."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import cost_at, number
from gdviz.lessons.points import STANDARDIZED, Points, Script

SHARES_OF_LIMIT = {"slow": 0.02, "good": 0.25, "oscillating": 0.94, "diverging": 1.03}


def script(own: Points | None) -> Script:
    data = (own or study_hours()).standardized()
    limit = data.stability_limit()
    # A first line through the data's centre leaves b at its best, so one parabola tells the whole story.
    start = data.best_line()[0] - 1.5 * data.y.std(), data.y.mean()
    rates = {name: float(f"{share * limit:.3g}") for name, share in SHARES_OF_LIMIT.items()}
    runs = [
        data.fit(scale="none", lr=rate, init=start, epochs=16, name=name + " ({rate})") for name, rate in rates.items()
    ]
    costs = {"slow": cost_at(runs[0], -1), "good": cost_at(runs[1], -1)}
    return {
        "runs": runs,
        "title": "The learning rate",
        "panels": "slice",
        "apart": True,
        "colors": "#0072b2,#009e73,#b8519a,#d55e00",
        "labels": STANDARDIZED,
        "captions": [
            (0, "The same cost and the same start, at four rates"),
            (
                2,
                "Large rates jump the minimum. Above the limit of {limit}, each jump lands higher",
                {"limit": number(limit)},
            ),
            (6, "Just under the limit, the jumps shrink, but slowly"),
            (16, "After 16 steps the cost is {good} at the good rate, and still {slow} at the slow one", costs),
        ],
    }
