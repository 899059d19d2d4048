"""One neuron fails, and two succeed by moving the points."""

from typing import Any

import gdviz
from gdviz import Beat

DATA = "exclusive-or"
TAKES = {"y": "two classes", "columns": 2, "rows": 300}
ONE, TWO = "one neuron", "two hidden neurons"
RATE = 0.05
STEPS = 120
STARTS = 8
"""So small a network gets stuck from about four starts in ten, so the lesson shows the best of several."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    options = {"loss": "logistic", "optimizer": "adam", "lr": RATE, "scale": "standard", "epochs": STEPS}
    one = data.fit(model="logistic", name=ONE, **options)
    tries = [data.fit(model="mlp:2", seed=seed, name=TWO, **options) for seed in range(STARTS)]
    two = min(tries, key=lambda run: run.cost[-1])
    rows = len(data.y)
    alone, hidden = (round(rows * (1 - gdviz.info(run)["accuracy"])) for run in (one, two))
    counts = {"alone": alone, "hidden": hidden, "rows": rows}

    title, question = "One neuron, or two", "Could one straight boundary tell these classes apart?"
    if data.is_built_in:
        title = "Exclusive or (XOR)"
        question = "XOR is 1 where exactly one input is 1. Could a straight boundary find it?"
    verdict = "It gets {alone} of {rows} points wrong. No straight boundary gets them all right"
    if alone == 0:
        verdict = "It gets every point right, so for this data one neuron is enough"
    elif data.is_separable():
        verdict = "It still gets {alone} of {rows} points wrong, though a straight boundary could do it"
    ending = "Here two hidden neurons do no better than one: they get {hidden} of {rows} points wrong"
    if hidden == 0:
        ending = "Now one straight line parts the classes, and all {rows} points are right"
    elif hidden < alone:
        ending = "Two hidden neurons do better, but still get {hidden} of {rows} points wrong"
    inside = HiddenLayer(layer=1)
    beats = [
        Beat(question, show="data"),
        Beat(
            "One neuron, or unit, weighs its inputs and adds them, so its boundary is straight",
            ["line", ONE, "network"],
        ),
        Beat("Descent looks for the best such boundary", to="end"),
        Beat(verdict, values=counts),
        Beat("Try a network: two hidden neurons come first, and bend their sums with tanh", TWO, "start", hide=ONE),
        Beat("Plot each point at their two outputs. The output neuron sees only this", show=inside, hide="network"),
        Beat("Its boundary is still straight, but now descent can move the points too", to="end"),
        Beat(ending, values=counts),
    ]
    panels: list[str | gdviz.Panel] = ["fit", "network", inside]
    return gdviz.animate([one, two], title=title, panels=panels, hide="settings", fps=15, beats=beats)


class HiddenLayer(gdviz.Fit):
    """The fit panel, for the last run alone. The first has no hidden layer."""

    def why_not(self, run: gdviz.Run) -> str | None:
        return None

    def shares(self, first: gdviz.Run, other: gdviz.Run) -> bool:
        return True

    def keys(self, runs: Any, stage: Any) -> Any:
        return super().keys(runs[-1:], stage)

    def draw(self, ax: Any, runs: Any, stage: Any) -> Any:
        return super().draw(ax, runs[-1:], stage)
