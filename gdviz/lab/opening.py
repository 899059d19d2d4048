"""The training that a page opens with: the run's own, as far as the page's controls can set it."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.analysis.divergence import useful_span
from gdviz.analysis.rates import rate_of, rates_of
from gdviz.lab.sources import MOST_STEPS, Source, sampled
from gdviz.maths.data import Data
from gdviz.maths.losses import Loss
from gdviz.maths.models import parse_model
from gdviz.maths.models.base import Model
from gdviz.maths.models.network import Network
from gdviz.maths.optimizers import OPTIMIZERS, Momentum
from gdviz.maths.schedules import SCHEDULES
from gdviz.run.run import Run

_STEPS_TO_TRY = 100
"""A run that diverged stopped early. With a lower rate, it needs room to arrive."""


@dataclass(frozen=True)
class Opening:
    source: Source

    @property
    def run(self) -> Run:
        return self.source.run

    @property
    def hidden(self) -> tuple[int, ...]:
        """The number of units in each hidden layer."""
        model = self.run.model and self.run.known_model
        return model.hidden if isinstance(model, Network) else ()

    @cached_property
    def plain_model(self) -> Model:
        """What is left of the model without its hidden layers and its powers of x."""
        if self.hidden:
            return parse_model({0: "linear", 2: "logistic"}.get(len(self.data.classes), "softmax"))
        return parse_model(re.sub(r":\d+", "", self.run.known_model.spec).replace("poly", "linear"))

    @cached_property
    def data(self) -> Data:
        """The points to train on, for a run that has any. It shows a y of numbers without their words."""
        return sampled(replace(self.run.known_data, label_names=()), self.run.known_model)

    @cached_property
    def loss(self) -> Loss:
        """The loss in the run's convention, such as SSE/2, for the page's points."""
        loss, rows = self.run.loss, len(self.run.known_data.y)
        assert loss is not None
        return replace(loss, factor=float(loss.convention(rows)(len(self.data.y))))

    @property
    def optimizer(self) -> str:
        name = self.run.settings.optimizer
        return name if name is not None and name in OPTIMIZERS else "sgd"

    @property
    def momentum(self) -> float:
        return self.run.settings.config.get("momentum") or Momentum.momentum

    @property
    def lr(self) -> float | None:
        """The run's rate, or None if it is unknown or was meant for another optimizer or a sum over more points."""
        if self.run.settings.optimizer not in (None, self.optimizer):
            return None
        if self.run.loss is not None and not math.isclose(self.loss.factor, self.run.loss.factor, rel_tol=0.01):
            return None
        return rate_of(self.run) or None

    @cached_property
    def schedule(self) -> str:
        """The name of the schedule that gives the run's rates. A Keras schedule of the same name may not."""
        rates, steps = rates_of(self.run), self.run.steps
        if rates is not None and self.lr is not None and len(steps) > 1:
            for name, schedule in SCHEDULES.items():
                if np.allclose(self.lr * schedule.share(steps[:-1] / steps[-1]), rates[:-1], rtol=1e-5, atol=0):
                    return name
        return "constant"

    @property
    def batch_size(self) -> int | None:
        size = self.run.settings.batch_size
        return size if self.run.data is not None and size is not None and size < len(self.data.y) else None

    @property
    def shuffle(self) -> bool:
        batches = None if self.run.updates is None else self.run.updates.batches
        if self.batch_size is None or batches is None:
            return self.batch_size != 1
        rows = batches[batches >= 0]
        return bool((rows != np.arange(len(rows)) % len(self.run.known_data.y)).any())

    @property
    def steps(self) -> int:
        """The run's length. A network's is counted in epochs."""
        steps = int(self.run.steps[-1] - self.run.steps[0])
        per_epoch = 1 if self.batch_size is None else math.ceil(len(self.data.y) / self.batch_size)
        if self.run.unit == "epoch":
            steps *= per_epoch
        if useful_span(self.run).diverged_from is not None and self.schedule == "constant":
            steps = max(steps, _STEPS_TO_TRY)
        epochs = self.source.epochs or math.ceil((steps or _STEPS_TO_TRY) / per_epoch)
        return min(epochs, MOST_STEPS) if self.hidden else per_epoch * min(epochs, MOST_STEPS // per_epoch)
