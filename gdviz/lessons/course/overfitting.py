"""The test cost turns up while the training cost falls."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "noisy-wave"
TAKES = [{"rows": 50}, {"y": "classes", "columns": 2, "rows": 200}]
MODEL = "mlp:32,32"
RATE = 0.005
TRAINING_ROWS = 14
HEADROOM = 1.6
"""The close-up's axis ends at this many times the test cost's rise, which the first fall would otherwise dwarf."""
MEMORIZED = 0.002
"""At a cost of this share of y's variance, the curve passes through the training points."""
ALL_BUT_SURE = 0.03
"""At this log loss, a typical training point gets 97% for its own class."""
TREND = 1.5
"""A model has found the trend once its cost is within this factor of a straight line's."""
RISE = 0.1
SMALLEST_RISE = 0.001
"""The test cost has turned up if it ends 10% above its lowest, and by a share of y's variance that can be seen."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    train, test = data.split(TRAINING_ROWS)
    loss, least = ("logistic", ALL_BUT_SURE) if data.has_classes else ("squared", MEMORIZED)
    options = {"model": MODEL, "loss": loss, "scale": "standard", "test": (test.x, test.y), "lr": RATE}
    trial = train.fit(epochs=1200, **options)
    if trial.cost.min() > least:
        trial = train.fit(epochs=6000, **options)
    # End once the training points are all but memorized.
    memorized = trial.cost <= max(least, 1.01 * trial.cost.min())
    run = train.fit(epochs=max(50, int(trial.steps[memorized.argmax()])), **options)
    best = int(np.nanargmin(run.test_cost))
    step, lowest = int(run.steps[best]), run.test_cost[best]
    sizes = {"size": f"{gdviz.info(run)['parameters']:,}", "rows": len(train.y)}
    facts = {"step": run.steps, "train": run.cost, "test": run.test_cost}
    turned_up = run.test_cost[-1] - lowest > max(RISE * lowest, SMALLEST_RISE)
    opening = "The dots are for training. The diamonds are held back, as a test"
    question = "Training lowers the cost on the dots. Will the test cost keep falling too?"
    if data.has_classes:
        opening = "The filled points are for training. The hollow ones are held back, as a test"
        question = "Training lowers the cost on the filled points. Will the test cost keep falling too?"
    beats = [
        Beat(opening, show="data"),
        Beat("A very flexible model, of {size} parameters, will learn from just {rows} points", "line", values=sizes),
        Beat(question, show="cost"),
    ]
    onward = "Descent sees only the training points"
    verdict = Beat("The test cost ends near its lowest, so stopping early would gain little")
    is_overfitted = turned_up and run.cost[-1] < run.cost[best]
    # The test cost may dip by chance before the model has even found the trend. That is no place to stop.
    if is_overfitted and not data.has_classes and run.cost[best] * train.y.var() > TREND * train.least_cost():
        verdict = Beat("It has come to fit its own points better, and the others worse. That is overfitting")
    elif is_overfitted:
        close = gdviz.Cost(ylim=(0, HEADROOM * run.test_cost[best:].max()))
        if best > 0:
            beats.append(Beat(onward, to=step))
        beats.append(
            Beat("By step {step}, the test cost is down to {test}. Should training go on?", zoom=close, values=facts)
        )
        onward = "From here it comes to fit its own points better, and the others worse"
        stop = ("cost", (step, lowest), "stop here")
        verdict = Beat("That is overfitting. Stopping early would have given a lower test cost", annotate=stop)
    elif turned_up:
        verdict = Beat("Both costs were lower earlier, so this is unsteady training, not overfitting")
    ending = Beat("The training cost ends at {train}, and the test cost at {test}", values=facts)
    beats += [Beat(onward, to="end"), ending, verdict]
    return gdviz.animate(run, title="Overfitting", panels="fit,cost", hide="settings", beats=beats)
