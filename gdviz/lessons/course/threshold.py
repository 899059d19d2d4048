"""One kind of mistake is traded for the other, and accuracy misleads."""

from typing import Any

import numpy as np

import gdviz
from gdviz import Beat

DATA = "screening"
TAKES = {"y": "two classes", "columns": 2, "rows": 2000}
USUAL = 50
CAUGHT = 0.85
"""The low threshold, in percent like the usual one, catches at least this share of the rarer class, if any can."""
HIGHEST_LOW = 30
RARE = 0.25
LONGEST_NAME = 14


def lesson(data: gdviz.Points) -> gdviz.Scene:
    trained = data.fit(model="logistic")
    W, b, y = trained.params["W"][-1], trained.params["b"][-1], trained.data.y
    rare = int(y.mean() <= 0.5)
    towards_rare, is_rare = 2 * rare - 1, y == rare
    sums = towards_rare * (data.x @ np.reshape(W, -1) + b)
    chances = (1 + np.tanh(sums / 2)) / 2
    low = int(np.clip(100 * np.quantile(chances[is_rare], 1 - CAUGHT, method="lower") - 0.01, 1, HIGHEST_LOW))
    thresholds = np.concatenate([np.arange(USUAL, low, -1), np.arange(low, 101)])
    # To move the threshold is to move b. No point's sum reaches the last one's.
    shifts = np.append(np.log(thresholds[:-1] / (100 - thresholds[:-1])), max(sums.max() + 1, 5))
    history = {"W": np.array([W] * len(shifts)), "b": b - towards_rare * shifts}
    # The probabilities stay as they are, and so does their cost.
    run = data.from_history(history, cost=np.full(len(shifts), trained.cost[-1]), model="logistic", unit="move")

    flagged = sums > shifts[:, None]
    missed, alarms = (is_rare & ~flagged).sum(axis=1), (flagged & ~is_rare).sum(axis=1)
    accuracies = np.array([f"{share:.1%}" for share in (flagged == is_rare).mean(axis=1)])
    facts = {"missed": missed, "alarms": alarms, "accuracy": accuracies, "total": is_rare.sum()}
    tally = "Misses: {missed} of {total}. False alarms: {alarms}. The training accuracy is {accuracy}"
    trade = "Misses fall to {missed}, but false alarms rise to {alarms}. Its training accuracy: {accuracy}"
    if not (missed[USUAL - low] < missed[0] and alarms[USUAL - low] > alarms[0]):
        trade = tally
    ending = "So where a class is rare, judge a model by both kinds of mistake"
    useless = "It misses all {total}, and yet its training accuracy is {accuracy}"
    if is_rare.mean() > RARE:
        useless = "It misses all {total}, at a training accuracy of {accuracy}"
        ending = "The rarer the class, the better that score looks. So count both kinds of mistake"
    beats = [
        Beat("A trained model gives each point a probability. Which points should it flag?"),
        Beat("Flag all above a threshold. There are two ways to be wrong: a false alarm, and a miss", show="threshold"),
        Beat(tally, show="confusion", values=facts),
        Beat("Lower the threshold, and watch both kinds of mistake", to=USUAL - low),
        Beat(trade, values=facts),
        Beat("How low would the training accuracy be, if it never flagged a point?"),
        Beat("Raise the threshold until nothing is flagged", to="end"),
        Beat(useless, values=facts),
        Beat(ending),
    ]
    panels: list[str | gdviz.Panel] = [Probabilities(chances, rare, thresholds), "confusion"]
    return gdviz.animate(run, title="The threshold", panels=panels, hide=["readout", "settings"], beats=beats)


class Probabilities(gdviz.Panel):
    """A row of points for each class, at the trained model's probability, and the threshold that parts them."""

    alt_text = "each point's probability, and the threshold"
    layout = gdviz.Panel.Layout(weight=1.5)

    def __init__(self, chances: np.ndarray, rare: int, thresholds: np.ndarray) -> None:
        self.chances, self.rare, self.thresholds = chances, rare, thresholds

    def revealable(self, runs: Any) -> list[str]:
        return ["threshold"]

    def draw(self, ax: Any, runs: Any, stage: Any) -> Any:
        run, theme, say = runs[0], stage.theme, stage.say
        y, names = run.data.y, [say(name) for name in run.data.classes]
        names = [name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in names]
        # The rows are in the matrix's order, and spread so that each point can be seen.
        heights = y + np.random.default_rng(0).uniform(-0.36, 0.36, len(y))
        for label, marker in enumerate("o^"):
            own = y == label
            size = np.interp(own.sum(), [30, 300, 2000], [13, 9, 5]) * (1 + 0.25 * label)
            style = {"color": theme.classes[label], "markersize": size, "markeredgecolor": theme.background}
            ax.plot(self.chances[own], heights[own], marker, **style)
        ax.set(xlim=(-0.04, 1.04), ylim=(1.5, -0.75), xlabel=say("probability of {name}", name=names[self.rare]))
        ax.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
        ax.set_yticks([0, 1], names, rotation=90, va="center")
        ax.set_ylabel(say("true class"))
        ax.grid(visible=False)
        with stage.parts.drawing("threshold"):
            (side,) = ax.fill([0], [0], color=theme.classes[self.rare], alpha=0.13, linewidth=0)
            (line,) = ax.plot([], [], color=stage.color(run), linewidth=4, solid_capstyle="butt")
            text = ax.text(0, -0.58, "", color=stage.color(run), va="center", weight="bold")

        def update(position: Any) -> None:
            # The line moves in whole snapshots, as the counts do.
            percent = self.thresholds[position.index(run)]
            place, is_left = percent / 100, percent <= 50
            line.set_data([place, place], [-1, 2])
            side.set_xy([[place, -1], [2, -1], [2, 2], [place, 2]])
            text.set(x=place + (0.02 if is_left else -0.02), ha="left" if is_left else "right")
            text.set_text(say("threshold {percent}%", percent=percent))

        return [side, line, text], update
