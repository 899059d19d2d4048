"""Optimizers' update rules as Keras runs them, which is not always as textbooks print them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array

Config = Mapping[str, float]
Terms = dict[str, Array | float]


@dataclass(frozen=True)
class Rule:
    lines: tuple[str, ...]
    """Each field is a term. `name` is the parameter's name; a term ending in 1 is the value after the update."""
    work: Callable[[Array, Array, Array, Config], Terms]
    """From parameters, gradients and rates at each update, the other terms. `theta1` is the new parameter."""

    def with_decay(self) -> "Rule":
        """Every Keras optimizer takes a weight decay, which shrinks the parameter before the rule moves it."""

        def work(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
            kept = 1 - lr * config["weight_decay"]
            return self.work(theta * kept, g, lr, config) | {"kept": kept}

        return Rule(tuple(line.replace("← {theta}", "← {kept} × {theta}") for line in self.lines), work)


def _running(decay: float, added: Array, start: float = 0.0) -> tuple[Array, Array]:
    """new = decay × old + added, at each update: the old values and the new."""
    from scipy.signal import lfilter

    first = np.full((1, added.shape[1]), start)
    new = lfilter([1.0], [1.0, -decay], added, axis=0, zi=decay * first)[0]
    return np.vstack([first, new[:-1]]), new


def _sgd(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    return {"theta1": theta - lr * g}


def _momentum(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    beta = config.get("momentum", 0.0)
    v, v1 = _running(beta, -lr * g)
    return {"beta": beta, "v": v, "v1": v1, "theta1": theta + v1}


def _nesterov(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    terms = _momentum(theta, g, lr, config)
    return terms | {"theta1": theta + terms["beta"] * terms["v1"] - lr * g}


def _adagrad(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    s, s1 = _running(1.0, g * g, config.get("initial_accumulator_value", 0.1))
    return {"s": s, "s1": s1, "theta1": theta - lr * g / np.sqrt(s1 + config.get("epsilon", 1e-7))}


def _rmsprop(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    rho = config.get("rho", 0.9)
    s, s1 = _running(rho, (1 - rho) * g * g)
    new = theta - lr * g / np.sqrt(s1 + config.get("epsilon", 1e-7))
    return {"rho": rho, "rho_rest": 1 - rho, "s": s, "s1": s1, "theta1": new}


def _adam(theta: Array, g: Array, lr: Array, config: Config) -> Terms:
    beta, rho = config.get("beta_1", 0.9), config.get("beta_2", 0.999)
    (m, m1), (s, s1) = _running(beta, (1 - beta) * g), _running(rho, (1 - rho) * g * g)
    count = np.arange(1, len(g) + 1)[:, None]
    alpha = lr * np.sqrt(1 - rho**count) / (1 - beta**count)
    new = theta - alpha * m1 / (np.sqrt(s1) + config.get("epsilon", 1e-7))
    constants = {"beta": beta, "beta_rest": 1 - beta, "rho": rho, "rho_rest": 1 - rho}
    return constants | {"m": m, "m1": m1, "s": s, "s1": s1, "alpha": alpha, "theta1": new}


_VELOCITY = "v ← {beta} × {v} − {lr} × {g} = {v1}"
_MEAN = "m ← {beta} × {m} + {beta_rest} × {g} = {m1}"
_MEAN_SQUARE = "s ← {rho} × {s} + {rho_rest} × {g}² = {s1}"
_OVER_ROOT = "{name} ← {theta} − {lr} × {g} / √({s1} + ε) = {theta1}"
_ADAM = Rule((_MEAN, _MEAN_SQUARE, "{name} ← {theta} − {alpha} × {m1} / (√{s1} + ε) = {theta1}"), _adam)

RULES = {
    "sgd": Rule(("{name} ← {theta} − {lr} × {g} = {theta1}",), _sgd),
    "momentum": Rule((_VELOCITY, "{name} ← {theta} + {v1} = {theta1}"), _momentum),
    "nesterov": Rule((_VELOCITY, "{name} ← {theta} + {beta} × {v1} − {lr} × {g} = {theta1}"), _nesterov),
    "adagrad": Rule(("s ← {s} + {g}² = {s1}", _OVER_ROOT), _adagrad),
    "rmsprop": Rule((_MEAN_SQUARE, _OVER_ROOT), _rmsprop),
    "adam": _ADAM,
    "adamw": _ADAM,
}

NAMES = {
    "sgd": "SGD",
    "momentum": "Momentum",
    "nesterov": "Nesterov",
    "adagrad": "Adagrad",
    "rmsprop": "RMSprop",
    "adam": "Adam",
    "adamw": "AdamW",
}
