"""A lesson's runs and beats, with the plain arithmetic that its captions are checked by."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import gdviz


def near(value, expected, within=1e-6):
    """To this share of the largest expected value."""
    return bool(np.all(np.abs(np.subtract(value, expected)) <= within * np.max(np.abs(expected))))


def falls(values):
    return bool((np.diff(values) < 0).all())


def standardized(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def listed(given):
    return list(given) if isinstance(given, list | tuple) else [given] * (given is not None)


def step_lengths(run):
    return np.linalg.norm(np.diff(run.thetas, axis=0), axis=1)


@dataclass
class Beat:
    """It plays from `start`, and rests on `step`."""

    text: str
    values: dict
    start: int
    step: int
    zooms: dict
    shows: list

    @property
    def played(self):
        return slice(self.start, self.step + 1)

    def number(self, field):
        return float(re.sub("[,%]", "", str(self.values[field])).replace("−", "-"))

    def quotes(self, floor=0.0, **expected):
        """To three digits. A difference under `floor` is rounding error."""
        return all(abs(self.number(field) - value) <= 0.006 * abs(value) + floor for field, value in expected.items())


class Told:
    """A lesson, with its beats and the numbers that they quote."""

    def __init__(self, name, data=None, **options):
        self.scene = gdviz.lesson(name, data=data, **options)
        self.request = self.scene._plan.options
        self.table, self.runs, self.data = data, self.scene.runs, self.scene.runs[0].data
        self.annotations, captions = self.request.annotations, self.request.captions
        ends = {"start": 0, "end": max(run.steps[-1] for run in self.runs)}
        if self.request.clock == "examples":
            # The first run takes the whole table at each step.
            ends["end"] = self.runs[0].steps[-1] * len(self.data.y)
        self.beats, step = [], 0
        for number, beat in enumerate(self.request.beats):
            values = captions[number].values if len(captions) == len(self.request.beats) else None
            start, step = step, step if beat.to is None else int(ends.get(beat.to, beat.to))
            zooms = {panel.name: (panel.xlim, panel.ylim) for panel in listed(beat.zoom)}
            self.beats.append(Beat(beat.caption, values, start, step, zooms, listed(beat.show)))
        if self.data:
            self.x, self.y = self.data.x.squeeze(), self.data.y
            self.no_cost = 1e-20 * np.mean(self.y**2)

    def best(self, degree=1, rows=slice(None)):
        return np.polynomial.Polynomial.fit(self.x[rows], self.y[rows], degree)

    @cached_property
    def slope(self):
        return self.best().deriv()(0)

    @cached_property
    def least(self):
        return np.mean((self.best()(self.x) - self.y) ** 2)

    def sums(self, run):
        """Each snapshot's weighted sum, for each point."""
        return run.params["W"].reshape(len(run), -1) @ self.data.x.T + run.params["b"].reshape(-1, 1)

    def mse(self, run):
        return np.mean((self.sums(run) - self.y) ** 2, axis=1)

    def gradients(self, run, x=None):
        """Of a line's MSE at each snapshot, for training on this form of x."""
        inputs = np.column_stack([self.data.x if x is None else x, np.ones(len(self.y))])
        return 2 * (self.sums(run) - self.y) @ inputs / len(self.y)

    def holds_back_its_test(self):
        """Whether the two sets share out the table's rows, and the cost is that of the first alone."""
        if self.table is None:
            return len(self.data.test_y) > 0
        rows = [tuple(row) for row in np.reshape(self.table[0], (len(self.table[1]), -1))]
        used = [tuple(row) for x, _ in self.data.sets() for row in x]
        return len(self.data.test_y) > 0 and all(used.count(row) <= rows.count(row) for row in set(used))


def settled_at(cost, least):
    """By the rule in the docs. Infinite for a run that has not settled."""
    step = len(cost)
    while step and cost[step - 1] - least <= max(least / 100, (cost[0] - least) / 10_000):
        step -= 1
    return step if step <= len(cost) - 5 else np.inf


def running_mean(values, keep):
    means = [0 * values[0]]
    for value in values:
        means.append(keep * means[-1] + (1 - keep) * value)
    return np.array(means[1:])


def textbook_steps(optimizer, gradients, rate, momentum=0.9):
    """Each step that follows from these gradients, with Keras's defaults."""
    count = np.arange(1, len(gradients) + 1)[:, None]
    match optimizer:
        case "sgd":
            return -rate * gradients
        case "momentum":
            return -rate * running_mean(gradients, momentum) / (1 - momentum)
        case "adagrad":
            return -rate * gradients / np.sqrt(0.1 + np.cumsum(gradients**2, axis=0) + 1e-7)
        case "rmsprop":
            return -rate * gradients / np.sqrt(running_mean(gradients**2, 0.9) + 1e-7)
        case "adam":
            corrected = rate * np.sqrt(1 - 0.999**count) / (1 - 0.9**count)
            return -corrected * running_mean(gradients, 0.9) / (np.sqrt(running_mean(gradients**2, 0.999)) + 1e-7)


def steps_as(optimizer, run, gradients, **options):
    expected = textbook_steps(optimizer, gradients[:-1], run.settings.lr, **options)
    return near(np.diff(run.thetas, axis=0), expected, 1e-4)
