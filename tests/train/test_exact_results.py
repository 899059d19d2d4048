"""Minima on kinks, rates on points with no noise, and weights that have to evaluate truly."""

import math
from fractions import Fraction

import keras
import numpy as np
import pytest
from looking import Picture
from scipy.optimize import linprog, minimize_scalar

import gdviz

X = np.arange(1.0, 11)
NOISE = np.random.default_rng(0).normal(size=31)
YEARS = np.arange(1990, 2021.0)
BY_YEAR = 300 + 2 * (YEARS - 1990) + 10 * np.sin((YEARS - 1990) / 4) + NOISE


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("size", [1e-3, 1, 1e4])
@pytest.mark.parametrize(("l1", "l2"), [(0, 1), (0, 0.1), (2, 0), (0.3, 0.05)])
def test_a_penalized_line_under_absolute_loss_has_its_true_minimum(l1, l2, size, noise):
    y, z = size * (2 * X + 1 + noise * NOISE[:10]), (X - X.mean()) / X.std()

    def cost(weight):
        """For any weight, the best intercept is the median residual."""
        gaps = y - weight * z
        return np.abs(gaps - np.median(gaps)).mean() + l1 * abs(weight) + l2 * weight**2

    best = minimize_scalar(cost, bounds=(-size, 7 * size), options={"xatol": 1e-10 * size})
    facts = gdviz.info(gdviz.fit(X, y, loss="absolute", l1=l1, l2=l2, epochs=1))
    # The search is coarse on the sharpest kink, which is the line through all the points.
    assert facts["least_cost"] == pytest.approx(min(best.fun, cost(2 * size * X.std())), rel=1e-6)


@pytest.mark.parametrize("l1", [0.05, 0.3, 2])
def test_a_lasso_under_absolute_loss_on_an_exact_plane_is_the_linear_programs(l1):
    x = np.random.default_rng(1).normal(size=(25, 3))
    y = x @ [3, 0, -1] + 2
    design = np.column_stack([x, np.ones(25)])
    # Each parameter and each residual is a difference of two parts that are not negative.
    prices = np.r_[[l1, l1, l1, 0] * 2, np.full(50, 1 / 25)]
    least = linprog(prices, A_eq=np.hstack([design, -design, np.eye(25), -np.eye(25)]), b_eq=y).fun
    facts = gdviz.info(gdviz.fit(x, y, loss="absolute", l1=l1, scale="none", epochs=1))
    assert facts["least_cost"] == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("size", [1, 1e5])
@pytest.mark.parametrize("loss", ["absolute", "50*absolute", "huber", "20*huber", "huber:1", "logcosh"])
@pytest.mark.parametrize(("model", "y"), [("exponential", 2 ** (X / 2)), ("linear", 2 * X + 1)], ids=["curve", "line"])
def test_the_chosen_rate_arrives_on_points_with_no_noise(model, y, loss, size):
    run = gdviz.fit(X, size * y, model=model, loss=loss, scale="standard")
    sums = run.params["W"][-1] * X + run.params["b"][-1]
    assert (np.exp(sums) if model == "exponential" else sums) == pytest.approx(size * y, abs=0.01 * size * y.max())
    assert run.steps[-1] < 50_000


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_model_without_an_intercept_gains_none_from_a_scaling(scale):
    x = X + 20
    y = 3 * x + NOISE[:10]
    fit = gdviz.info(gdviz.fit(x, y, model="linear:nobias", scale=scale, lr=0.1))["fit"]
    assert fit == {"W": [pytest.approx(x @ y / (x @ x), rel=1e-4)], "b": 0}
    assert gdviz.info(gdviz.fit(X - 3, X > 5, model="logistic:nobias", scale=scale, epochs=9))["fit"]["b"] == 0


def exact_cost(weights, intercept, x):
    terms = list(enumerate([intercept, *weights]))
    predicted = [float(sum(Fraction(weight) * Fraction(at) ** power for power, weight in terms)) for at in x]
    return np.mean((predicted - BY_YEAR) ** 2)


@pytest.mark.parametrize("degree", range(2, 10))
def test_a_polynomials_weights_on_years_evaluate_truly_or_belong_to_scaled_x(degree):
    run = gdviz.fit(YEARS, BY_YEAR, degree=degree)
    facts = gdviz.info(run)
    assert ("W" in run.params) == (facts["fit"] is not None) == (facts["optimum"] is not None) == (degree < 5)
    if degree < 5:
        assert exact_cost(facts["fit"]["W"], facts["fit"]["b"], YEARS) == pytest.approx(facts["cost"], rel=1e-3)
        weights, intercepts, x = run.params["W"], run.params["b"], YEARS
    else:
        assert "powers of (x - 2005.0) / 15.0" in run.notes[0]
        weights, intercepts, x = run.params["W′"], run.params["b′"], (YEARS - 2005) / 15
    for step in (0, 10, -1):
        assert exact_cost(weights[step], intercepts[step], x) == pytest.approx(run.cost[step], rel=1e-3)


def test_the_bars_of_such_a_polynomial_are_those_of_scaled_x_and_it_has_no_equation(tmp_path):
    run = gdviz.load(gdviz.fit(YEARS, BY_YEAR, degree=7).save(tmp_path / "run.npz"))
    picture = Picture(run, panels="fit,weights")
    assert "weight (range-scaled x)" in picture.text
    assert "y =" not in picture.text
    assert picture.moving("weights")[0].get_xdata()[1::3] == pytest.approx(run.params["W′"][-1])


def test_clipnorm_clips_the_weights_and_the_bias_each_by_itself():
    x, y = np.column_stack([X, np.sin(X)]), 2 * X + 1
    run = gdviz.fit(x, y, optimizer=keras.optimizers.SGD(0.1, clipnorm=1), scale="none", init=(0, 0, 0), epochs=1)
    assert math.hypot(*run.params["W"][1]) == pytest.approx(0.1)
    assert run.params["b"][1] == pytest.approx(0.1)


@pytest.mark.parametrize("degree", [2, 3, 4])
def test_the_weights_in_the_terminal_evaluate_truly(degree, capsys):
    run = gdviz.fit(YEARS, BY_YEAR, degree=degree)
    listed = capsys.readouterr().err.partition("in the data's units, ")[2].partition(".\n")[0]
    *weights, intercept = (part.partition(" = ")[2].replace(",", "") for part in listed.split(", "))
    assert exact_cost(weights, intercept, YEARS) == pytest.approx(run.cost[-1], rel=1e-3)


@pytest.mark.filterwarnings("ignore:overflow")
def test_powers_that_overflow_are_refused():
    with pytest.raises(gdviz.GdvizError, match="x is too large"):
        gdviz.fit(np.arange(1, 20) * 1e60, np.arange(19), degree=3, scale="none")
