"""Five optimizers from one start, each at a rate set from the curvature."""

import gdviz
from gdviz.lessons.points import Points, Script, arrival

NAMES = {"sgd": "SGD", "momentum": "Momentum", "adagrad": "Adagrad", "rmsprop": "RMSprop", "adam": "Adam"}
STEPS = 400


def script(own: Points | None) -> Script:
    options: Script = {"optimizer": list(NAMES), "epochs": STEPS}
    runs = own.fit(scale="minmax", **options) if own else gdviz.descend("beale", **options)
    least = gdviz.info(runs[0])["least_cost"] or 0.0
    finish = {
        name: step for name, run in zip(NAMES.values(), runs, strict=True) if (step := arrival(run, least)) is not None
    }
    winner = min(finish, key=finish.__getitem__, default=None)
    ending = (
        "{name} settled first, at step {step}. Other rates can change the order" if winner else "None has settled yet"
    )
    return {
        "runs": runs,
        "title": "A race of optimizers",
        "panels": "contour,surface",
        "captions": [
            (0, "SGD follows the gradient, and momentum remembers where it was going"),
            (6, "Adagrad, RMSprop and Adam size each parameter's step, so their routes differ"),
            (40, "Once in the valley, what counts is speed along its floor"),
            (STEPS, ending, {"name": winner, "step": finish.get(winner or "")}),
        ],
    }
