"""The script that a user would write: read a table, train in a TensorFlow loop, and save a FuncAnimation.

Usage: by_hand.py TABLE OUTPUT.
"""

import sys

import numpy as np
import tensorflow as tf

import stock


def main(table, output):
    x, y = np.loadtxt(table, np.float32, delimiter=",", skiprows=1, unpack=True)
    W, b = tf.Variable(-1.0), tf.Variable(-2.0)
    path, costs = [], []
    for _ in range(101):
        with tf.GradientTape() as tape:
            cost = tf.reduce_mean((W * x + b - y) ** 2)
        path.append((W.numpy(), b.numpy()))
        costs.append(cost.numpy())
        for variable, gradient in zip([W, b], tape.gradient(cost, [W, b]), strict=True):
            variable.assign_sub(0.05 * gradient)
    stock.save(*stock.lines(x, y, [(np.array(path), np.array(costs))]), "ffmpeg", output)


if __name__ == "__main__":
    main(*sys.argv[1:])
