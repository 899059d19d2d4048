"""The sigmoid's and the loss's formulas, and each point on the curve of its loss."""

from typing import Any

import numpy as np

import gdviz
from gdviz import Beat

DATA = "exam-results"
TAKES = {"y": "two classes", "columns": 2, "rows": 300}
RATE = 1.0
STEPS = 40
LEAST_TOP = 4
"""Up to this loss, the curves are seen to turn upright."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    run = data.fit(model="logistic", scale="standard", lr=RATE, epochs=STEPS)
    worst = log_losses(sums_of(run, run.params["W"][0], run.params["b"][0]), run.data.y).max()
    facts = {"chance": float(f"{np.exp(-worst):.2g}"), "worst": float(f"{worst:.3g}"), "cost": run.cost}
    facts |= {"half": 0.5, "guess": np.log(2)}
    beats = [
        Beat("The sigmoid turns each point's weighted sum $z$ into a probability $p$"),
        Beat("Points at the top have $y = 1$, so their $p$ should be near 1. What if it is not?"),
        Beat(
            r"Their loss is $-\log p$. It is 0 at $p = 1$, and has no limit as $p$ nears 0", ["losses", "second-curve"]
        ),
        Beat(r"Points with $y = 0$ should have $p$ near 0. Their loss is $-\log(1 - p)$", show="first-curve"),
        Beat("The ringed point gets only {chance} for its own class, so its loss is {worst}", "worst", values=facts),
        Beat("The cost is the mean of all the losses: {cost}", show="mean loss", values=facts),
        Beat("Descent lowers the mean. The curves stay, and the points slide along them", to="end"),
        Beat("The cost is now {cost}. A $p$ of {half} for every point would cost {guess}", values=facts),
    ]
    panels = [
        gdviz.Fit(sigmoid=True, title="$p = 1/(1 + e^{-z})$", xlabel="weighted sum $z$"),
        Losses(title=r"loss $= -y\,\log p - (1 - y)\,\log(1 - p)$"),
    ]
    return gdviz.animate(run, title="Log loss", panels=panels, math=True, hide="settings", beats=beats)


def sums_of(run: Any, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return run.data.x @ np.reshape(W, -1) + b


def sigmoid(sums: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(sums / 2)) / 2


def log_losses(sums: np.ndarray, y: np.ndarray | int) -> np.ndarray:
    return np.logaddexp(0, sums) - y * sums


class Losses(gdviz.Panel):
    """Beats can show the curve of each class, the point with the greatest loss at the start, and the mean."""

    alt_text = "each point's log loss against its probability"
    layout = gdviz.Panel.Layout(weight=1.5)

    def revealable(self, runs: Any) -> list[str]:
        return ["first-curve", "second-curve", "worst", "mean loss"]

    def draw(self, ax: Any, runs: Any, stage: Any) -> Any:
        run, theme, say = runs[0], stage.theme, stage.say
        W, b, y = run.params["W"], run.params["b"], run.data.y
        first, last = (log_losses(sums_of(run, W[index], b[index]), y) for index in (0, -1))
        # The rest of the run is framed too, but one far point must not flatten the curves.
        top = 1.12 * max(LEAST_TOP, first.max(), min(last.max(), 3 * LEAST_TOP))
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.06 * top, top), xticks=[0, 0.5, 1])
        ax.set(xlabel=say("probability p"), ylabel=say("log loss"))
        along, dots = np.linspace(-top, top, 400), []
        for label, (part, formula) in enumerate([("first-curve", "−log(1 − p)"), ("second-curve", "−log p")]):
            color = theme.classes[label]
            with stage.parts.drawing(part):
                ax.plot(sigmoid(along), log_losses(along, label), color=color, alpha=0.55, linewidth=3)
                side = {"x": 0.1, "ha": "left"} if label else {"x": 0.9, "ha": "right"}
                ax.text(y=0.86 * top, s=say(formula), color=color, va="center", weight="bold", **side)
                style = {"color": color, "markersize": 10 + 3 * label, "markeredgecolor": theme.background}
                dots += ax.plot([], [], "o^"[label], **style)
        with stage.parts.drawing("worst"):
            (ring,) = ax.plot([], [], "o", markersize=28, markeredgewidth=2.5, fillstyle="none", color=theme.ink)
        with stage.parts.drawing("mean loss"):
            (mean,) = ax.plot([], [], "--", color=stage.color(run), linewidth=3)
            name = ax.text(0.5, 0, say("mean loss"), color=stage.color(run), ha="center", va="bottom", weight="bold")

        def update(position: Any) -> None:
            sums = sums_of(run, position.eased(run, W), position.eased(run, b))
            chances, losses = sigmoid(sums), log_losses(sums, y)
            for line, rows in zip([*dots, ring], [y == 0, y == 1, [first.argmax()]], strict=True):
                line.set_data(chances[rows], losses[rows])
            mean.set_data([0, 1], [losses.mean()] * 2)
            # Above the middle, where the curves cross.
            name.set_y(losses.mean() + 0.01 * top)
            name.set_visible(losses.mean() > 1)

        return [mean, name, *dots, ring], update
