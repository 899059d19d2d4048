"""The trainings that both sides draw, in plain NumPy, so that no benchmark times a training by accident.

Usage: scenes.py POINTS.csv CLASSES.csv writes their data as tables.
"""

import sys

import numpy as np

FRAMES, FPS, SIZE = 150, 25, (1280, 720)


def points(count=200):
    random = np.random.default_rng(0)
    x = random.uniform(0, 4, count)
    return x, 2 * x + 1 + random.normal(0, 1, count)


def descent(x, y, rate=0.03, steps=300, momentum=0.0):
    """The path, as rows of (W, b), and the mean squared error along it."""
    design = np.column_stack([x, np.ones_like(x)])
    gram, moment = design.T @ design / len(x), design.T @ y / len(x)
    path, velocity = np.empty((steps + 1, 2)), np.zeros(2)
    path[0] = -1, -2
    for step in range(steps):
        velocity = momentum * velocity - rate * 2 * (gram @ path[step] - moment)
        path[step + 1] = path[step] + velocity
    return path, mse(x, y, path)


def mse(x, y, path):
    W, b = path[..., 0], path[..., 1]
    return (
        W**2 * np.mean(x * x) + 2 * W * b * x.mean() + b**2 - 2 * W * np.mean(x * y) - 2 * b * y.mean() + np.mean(y * y)
    )


def race(x, y):
    return [
        descent(x, y, rate, momentum=momentum)
        for rate, momentum in [(0.003, 0), (0.03, 0), (0.12, 0), (0.01, 0.9), (0.03, 0.7)]
    ]


def noisy_descent(x, y, snapshots):
    """A long run that keeps jittering, as per-sample descent does: the hard case for thinning a path."""
    settled = descent(x, y, 0.03, 3000)[0]
    path = settled[np.minimum(np.arange(snapshots) // 20, 3000)]
    noise = np.random.default_rng(1).normal(0, 0.01, (snapshots + 49, 2)).cumsum(axis=0)
    path = path + noise[49:] - noise[:-49]
    return path, mse(x, y, path)


def classes():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 2))
    return x, (x[:, 0] * x[:, 1] > 0).astype(float)


def network_descent(x, y, steps=600):
    """A 2-8-1 tanh network's weights at each step, and its log loss."""
    random = np.random.default_rng(0)
    weights = {"W1": random.normal(size=(2, 8)), "b1": np.zeros(8), "W2": random.normal(size=(8, 1)), "b2": np.zeros(1)}
    history, costs = {name: [] for name in weights}, []
    for _ in range(steps + 1):
        hidden = np.tanh(x @ weights["W1"] + weights["b1"])
        logits = (hidden @ weights["W2"] + weights["b2"])[:, 0]
        costs.append(np.mean(np.logaddexp(0, logits) - y * logits))
        outer = ((1 / (1 + np.exp(-logits)) - y) / len(y))[:, None]
        inner = outer @ weights["W2"].T * (1 - hidden**2)
        for name, gradient in zip(weights, (x.T @ inner, inner.sum(0), hidden.T @ outer, outer.sum(0)), strict=True):
            history[name].append(weights[name])
            weights[name] = weights[name] - 0.5 * gradient
    return {name: np.array(values) for name, values in history.items()}, np.array(costs)


if __name__ == "__main__":
    np.savetxt(sys.argv[1], np.column_stack(points()), "%.5g", ",", header="x,y", comments="")
    np.savetxt(sys.argv[2], np.column_stack(classes()), "%.5g", ",", header="x1,x2,label", comments="")
