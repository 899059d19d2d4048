"""A cost that has a formula: a model and a loss on data."""

from functools import cached_property

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.data import Data, Scaling
from gdviz.maths.losses import Loss
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import Exponential, Linear
from gdviz.maths.models.network import Network

_ROWS_AT_ONCE = 8192
_CHUNK = 16_000
"""Values held at once: few enough to stay in the processor's cache."""


class Objective:
    def __init__(self, model: Model, loss: Loss, data: Data, scaling: Scaling, *, test: bool = False) -> None:
        x, y = data.sets()[test]
        self.model, self.loss = model, loss
        self.inputs, self.targets = model.inputs(scaling.x_in(x)), scaling.y_in(y)
        self.quadratic = loss.kind == "squared" and isinstance(model, Linear) and not isinstance(model, Exponential)
        self._width = len(y) * (sum(model.hidden) if isinstance(model, Network) else 1)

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
            for first in range(0, rows, _ROWS_AT_ONCE):
                inputs, targets = (part[first : first + _ROWS_AT_ONCE] for part in (self.inputs, self.targets))
                size = max(1, _CHUNK * rows // (self._width * len(targets)))
                for start in range(0, len(thetas), size):
                    output = self.model.output(thetas[start : start + size], inputs)
                    costs[start : start + size] += self.loss.mean(output, targets) * (len(targets) / rows)
            return costs

    @cached_property
    def _least_squares(self) -> tuple[Array, Array, float, bool]:
        """MSE = least + |root (theta - best)|², which costs nothing per point and does not cancel near the minimum."""
        rows, size = self.inputs.shape
        triangle = np.linalg.qr(np.column_stack([self.inputs, self.targets]), mode="r") / np.sqrt(rows)
        root, target = triangle[:, :size], triangle[:, size]
        norms = np.linalg.norm(root, axis=0)
        norms[norms == 0] = 1
        best, _, rank, _ = np.linalg.lstsq(root / norms, target, rcond=1e-13)
        best = best / norms
        return best, root, float(np.sum((root @ best - target) ** 2)), bool(rank == size)

    def gradient(self, theta: Array) -> Array:
        """For the models that start from a weighted sum."""
        if self.quadratic:
            best, root, *_ = self._least_squares
            return 2 * self.loss.factor * (theta - best) @ root.T @ root
        jacobian, output = self._linearized(theta)
        return self.loss.slope(output, self.targets) @ jacobian / len(output)

    def curvature(self, theta: Array) -> Array:
        """The Hessian of a quadratic cost; for the other weighted sums, its Gauss-Newton stand-in."""
        if self.quadratic:
            root = self._least_squares[1]
            return 2 * self.loss.factor * root.T @ root
        jacobian, output = self._linearized(theta)
        return (jacobian.T * self.loss.weight(output, self.targets)) @ jacobian / len(output)

    def _linearized(self, theta: Array) -> tuple[Array, Array]:
        assert isinstance(self.model, Linear)
        total = self.inputs @ theta
        return self.inputs * np.reshape(self.model.link_slope(total), (-1, 1)), self.model.link(total)

    @cached_property
    def optimum(self) -> Array | None:
        """The one minimum. None for a network, for separable classes, and where columns repeat each other."""
        if not isinstance(self.model, Linear) or not self._least_squares[3]:
            return None
        if self.quadratic:
            return self._least_squares[0]
        theta = self.lowest
        separated = self.loss.kind == "logistic" and ((self.inputs @ theta) * (2 * self.targets - 1) > 0).all()
        return None if separated else theta

    @cached_property
    def lowest(self) -> Array:
        """A point of least cost for a weighted sum, by reweighted least squares, even where it is not the only one."""
        theta = self._least_squares[0]
        if self.quadratic:
            return theta
        if isinstance(self.model, Exponential):
            logs = np.log(np.maximum(self.targets, np.abs(self.targets).max() * 1e-3 + 1e-300))
            theta = np.linalg.lstsq(self.inputs, logs)[0]
        elif self.loss.kind == "logistic":
            theta = np.zeros_like(theta)
        cost = self(theta[None])[0]
        with np.errstate(all="ignore"):
            for _ in range(300):
                curvature, gradient = self.curvature(theta), self.gradient(theta)
                if not (np.isfinite(curvature).all() and np.isfinite(gradient).all()):
                    break
                norms = np.sqrt(np.diag(curvature)) + 1e-300
                step = np.linalg.lstsq(curvature / norms / norms[:, None], gradient / norms)[0] / norms
                trials = (theta - step / 2**halvings for halvings in range(12))
                better = next((trial for trial in trials if self(trial[None])[0] < cost), None)
                if better is None:
                    break
                theta, before, cost = better, cost, self(better[None])[0]
                if before - cost < 1e-11 * cost or (self.loss.kind == "logistic" and cost < 1e-8):
                    break
        return theta
