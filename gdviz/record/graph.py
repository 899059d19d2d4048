"""Recording and sampling inside `tf.function`, with or without XLA."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import tensorflow as tf

from gdviz.base.arrays import Array
from gdviz.record.graph_work import work_of


class GraphBuffer:
    """Snapshots in a variable of fixed size, which thins itself evenly when it is full.

    Snapshot k goes to row k modulo an odd capacity. Once only multiples of a power of two are kept, each lands
    on a row whose snapshot is no longer one, so nothing is ever moved. One more row holds the latest snapshot.
    """

    def __init__(self, shapes: list[tuple[int, ...]], capacity: int) -> None:
        self._shapes, self._capacity = shapes, capacity | 1
        width = 2 + sum(int(np.prod(shape)) for shape in shapes)
        with tf.init_scope():
            self._rows = tf.Variable(tf.zeros((self._capacity + 1, width), tf.float64), trainable=False)
            self._counters = tf.Variable([0, 1], dtype=tf.int64, trainable=False)

    @tf.autograph.experimental.do_not_convert
    def add(self, values: list[Any], step: Any, every: int) -> None:
        calls, stride = tf.unstack(self._counters.read_value())
        index = calls // every
        stride = tf.where(index >= stride * self._capacity, stride * 2, stride)
        kept = calls % (stride * every) == 0
        step = np.nan if step is None else step
        flat = [tf.reshape(tf.cast(tf.convert_to_tensor(value), tf.float64), [-1]) for value in (calls, step, *values)]
        row = tf.where(kept, index % self._capacity, tf.constant(self._capacity, tf.int64))
        self._rows.scatter_nd_update([[row]], [tf.concat(flat, 0)])
        self._counters.assign(tf.stack([calls + 1, stride]))

    def drain(self, every: int) -> tuple[Array, Array, list[Array], int]:
        """Empty the buffer: each snapshot's call number, its step or NaN, its values, and the thinning."""
        calls, stride = self._counters.numpy()
        if not calls:
            return np.empty(0), np.empty(0), [], 1
        wanted = np.arange(0, calls, stride * every)
        places = wanted // every % self._capacity
        if wanted[-1] != calls - 1:
            places = np.append(places, self._capacity)
        rows = self._rows.numpy()[places]
        self._counters.assign([0, 1])
        parts = np.split(rows[:, 2:], np.cumsum([int(np.prod(shape)) for shape in self._shapes])[:-1], axis=1)
        values = [part.reshape(-1, *shape) for part, shape in zip(parts, self._shapes, strict=True)]
        return rows[:, 0], rows[:, 1], values, int(stride)


def outside_the_graph(action: Callable[[], Any]) -> None:
    """Run eagerly while a `tf.function` is being traced. An action that needs the graph's own tensors is skipped."""
    with tf.init_scope(), suppress(TypeError):
        action()


@contextmanager
def compiled_costs(
    variables: list[Any], cost: Callable[[], Any], one_by_one: Callable[[Array], Array]
) -> Iterator[tuple[Callable[[Array], Array], float | None]]:
    """The cost at many thetas in one call, and the work for each, where a graph shows it.

    A cost that cannot be traced, or that traces wrongly, runs eagerly.
    """
    sizes = [int(np.prod(variable.shape)) for variable in variables]

    def at(theta: Any) -> Any:
        for variable, part in zip(variables, tf.split(theta, sizes), strict=True):
            variable.assign(tf.cast(tf.reshape(part, variable.shape), variable.dtype))
        return tf.cast(tf.reshape(cost(), []), tf.float64)

    try:
        one = tf.function(at, autograph=False).get_concrete_function(tf.TensorSpec([sum(sizes)], tf.float64))
        work = work_of(one)
        many = tf.function(lambda thetas: tf.map_fn(one, thetas, parallel_iterations=1), autograph=False)
        traced = many.get_concrete_function(tf.TensorSpec([None, sum(sizes)], tf.float64))
    except Exception:
        # The cost is the user's code, and may use .numpy(), Python branches or anything else that needs values.
        yield one_by_one, None
        return
    touched = [(variable, variable.numpy()) for variable in traced.variables]
    try:
        here = np.concatenate([np.ravel(variable.numpy()) for variable in variables]).astype(float)
        trial = np.array([here * 1.25 + 0.01, here])
        agrees = np.allclose(traced(trial).numpy(), one_by_one(trial), rtol=1e-3, equal_nan=True)
        if agrees:
            yield (lambda thetas: traced(thetas).numpy()), work
        else:
            yield one_by_one, None
    finally:
        for variable, value in touched:
            variable.assign(value)
