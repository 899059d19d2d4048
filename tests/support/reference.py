"""Expected values, worked in plain NumPy without gdviz."""

import numpy as np

import gdviz

A_X, A_Y = np.array([1.0, 2, 3, 4]), np.array([0.0, -1, -2, -3])


def noisy_line(count=30, slope=2.0, intercept=1.0, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 4, count)
    return x, slope * x + intercept + random.normal(0, 0.5, count)


def residuals(x, y, W, b):
    return np.multiply.outer(W, x) + np.asarray(b)[..., None] - y


def descend(x, y, start=(-1.0, -2.0), rate=0.05, steps=60, factor=1.0):
    """Full-batch descent on factor × MSE: W, b and the cost at each step."""
    path = [np.array(start, float)]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            gaps = residuals(x, y, *path[-1])
            path.append(path[-1] - rate * factor * 2 * np.array([np.mean(gaps * x), np.mean(gaps)]))
        W, b = np.array(path).T
        return W, b, factor * (residuals(x, y, W, b) ** 2).mean(axis=1)


def line_run(x=None, y=None, *, name="", test=None, **descent):
    if x is None:
        x, y = noisy_line()
    W, b, cost = descend(x, y, **descent)
    return gdviz.from_history({"W": W, "b": b}, cost, data=(x, y), test=test, name=name)


def newton_logistic(x, y):
    """The weights, the bias last, and the mean log loss."""
    design, theta = np.column_stack([x, np.ones(len(y))]), np.zeros(np.size(x) // len(y) + 1)
    for _ in range(50):
        p = 1 / (1 + np.exp(-design @ theta))
        theta -= np.linalg.solve((design.T * p * (1 - p)) @ design, design.T @ (p - y))
    return theta, np.mean(np.logaddexp(0, design @ theta) - y * (design @ theta))
