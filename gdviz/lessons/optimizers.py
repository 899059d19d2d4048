"""Five optimizers from one start, each at a rate set from the curvature."""

import gdviz
from gdviz.lessons.figures import settling_step
from gdviz.lessons.points import Points, Script

NAMES = {"sgd": "SGD", "momentum": "Momentum", "adagrad": "Adagrad", "rmsprop": "RMSprop", "adam": "Adam"}
STEPS = 400


def script(own: Points | None) -> Script:
    if own:
        runs = own.fit(scale="minmax", optimizer=list(NAMES), epochs=STEPS)
    else:
        runs = gdviz.descend("beale", optimizer=list(NAMES), epochs=STEPS)
    least = own.least_cost() if own else 0.0
    settled = [settling_step(run, least) for run in runs]
    first = min((step for step in settled if step is not None), default=STEPS)
    winners = [name for name, step in zip(NAMES.values(), settled, strict=True) if step == first]
    result = "{names} settles first, at step {step}"
    if len(winners) > 1:
        result = "{names} settle first, together, at step {step}"
    elif not winners:
        result = "At step {step}, none has settled yet"
    return {
        "runs": runs,
        "title": "A race of optimizers",
        "panels": "contour,surface",
        "captions": [
            (0, "SGD follows the gradient, and momentum remembers where it was going"),
            (min(6, first // 2), "Adagrad, RMSprop and Adam size each parameter's step separately"),
            (first, result, {"names": " & ".join(winners), "step": first}),
            (first, "Other rates can change the order"),
        ],
    }
