"""A user's own Keras schedule, or an optimizer that gdviz has no rule for. Whoever has one has loaded TensorFlow."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from gdviz.base.arrays import Array
from gdviz.maths.optimizers import Optimizer, Step


def rates_from(schedule: Any) -> Callable[[Array], Array]:
    """The rate at each of some updates, counted from 0."""

    def at(update: Any) -> Any:
        # Keras also takes a plain function, which it calls with nothing.
        return tf.cast(schedule(update) if hasattr(schedule, "get_config") else schedule(), tf.float64)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64)], autograph=False)
    def rates(updates: Any) -> Any:
        return tf.vectorized_map(at, updates, warn=False)

    return lambda updates: rates(updates).numpy()


def schedule_in(optimizer: Any) -> Any:
    return tf.keras.optimizers.schedules.deserialize(
        optimizer.get_config()["learning_rate"],
        custom_objects={type(optimizer._learning_rate).__name__: type(optimizer._learning_rate)},
    )


class Borrowed(Optimizer):
    """Steps with a copy of a Keras optimizer, so that the user's own keeps its state and can be used again."""

    title, formula = "", ()
    _update: Any

    def __init__(self, optimizer: Any, size: int) -> None:
        super().__init__()
        copy = type(optimizer).from_config(optimizer.get_config() | {"learning_rate": 1.0})
        variable = tf.Variable(np.zeros(size))
        copy.build([variable])

        def update(values: Any) -> Any:
            variable.assign(values[:size])
            copy.learning_rate.assign(tf.cast(values[-1], copy.learning_rate.dtype))
            copy.apply_gradients([(values[size:-1], variable)])
            return variable.read_value()

        compiled = tf.function(update, autograph=False).get_concrete_function(tf.TensorSpec([2 * size + 1], tf.float64))
        object.__setattr__(self, "_update", compiled)

    def step(self, theta: Array, g: Array, lr: Any, *memory: Any) -> Step:
        return (self._update(tf.constant(np.concatenate([theta, g, [lr]]))).numpy(),)
