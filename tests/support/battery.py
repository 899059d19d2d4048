"""Simulated trainings that cross models, losses, penalties, scalings, orders, printing intervals and rounding.

`python tests/support/battery.py [COUNT [FIRST_SEED]]` prints the share that is identified. All of it is plain NumPy.
"""

from dataclasses import dataclass, replace

import numpy as np
from tallies import count_verdicts, print_tally

import gdviz

MODELS = {
    "line": lambda W, b, x: W * x + b,
    "square": lambda W, b, x: W * x**2 + b,
    "root": lambda W, b, x: W * np.sqrt(np.abs(x)) + b,
    "cube": lambda W, b, x: W * x**3 + b,
    "log": lambda W, b, x: W * np.log1p(np.abs(x)) + b,
    "relu": lambda W, b, x: np.maximum(W * x + b, 0),
    "growth": lambda W, b, x: b * np.exp(np.clip(0.3 * W * x, -30, 30)),
}
LOSSES = {
    "MSE": lambda gaps: np.mean(gaps**2),
    "SSE/2n": lambda gaps: np.mean(gaps**2) / 2,
    "SSE": lambda gaps: np.sum(gaps**2),
    "3 × MSE": lambda gaps: 3 * np.mean(gaps**2),
    "MAE": lambda gaps: np.mean(np.abs(gaps)),
    "Huber": lambda gaps: np.mean(np.where(np.abs(gaps) < 0.4, gaps**2 / 2, 0.4 * (np.abs(gaps) - 0.2))),
    "log-cosh": lambda gaps: np.mean(np.logaddexp(gaps, -gaps) - np.log(2)),
    "pinball": lambda gaps: np.mean(np.maximum(0.8 * gaps, -0.2 * gaps)),
    "RMSE": lambda gaps: np.sqrt(np.mean(gaps**2)),
}
PENALTIES = {
    "none": lambda W, b: 0,
    "ridge": lambda W, b: 0.1 * W**2,
    "lasso": lambda W, b: 0.05 * abs(W),
    "ridge with b": lambda W, b: 0.02 * (W**2 + b**2),
}
STRENGTHS = {"none": (0, 0), "ridge": (0, 0.1), "lasso": (0.05, 0)}
"""l1 and l2, of the penalties that have a name."""
SCALINGS = {
    "raw": lambda values: (0, 1),
    "standard": lambda values: (values.mean(), values.std()),
    "minmax": lambda values: (values.min(), np.ptp(values)),
}
MOMENTUM = {"plain": 0, "momentum": 0.9}
NUDGES = 1e-6 * np.eye(2)
ORDERS = {
    "W, b": lambda W, b: {"W": W, "b": b},
    "b, W": lambda W, b: {"b": b, "W": W},
    "a + b x": lambda W, b: {"a": b, "b": W},
    "intercept first": lambda W, b: {"theta": np.stack([b, W], axis=-1)},
    "intercept last": lambda W, b: {"theta": np.stack([W, b], axis=-1)},
}


@dataclass(frozen=True)
class Case:
    seed: int
    model: str
    loss: str
    penalty: str
    scaling: str
    scales_y: bool
    order: str
    optimizer: str
    every: int
    digits: str
    stale: bool
    """The cost is taken before the update, and the weights after it."""
    live: bool
    batches: int
    """With more than one in each epoch, the cost that is logged is their mean."""


def case_for(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    live = pick(True, False, False, False)
    case = Case(
        seed,
        pick(*MODELS, *["line"] * 9),
        pick(*LOSSES, "MSE", "MSE", "MSE"),
        pick(*PENALTIES, *["none"] * 4),
        pick(*SCALINGS, "raw", "raw"),
        pick(False, True),
        pick(*ORDERS),
        pick("plain", "plain", "plain", "momentum"),
        1 if live else pick(1, 1, 5, 20, 50, 200),
        "" if live else pick("", ".8g", ".6g", ".6f", ".4f", ".3f"),
        not live and pick(True, False),
        live,
        1,
    )
    in_batches = not live and case.every <= 5 and pick(True, False, False)
    return replace(case, batches=pick(2, 4, 8), stale=True, optimizer="plain") if in_batches else case


class Training:
    def __init__(self, case):
        self.case, random = case, np.random.default_rng([case.seed, 1])
        self.x = random.uniform(*[(0.1, 3), (0, 1), (-2, 2), (1, 6)][random.integers(4)], random.integers(8, 60))
        truth = MODELS[case.model](random.uniform(0.5, 3), random.uniform(-2, 3), self.x)
        self.y = truth + random.normal(0, [0, 0.05, 0.3, 0.8][random.integers(4)], len(self.x))
        self.y += (np.ptp(self.y) == 0) * self.x
        self.x_map = SCALINGS[case.scaling](self.x)
        self.y_map = SCALINGS[case.scaling if case.scales_y else "raw"](self.y)
        self.z, self.t = (self.x - self.x_map[0]) / self.x_map[1], (self.y - self.y_map[0]) / self.y_map[1]
        self.start = [np.array([0.5, 0.1]), random.normal(size=2)][random.integers(2)]
        steepness = 2 * (np.mean(MODELS[case.model](1, 0, self.z) ** 2) + 1) * max(1, LOSSES[case.loss](self.z * 0 + 1))
        self.rate = random.uniform(0.02, 0.5) / steepness / (5 if case.optimizer == "momentum" else 1)
        self.records = 10 if case.every == 200 else int(random.integers(10, 30)) * (4 if case.every == 1 else 1)

    def cost(self, W, b, rows=slice(None)):
        case = self.case
        gaps = MODELS[case.model](W, b, self.z[rows]) - self.t[rows]
        return LOSSES[case.loss](gaps) + PENALTIES[case.penalty](W, b)

    def path(self):
        """The parameters after each epoch, and the mean cost of the batches in the one that follows."""
        thetas, costs, velocity, random = [self.start], [], 0, np.random.default_rng(0)
        for _ in range(self.records * self.case.every + 1):
            theta, seen = thetas[-1], []
            batches = [slice(None)]
            if self.case.batches > 1:
                batches = np.array_split(random.permutation(len(self.x)), self.case.batches)
            for rows in batches:
                rises = [self.cost(*theta + nudge, rows) - self.cost(*theta - nudge, rows) for nudge in NUDGES]
                velocity = MOMENTUM[self.case.optimizer] * velocity - self.rate * np.array(rises) / (2 * NUDGES[0, 0])
                seen.append(self.cost(*theta, rows))
                theta = theta + velocity
            thetas.append(theta)
            costs.append(np.mean(seen))
        return np.array(thetas), np.array(costs)

    def run(self):
        """What gdviz makes of it, and the W and b that each snapshot really had."""
        case, (path, costs) = self.case, self.path()
        steps = np.arange(0, len(path) - 1, case.every)
        thetas = path[steps + case.stale]
        if case.live:
            return self._recorded(thetas), thetas
        printed = np.vectorize(lambda value: float(format(value, case.digits)))
        costs = printed(costs[steps])
        thetas = printed(thetas)
        return gdviz.from_history(ORDERS[case.order](*thetas.T), costs, steps=steps, data=(self.x, self.y)), thetas

    def _recorded(self, thetas):
        named = ORDERS[self.case.order]
        variables = {name: np.array(value) for name, value in named(*thetas[0]).items()}
        slope_first = np.hstack(list(named(0.0, 1.0).values()))[0] == 0

        def cost():
            return self.cost(*np.hstack(list(variables.values()))[:: 1 if slope_first else -1])

        rec = gdviz.Recorder(variables, cost=cost, data=(self.x, self.y), surface=False)
        for theta in rec.track(thetas[1:]):
            for name, value in named(*theta).items():
                variables[name][...] = value
        return rec.run


def verdict(case):
    """ "cost" or "line" for what was identified rightly, "left out", or what is wrong."""
    training = Training(case)
    with np.errstate(all="ignore"):
        run, thetas = training.run()
    if run.model is None:
        return "left out"
    inputs = run.known_model.inputs(run.scaling_used.x_in(training.x[:, None]))
    drawn = run.scaling_used.y_out(run.known_model.output(run.thetas, inputs)[..., 0])
    true = (
        np.array([MODELS[case.model](*theta, training.z) for theta in thetas]) * training.y_map[1] + training.y_map[0]
    )
    # Half a percent of the picture is under the width of the line.
    if np.abs(drawn - true).max() > 0.005 * np.ptp(np.append(true, training.y)):
        return "wrong line"
    if run.loss is None:
        return "line"
    costs = np.array([training.cost(*theta) for theta in thetas])
    # Far off the path, a formula may part from the truth where no recorded number could have shown it.
    last_place = 10.0 ** -int(case.digits[1]) if case.digits.endswith("f") else 0
    if not np.allclose(run.cost, costs, rtol=0.01, atol=1e-5 * costs.max() + 3 * last_place * (1 + costs.max() ** 0.5)):
        return "wrong costs"
    name = gdviz.info(run)["loss"].partition(",")[0].partition(" + ")[0]
    strengths = (run.penalty.l1, run.penalty.l2) if run.penalty else (0, 0)
    # Near a good fit these two are half the squared loss. Where the costs agree, nothing recorded tells them apart.
    names = [case.loss, "SSE/2n"] if case.loss in ("Huber", "log-cosh") else [case.loss]
    return "cost" if strengths == STRENGTHS.get(case.penalty) and name in names else f"wrong name: {name} {strengths}"


def kind_of(case):
    if case.model != "line":
        return "other model"
    if case.batches > 1:
        return "line, in batches"
    if case.stale and case.every > 1:
        return "line, sparse, lag"
    if case.penalty not in STRENGTHS or case.loss in ("pinball", "RMSE"):
        return "line, other cost"
    return "line, known cost" if case.penalty == "none" else "line, penalized"


def tally(seeds):
    return count_verdicts(map(case_for, seeds), verdict, kind_of)


if __name__ == "__main__":
    print_tally(tally)
