"""House prices, y = 2x: a `tf.function` step on one house at a time, with the residuals shown."""

import numpy as np
import tensorflow as tf

import gdviz


def train():
    size = np.arange(100.0)
    price = 2 * size
    W, b = (tf.Variable(0.0, dtype=tf.float64) for _ in range(2))

    def cost(x, y):
        return tf.reduce_mean((W * x + b - y) ** 2)

    @tf.function
    def train_step(x, y):
        with tf.GradientTape() as tape:
            value = cost(x, y)
        for variable, gradient in zip([W, b], tape.gradient(value, [W, b]), strict=True):
            variable.assign_sub(0.00001 * gradient)

    # The recorded cost is over all the houses. One house's cost would have no surface.
    rec = gdviz.Recorder({"W": W, "b": b}, cost=lambda: cost(size, price), data=(size, price), x="size", y="price")
    for house in rec.track(range(100)):
        train_step(tf.constant(size[house]), tf.constant(price[house]))
    return rec.run


def scene():
    return gdviz.animate(train(), residuals=True)


if __name__ == "__main__":
    scene().save("house_prices.gif")
