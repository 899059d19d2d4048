"""A line is a point: the fit, the cost surface and the cost curve, linked."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.figures import cost_at
from gdviz.lessons.points import STANDARDIZED, Points, Script

RATE, STEPS = 0.05, 50
"""On standardized x, each step covers a tenth of the way that is left."""
ARRIVED = 1.01


def script(own: Points | None) -> Script:
    data = (own or study_hours()).standardized()
    run = data.fit(scale="none", lr=RATE, epochs=STEPS)
    ending = "The lowest point is the best line, and it costs about {cost}"
    if run.cost[-1] > ARRIVED * data.least_cost():
        ending = "The lowest point is the best line. At a cost of {cost}, this one is nearly there"
    return {
        "runs": run,
        "title": "A line is a point",
        "labels": STANDARDIZED,
        "captions": [
            (0, "Each line is one point on the cost surface. This one costs {cost}", {"cost": cost_at(run, 0)}),
            (0, "Each step moves the point downhill, and the line moves with it"),
            (8, "As the ground flattens, the steps get shorter"),
            (STEPS, ending, {"cost": cost_at(run, -1)}),
        ],
    }
