"""Cinema attendance, on generated data: per sample, left by `break`, with every 20th epoch's line fading."""

import numpy as np
import tensorflow as tf

import gdviz


def train():
    random = np.random.default_rng(7)
    season = np.linspace(0, 1, 52)
    attendance = 2.0 + 1.6 * season + random.normal(0, 0.22, 52)
    x, y = tf.constant(season), tf.constant(attendance)
    W, b = (tf.Variable(start, dtype=tf.float64) for start in (-1.0, 2.0))

    def cost(x, y):
        return tf.reduce_sum((W * x + b - y) ** 2) / (52 - 1)

    @tf.function
    def train_epoch():
        for row in tf.range(52):
            with tf.GradientTape() as tape:
                value = cost(x[row], y[row])
            for variable, gradient in zip([W, b], tape.gradient(value, [W, b]), strict=True):
                variable.assign_sub(0.05 * gradient)

    names = {"x": "share of the year", "y": "visitors (thousands)", "unit": "epoch"}
    rec = gdviz.Recorder({"W": W, "b": b}, cost=lambda: cost(x, y), data=(x, y), **names)
    before = np.inf
    for _ in rec.track(range(1000)):
        train_epoch()
        now = float(cost(x, y))
        if abs(before - now) < 1e-6:
            break
        before = now
    return rec.run


def scene():
    return gdviz.animate(train(), trail=20)


if __name__ == "__main__":
    scene().save("cinema.gif")
