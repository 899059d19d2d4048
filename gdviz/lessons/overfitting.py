"""A network with far more parameters than points learns their noise."""

import numpy as np

import gdviz
from gdviz.lessons.datasets import noisy_wave
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    data = (own or noisy_wave()).at_most(50)
    order = np.argsort(data.x)
    chosen = order[np.linspace(0, len(order) - 1, min(14, len(order) // 2)).round().astype(int)]
    train, test = data.rows(chosen), data.rows(np.setdiff1d(order, chosen))
    options = {"model": "mlp:32,32", "loss": "squared", "test": (test.x, test.y), "lr": 0.005}
    trial = train.fit(epochs=6000, **options)
    # End once the training points are all but memorized.
    memorized = trial.cost <= max(0.002, 1.01 * trial.cost.min())
    run = train.fit(epochs=max(50, int(trial.steps[memorized.argmax()])), **options)
    best = int(run.test_cost.argmin())
    lowest = {"cost": number(run.test_cost[best], 2), "step": best}
    last = {"train": number(run.cost[-1], 2), "test": number(run.test_cost[-1], 2)}
    sizes = {"size": f"{gdviz.info(run)['parameters']:,}", "rows": len(chosen)}
    return {
        "runs": run,
        "title": "Overfitting",
        "panels": "fit,cost",
        "annotations": [("cost", (best, run.test_cost[best]), "stop here")],
        "captions": [
            (
                0,
                "A network of {size} parameters learns from {rows} points",
                sizes,
            ),
            (best, "On points it never sees, the cost is lowest at step {step}: {cost}", lowest),
            (best, "From here on it bends to fit the noise"),
            (run.steps[-1], "The training cost ends at {train}, and the test cost at {test}", last),
        ],
    }
