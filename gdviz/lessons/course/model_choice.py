"""A straight line against an exponential."""

import gdviz
from gdviz import Beat

DATA = "house-prices"
TIE = 0.01
UNSEEN = 1e-5
"""Costs tie within 1% of each other, or within a share of y's variance that no plot would show."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    if data.y.mean() <= 0:
        raise gdviz.GdvizError("It fits an exponential, so y must be mostly above 0. Choose another y.")
    line, curve = data.fit(model=["linear", "exponential"], scale="standard")
    lead = line.cost[-1] - curve.cost[-1]
    if gdviz.info(curve)["diverged"]:
        ending = "The exponential ran away. The straight line ends at a cost of {line}"
    elif abs(lead) <= max(TIE * line.cost[-1], UNSEEN * data.y.var()):
        ending = "Neither fits clearly better: {line} for the line, {curve} for the exponential"
    elif lead > 0:
        ending = "The exponential ends with the better fit: a cost of {curve} against {line}"
    else:
        ending = "The straight line ends with the better fit: a cost of {line} against {curve}"
    facts = {"line": line.cost, "curve": curve.cost}
    beats = [
        Beat("Here is the data. What shape would fit it?", show="data"),
        Beat("First, try a straight line: {y} = {Wx_b}", show=["line", "linear"], values=facts),
        Beat("Descent tunes the line, but cannot change its shape", to="end"),
        Beat("The line ends at a cost of {line}. Could another shape do better?", values=facts),
        Beat("Now try an exponential: {y} = exp({Wx_b})", show="exponential", to="start", values=facts),
        Beat("Descent tunes it in the same way, at a rate that suits it", to="end"),
        Beat(ending, values=facts),
    ]
    # A cost curve's axis would tell how low the second model gets.
    return gdviz.animate([line, curve], title="Choosing the model", panels="fit", hide="settings", beats=beats)
