"""What recording and the built-in trainer cost.

Usage: training.py by-hand | recorder | session | trainer. Prints the seconds, without TensorFlow's import.
"""

import sys
import time
from pathlib import Path

import keras  # noqa: F401
import tensorflow as tf

import gdviz

import scenes

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
from seventeen_points import TRAIN

STEPS = 3000


def python_loop(record):
    x, y = (tf.constant(values, tf.float32) for values in scenes.points())
    W, b = tf.Variable(-1.0), tf.Variable(-2.0)

    def cost():
        return tf.reduce_mean((W * x + b - y) ** 2)

    @tf.function
    def train_step():
        with tf.GradientTape() as tape:
            value = cost()
        for variable, gradient in zip([W, b], tape.gradient(value, [W, b]), strict=True):
            variable.assign_sub(0.01 * gradient)

    train_step()
    recorder = gdviz.Recorder
    began = time.perf_counter()
    if record:
        rec = recorder({"W": W, "b": b}, cost=cost, data=(x, y))
        for _ in rec.track(range(STEPS)):
            train_step()
        _ = rec.run
    else:
        history = []
        for _ in range(STEPS):
            train_step()
            history.append((W.numpy(), b.numpy(), cost().numpy()))
    return time.perf_counter() - began


def session_loop():
    began, v1 = time.perf_counter(), tf.compat.v1
    with tf.Graph().as_default():
        X, Y = v1.placeholder(tf.float32), v1.placeholder(tf.float32)
        W, b = tf.Variable([0.1]), tf.Variable([1.2])
        step = v1.train.GradientDescentOptimizer(0.001).minimize(tf.reduce_sum((W * X + b - Y) ** 2))
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            for _ in range(1000):
                for x, y in TRAIN.T:
                    session.run(step, {X: x, Y: y})
    return time.perf_counter() - began


def trainer():
    fit = gdviz.fit
    began = time.perf_counter()
    fit(*TRAIN, scale="none", lr=0.001, batch_size=1, epochs=1000, init=(0.1, 1.2))
    return time.perf_counter() - began


if __name__ == "__main__":
    jobs = {
        "by-hand": lambda: python_loop(False),
        "recorder": lambda: python_loop(True),
        "session": session_loop,
        "trainer": trainer,
    }
    print(jobs[sys.argv[1]]())
