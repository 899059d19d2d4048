"""Descent on functions, and formulas that are never run."""

import math

import numpy as np
import pytest
from looking import Picture
from scipy.optimize import minimize, rosen_der

import gdviz
from gdviz.maths.functions import FUNCTIONS


@pytest.mark.parametrize("name", FUNCTIONS)
def test_named_functions_descend_untuned_and_their_minima_are_minima(name):
    run = gdviz.descend(name)
    assert run.cost[-1] < run.cost[0]
    assert not gdviz.info(run)["diverged"]
    assert Picture(run).text_faults() == []
    function = FUNCTIONS[name]
    for minimum in function.minima:
        found = minimize(lambda point: function(point[None])[0], np.add(minimum, 0.05), method="Nelder-Mead", tol=1e-12)
        assert found.x == pytest.approx(minimum, abs=1e-5)
    if function.minima:
        assert np.linalg.norm(run.thetas[-1] - function.minima, axis=1).min() < 0.02


def test_a_step_follows_the_true_gradient():
    run = gdviz.descend("rosenbrock", init=(-1, 2), lr=0.001, epochs=1)
    assert run.thetas[1] == pytest.approx([-1, 2] - 0.001 * rosen_der(np.array([-1.0, 2])))


@pytest.mark.parametrize("function", ["x**2 + 10*y**2", "x^2 + 10*y²", lambda x, y: math.pow(x, 2) + 10 * np.square(y)])
def test_a_formula_and_a_python_function_give_the_same_descent(function, tmp_path):
    run = gdviz.load(gdviz.descend(function, init=(3, 1), lr=0.02, epochs=10).save(tmp_path / "run.npz"))
    assert run.thetas == pytest.approx(np.array([3, 1]) * np.array([0.96, 0.6]) ** np.arange(11)[:, None], abs=1e-6)
    assert Picture(run).marked("contour", "*") == pytest.approx(np.zeros((1, 2)), abs=0.01)


def test_the_stability_limit_of_a_quadratic_formula():
    run = gdviz.descend("x**2 + 10*y**2", lr=0.11)
    assert "stable below rate 0.1" in Picture(run).text
    assert gdviz.info(gdviz.descend("rosenbrock", lr=1, epochs=20))["stability_limit"] is None


def test_several_starts_share_one_surface():
    runs = gdviz.descend("double well", init=[1.5, -0.5])
    assert [run.thetas[-1, 0] for run in runs] == pytest.approx(np.sort(np.roots([4, 0, -4, 0.4]))[[2, 0]], abs=0.01)
    picture = Picture(runs)
    assert picture.panels == ["slice", "cost"]
    assert "from 1.5" in picture.text


@pytest.mark.parametrize(
    "text",
    [
        "__import__('pathlib').Path('ran').touch()",
        "x.real",
        "(lambda: x)()",
        "[x][0]",
        "x if x else y",
        "open('ran', 'w')",
        "x + y + z",
        "3",
        "2x",
        "x" + "+x" * 999,
        "rosenbrok",
        "sin(x, y)",
        "'a' * x",
        "",
    ],
)
def test_anything_but_arithmetic_is_refused_unrun(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(gdviz.GdvizError):
        gdviz.descend(text)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text", ["x + 9**9**9**9", "log(x)"])
def test_a_function_without_a_value_at_the_start_says_so(text):
    with pytest.raises(gdviz.GdvizError, match="no value"):
        gdviz.descend(text)


def test_a_distant_minimum_is_reached_and_a_missing_one_is_mentioned(capsys):
    assert gdviz.descend("(x-100)**2 + (y+50)**2").thetas[-1] == pytest.approx([100, -50], abs=0.5)
    assert "not settled" not in capsys.readouterr().err
    gdviz.descend("x + y")
    assert "not settled" in capsys.readouterr().err


@pytest.mark.parametrize(("formula", "limit"), [("x + 2*y", None), ("0.1*x - 7", None), ("x + 5*y**2", 0.2)])
def test_only_curvature_gives_a_stability_limit(formula, limit):
    assert gdviz.info(gdviz.descend(formula, epochs=3))["stability_limit"] == pytest.approx(limit)
