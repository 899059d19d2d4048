"""Four points, full batch: an eager GradientTape loop. The cost is the sum of squared residuals."""

import tensorflow as tf

import gdviz


def train():
    x, y = tf.constant([1.0, 2.0, 3.0, 4.0]), tf.constant([0.0, -1.0, -2.0, -3.0])
    W, b = tf.Variable([2.0]), tf.Variable([0.0])

    def cost():
        return tf.reduce_sum((W * x + b - y) ** 2)

    rec = gdviz.Recorder({"W": W, "b": b}, cost=cost, data=(x, y))
    for _ in rec.track(range(1000)):
        with tf.GradientTape() as tape:
            value = cost()
        for variable, gradient in zip([W, b], tape.gradient(value, [W, b]), strict=True):
            variable.assign_sub(0.01 * gradient)
    return rec.run


def scene():
    return gdviz.animate(train())


if __name__ == "__main__":
    scene().save("four_points.gif")
