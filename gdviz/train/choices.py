"""What the trainer picks when the user does not: the start, the rate and Huber's threshold."""

from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.maths.data import Data, Scaling
from gdviz.maths.losses import Loss
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import Exponential, Linear, Logistic, Polynomial
from gdviz.maths.objective import Objective


@dataclass(frozen=True)
class Shape:
    """The ground between the start and the goal."""

    curvature: Array
    """The Hessian, or a bound on it."""
    distance: Array
    """From the start to the goal."""
    gradient: Array
    """At the start."""
    farthest: float = 0.0
    """The largest parameter at the goal."""

    @property
    def condition(self) -> float:
        values = np.abs(np.linalg.eigvalsh(self.curvature))
        real = values[values > values.max() * 1e-14]
        return float(real.max() / real.min()) if len(real) else 1.0

    def rate(self, optimizer: str) -> float:
        """A stable rate that is slow enough to watch."""
        length, steepness = np.linalg.norm(self.distance), np.linalg.norm(self.gradient)
        if optimizer in ("sgd", "momentum", "nesterov"):
            # Along a narrow ravine every bit of rate counts, and plain descent is stable up to twice this unit.
            boldness = 1.6 if optimizer == "sgd" and self.condition > 1000 else 0.8
            stable = boldness / max(np.abs(np.linalg.eigvalsh(self.curvature)).max(), 1e-300)
            watchable = 0.1 * self.condition * length / steepness if steepness > 0 and length > 0 else np.inf
            rate = min(stable, watchable)
            return _round_down(rate if rate < 1e100 else 0.1)
        # These optimizers step about one rate in every parameter, so the rate is a length, set by the steepest one.
        diagonal = np.abs(np.diag(self.curvature))
        rise = abs(self.distance @ self.curvature @ self.distance)
        reach = min(length, np.sqrt(rise / diagonal.max()) * 4) if rise > 0 else length or 1.0
        return _round_down(reach / {"adagrad": 5, "rmsprop": 80}.get(optimizer, 25))


def _round_down(rate: float) -> float:
    unit = 10.0 ** np.floor(np.log10(rate * 1.0001))
    return round_to(
        unit * max(step for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9) if step * unit <= rate * 1.0002), 2
    )


def shape_of(objective: Objective, start: Array) -> Shape:
    inputs, loss, goal = objective.inputs, objective.loss, objective.lowest
    if objective.optimum is None and loss.kind == "logistic":
        # Separable classes have no bottom: aim for a boundary that is sharp but still visible.
        goal = goal * 6 / np.abs(inputs @ goal).mean()
    if objective.quadratic or isinstance(objective.model, Exponential):
        ends = (objective.curvature(theta) for theta in (goal, start))
        curvature = max(ends, key=np.trace)
    else:
        gaps = [np.abs(inputs @ theta - objective.targets).mean() for theta in (goal, start)]
        bound = {"logistic": 0.25, "huber": 1.0, "absolute": 2 / (max(gaps[0], gaps[1] / 20) or 1.0)}[loss.kind]
        curvature = bound * inputs.T @ inputs / len(inputs)
    return Shape(curvature, goal - start, objective.gradient(start), float(np.abs(goal).max()))


def batch_rate(full_rate: float, slope: Shape, rows: int, batch: int, shuffled: bool) -> float:
    """Small batches jitter round the minimum; this rate keeps the jitter near 1% of the cost."""
    rate = min(full_rate, 0.02 * batch / np.trace(slope.curvature))
    # In data order, the line must not have time to chase the rows of one stretch of the table.
    return _round_down(rate if shuffled else min(rate, 2 * batch / rows / np.trace(slope.curvature)))


def default_start(model: Model, data: Data, scaling: Scaling, seed: int) -> Array:
    """Clearly wrong, yet in view. For a weighted sum it is the same prediction under any scaling or loss."""
    if not isinstance(model, Linear):
        random = np.random.default_rng(seed)
        parts = [random.normal(0, 1 / np.sqrt(s[0]) if len(s) == 2 else 0.3, s) for s in model.shapes(data).values()]
        return np.concatenate([part.ravel() for part in parts])
    z = Scaling.standard(data, y=False).x_in(data.x)
    trend = z.T @ (data.y - data.y.mean())
    along = trend / np.linalg.norm(trend) if trend.any() else np.eye(data.features)[0]
    across = np.roll(along, 1) * np.resize([-1, 1], data.features) if data.features > 1 else 0
    wrong = z @ (-0.6 * along + 0.5 * across)
    if isinstance(model, Logistic):
        total = 1.5 * wrong + 0.6
    elif isinstance(model, Exponential):
        total = np.log(np.abs(data.y).mean()) - 0.5 + 0.5 * wrong
    else:
        spread = data.y.std() or abs(data.y.mean()) / 2 or 1.0
        total = data.y.mean() + spread * (wrong - (0.5 if isinstance(model, Polynomial) else 1.0))
    copying = Data(data.x, total, data.x_names, "")
    linear = model if isinstance(model, Polynomial) else Linear(model.bias)
    return Objective(linear, Loss(), copying, scaling).lowest


def huber_threshold(model: Model, data: Data, scaling: Scaling) -> float:
    """1.345 robust standard deviations of the residuals, the usual choice."""
    if not isinstance(model, Linear):
        return 1.0
    objective = Objective(model, Loss("absolute"), data, scaling)
    gaps = np.abs(model.output(objective.lowest[None], objective.inputs)[0, :, 0] - objective.targets)
    return round_to(max(1.345 * np.median(gaps) / 0.6745, 0.05 * data.y.std()) or 1.0, 2)
