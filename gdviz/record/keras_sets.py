"""The data that a running `model.fit` trains and validates on."""

import inspect
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from gdviz.base.arrays import Array, require, to_array, to_numbers
from gdviz.base.errors import GdvizError
from gdviz.base.messages import warn
from gdviz.record.surroundings import Surroundings

_MOST_VALUES_READ = 50_000_000
"""Of a Dataset, which may be far larger than memory."""


class Examples(NamedTuple):
    """As the model sees them."""

    x: Array
    y: Array
    weights: Array | None = None


def arguments_of_fit(model: Any) -> dict[str, Any]:
    """Keras tells a callback nothing of the data or the weights, so read them from the running `fit`."""
    frame = inspect.currentframe()
    while frame is not None:
        found = frame.f_locals if frame.f_code.co_name == "fit" else {}
        if found.get("self") is model and "validation_data" in found:
            return dict(found)
        frame = frame.f_back
    return {}


def training_set(fit: dict[str, Any]) -> Examples | None:
    """None where reading it would use it up, as with a generator. Keras has already taken out a validation split."""
    if fit.get("y") is None:
        return _from_batches(fit.get("x"), fit.get("steps_per_epoch"))
    return _from_arrays(fit["x"], fit["y"], fit.get("sample_weight"))


def validation_set(fit: dict[str, Any]) -> Examples | None:
    data = fit.get("validation_data")
    return _from_arrays(*data) if isinstance(data, tuple | list) else _from_batches(data, fit.get("validation_steps"))


def with_class_weights(examples: Examples, fit: dict[str, Any]) -> Examples:
    if not fit.get("class_weight"):
        return examples
    labels = examples.y.reshape(len(examples.y), -1)
    labels = labels.argmax(axis=1) if labels.shape[1] > 1 else labels[:, 0].round().astype(int)
    return examples._replace(weights=np.array([fit["class_weight"].get(label, 1.0) for label in labels.tolist()]))


def as_examples(x: Any, y: Any, weights: Any = None) -> Examples:
    try:
        inputs, targets = to_numbers(x, "x"), to_numbers(y, "y")
    except GdvizError as error:
        raise GdvizError(f"KerasRecorder takes x and y as arrays. {error}") from error
    require(inputs.ndim and inputs.shape[:1] == targets.shape[:1], "KerasRecorder needs one y for each row of x.")
    inputs = inputs[:, None] if inputs.ndim == 1 else inputs
    return Examples(inputs, targets, None if weights is None else to_array(weights))


def _from_arrays(x: Any, y: Any = None, weights: Any = None) -> Examples | None:
    """None for a model with several inputs or outputs."""
    return as_examples(x, y, weights) if hasattr(x, "shape") and hasattr(y, "shape") else None


def _from_batches(source: Any, steps: int | None) -> Examples | None:
    if isinstance(source, tf.data.Dataset):
        endless = source.cardinality() == tf.data.INFINITE_CARDINALITY
        batches = _copy_of(source).take(steps) if endless and steps else _copy_of(source)
    elif isinstance(source, keras.utils.PyDataset):
        batches = (source[index] for index in range(source.num_batches or steps or 0))
    else:
        return None
    parts: list[Examples] = []
    size = 0
    with Surroundings([source], [], [], eager=False).undisturbed():
        for batch in batches:
            part = _from_arrays(*batch) if isinstance(batch, tuple | list) else None
            if part is None or (parts and part.x.shape[1:] != parts[0].x.shape[1:]):
                return None
            parts.append(part)
            size += part.x.size
            if size > _MOST_VALUES_READ:
                warn(f"The recorded cost is that of the first {sum(len(part.y) for part in parts):,} rows.")
                break
    if not parts:
        return None
    return as_examples(*(np.concatenate(column) for column in zip(*parts, strict=True) if column[0] is not None))


def _copy_of(dataset: Any) -> Any:
    """Each pass over a Dataset moves its shuffle on, which would change the training. A copy has seeds of its own."""
    variant = tf.data.experimental.to_variant(dataset)
    graph = tf.compat.v1.GraphDef.FromString(tf.raw_ops.DatasetToGraphV2(input_dataset=variant).numpy())
    for node in graph.node:
        if node.op == "ShuffleDatasetV3":
            # Its last input is the original's seed generator. The first version of the op makes its own.
            node.op = "ShuffleDataset"
            del node.input[-1]
    copy = tf.raw_ops.DatasetFromGraph(graph_def=graph.SerializeToString())
    return tf.data.experimental.from_variant(copy, dataset.element_spec)
