"""How to descend: the optimizer, its rate and the run's length, as given or as chosen."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.base.numbers import round_to
from gdviz.run.settings import check_optimizer, name_of
from gdviz.train import optimizers, races
from gdviz.train.choices import Shape, batch_rate

PLAIN = ("sgd", "momentum", "nesterov")
"""The optimizers whose step is proportional to the gradient."""
_NETWORK_RATES = {"sgd": 0.1, "momentum": 0.05, "nesterov": 0.05, "adagrad": 0.1}


@dataclass(frozen=True)
class Method:
    optimizer: Any
    lr: Any
    epochs: int | None
    schedule: str | None
    config: dict[str, float] = field(default_factory=dict)

    @classmethod
    def checked(cls, optimizer: Any, lr: Any, epochs: Any, schedule: str | None, momentum: float | None) -> "Method":
        check_optimizer(optimizer)
        require(momentum is None or 0 < momentum < 1, "momentum must be between 0 and 1, such as 0.9.")
        decays = schedule is not None and choose("schedule", schedule, optimizers.SCHEDULES) is not None
        require(not decays or lr is not None or not hasattr(optimizer, "get_config"), "Give lr with the schedule.")
        require(not (decays and callable(lr)), "Give a schedule by name or as lr, not both.")
        return cls(
            optimizer or ("momentum" if momentum else None),
            races.positive(lr, "lr"),
            # A schedule has to know where it ends.
            races.positive(epochs, "epochs", int) or (200 if decays else None),
            schedule if decays else None,
            {} if momentum is None else {"momentum": float(momentum)},
        )

    @property
    def name(self) -> str:
        return name_of(self.optimizer)

    @property
    def open_choices(self) -> list[str]:
        choices = []
        if self.lr is None and not hasattr(self.optimizer, "get_config"):
            choices.append("rate")
        if self.epochs is None:
            choices.append("length")
        return choices

    def options(self, epochs: int | None) -> dict[str, Any]:
        """Those that give this method again, once it is completed."""
        # No option sets a decay, so where one was chosen with the rate, both must be chosen again.
        lr = None if "weight_decay" in self.config else self.lr
        momentum = self.config.get("momentum") if self.name in ("momentum", "nesterov") else None
        return {
            "optimizer": self.optimizer,
            "momentum": momentum,
            "lr": lr,
            "schedule": self.schedule,
            "epochs": epochs,
        }

    def completed(self, slope: Shape | None, *, rows: int = 1, batch: int = 1, shuffled: bool = True) -> "Method":
        """With an optimizer and a rate. `slope` is None for a network, whose ground is not known in advance."""
        method = replace(self, optimizer=self.optimizer or ("sgd" if slope else "adam"))
        if "rate" not in method.open_choices:
            return method
        name, config = method.name, method.config
        lr = slope.rate(name) if slope else _NETWORK_RATES.get(name, 0.02)
        if batch < rows and slope and name in PLAIN:
            lr = batch_rate(lr, slope, rows, batch, shuffled) / (1 if name == "sgd" else 10)
        elif batch < rows:
            lr /= 5
        if name == "adamw" and slope and slope.farthest > 25:
            # Keras's decay of 0.004 holds every weight under 250, whatever the data asks for.
            config = config | {"weight_decay": round_to(0.01 / slope.farthest)}
        return replace(method, lr=lr, config=config)

    def for_ravine(self, slope: Shape) -> "Method":
        """Columns that nearly repeat each other make a ravine that plain descent would take too long to cross."""
        if self.optimizer is not None or self.lr is not None or slope.condition < 5000:
            return self
        friction = 10.0 ** -np.clip(round(math.log10(slope.condition) / 2 - 0.5), 1, 4)
        return replace(self, optimizer="momentum", config={"momentum": 1 - float(friction)})

    def build(self, updates: int) -> Any:
        lr = optimizers.build_schedule(self.schedule, self.lr, updates) if self.schedule else self.lr
        return optimizers.build_optimizer(self.optimizer, lr, self.config)
