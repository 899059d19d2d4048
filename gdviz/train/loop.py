"""The built-in training loop: a Keras optimizer on one flat variable, compiled by XLA and run in stretches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gdviz.base.arrays import Array
from gdviz.base.messages import progress
from gdviz.maths.formula import parse_formula
from gdviz.maths.functions import Function
from gdviz.maths.losses import Loss
from gdviz.maths.objective import Objective
from gdviz.run.parts import Updates
from gdviz.train.stopping import Stop

Gradient = Callable[[Any, Any], Any]
"""From a theta and the rows of a batch (or None for all of them), the gradient."""


@dataclass(frozen=True)
class Job:
    gradient: Gradient
    cost: Callable[[Array], Array]
    start: Array
    optimizer: Any
    updates: int
    """At most this many."""
    stop: Stop | None
    stretch: int = 2048
    every: int = 1
    batches: Iterator[Array] | None = None
    """Yields the rows of `stretch` batches at a time."""
    batch: int = 0
    xla: bool = True


def train(job: Job) -> tuple[Array, Array, Array, Updates | None]:
    """The steps, thetas and costs of the snapshots, and the updates between them if none was skipped."""
    advance = _compile(job)
    steps, thetas, costs, gradients, rates, batches = (
        [np.zeros(1, int)],
        [job.start[None]],
        [job.cost(job.start[None])],
        [],
        [],
        [],
    )
    done, end, next_check = 0, None, 0.0
    with progress(None if job.stop else job.updates, "Training", " steps") as bar:
        while done < job.updates and end is None:
            count = min(job.stretch, job.updates - done)
            rows = None if job.batches is None else next(job.batches)
            trace = advance(tf.constant(count), rows).numpy()[:count]
            numbers = np.arange(done + 1, done + count + 1)
            kept, size = (numbers % job.every == 0) | (numbers == job.updates), len(job.start)
            steps.append(numbers[kept])
            thetas.append(trace[kept, :size])
            costs.append(job.cost(thetas[-1]))
            if job.every == 1:
                gradients.append(trace[:, size:-1])
                rates.append(trace[:, -1])
                batches += [] if rows is None or rows.shape[1] * job.updates > 20_000_000 else [rows[:count]]
            done += count
            bar.update(count)
            if job.stop is not None and (done >= next_check or done == job.updates):
                end, next_check = job.stop(np.concatenate(thetas), np.concatenate(costs)), done * 1.25
    step, theta, cost = (np.concatenate(parts)[:end] for parts in (steps, thetas, costs))
    between = [np.concatenate(parts)[: len(step) - 1] for parts in (gradients, rates, batches) if parts]
    return step, theta, cost, Updates(*between) if between else None


def _compile(job: Job) -> Any:
    theta, optimizer = keras.Variable(job.start, dtype="float64", name="theta"), job.optimizer
    optimizer.build([theta])

    def advance(count: Any, rows: Any) -> Any:
        def update(index: Any, trace: Any) -> tuple[Any, Any]:
            gradient = job.gradient(tf.convert_to_tensor(theta), None if rows is None else rows[index])
            rate = tf.cast(tf.convert_to_tensor(optimizer.learning_rate), tf.float64)
            optimizer.apply([gradient], [theta])
            return index + 1, trace.write(index, tf.concat([tf.convert_to_tensor(theta), gradient, [rate]], 0))

        trace = tf.TensorArray(tf.float64, job.stretch, element_shape=[2 * len(job.start) + 1])
        return tf.while_loop(lambda index, _: index < count, update, (0, trace), parallel_iterations=1)[1].stack()

    rows = None if job.batches is None else tf.TensorSpec([job.stretch, job.batch], tf.int32)
    compiled = tf.function(advance, autograph=False, jit_compile=job.xla)
    return compiled.get_concrete_function(tf.TensorSpec([], tf.int32), rows)


def _taped(cost: Callable[[Any, Any], Any]) -> Gradient:
    def gradient(theta: Any, rows: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(theta)
            value = cost(theta, rows)
        return tape.gradient(value, theta, unconnected_gradients=tf.UnconnectedGradients.ZERO)

    return gradient


def model_gradient(objective: Objective) -> Gradient:
    # Variables, since XLA would try to fold large constants while compiling.
    inputs, targets = (tf.Variable(values, trainable=False) for values in (objective.inputs, objective.targets))

    def cost(theta: Any, rows: Any) -> Any:
        if rows is None:
            return tf.reduce_mean(_losses(objective.loss, objective.model.output(theta[None], inputs, tf)[0], targets))
        real, rows = tf.cast(rows >= 0, tf.float64), tf.maximum(rows, 0)
        output = objective.model.output(theta[None], tf.gather(inputs, rows), tf)[0]
        return tf.reduce_sum(real * _losses(objective.loss, output, tf.gather(targets, rows))) / tf.reduce_sum(real)

    return _taped(cost)


def _losses(loss: Loss, output: Any, targets: Any) -> Any:
    if output.shape[-1] > 1:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(tf.cast(targets, tf.int32), output)
    if loss.kind == "logistic":
        return tf.nn.softplus(output[:, 0] * (1 - 2 * targets))
    gap = output[:, 0] - targets
    if loss.kind == "huber":
        delta = tf.constant(loss.delta, tf.float64)
        return tf.where(tf.abs(gap) <= delta, gap * gap / 2, delta * (tf.abs(gap) - delta / 2))
    return gap * gap if loss.kind == "squared" else tf.abs(gap)


def formula_gradient(function: Function) -> Gradient:
    formula = parse_formula(function.formula)
    return _taped(lambda theta, _: formula(tf.unstack(theta), tf.math, lambda value: tf.constant(value, tf.float64)))


def python_gradient(gradient: Callable[[Array], Array]) -> Gradient:
    """For a function written in Python or NumPy, which TensorFlow cannot differentiate. Not under XLA."""
    return lambda theta, _: tf.ensure_shape(tf.numpy_function(gradient, [theta], tf.float64), theta.shape)
