"""A score for each of three classes, and the regions where each wins."""

import numpy as np

import gdviz
from gdviz import Beat

DATA = "three-fruits"
TAKES = {"y": "classes", "columns": 2}
RATE = 1.0
STEPS = 150
TURN = 1.3
"""The first guess's sectors are turned this many radians away from the built-in classes."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    run = data.fit(model="softmax", scale="standard", optimizer="sgd", lr=RATE, init=first_guess(data), epochs=STEPS)
    question = "As descent lowers the log loss, will the boundaries bend?"
    answer = "They stay straight: a boundary is where two weighted sums are equal"
    if data.x.shape[1] == 1:
        question = "As descent lowers the log loss, can a class win in two separate stretches?"
        answer = "Each score is a straight line, so it can be highest in one stretch at most"
    counts = np.array(gdviz.info(run)["confusion"])
    ending = "It ends with a training accuracy of {accuracy}, at a log loss of {cost}"
    if abs(run.cost[-1] - np.log(len(counts))) < 1e-6:
        ending = "It ends with every class equally likely, so its boundaries mean nothing"
    elif counts.trace() <= counts.sum(axis=1).max():
        ending = "A training accuracy of {accuracy} is no better than naming the commonest class"
    facts = {"size": len(counts), "accuracy": f"{counts.trace() / counts.sum():.1%}", "cost": run.cost}
    beats = [
        Beat("Here are {size} classes. How could one model choose among them?", show="data", values=facts),
        Beat("Give each class a weighted sum as its score. The highest score wins", show="line"),
        Beat("Softmax turns the scores into probabilities that add up to 1"),
        Beat(question, show="cost"),
        Beat("Each step adjusts the weights of all the classes at once", to="end"),
        Beat(answer),
        Beat(ending, values=facts),
    ]
    return gdviz.animate(run, title="Softmax regression", panels="fit,cost", hide="settings", fps=15, beats=beats)


def first_guess(data: gdviz.Points) -> np.ndarray:
    """Return a start that gives each class a sector round the data's centre, or a stretch of one x."""
    count = len(np.unique(data.y))
    angles = TURN + 2 * np.pi * np.arange(count) / count
    weights, biases = np.array([np.cos(angles), np.sin(angles)]), np.zeros(count)
    if data.x.shape[1] == 1:
        weights = np.linspace(1, -1, count)[None]
        biases = -(weights[0] ** 2) / 2
    weights = weights / data.x.std(axis=0)[:, None]
    return np.append(weights, biases - data.x.mean(axis=0) @ weights)
