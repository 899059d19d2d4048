"""The points to draw for a Keras model: the user's own, where they are shown to be what it trains on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.data import Data, Scaling, make_data
from gdviz.identify.scalings import stated_scaling
from gdviz.record.keras_sets import Examples, as_examples
from gdviz.record.matching import match

_MOST_DATA_VALUES = 20_000_000
NOT_MATCHED = (
    "model.fit has other data than the recorder, even after a shift and a scale, so no points or fit are drawn. "
    "The cost is that of what fit trains on. To see the fit, give the recorder the same x and y."
)
_NOT_DRAWABLE = "The data is too large, or has several targets, so the run keeps the costs and the landscape only."


@dataclass(frozen=True)
class Points:
    train: Examples
    test: Examples | None
    data: Data | None = None
    """In the user's own units."""
    scaling: Scaling | None = None
    note: str | None = None


def find_points(
    given: tuple[Any, Any], trained: Examples | None, validation: Examples | None, options: dict[str, Any]
) -> Points:
    """`options` are the recorder's. Without `trained`, the given points are taken on trust until they are checked."""
    ours, test = as_examples(*given), None if options.get("test") is None else as_examples(*options["test"])
    if not (_drawable(ours) and (trained is None or _drawable(trained))):
        return Points(trained or ours, test or validation, note=_NOT_DRAWABLE)
    data = make_data(given, options.get("test"), options.get("x"), options.get("y"))
    scaling = stated_scaling(options.get("scale"), data)
    if trained is None:
        trained = _scaled(ours, scaling)
    elif found := match(data, make_data(trained[:2]), scaling):
        rows, scaling = found
        data = replace(data, x=data.x[rows], y=data.y[rows])
    else:
        return Points(trained, validation, note=NOT_MATCHED)
    if test is not None:
        return Points(trained, _scaled(test, scaling), data, scaling)
    if validation is not None:
        seen, back = make_data(validation[:2]), scaling or Scaling.none(data.features)
        # Rounding keeps class labels what they were.
        data = replace(data, test_x=seen.x * back.x_scale + back.x_shift, test_y=_nearest(back.y_out(seen.y), data))
    return Points(trained, validation, data, scaling)


def _nearest(y: Array, data: Data) -> Array:
    whole = (data.y == data.y.round()).all() and np.allclose(y, y.round(), rtol=0, atol=1e-4)
    return y.round() if whole else y


def _scaled(examples: Examples, scaling: Scaling | None) -> Examples:
    if scaling is None:
        return examples
    x = scaling.x_in(examples.x.reshape(len(examples.x), -1)).reshape(examples.x.shape)
    return Examples(x, scaling.y_in(examples.y))


def _drawable(examples: Examples) -> bool:
    x, y, _ = examples
    one_hot = np.isin(y, (0, 1)).all() and y.sum() == len(y)
    return x.size <= _MOST_DATA_VALUES and (y.size == len(y) or bool(one_hot))
