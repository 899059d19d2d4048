"""A parabola recovers a thrown ball's acceleration."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "thrown-ball"
UNSEEN = 0.005
"""This share of y's range is about a line's width."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    run = data.fit(model="poly:2")
    bend = run.params["W"][-1, 1]
    facts = {"bend": bend, "twice": float(f"{2 * bend:.3g}"), "gravity": -9.81}
    if data.is_built_in:
        question = "A ball is thrown upwards. Can its heights tell us how strong gravity is?"
        model = "The height includes ½ × acceleration × time², so give the model {x}² as well as {x}"
        findings = [
            "The weight of {x}² is {bend}. So what is the acceleration?",
            "The acceleration is 2 × ({bend}) = {twice} m/s². Gravity's is {gravity}",
        ]
    else:
        question = "Here is the data. Is its trend straight, or does it bend?"
        model, findings = "Give the model {x}² as well as {x}, and the line can bend", [finding(data, bend)]
    beats = [
        Beat(question, show="data"),
        Beat(model, show="line", values=facts),
        Beat("Descent now has three parameters to tune: two weights and a bias", "cost", to=min(5, run.steps[-1])),
        Beat("The weight of {x}² sets how much the curve bends", to="end", values=facts),
        *(Beat(text, hide="cost", values=facts) for text in findings),
    ]
    return gdviz.animate(run, title="Fitting a parabola", panels="fit,cost", trail=True, hide="settings", beats=beats)


def finding(data: gdviz.Points, bend: float) -> str:
    if len(np.unique(data.x)) < 3:
        return "With only two values of {x}, many parabolas fit equally well, so this bend means nothing"
    # With x from −1 to 1, the weight of x² is how far the parabola sags between its ends.
    half = np.ptp(data.x) / 2
    best_sag = np.polyfit((data.x - data.x.min()) / half - 1, data.y, 2)[0]
    if abs(bend * half**2 - best_sag) > UNSEEN * np.ptp(data.y):
        return "Descent has not reached the best parabola yet. So far, the weight of {x}² is {bend}"
    if abs(best_sag) < UNSEEN * np.ptp(data.y):
        return "Here {x}² adds next to nothing: the best parabola is all but straight"
    return "The weight of {x}² is {bend}, so the slope changes by {twice} for each unit of {x}"
