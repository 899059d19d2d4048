"""The data that a running `model.fit` trains and validates on, beside the data that the user wants drawn."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.arrays import Array, require, to_array, to_numbers
from gdviz.data import Scaling, make_data
from gdviz.errors import GdvizError
from gdviz.landscape.explain import stated_scaling
from gdviz.messages import warn

_MOST_DATA_VALUES = 20_000_000


@dataclass(frozen=True)
class Sets:
    train: tuple[Any, ...]
    """x, y and sample weights, as the model sees them."""
    test: tuple[Any, ...] | None
    drawn: dict[str, Any]
    """The recorder's `data`, `test` and `scale`, in the original units."""


def find_sets(model: Any, x: Any, y: Any, test: Any, scale: Any) -> Sets:
    fit = _arguments_of_fit(model)
    trained = (fit["x"], fit["y"]) if hasattr(fit.get("x"), "shape") and hasattr(fit.get("y"), "shape") else None
    if trained and fit.get("validation_split") and len(x) > len(trained[0]):
        # Keras has taken the validation rows from the end.
        x, y = (getattr(part, "iloc", part)[: len(trained[0])] for part in (x, y))
    given = _arrays(x, y)
    validation = fit.get("validation_data") if isinstance(fit.get("validation_data"), tuple | list) else None
    scaling = _scaling(given, trained and _arrays(*trained), scale)
    train = (*_scaled(given, scaling), _weights(fit, given[1]))
    seen: Any
    if test is not None:
        seen = _scaled(_arrays(*test), scaling)
    else:
        seen = validation and (*_arrays(*validation[:2]), *validation[2:])
        test = seen and _unscaled(seen, scaling)
    pairs = scaling and ((scaling.x_shift, scaling.x_scale), (scaling.y_shift, scaling.y_scale))
    drawn = {"data": (x, y), "test": test, "scale": pairs} if _drawable(*given) else {}
    return Sets(train, seen, drawn)


def _arguments_of_fit(model: Any) -> dict[str, Any]:
    """Keras tells a callback nothing of the data or the weights, so read them from the running `fit`."""
    frame = inspect.currentframe()
    while frame is not None:
        found = frame.f_locals if frame.f_code.co_name == "fit" else {}
        if found.get("self") is model and "validation_data" in found:
            return dict(found)
        frame = frame.f_back
    return {}


def _arrays(x: Any, y: Any) -> tuple[Array, Array]:
    try:
        inputs, targets = to_numbers(x, "x"), to_numbers(y, "y")
    except GdvizError as error:
        raise GdvizError(f"KerasRecorder takes x and y as arrays. {error}") from error
    require(inputs.ndim and inputs.shape[:1] == targets.shape[:1], "KerasRecorder needs one y for each row of x.")
    return inputs[:, None] if inputs.ndim == 1 else inputs, targets


def _scaling(given: tuple[Array, Array], trained: tuple[Array, Array] | None, scale: Any) -> Scaling | None:
    """What `fit` was really given outranks what the recorder was told."""
    if trained is not None and [part.size for part in trained] == [part.size for part in given]:
        pairs = [
            (ours.reshape(len(ours), -1), theirs.reshape(len(ours), -1))
            for ours, theirs in zip(given, trained, strict=True)
        ]
        if all(np.allclose(ours, theirs, rtol=1e-5, atol=0) for ours, theirs in pairs):
            return None
        x_map, y_map = (_shift_and_scale(*pair) for pair in pairs)
        if x_map and y_map and len(y_map[0]) == 1:
            return Scaling(*x_map, y_map[0].item(), y_map[1].item())
        if x_map and np.array_equal(*pairs[1]):
            return Scaling(*x_map)
        if scale is None and not np.allclose(np.sort(pairs[0][0], axis=0), np.sort(pairs[0][1], axis=0)):
            warn("model.fit has other data than the recorder. The recorded cost is that of the recorder's data.")
    return None if scale is None else stated_scaling(scale, make_data(given))


def _shift_and_scale(original: Array, scaled: Array) -> tuple[Array, Array] | None:
    if np.allclose(original, scaled, rtol=1e-5, atol=0):
        return np.zeros(original.shape[1]), np.ones(original.shape[1])
    original, scaled = original.astype(float), scaled.astype(float)
    spread = scaled.var(axis=0)
    covariance = ((original - original.mean(axis=0)) * (scaled - scaled.mean(axis=0))).mean(axis=0)
    scale = np.divide(covariance, spread, out=np.ones_like(spread), where=spread > 0)
    shift = original.mean(axis=0) - scale * scaled.mean(axis=0)
    exact = (np.abs(scaled * scale + shift - original) <= 1e-4 * original.std(axis=0) + 1e-6 * np.abs(original)).all()
    return (shift, scale) if exact and scale.all() else None


def _scaled(pair: tuple[Array, Array], scaling: Scaling | None) -> tuple[Array, Array]:
    x, y = pair
    return pair if scaling is None else (scaling.x_in(x.reshape(len(x), -1)).reshape(x.shape), scaling.y_in(y))


def _unscaled(pair: tuple[Array, ...], scaling: Scaling | None) -> tuple[Array, Array]:
    x, y = pair[:2]
    return (x, y) if scaling is None else (x.reshape(len(x), -1) * scaling.x_scale + scaling.x_shift, scaling.y_out(y))


def _weights(fit: dict[str, Any], y: Array) -> Array | None:
    if fit.get("class_weight"):
        labels = y.reshape(len(y), -1)
        labels = labels.argmax(axis=1) if labels.shape[1] > 1 else labels[:, 0].round().astype(int)
        return np.array([fit["class_weight"].get(label, 1.0) for label in labels.tolist()])
    weights = fit.get("sample_weight")
    require(weights is None or len(weights) == len(y), "With sample weights, give the recorder the same rows as fit.")
    return None if weights is None else to_array(weights)


def _drawable(x: Array, y: Array) -> bool:
    several_targets = y.size > len(y) and not (np.isin(y, (0, 1)).all() and y.sum() == len(y))
    if several_targets or x.size > _MOST_DATA_VALUES:
        warn("The data is too large, or has several targets, so the run keeps the costs and the landscape only.")
        return False
    return True
