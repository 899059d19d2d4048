"""Loops with a lone output, whose cut gdviz must find from the costs. Run it with COUNT and FIRST_SEED for a tally."""

from dataclasses import dataclass

import numpy as np
from tallies import count_verdicts, print_tally

import gdviz


def sigmoid(sums):
    return (1 + np.tanh(sums / 2)) / 2


def log_loss(sums, y):
    return np.logaddexp(0, (1 - 2 * y) * sums)


LOSSES = {
    "log": log_loss,
    "hinge": lambda sums, y: np.maximum(0, 1 + (1 - 2 * y) * sums),
    "squared hinge": lambda sums, y: np.maximum(0, 1 + (1 - 2 * y) * sums) ** 2,
    "focal": lambda sums, y: sigmoid((1 - 2 * y) * sums) ** 2 * log_loss(sums, y),
    "exponential": lambda sums, y: np.exp(np.minimum((1 - 2 * y) * sums, 20)),
    "squared": lambda sums, y: (sums - y) ** 2,
    "absolute": lambda sums, y: np.abs(sums - y),
    "log-cosh": lambda sums, y: np.logaddexp(sums - y, y - sums) - np.log(2),
}
FIT_THE_LABELS = ("squared", "absolute", "log-cosh")
UNUSUAL = ("focal", "exponential", "log-cosh")


@dataclass(frozen=True)
class Case:
    seed: int
    loss: str
    gives_probabilities: bool
    steps: int
    batch: int
    rate: float
    share: float
    separation: float
    start: float
    bias: float
    l2: float
    class_weight: float
    digits: int


ROWS = 200


def case_for(seed):
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    loss = one_of(*LOSSES)
    return Case(
        seed,
        loss,
        gives_probabilities=loss in ("log", "focal") and one_of(False, True),
        steps=one_of(3, 8, 30, 100),
        batch=one_of(4, 16, 64, ROWS),
        rate=one_of(0.001, 0.01, 0.03, 0.1),
        share=one_of(0.1, 0.3, 0.5, 0.8),
        separation=one_of(0.3, 1.5, 4),
        start=one_of(0, 0.05, 0.5),
        bias=one_of(0, 0, 0.45, -1),
        l2=one_of(0, 0, 0.01),
        class_weight=one_of(1, 1, 3),
        digits=one_of(3, 15),
    )


def verdict(case):
    random, loss = np.random.default_rng(case.seed), LOSSES[case.loss]
    y = (np.arange(ROWS) < case.share * ROWS) * 1
    x = random.normal(size=(ROWS, 3)) + (y[:, None] - 0.5) * [case.separation, 0, 0]
    W, b, weights = random.normal(0, case.start, 3), case.bias, np.where(y, case.class_weight, 1)
    output = sigmoid if case.gives_probabilities else np.asarray
    rec = gdviz.Recorder(data=(x, y), predict=lambda rows: output(rows @ W + b))
    for _ in range(case.steps):
        rows = random.permutation(ROWS)[: case.batch]
        sums = x[rows] @ W + b
        slopes = weights[rows] * (loss(sums + 1e-6, y[rows]) - loss(sums - 1e-6, y[rows])) / 2e-6
        W, b = W - case.rate * (slopes @ x[rows] / case.batch + 2 * case.l2 * W), b - case.rate * slopes.mean()
        cost = np.mean(weights[rows] * loss(x[rows] @ W + b, y[rows])) + case.l2 * W @ W
        rec.log(cost=round(cost, case.digits))
    found = gdviz.info(rec.run)["accuracy"]
    true = np.mean((x @ W + b > (0.5 if case.loss in FIT_THE_LABELS else 0)) == y)
    if found is None:
        return "left out"
    return "counted" if np.isclose(found, true) else f"wrong: {found} for {true}"


def kind_of(case):
    return f"{'unusual' if case.loss in UNUSUAL else 'usual'}, {'all rows' if case.batch == ROWS else 'batches'}"


def tally(seeds):
    return count_verdicts(map(case_for, seeds), verdict, kind_of)


if __name__ == "__main__":
    print_tally(tally)
