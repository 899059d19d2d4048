"""The keywords of `rec.log` that are not parameters."""

import numpy as np
import pytest
from reference import noisy_line

import gdviz

X, Y = noisy_line(30)


def logged(words, *, start=False):
    rec, W, b = gdviz.Recorder(data=(X, Y)), 0.0, 0.0
    if start:
        rec.log(W=W, b=b, cost=np.mean(Y**2))
    for i in range(6):
        gaps = W * X + b - Y
        W, b = W - 0.02 * np.mean(gaps * X), b - 0.02 * gaps.mean()
        rec.log(W=W, b=b, **words(i, np.mean((W * X + b - Y) ** 2)))
    assert (list(rec.run.params), rec.run.model) == (["W", "b"], "linear")
    return rec.run


@pytest.mark.parametrize(
    ("counters", "start", "unit", "steps"),
    [
        (lambda i: {"epoch": 10 * i}, False, "epoch", range(0, 60, 10)),
        (lambda i: {"iteration": i + 1}, True, "iteration", range(7)),
        (lambda i: {"epoch": i}, True, "epoch", range(7)),
        (lambda i: {"epoch": 10 * i + 10}, True, "epoch", range(0, 70, 10)),
        (lambda i: {"epoch": i // 3}, False, "step", range(6)),
        (lambda i: {"epoch": i // 3, "step": i % 3}, False, "step", range(6)),
        (lambda i: {"epoch": i, "step": 5 * i}, False, "step", range(0, 30, 5)),
    ],
)
def test_a_counter_numbers_the_steps_if_it_always_rises(counters, start, unit, steps):
    run = logged(lambda i, cost: {"cost": cost} | counters(i), start=start)
    assert (run.unit, run.steps.tolist()) == (unit, list(steps))


def test_the_loss_may_have_its_usual_names_and_a_metric_is_no_parameter():
    run = logged(lambda i, cost: {"loss": cost, "val_loss": 7 - i, "accuracy": i / 10})
    assert gdviz.info(run)["loss"] == "MSE"
    assert run.test_cost.tolist() == [7, 6, 5, 4, 3, 2]


@pytest.mark.parametrize("name", ["lr", "learning_rate", "alpha"])
def test_a_logged_rate_is_the_rate(name):
    assert logged(lambda i, cost: {"cost": cost, name: 0.01}).settings.lr == 0.01


def test_a_logged_rate_that_changes_is_not_shown_as_a_number():
    settings = logged(lambda i, cost: {"cost": cost, "lr": 0.01 / (i + 1)}, start=True).settings
    assert (settings.lr, settings.schedule) == (None, "changing")


def test_an_alpha_that_moves_is_a_parameter():
    rec = gdviz.Recorder()
    for i in range(4):
        rec.log(alpha=1 + i, beta=2 * i, cost=9 - i)
    assert list(rec.run.params) == ["alpha", "beta"]
