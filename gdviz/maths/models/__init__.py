"""Prediction formulas."""

from gdviz.base.errors import GdvizError, choose
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import Exponential, Linear, Logistic, Polynomial
from gdviz.maths.models.network import Network
from gdviz.maths.models.softmax import Softmax

MODELS: dict[str, type[Model]] = {
    "linear": Linear,
    "poly": Polynomial,
    "exponential": Exponential,
    "logistic": Logistic,
    "softmax": Softmax,
    "mlp": Network,
}


def parse_model(spec: str) -> Model:
    """Read a model's name and its argument, such as `linear`, `poly:3` or `mlp:8,8`."""
    name, _, argument = str(spec).partition(":")
    kind = choose("model", name, MODELS)
    try:
        return kind.parse(argument.strip())
    except ValueError as error:
        raise GdvizError(f"Cannot read the model {spec!r}: {error}.") from error
