"""Optimizers as Keras runs them, which is not always as textbooks print them. Their fields have Keras's names."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

import numpy as np

from gdviz.base.arrays import Array
from gdviz.maths.penalties import Penalty

Step = tuple[Any, ...]
"""The new parameters, and then the new values of the optimizer's memory."""

_VELOCITY = "v1 = momentum * v - lr * g"
_MEAN_SQUARE = "s1 = rho * s + rho_rest * g**2"
_OVER_ROOT = "theta1 = theta - lr * (g / sqrt(s1 + epsilon))"
_SHRINKAGE_OVER_ROOT = "tau1 = lr * (strength / sqrt(s1 + epsilon))"


@dataclass(frozen=True)
class Optimizer(ABC):
    weight_decay: float = 0.0

    title: ClassVar[str]
    memory: ClassVar[tuple[str, ...]] = ()
    """The names of the values that it carries from one update to the next."""
    formula: ClassVar[tuple[str, ...]]
    """Lines of arithmetic, as Python. A name that ends in 1 is a value after the update, and `x_rest` is 1 − x."""
    rate_formula: ClassVar[str | None] = None
    """Of the term `alpha`, where `effective_rate` is not the rate itself."""
    takes_proximal_steps: ClassVar[bool] = True
    shrinkage_formula: ClassVar[str | None] = None
    """The line for `shrinkage`, where that is not the rate times the strength."""
    rates_to_arrive: ClassVar[float | None] = None
    """For one that sizes its own steps: how many of its rates a good run travels. None where steps follow the slope."""
    network_rate: ClassVar[float] = 0.02

    @abstractmethod
    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        """One update, from the gradient g and the effective rate."""

    def proximal_step(self, theta: Array, g: Array, lr: Any, strength: Array, count: int, *memory: Any) -> Step:
        """`step` on a gradient that leaves the L1 penalty out, and then that penalty's own step, which stops at 0.

        The memory starts with one more value, tau: how far the last update shrank each parameter.
        """
        moved, *remembered = self.step(theta, g, lr, *memory[1:])
        tau = self.shrinkage(strength, lr, count, memory[0], *remembered)
        return Penalty.shrink(moved, tau), tau, *remembered

    def shrinkage(self, strength: Array, lr: Any, count: int, tau: Any, *memory: Any) -> Array:
        """How far this update would move a parameter for a steady gradient of `strength`.

        With any other amount, the two steps would balance somewhere else than at the cost's minimum.
        """
        return lr * strength

    def first_memory(self) -> tuple[float, ...]:
        return (0.0,) * len(self.memory)

    def effective_rate(self, lr: Array, count: Array) -> Array:
        """At each update, counted from 1."""
        return lr

    def kept_share(self, lr: Array) -> Array:
        """Every Keras optimizer shrinks the parameters by this before it steps."""
        return 1 - lr * self.weight_decay

    def stability_gain(self) -> float | None:
        """How many times plain descent's rate it can take on a quadratic cost. None where it has no such limit."""
        return None

    def stability_limit(self, curvature: float) -> float | None:
        gain = self.stability_gain()
        return None if gain is None else 2 * gain / (curvature + gain * self.weight_decay)

    @property
    def lines(self) -> tuple[str, ...]:
        if not self.weight_decay:
            return self.formula
        return tuple(line.replace("= theta", "= (1 - lr * weight_decay) * theta") for line in self.formula)

    @property
    def proximal_lines(self) -> tuple[str, ...]:
        *memory, last = self.lines
        moved = last.removeprefix("theta1 = ")
        if self.shrinkage_formula is None:
            return (*memory, f"theta1 = shrink({moved}, lr * strength)")
        return (*memory, self.shrinkage_formula, f"theta1 = shrink({moved}, tau1)")

    @property
    def constants(self) -> dict[str, float]:
        """The terms of `formula` that its fields give."""
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        return own | {f"{name}_rest": 1 - value for name, value in own.items()}

    @property
    def config(self) -> dict[str, float]:
        return {name: float(value) for name, value in asdict(self).items() if name != "weight_decay" or value}


@dataclass(frozen=True)
class SGD(Optimizer):
    title, network_rate = "SGD", 0.1
    formula = ("theta1 = theta - lr * g",)

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        return (theta - lr * g,)

    def stability_gain(self) -> float:
        return 1.0


@dataclass(frozen=True)
class Momentum(Optimizer):
    momentum: float = 0.9

    title, network_rate, memory = "Momentum", 0.05, ("v",)
    formula: ClassVar[tuple[str, ...]] = (_VELOCITY, "theta1 = theta + v1")
    shrinkage_formula = "tau1 = momentum * tau + lr * strength"

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        (v,) = memory
        v = self.momentum * v - lr * g
        return theta + v, v

    def shrinkage(self, strength: Array, lr: Any, count: int, tau: Any, *memory: Any) -> Array:
        return self.momentum * tau + lr * strength

    def stability_gain(self) -> float:
        return 1 + self.momentum


@dataclass(frozen=True)
class Nesterov(Momentum):
    """The gradient is taken where the parameters are, not ahead of them."""

    title = "Nesterov"
    formula = (_VELOCITY, "theta1 = theta + momentum * v1 - lr * g")

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        (v,), push = memory, lr * g
        v = self.momentum * v - push
        return theta + self.momentum * v - push, v

    def stability_gain(self) -> float:
        return (1 + self.momentum) / (1 + 2 * self.momentum)


@dataclass(frozen=True)
class Adagrad(Optimizer):
    initial_accumulator_value: float = 0.1
    epsilon: float = 1e-7

    title, rates_to_arrive, network_rate, memory = "Adagrad", 5, 0.1, ("s",)
    formula = ("s1 = s + g**2", _OVER_ROOT)
    shrinkage_formula = _SHRINKAGE_OVER_ROOT

    def first_memory(self) -> tuple[float, ...]:
        return (self.initial_accumulator_value,)

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        (s,) = memory
        s = s + g * g
        return theta - lr * g / np.sqrt(s + self.epsilon), s

    def shrinkage(self, strength: Array, lr: Any, count: int, tau: Any, *memory: Any) -> Array:
        (s,) = memory
        return lr * strength / np.sqrt(s + self.epsilon)


@dataclass(frozen=True)
class RMSprop(Optimizer):
    rho: float = 0.9
    epsilon: float = 1e-7

    title, rates_to_arrive, memory = "RMSprop", 80, ("s",)
    formula = (_MEAN_SQUARE, _OVER_ROOT)
    shrinkage_formula = _SHRINKAGE_OVER_ROOT

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        (s,) = memory
        s = self.rho * s + (1 - self.rho) * g * g
        return theta - lr * g / np.sqrt(s + self.epsilon), s

    def shrinkage(self, strength: Array, lr: Any, count: int, tau: Any, *memory: Any) -> Array:
        (s,) = memory
        return lr * strength / np.sqrt(s + self.epsilon)


@dataclass(frozen=True)
class Adadelta(Optimizer):
    rho: float = 0.95
    epsilon: float = 1e-7

    title, rates_to_arrive, network_rate, memory = "Adadelta", 0.3, 1.0, ("s", "d", "u")
    formula = (
        _MEAN_SQUARE,
        "d1 = g * (sqrt(u + epsilon) / sqrt(s1 + epsilon))",
        "u1 = rho * u + rho_rest * d1**2",
        "theta1 = theta - lr * d1",
    )
    # Beside a proximal step the gradient never falls to 0, so u would grow until the steps were unstable.
    takes_proximal_steps = False

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        s, _, u = memory
        s = self.rho * s + (1 - self.rho) * g * g
        d = g * np.sqrt(u + self.epsilon) / np.sqrt(s + self.epsilon)
        u = self.rho * u + (1 - self.rho) * d * d
        return theta - lr * d, s, d, u


@dataclass(frozen=True)
class Adam(Optimizer):
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-7

    title, rates_to_arrive, memory = "Adam", 25, ("m", "s")
    formula = (
        "m1 = beta_1 * m + beta_1_rest * g",
        "s1 = beta_2 * s + beta_2_rest * g**2",
        "theta1 = theta - alpha * (m1 / (sqrt(s1) + epsilon))",
    )
    rate_formula = "alpha = lr * (sqrt(1 - beta_2**t) / (1 - beta_1**t))"
    shrinkage_formula = "tau1 = alpha * ((1 - beta_1**t) * strength / (sqrt(s1) + epsilon))"

    def effective_rate(self, lr: Array, count: Array) -> Array:
        # Keras raises the betas in single precision, which moves the first steps by a few millionths.
        beta_1, beta_2 = float(np.float32(self.beta_1)), float(np.float32(self.beta_2))
        return lr * np.sqrt(1 - beta_2**count) / (1 - beta_1**count)

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        m, s = memory
        m = self.beta_1 * m + (1 - self.beta_1) * g
        s = self.beta_2 * s + (1 - self.beta_2) * g * g
        return theta - lr * m / (np.sqrt(s) + self.epsilon), m, s

    def shrinkage(self, strength: Array, lr: Any, count: int, tau: Any, *memory: Any) -> Array:
        _, s = memory
        return lr * (1 - self.beta_1**count) * strength / (np.sqrt(s) + self.epsilon)


@dataclass(frozen=True)
class AdamW(Adam):
    weight_decay: float = 0.004

    title = "AdamW"


OPTIMIZERS: dict[str, type[Optimizer]] = {
    "sgd": SGD,
    "momentum": Momentum,
    "nesterov": Nesterov,
    "adagrad": Adagrad,
    "rmsprop": RMSprop,
    "adadelta": Adadelta,
    "adam": Adam,
    "adamw": AdamW,
}
_LEAVE_THE_PATH_ALONE = ("nesterov", "use_ema", "ema_momentum", "jit_compile", "is_legacy_optimizer")


def name_in_keras(class_name: str, config: Mapping[str, Any]) -> str:
    """An entry of `OPTIMIZERS`, or else the class's own name. Keras has one class for the first three."""
    if class_name == "SGD" and config.get("momentum"):
        return "nesterov" if config.get("nesterov") else "momentum"
    return class_name.lower() if class_name.lower() in OPTIMIZERS else class_name


def optimizer_for(name: str, config: Mapping[str, float]) -> Optimizer | None:
    """None for one that is not in the table, or that uses an option which is not, such as clipping."""
    kind = OPTIMIZERS.get(name.lower())
    if kind is None:
        return None
    own = {field.name for field in fields(kind)}
    if any(value and option not in own and option not in _LEAVE_THE_PATH_ALONE for option, value in config.items()):
        return None
    return kind(**{option: value for option, value in config.items() if option in own})
