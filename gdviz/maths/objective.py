"""A cost that has a formula: a model and a loss on data."""

from functools import cached_property

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.data import Data, Scaling
from gdviz.maths.least_squares import LeastSquares, least_squares
from gdviz.maths.losses import Loss
from gdviz.maths.models.base import Model

_ROWS_AT_ONCE = 8192
_CHUNK = 16_000
"""Values held at once: few enough to stay in the processor's cache."""


class Objective:
    def __init__(self, model: Model, loss: Loss, data: Data, scaling: Scaling, *, test: bool = False) -> None:
        x, y = data.sets()[test]
        self.model, self.loss = model, loss
        self.inputs, self.targets = model.inputs(scaling.x_in(x)), scaling.y_in(y)
        self.quadratic = loss.is_quadratic and model.is_linear_in_parameters
        self._width = len(y) * model.values_per_row

    @property
    def work(self) -> int:
        """Roughly how many values one evaluation computes."""
        return 1 if self.quadratic else self._width

    def __call__(self, thetas: Array) -> Array:
        with np.errstate(all="ignore"):
            if self.quadratic:
                best, root, least, _ = self._least_squares
                gaps = (thetas - best) @ root.T
                return self.loss.factor * (least + np.einsum("ij,ij->i", gaps, gaps))
            rows, costs = len(self.targets), np.zeros(len(thetas))
            for inputs, targets in self._stretches:
                size = max(1, _CHUNK * rows // (self._width * len(targets)))
                for start in range(0, len(thetas), size):
                    output = self.model.output(thetas[start : start + size], inputs)
                    costs[start : start + size] += self.loss.mean(output, targets) * (len(targets) / rows)
            return costs

    def gradient(self, theta: Array) -> Array:
        """Of a quadratic cost, also at many thetas at once."""
        if self.quadratic:
            return (theta - self._least_squares.best).dot(self._hessian)
        if len(self._stretches) == 1:
            return self.batch_gradient(theta, self.inputs, self.targets)
        parts = [self.model.summed_gradient(theta, *stretch, self.loss) for stretch in self._stretches]
        return np.sum(parts, axis=0) * (self.loss.factor / len(self.targets))

    def batch_gradient(self, theta: Array, inputs: Array, targets: Array) -> Array:
        """Of the same cost on some of the rows."""
        return self.model.summed_gradient(theta, inputs, targets, self.loss) * (self.loss.factor / len(targets))

    def curvature(self, theta: Array) -> Array:
        """The Hessian of a quadratic cost; for the other weighted sums, its Gauss-Newton stand-in."""
        if self.quadratic:
            return self._hessian
        total = np.zeros((len(theta), len(theta)))
        for inputs, targets in self._stretches:
            output, gain = self.model.output(theta[None], inputs)[0, :, 0], self.model.gain(theta, inputs)
            total += (inputs.T * (self.loss.weight(output, targets) * gain * gain)) @ inputs
        return self.loss.factor * total / len(self.targets)

    @cached_property
    def optimum(self) -> Array | None:
        """The one minimum. None for a network, for separable classes, and where columns repeat each other."""
        if not (self.model.is_weighted_sum and self._least_squares.is_unique):
            return None
        return None if self.loss.has_no_bottom(self.inputs @ self.lowest, self.targets) else self.lowest

    @cached_property
    def lowest(self) -> Array:
        """A point of least cost for a weighted sum, by reweighted least squares, even where it is not the only one."""
        if self.quadratic:
            return self._least_squares.best
        theta = self.model.first_guess(self.inputs, self.targets, self._least_squares.best)
        cost = self(theta[None])[0]
        with np.errstate(all="ignore"):
            for _ in range(300):
                better = self._improved(theta, cost)
                if better is None:
                    break
                before, (theta, cost) = cost, better
                if before - cost < 1e-11 * cost or (self.loss.for_classes and cost < 1e-8):
                    break
        return theta

    def _improved(self, theta: Array, cost: float) -> tuple[Array, float] | None:
        """Newton's step, halved until it lowers the cost."""
        curvature, gradient = self.curvature(theta), self.gradient(theta)
        if not (np.isfinite(curvature).all() and np.isfinite(gradient).all()):
            return None
        norms = np.sqrt(np.diag(curvature)) + 1e-300
        step = np.linalg.lstsq(curvature / norms / norms[:, None], gradient / norms)[0] / norms
        for halvings in range(12):
            trial = theta - step / 2**halvings
            if (trial_cost := self(trial[None])[0]) < cost:
                return trial, trial_cost
        return None

    @cached_property
    def _stretches(self) -> list[tuple[Array, Array]]:
        size = min(_ROWS_AT_ONCE, _CHUNK // self.model.values_per_row)
        firsts = range(0, len(self.targets), size)
        return [(self.inputs[row : row + size], self.targets[row : row + size]) for row in firsts]

    @cached_property
    def _least_squares(self) -> LeastSquares:
        return least_squares(self.inputs, self.targets)

    @cached_property
    def _hessian(self) -> Array:
        root = self._least_squares.root
        return 2 * self.loss.factor * root.T @ root
