"""Seventeen points in a TensorFlow 1 Session, per sample. The data is from Aymeric Damien's TensorFlow-Examples."""

import numpy as np
import tensorflow as tf

import gdviz

# fmt: off
TRAIN = np.array([
    [3.3, 4.4, 5.5, 6.71, 6.93, 4.168, 9.779, 6.182, 7.59, 2.167, 7.042, 10.791, 5.313, 7.997, 5.654, 9.27, 3.1],
    [1.7, 2.76, 2.09, 3.19, 1.694, 1.573, 3.366, 2.596, 2.53, 1.221, 2.827, 3.465, 1.65, 2.904, 2.42, 2.94, 1.3],
])
TEST = np.array([
    [6.83, 4.668, 8.9, 7.91, 5.7, 8.7, 3.1, 2.1],
    [1.84, 2.273, 3.2, 2.831, 2.92, 3.24, 1.35, 1.03],
])
# fmt: on


def train():
    v1, (x, y) = tf.compat.v1, TRAIN
    with tf.Graph().as_default():
        X, Y = v1.placeholder(tf.float32), v1.placeholder(tf.float32)
        W, b = tf.Variable([0.1]), tf.Variable([1.2])
        cost = tf.reduce_sum((W * X + b - Y) ** 2)
        step = v1.train.GradientDescentOptimizer(0.001).minimize(cost)
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            rec = gdviz.Recorder(
                {"W": W, "b": b},
                cost=cost,
                session=session,
                feed={X: x, Y: y},
                data=(x, y),
                test=tuple(TEST),
                unit="epoch",
            )
            for _ in rec.track(range(1000)):
                for one_x, one_y in zip(x, y, strict=True):
                    session.run(step, {X: one_x, Y: one_y})
    return rec.run


def scene():
    return gdviz.animate(train())


if __name__ == "__main__":
    scene().save("seventeen_points.gif")
