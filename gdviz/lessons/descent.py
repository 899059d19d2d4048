"""A line is a point: the fit, the cost surface and the cost curve, linked."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import STANDARDIZED, Points, Script, number


def script(own: Points | None) -> Script:
    run = (own or study_hours()).standardized().fit(scale="none", epochs=50)
    first, last = number(run.cost[0]), number(run.cost[-1])
    return {
        "runs": run,
        "title": "A line is a point",
        "labels": STANDARDIZED,
        "captions": [
            (0, "Each line is one point on the cost surface. This one costs {cost}", {"cost": first}),
            (0, "Each step moves the point downhill, and the line moves with it"),
            (8, "As the ground flattens, the steps get shorter"),
            (50, "The lowest point is the best line: the cost fell from {a} to {b}", {"a": first, "b": last}),
        ],
    }
