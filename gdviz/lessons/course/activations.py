"""Bends add up to a curve; sigmoids' gradients vanish; ReLUs can die."""

from itertools import pairwise
from typing import Any

import numpy as np

import gdviz
from gdviz import Beat

DATA = "one-wave"
TAKES = {"rows": 200}
UNITS = 5
SHALLOW = {"model": f"mlp:{UNITS}", "activation": "relu", "loss": "squared", "optimizer": "sgd", "scale": "standard"}
"""Plain descent has no memory, so that a training can go on from where another ended."""
EARLY_STEPS, STEPS, STARTS = 150, 1200, 3
RATES = (0.05, 0.01, 0.002)
"""The later ones are for data with a far point, on which the first is unsteady."""
JUMPS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 30)
"""The factors by which the rate may jump."""
HIGH_STEPS, STEPS_AFTER = 10, 200
WILDEST_COST = 1000
"""A jolt that takes the cost past this, where guessing the mean costs 1, is a divergence and no longer a stumble."""
DEPTH, WIDTH = 5, 32
"""The deep network, in which the gradients are measured."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    rate, calm = trained(data)
    high, jolt, after = jolted(data, calm, rate)
    # Each of the three starts where the one before it ends.
    params = {
        name: np.concatenate([calm.params[name], jolt.params[name][1:], after.params[name][1:]]) for name in calm.params
    }
    cost = np.concatenate([calm.cost, jolt.cost[1:], after.cost[1:]])
    scale = ((data.x.mean(), data.x.std()), (data.y.mean(), data.y.std()))
    run = data.from_history(params, cost=cost, steps=range(len(cost)), model=f"mlp:{UNITS}:relu", scale=scale)
    bars = Gradients({"sigmoid": gradient_shares(data, "sigmoid"), "ReLU": gradient_shares(data, "relu")})
    ending = "Dead units: {dead} of {units}. Each is 0 at every point, so no gradient can revive it"
    if dead(after) <= dead(calm):
        ending = "This time no unit died of it. One that is 0 at every point would never learn again"
    facts: dict[str, object] = {"units": UNITS, "rate": high, "steps": HIGH_STEPS, "dead": dead(after)}
    facts["share"] = percentage(bars.rows["sigmoid"][0])
    fading = "Why not sigmoids? Their gradient fades with depth: {share} reaches layer 1"
    risk = "ReLUs have their own risk. What if the rate jumps to {rate} for {steps} steps?"
    beats = [
        Beat("Could a few straight pieces follow these points?", show="data"),
        Beat("A ReLU unit is 0 on one side of its bend, and a straight line on the other", show="network"),
        Beat("The output adds up the units, each times a weight. Those weights start near 0", show="line"),
        Beat("Descent moves the bends, and tilts the pieces", to=EARLY_STEPS),
        Beat("Each thin line is one unit times its weight. They add up to the thick curve", to=STEPS),
        Beat(fading, show="gradients", hide=["fit", "network", "line"], values=facts),
        Beat(risk, show=["fit", "network", "line"], hide="gradients", values=facts),
        Beat("After those large steps, descent goes on at the old rate", to="end"),
        Beat(ending, values=facts),
    ]
    panels: list[str | gdviz.Panel] = [gdviz.Fit(units=True), "network", bars]
    return gdviz.animate(run, title="Activations", panels=panels, hide="settings", fps=15, beats=beats)


def trained(data: gdviz.Points) -> tuple[float, gdviz.Run]:
    """Return the first rate at which the cost never rises above where it began, and its best of a few starts."""
    for rate in RATES:
        tries = [data.fit(lr=rate, epochs=STEPS, seed=seed, **SHALLOW) for seed in range(STARTS)]
        if steady := [run for run in tries if run.cost.max() <= run.cost[0]]:
            return rate, min(steady, key=lambda run: run.cost[-1])
    raise gdviz.GdvizError("Plain descent is unsteady on this data at any usual rate. Leave out its furthest x.")


def jolted(data: gdviz.Points, calm: gdviz.Run, rate: float) -> tuple[float, gdviz.Run, gdviz.Run]:
    """Go on at a high rate, and then at the old one. Use the lowest rate that kills a unit, or the last tried."""
    outcomes: list[tuple[float, gdviz.Run, gdviz.Run]] = []
    for high in np.multiply(rate, JUMPS).round(6).tolist():
        jolt = data.fit(lr=high, epochs=HIGH_STEPS, init=last_weights(calm), **SHALLOW)
        if outcomes and not jolt.cost.max() < WILDEST_COST:
            break
        after = data.fit(lr=rate, epochs=STEPS_AFTER, init=last_weights(jolt), **SHALLOW)
        outcomes.append((high, jolt, after))
        if dead(after) > dead(calm):
            break
    return outcomes[-1]


def last_weights(run: gdviz.Run) -> np.ndarray:
    return np.concatenate([values[-1].ravel() for values in run.params.values()])


def dead(run: gdviz.Run) -> int:
    return gdviz.info(run)["layers"][0]["dead"]


def gradient_shares(data: gdviz.Points, activation: str) -> np.ndarray:
    """Return the mean size of the loss's gradient by each hidden layer's sums, over that of the last hidden layer.

    Only the activation changes: the weights are the same random ones, of He's size, and the biases are 0.
    """
    x, y = ((values - values.mean()) / values.std() for values in (data.x, data.y))
    random, widths, parts = np.random.default_rng(0), [WIDTH] * DEPTH, []
    for inputs, units in pairwise([1, *widths, 1]):
        parts += [random.normal(0, np.sqrt(2 / inputs), inputs * units), np.zeros(units)]
    network = {"model": "mlp:" + ",".join(map(str, widths)), "activation": activation, "init": np.concatenate(parts)}
    # A step on one point moves a bias by its sum's gradient, times a rate that is too small to change the network.
    run = gdviz.Points(x, y).fit(
        **network, loss="squared", scale="none", optimizer="sgd", lr=1e-20, batch_size=1, epochs=1
    )
    sizes = np.array([np.abs(np.diff(run.params[f"b{layer}"], axis=0)).mean() for layer in range(1, DEPTH + 1)])
    return sizes / sizes[-1]


def percentage(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{100 * share:.2g}%"


class Gradients(gdviz.Panel):
    """A bar for each activation, in each hidden layer."""

    alt_text = "the gradient in each layer of a deep network, for sigmoids and for ReLUs"
    title: str = "In a deep network: the gradient that gets back to each layer"

    def __init__(self, rows: dict[str, np.ndarray]) -> None:
        self.rows = rows

    def keys(self, runs: Any, stage: Any) -> Any:
        styles = [{"color": color, "linewidth": 12} for color in stage.theme.classes]
        return [(stage.say(name), style) for name, style in zip(self.rows, styles, strict=False)]

    def draw(self, ax: Any, runs: Any, stage: Any) -> Any:
        layers = np.arange(1, DEPTH + 1)
        for shift, shares, color in zip((-0.2, 0.2), self.rows.values(), stage.theme.classes, strict=False):
            bars = ax.barh(layers + shift, shares, 0.38, color=color, linewidth=0, zorder=3)
            ax.bar_label(
                bars, [stage.say.number(percentage(share)) for share in shares], padding=6, color=color, weight="bold"
            )
        ax.set_yticks(layers, [stage.say("layer {number}", number=layer) for layer in layers])
        ax.set(xticks=[], xlim=(0, 1.2 * np.max(list(self.rows.values()))), ylim=(DEPTH + 0.5, 0.5))
        ax.grid(visible=False)
        return [], lambda position: None
