"""The rules of calculus for a formula's operations, on numbers that carry their slope with them."""

import math
from collections.abc import Callable

Sloped = tuple[float, float]
"""A value, and its derivative by one variable. Outside an operation's domain, the math module raises."""


def _chained(function: Callable[[float], float], derivative: Callable[[float], float]) -> Callable[[Sloped], Sloped]:
    return lambda a: (function(a[0]), derivative(a[0]) * a[1] if a[1] else 0.0)


def _power(base: Sloped, exponent: Sloped) -> Sloped:
    value, slope = math.pow(base[0], exponent[0]), 0.0
    # A part that does not change is left out, since a negative base has no log.
    if base[1] and exponent[0]:
        slope += exponent[0] * math.pow(base[0], exponent[0] - 1) * base[1]
    if exponent[1] and value:
        slope += value * math.log(base[0]) * exponent[1]
    return value, slope


RULES: dict[str, Callable[..., Sloped]] = {
    "add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "subtract": lambda a, b: (a[0] - b[0], a[1] - b[1]),
    "multiply": lambda a, b: (a[0] * b[0], a[1] * b[0] + a[0] * b[1]),
    "divide": lambda a, b: (a[0] / b[0], (a[1] - a[0] / b[0] * b[1]) / b[0]),
    "power": _power,
    "negative": lambda a: (-a[0], -a[1]),
    "positive": lambda a: a,
    "sin": _chained(math.sin, math.cos),
    "cos": _chained(math.cos, lambda x: -math.sin(x)),
    "tan": _chained(math.tan, lambda x: 1 + math.tan(x) ** 2),
    "tanh": _chained(math.tanh, lambda x: 1 - math.tanh(x) ** 2),
    "sinh": _chained(math.sinh, math.cosh),
    "cosh": _chained(math.cosh, math.sinh),
    "atan": _chained(math.atan, lambda x: 1 / (1 + x * x)),
    "exp": _chained(math.exp, math.exp),
    "log": _chained(math.log, lambda x: 1 / x),
    "sqrt": _chained(math.sqrt, lambda x: 0.5 / math.sqrt(x)),
    "abs": _chained(abs, lambda x: math.copysign(1, x) if x else 0.0),
}
"""Under NumPy's names."""
