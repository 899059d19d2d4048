"""The keywords of `rec.log` that are not parameters."""

import numpy as np
import pytest
from looking import Picture
from reference import descend, noisy_line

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
        (lambda i: {"epoch": i // 3}, False, "step", range(1, 7)),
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


def ridge(batch, **words):
    rec, W, b, random = gdviz.Recorder(data=(X, Y)), 0.0, 0.0, np.random.default_rng(0)
    for _ in range(60):
        rec.log(W=W, b=b, cost=np.mean((W * X + b - Y) ** 2) + 0.5 * W**2, **words)
        rows = random.permutation(30)[:batch]
        gaps = W * X[rows] + b - Y[rows]
        W, b = W - 0.05 * (2 * np.mean(gaps * X[rows]) + W), b - 0.05 * 2 * gaps.mean()
    return gdviz.info(rec.run)


@pytest.mark.parametrize(("batch", "alpha", "rate"), [(30, 0.5, 0.05), (10, 0.5, None), (30, 0.05, 0.05)])
def test_an_alpha_beside_a_penalty_is_the_rate_only_if_the_steps_confirm_it(batch, alpha, rate):
    facts = ridge(batch, alpha=alpha)
    assert (facts["l2"], facts["lr"]) == (0.5, rate)
    assert any("alpha = 0.5 is not shown" in note for note in facts["notes"]) == (alpha == 0.5)


def test_an_alpha_beside_a_rate_is_kept_and_named():
    facts = ridge(30, alpha=0.5, lr=0.05)
    assert (facts["lr"], facts["lr_inferred"], facts["parameters"]) == (0.05, False, 2)
    assert facts["notes"] == ["Not parameters of the model, and so kept in the run but not drawn: alpha."]


@pytest.mark.parametrize("model", [None, "linear"])
def test_a_figure_of_the_loops_own_is_kept_and_named_and_does_not_cost_the_fit(model, tmp_path, capsys):
    rec, (W, b, cost) = gdviz.Recorder(data=(X, Y), model=model), descend(X, Y)
    for step in range(len(W)):
        rec.log(W=W[step], grad_norm=1 / (1 + step), b=b[step], cost=cost[step])
    run = gdviz.load(rec.run.save(tmp_path / "run.npz"))
    assert (gdviz.info(run)["fit"], gdviz.info(run)["loss"]) == ({"W": [W[-1]], "b": b[-1]}, "MSE")
    assert run.params["grad_norm"].tolist() == [1 / (1 + step) for step in range(len(W))]
    assert "not drawn: grad_norm" in capsys.readouterr().err
    assert Picture(run).panels == ["fit", "contour", "cost"]


def test_nor_does_it_beside_parameters_with_names_of_their_own():
    rec, (W, b, cost) = gdviz.Recorder(data=(X, Y)), descend(X, Y)
    for step in range(len(W)):
        rec.log(m_curr=W[step], b_curr=b[step], cost=cost[step], grad_norm=1 / (1 + step))
    assert gdviz.info(rec.run)["fit"] == {"W": [W[-1]], "b": b[-1]}


def test_where_there_is_no_fit_the_message_lists_what_was_taken_for_a_parameter(capsys):
    rec = gdviz.Recorder(data=(X, Y))
    for step, (W, b, cost) in enumerate(np.array(descend(X, Y)).T):
        rec.log(tilt=W, lift=b, patience=0.1 * step, cost=cost)
    assert rec.run.model is None
    assert "(tilt, lift, patience)" in capsys.readouterr().err
