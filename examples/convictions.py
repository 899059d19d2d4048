"""Evidence and convictions, on generated data: trained standardized and per sample, shown in the original units."""

import numpy as np
import tensorflow as tf

import gdviz


def train():
    random = np.random.RandomState(42)
    evidence = random.randint(10, 50, 200)
    convictions = 10 * evidence + random.randint(200, 400, 200)
    W, b = (tf.Variable(random.randn(), dtype=tf.float64) for _ in range(2))
    training, test = (evidence[:140], convictions[:140]), (evidence[140:], convictions[140:])
    x, y = (tf.constant((values - values.mean()) / values.std()) for values in training)

    def cost(x, y):
        return tf.reduce_sum((W * x + b - y) ** 2) / (2 * 140)

    @tf.function
    def train_epoch():
        for row in tf.range(140):
            with tf.GradientTape() as tape:
                value = cost(x[row], y[row])
            for variable, gradient in zip([W, b], tape.gradient(value, [W, b]), strict=True):
                variable.assign_sub(0.1 * gradient)

    rec = gdviz.Recorder(
        {"W": W, "b": b},
        cost=lambda: cost(x, y),
        data=training,
        test=test,
        scale="standard",
        every=2,
        unit="epoch",
        x="pieces of evidence",
        y="convictions",
    )
    for _ in rec.track(range(50)):
        train_epoch()
    return rec.run


def scene():
    return gdviz.animate(train())


if __name__ == "__main__":
    scene().save("convictions.gif")
