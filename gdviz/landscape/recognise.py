"""Finding the formula, if there is one, that reproduces a loop's costs. Nothing is assumed to be MSE."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array, spread_indices
from gdviz.data import Data, Scaling
from gdviz.errors import GdvizError
from gdviz.models.base import Model
from gdviz.models.linear import HIGHEST_DEGREE, Linear, Logistic, Polynomial
from gdviz.models.losses import Loss, usual_factors
from gdviz.numbers import round_to

_SINGLE_PRECISION = 4e-7
_RELATIVE = 2e-5
_SAMPLE = 5000
_ONE_RAW_COLUMN = Scaling.none(1)


@dataclass(frozen=True)
class Evidence:
    """Costs at some parameters, and by how much either may have been rounded in print."""

    thetas: Array
    cost: Array
    theta_rounding: Array | float = 0.0
    cost_rounding: Array | float = 0.0

    def rows(self, chosen: Array) -> "Evidence":
        return Evidence(*(part[chosen] if np.ndim(part) else part for part in astuple(self)))


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to understand a loop's parameters: theta[order] are this model's, on data scaled like this."""

    model: Model
    data: Data
    scaling: Scaling
    order: tuple[int, ...]

    def output(self, thetas: Array, x: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.model.output(thetas[:, self.order], self.model.inputs(self.scaling.x_in(x)))

    def on_a_sample(self) -> "Reading":
        if len(self.data.y) <= _SAMPLE:
            return self
        rows = np.random.default_rng(0).choice(len(self.data.y), _SAMPLE, replace=False)
        return replace(
            self, data=replace(self.data, x=self.data.x[rows], y=self.data.y[rows], test_x=None, test_y=None)
        )


def readings(size: int, data: Data, scaling: Scaling | None, model: Model | None) -> Iterator[Reading]:
    """The likeliest first: the data as given, the weights before the bias."""
    columns = tuple(range(size))
    orders = dict.fromkeys([columns, (*columns[1:], 0), columns[::-1], (*columns[-2::-1], size - 1)])
    for candidate in _variants(scaling) if scaling else _scalings(data):
        for shape, points in _models(size, data, model, candidate):
            fitted = candidate if points.features == data.features else _ONE_RAW_COLUMN
            for order in orders if isinstance(shape, Linear) else [columns]:
                yield Reading(shape, points, fitted, order)


def _variants(scaling: Scaling) -> list[Scaling]:
    """A scaling given by name may have been applied to x alone."""
    named = scaling.name != "scaled" and scaling.scales_y
    return [scaling, replace(scaling, y_shift=0.0, y_scale=1.0)] if named else [scaling]


def _scalings(data: Data) -> Iterator[Scaling]:
    yield Scaling.none(data.features)
    with suppress(GdvizError):
        for y in (False,) if data.classes else (True, False):
            yield Scaling.standard(data, y=y)
            yield Scaling.minmax(data, y=y)
            yield Scaling(
                np.zeros(data.features), np.abs(data.x).max(0), 0.0, float(np.abs(data.y).max()) if y else 1.0
            )
            if len(data.y) > 1:
                yield Scaling.standard(data, y=y, ddof=1)


def _models(size: int, data: Data, model: Model | None, scaling: Scaling) -> Iterator[tuple[Model, Data]]:
    two_labels = len(data.label_values()) == 2 and not scaling.scales_y
    if model is not None:
        if model.size(data) == size:
            yield model, data.as_classes() if isinstance(model, Logistic) else data
        return
    if size == data.features + 1 and not scaling.changes_anything and (single := _without_powers(data)):
        yield Polynomial(degree=data.features), single
    elif size - data.features in (0, 1):
        if not data.classes:
            yield Linear(bias=size > data.features), data
        if two_labels:
            yield Logistic(bias=size > data.features), data.as_classes()
    elif data.features == 1 and size <= HIGHEST_DEGREE + 1 and not data.classes:
        yield Polynomial(degree=size - 1), data


def _without_powers(data: Data) -> Data | None:
    """The data's first column, if the others are its square, its cube and so on."""
    if not 2 <= data.features <= HIGHEST_DEGREE or data.classes:
        return None
    with np.errstate(over="ignore"):
        if not np.allclose(data.x, data.x[:, :1] ** np.arange(1, data.features + 1), rtol=1e-5, atol=0):
            return None
    test_x = None if data.test_x is None else data.test_x[:, :1]
    return replace(data, x=data.x[:, :1], x_names=data.x_names[:1], test_x=test_x)


class Trial:
    """One reading, set against the evidence."""

    def __init__(self, reading: Reading, evidence: Evidence) -> None:
        self.reading, self.evidence = reading, evidence
        self.targets = reading.scaling.y_in(reading.data.y)
        self.output = reading.output(evidence.thetas, reading.data.x)

    def loss(self) -> Loss | None:
        """The loss and factor that give every cost, within rounding."""
        if self.reading.data.classes:
            return self._scaled(Loss("logistic"))
        for loss in (Loss("squared"), Loss("absolute"), Loss("huber", delta=1.0)):
            if found := self._scaled(loss):
                return found
        return None

    def huber(self) -> Loss | None:
        """The same for Huber's loss with an unknown threshold, which takes a search."""
        from scipy.optimize import minimize_scalar

        gaps = np.abs(self.output[..., 0] - self.targets)
        if self.reading.data.classes or len(gaps) < 4 or not 1e-200 < gaps.max() < 1e200:
            return None

        def misfit(log_delta: float) -> float:
            return self.misfit(Loss("huber", delta=float(np.exp(log_delta))))

        rough = Trial(self.reading.on_a_sample(), self.evidence)
        coarse = gaps.max() * np.exp(np.linspace(-14, 0, 29))
        best = np.log(min(coarse, key=lambda delta: rough.misfit(Loss("huber", delta=delta))))
        found = minimize_scalar(misfit, bounds=(best - 0.7, best + 0.7), method="bounded", options={"xatol": 1e-7})
        deltas = (round_to(np.exp(found.x), digits) for digits in (1, 2, 3, 4, 7))
        return next(filter(None, (self._scaled(Loss("huber", delta=delta)) for delta in deltas)), None)

    def misfit(self, loss: Loss) -> float:
        """How far the costs are from being a constant times this loss."""
        with np.errstate(all="ignore"):
            return self.misfit_of(loss.mean(self.output, self.targets))

    def misfit_of(self, costs: Array) -> float:
        with np.errstate(all="ignore"):
            ratios = np.log(self.evidence.cost / costs)
        ratios = ratios[np.isfinite(ratios)]
        return float(ratios.var()) if len(ratios) else np.inf

    def distance(self) -> float:
        """The least misfit of any known loss."""
        if self.reading.data.classes:
            return self.misfit(Loss("logistic"))
        typical = np.median(np.abs(self.output[..., 0] - self.targets))
        deltas = typical * 3.0 ** np.arange(-3, 4) if 0 < typical < 1e100 else []
        return min(map(self.misfit, [Loss("squared"), Loss("absolute"), *(Loss("huber", delta=d) for d in deltas)]))

    def broadcasts(self) -> bool:
        """Whether the cost compares every prediction with every y, as a column minus a row does."""
        output = self.output[..., 0]
        with np.errstate(all="ignore"):
            every_pair = output.var(axis=1) + self.targets.var() + (output.mean(axis=1) - self.targets.mean()) ** 2
            ratios = self.evidence.cost / every_pair
        return len(ratios) > 2 and bool(np.allclose(ratios, ratios[0], rtol=1e-3, atol=0))

    @cached_property
    def _blurred(self) -> Array:
        """The outputs, each moved away from its target by as much as rounding could have moved it."""
        reading, evidence = self.reading, self.evidence
        doubt = _SINGLE_PRECISION * np.abs(evidence.thetas) + evidence.theta_rounding
        inputs = np.abs(reading.model.inputs(reading.scaling.x_in(reading.data.x)))
        if type(reading.model) in (Linear, Logistic, Polynomial):
            blur = (doubt[:, reading.order] @ inputs.T + _SINGLE_PRECISION * np.abs(self.targets))[..., None]
        else:
            blur = 10 * _SINGLE_PRECISION * (np.abs(self.output) + np.abs(self.targets)[:, None])
        away = 1 - 2 * self.targets if reading.data.classes else np.where(self.output[..., 0] < self.targets, -1, 1)
        return self.output + blur * away[..., None]

    def _scaled(self, loss: Loss) -> Loss | None:
        cost = self.evidence.cost
        with np.errstate(all="ignore"):
            mean = loss.mean(self.output, self.targets)
            noise = np.abs(loss.mean(self._blurred, self.targets) - mean) + _RELATIVE * mean
            if loss.kind == "logistic":
                noise += _SINGLE_PRECISION

            def excess(factor: float) -> float:
                allowed = factor * noise + self.evidence.cost_rounding + 1e-300
                return float(np.nan_to_num(np.abs(factor * mean - cost) / allowed, nan=np.inf).max())

            factor = min(usual_factors(len(self.targets)), key=excess)
            if excess(factor) > 1:
                # Any formula fits one cost with some factor, so a free factor must explain a real change.
                clearest = np.argmax(np.nan_to_num(cost / (noise * cost / mean + self.evidence.cost_rounding)))
                factor = float(cost[clearest] / mean[clearest])
                changes = np.ptp(cost) > 30 * np.median(factor * noise + self.evidence.cost_rounding)
                if not (0 < factor < np.inf and changes and len(np.unique(cost)) > 2):
                    return None
                factor = min([round_to(factor, 4), factor], key=lambda value: excess(value) > 1)
            return replace(loss, factor=float(factor)) if excess(factor) <= 1 else None


def recognise(candidates: list[Reading], evidence: Evidence) -> tuple[Reading, Loss] | None:
    if not (candidates and len(evidence.cost)):
        return None
    searched = candidates
    if len(candidates[0].data.y) > _SAMPLE:
        # Trying every reading on all of a large table would take minutes. A sample shows which are worth it.
        distances = np.array([Trial(reading.on_a_sample(), evidence).distance() for reading in candidates])
        close = [candidates[index] for index in np.argsort(distances, kind="stable")[:2] if distances[index] < 0.02]
        candidates, searched = candidates[:1] + close, close[:1]
        evidence = evidence.rows(spread_indices(len(evidence.cost), 7))
    for method, tried in ((Trial.loss, candidates), (Trial.huber, searched)):
        for reading in tried:
            if loss := method(Trial(reading, evidence)):
                return reading, loss
    return None
