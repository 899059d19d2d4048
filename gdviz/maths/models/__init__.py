"""Prediction and loss formulas in NumPy, test functions, and optimizers' update rules."""

from collections.abc import Callable

from gdviz.base.errors import GdvizError, choose
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import Exponential, Linear, Logistic, Polynomial
from gdviz.maths.models.network import Network

MODELS: dict[str, Callable[[str], Model]] = {
    "linear": Linear.parse,
    "poly": Polynomial.parse,
    "exponential": Exponential.parse,
    "logistic": Logistic.parse,
    "mlp": Network.parse,
}


def parse_model(spec: str) -> Model:
    """Read a model's name and its argument, such as `linear`, `poly:3` or `mlp:8,8`."""
    name, _, argument = str(spec).partition(":")
    parse = choose("model", name, MODELS)
    try:
        return parse(argument.strip())
    except ValueError as error:
        raise GdvizError(f"Cannot read the model {spec!r}: {error}.") from error
