"""Simulated trainings of several models, under penalties that gdviz may name and regularizers that nearly are those.

`python tests/support/penalty_battery.py [COUNT [FIRST_SEED]]` prints the tally. All of it is plain NumPy.
"""

from dataclasses import dataclass

import numpy as np
from tallies import count_verdicts, print_tally

import gdviz

MODELS = {
    "line": ("linear", 1, 1),
    "plane": ("linear", 3, 1),
    "cubic": ("poly:3", 1, 1),
    "logistic": ("logistic", 2, 1),
    "curved logistic": ("logistic:2", 2, 1),
    "softmax": ("softmax", 2, 3),
    "square softmax": ("softmax", 3, 3),
}
"""gdviz's name, and how many inputs and outputs it has."""
NAMEABLE = {"none": (0, 0), "ridge": (0, 1), "lasso": (1, 0), "elastic net": (0.5, 1)}
"""The shares of the strength in l1 and l2."""
NEAR_MISSES = {
    "ridge with b": lambda W, b: np.sum(W**2) + np.sum(b**2),
    "lasso with b": lambda W, b: np.sum(abs(W)) + np.sum(abs(b)),
    "ridge with half of b": lambda W, b: np.sum(W**2) + np.sum(b**2) / 2,
    "ridge, and lasso on b": lambda W, b: np.sum(W**2) + np.sum(abs(b)),
    "length": lambda W, b: np.sqrt(np.sum(W**2)),
    "power of 1.5": lambda W, b: np.sum(abs(W) ** 1.5),
    "power of 1.9": lambda W, b: np.sum(abs(W) ** 1.9),
    "fourth power": lambda W, b: np.sum(W**4),
    "log": lambda W, b: np.sum(np.log1p(W**2)),
    "towards 1": lambda W, b: np.sum((W - 1) ** 2),
    "all but the first": lambda W, b: np.sum(W[1:] ** 2),
    "graded": lambda W, b: np.sum(np.arange(1, len(W) + 1)[:, None] * W**2),
    "largest": lambda W, b: np.max(abs(W)),
}


@dataclass(frozen=True)
class Case:
    seed: int
    model: str
    convention: str
    penalty: str
    strength: float
    transposed: bool
    every: int
    digits: str
    stale: bool
    """The cost is taken before the update, and the weights after it."""
    live: bool


def case_for(seed):
    random = np.random.default_rng([seed, 2])

    def pick(*choices):
        return choices[random.integers(len(choices))]

    live = pick(True, False, False)
    return Case(
        seed,
        pick(*MODELS),
        pick("mean", "mean", "half", "sum"),
        pick(pick(*NAMEABLE), pick(*NEAR_MISSES)),
        pick(0.001, 0.01, 0.05, 0.1, 0.3, 1 / 47),
        pick(True, False),
        1 if live else pick(1, 1, 5, 20),
        "" if live else pick("", "", ".6g", ".6f", ".4f"),
        not live and pick(True, False),
        live,
    )


class Training:
    def __init__(self, case):
        self.case, random = case, np.random.default_rng([case.seed, 3])
        self.spec, features, outputs = MODELS[case.model]
        self.x = x = random.uniform(*[(-1.5, 1.5), (0, 2)][random.integers(2)], (random.integers(20, 80), features))
        self.inputs = x
        if case.model == "cubic":
            self.inputs = x ** np.arange(1, 4)
        elif case.model == "curved logistic":
            self.inputs = np.column_stack([x, x[:, 0] ** 2, x[:, 0] * x[:, 1], x[:, 1] ** 2])
        self.shape = (self.inputs.shape[1] + 1, outputs)
        truth = (self.inputs - self.inputs.mean(axis=0)) @ random.normal(0, 1.5, self.shape)[1:]
        truth += random.normal(0, 0.5, truth.shape)
        self.classifies = self.spec.startswith(("logistic", "softmax"))
        self.y = truth[:, 0] + random.normal()
        if self.classifies:
            self.y = truth.argmax(axis=1) if outputs > 1 else (truth[:, 0] > 0).astype(int)
            self.y[:3] = np.arange(3) % max(outputs, 2)
        self.factor = {"mean": 1, "half": 0.5, "sum": len(x)}[case.convention]
        self.strength = case.strength * (10 if case.convention == "sum" else 1)
        self.start = random.normal(0, [0, 0.5][random.integers(2)], self.shape)
        steepness = 2 * self.factor * (np.mean(self.inputs**2, axis=0).sum() + 1) + 10 * self.strength
        self.rate = random.uniform(0.2, 0.9) / steepness * (3 if self.classifies else 1)

    def penalty(self, table):
        W, b = table[:-1], table[-1]
        if self.case.penalty in NEAR_MISSES:
            return self.strength * NEAR_MISSES[self.case.penalty](W, b)
        l1, l2 = NAMEABLE[self.case.penalty]
        return self.strength * (l1 * np.sum(abs(W)) + l2 * np.sum(W**2))

    def outputs(self, table):
        return self.inputs @ table[:-1] + table[-1]

    def cost(self, table):
        outputs = self.outputs(table)
        if not self.classifies:
            losses = (outputs[:, 0] - self.y) ** 2
        elif outputs.shape[1] == 1:
            losses = np.logaddexp(0, outputs[:, 0]) - self.y * outputs[:, 0]
        else:
            losses = np.logaddexp.reduce(outputs, axis=1) - outputs[np.arange(len(self.y)), self.y]
        return self.factor * losses.mean() + self.penalty(table)

    def path(self):
        tables = [self.start]
        nudges = 1e-6 * np.eye(self.start.size).reshape(-1, *self.shape)
        for _ in range({1: 60, 5: 100, 20: 240}[self.case.every] + 1):
            rises = [self.cost(tables[-1] + nudge) - self.cost(tables[-1] - nudge) for nudge in nudges]
            tables.append(tables[-1] - self.rate * np.reshape(rises, self.shape) / 2e-6)
        return np.array(tables)

    def run(self):
        """What gdviz makes of it, and the table of weights and biases that each snapshot really had."""
        case, path = self.case, self.path()
        steps = np.arange(0, len(path) - 1, case.every)
        tables = path[steps + case.stale]
        if case.live:
            table = tables[0].copy()
            variables = {"W": table[:-1].T if case.transposed else table[:-1], "b": table[-1]}
            rec = gdviz.Recorder(variables, cost=lambda: self.cost(table), data=(self.x, self.y), surface=False)
            for later in rec.track(tables[1:]):
                table[...] = later
            return rec.run, tables
        printed = np.vectorize(lambda value: float(format(value, case.digits)))
        costs, tables = printed([self.cost(table) for table in path[steps]]), printed(tables)
        params = {"W": tables[:, :-1].swapaxes(1, 2) if case.transposed else tables[:, :-1], "b": tables[:, -1]}
        return gdviz.from_history(params, costs, steps=steps, data=(self.x, self.y)), tables


def verdict(case):
    """ "cost" or "model" for what was identified rightly, "left out", "no trace", or what is wrong."""
    training = Training(case)
    with np.errstate(all="ignore"):
        run, tables = training.run()
    if run.model is None:
        return "left out"
    if run.model != training.spec or run.scaling or not np.allclose(run.thetas, tables.reshape(len(tables), -1)):
        return "wrong model"
    if run.loss is None:
        return "model"
    if run.loss.factor != training.factor:
        return f"wrong name: {gdviz.info(run)['loss']}"
    if not run.penalty and leaves_no_trace(training, tables):
        return "no trace"
    # Some near misses are a plain penalty on one weight, so the penalties are compared as functions.
    l1, l2 = (run.penalty.l1, run.penalty.l2) if run.penalty else (0, 0)
    for table in np.random.default_rng(0).normal(0, 1, (5, *training.shape)):
        named = l1 * np.sum(abs(table[:-1])) + l2 * np.sum(table[:-1] ** 2)
        if not np.isclose(named, training.penalty(table), rtol=0.03, atol=0):
            return f"wrong {'penalty' if run.penalty else 'name'}: {gdviz.info(run)['loss']}"
    return "cost"


def leaves_no_trace(training, tables):
    """Whether a penalty is under the rounding of the printed costs, and too faint to see all round the path."""
    case, reach = training.case, np.ptp(tables, axis=0) / 2
    if case.penalty == "none" or not case.digits.endswith("f"):
        return False
    around = np.random.default_rng(0).uniform(tables.min(0) - reach, tables.max(0) + reach, (100, *training.shape))
    is_rounded_away = max(map(training.penalty, tables)) < 10.0 ** -int(case.digits[1]) / 2
    return is_rounded_away and max(map(training.penalty, around)) < 0.005 * np.ptp(list(map(training.cost, around)))


def kind_of(case):
    if case.penalty == "none":
        return "no penalty"
    return "near miss" if case.penalty in NEAR_MISSES else "L1, L2 or both"


def tally(seeds):
    return count_verdicts(map(case_for, seeds), verdict, kind_of)


if __name__ == "__main__":
    print_tally(tally)
