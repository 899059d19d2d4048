"""The page's runs against Python's, in Chromium and in Firefox. test_tables.py holds Python's to Keras's."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pytest
from page_runs import assert_same, copied_run
from reference import descend, newton_logistic, noisy_line
from scipy.optimize import linprog
from selenium.webdriver import Keys

import gdviz
from gdviz.lab.tracing import OPERATIONS
from gdviz.maths import formula
from gdviz.maths.functions import FUNCTIONS
from gdviz.maths.losses import CONVENTIONS, LOSSES
from gdviz.maths.optimizers import OPTIMIZERS, Optimizer
from gdviz.maths.scaling import Scaling
from gdviz.maths.schedules import SCHEDULES

pytestmark = pytest.mark.slow

X, Y = noisy_line()
CLASSES = (Y + np.random.default_rng(2).normal(0, 2, len(Y)) > 5).astype(float)
START = (-0.3, 0.4)
PROBLEMS = {
    **{name: {"loss": name} for name in [*LOSSES, *CONVENTIONS] if name != "logistic"},
    "logistic": {"model": "logistic"},
    "exponential": {"model": "exponential"},
    "exponential, huber": {"model": "exponential", "loss": "huber:0.7"},
    "ridge": {"l2": 0.3},
    "lasso": {"l1": 3},
    "elastic logistic": {"model": "logistic", "l1": 0.05, "l2": 0.1},
    "summed lasso": {"loss": "sum-squared", "l1": 20, "l2": 2},
    "a factor": {"loss": "2.5*absolute"},
    "no bias": {"model": "linear:nobias", "init": -0.3},
    **{name: {"schedule": name} for name in SCHEDULES if name != "constant"},
}


def fitted(problem, **options):
    y = CLASSES if problem.get("model") == "logistic" else Y
    return gdviz.fit(X, y, **{"init": START, "lr": 0.002, "epochs": 60, "scale": "standard", **problem, **options})


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_optimizer_takes_pythons_steps(name, student, tmp_path):
    problem = PROBLEMS[name]
    student.open(gdviz.explore(fitted(problem)).save(tmp_path / "lab.html"))
    assert_same(student.run(), fitted(problem))
    for optimizer in OPTIMIZERS:
        run = fitted(problem, optimizer=optimizer, momentum=0.8)
        assert_same(student.run(optimizer=optimizer, momentum=0.8), run)
        if name != "no bias":
            run = fitted(problem, optimizer=optimizer, scale="none", batch_size=7, epochs=12)
            assert_same(student.run(optimizer=optimizer, view=0, batch=7), run)


@pytest.mark.parametrize(
    "options",
    [{"batch_size": 1}, {"batch_size": 4, "seed": 11}, {"batch_size": 4, "shuffle": False}, {"scale": "minmax"}],
)
def test_a_page_opens_with_the_runs_own_batches_and_scaling(options, student, tmp_path):
    run = fitted({}, lr=0.02, **options)
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    assert_same(student.run(), run)


def test_a_long_run_keeps_to_the_textbook(student, tmp_path):
    W, b, cost = descend(X, Y, rate=0.01, steps=3000)
    recorded = gdviz.from_history({"W": W, "b": b}, cost, data=(X, Y))
    student.open(gdviz.explore(recorded).save(tmp_path / "lab.html"))
    assert_same(student.run(), recorded)


def test_two_weights_have_a_surface_and_shaded_predictions(student, tmp_path):
    run = gdviz.fit(np.column_stack([X, np.sin(3 * X)]), Y, model="linear:nobias", l1=0.2, epochs=50)
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    assert_same(student.run(), run)
    assert student.sees("#surface")
    assert student.count("#fit .region")
    assert not student.sees("#left-handle")


EVERY_OPERATION = " + ".join(f"{name}(x*x/3+y/7)" for name in formula.MATH_FUNCTIONS) + " - +x**y"


@pytest.mark.parametrize(
    ("function", "start"),
    [*((name, None) for name in FUNCTIONS), (EVERY_OPERATION, (0.7, 1.3)), ("sqrt(x**2 + y**2) + (x - 1)**2", (0, 0))],
)
def test_every_function_under_every_optimizer(function, start, student, tmp_path):
    options = {"init": start, "lr": 0.0005, "epochs": 40}
    student.open(gdviz.explore(function=function, **options).save(tmp_path / "lab.html"))
    for optimizer in OPTIMIZERS:
        assert_same(student.run(optimizer=optimizer), gdviz.descend(function, optimizer=optimizer, **options))


def test_a_new_optimizer_needs_no_javascript(student, tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class Softened(Optimizer):
        title = "Softened"

        def step(self, theta, g, lr, *memory):
            return (theta - lr * g / np.sqrt(1 + g * g),)

    monkeypatch.setitem(OPTIMIZERS, "softened", Softened)
    student.open(gdviz.explore(fitted({})).save(tmp_path / "lab.html"))
    student.click("#more")
    student.choose("softened")
    student.click("#next-step")
    assert_same(student.run(), fitted({}, optimizer="softened"))
    assert "√(1 + " in student.text("#worked")
    assert {*student.value("[...Object.keys(OPERATIONS), ...REDUCTIONS.keys()]"), "matmul", "transpose"} == OPERATIONS


def least_absolute(x, y):
    """As a linear program: W, b, and each residual's two sides."""
    rows = np.column_stack([x, np.ones(len(x)), np.eye(len(x)), -np.eye(len(x))])
    return linprog(
        [0, 0] + [1] * 2 * len(x), A_eq=rows, b_eq=y, bounds=[(None, None)] * 2 + [(0, None)] * 2 * len(x)
    ).x[:2]


@pytest.mark.parametrize(
    ("options", "shift", "solve"),
    [
        ({}, 0, lambda x, y: np.polyfit(x, y, 1)),
        ({}, 2000, lambda x, y: np.polyfit(x, y, 1)),
        ({"loss": "absolute"}, 0, least_absolute),
        ({"model": "logistic"}, 0, lambda x, y: newton_logistic(x, y)[0]),
        ({"l1": 1000}, 0, lambda x, y: [0, y.mean()]),
    ],
)
def test_the_minimum_follows_the_points(options, shift, solve, student, tmp_path):
    x, y = X + shift, CLASSES if "model" in options else Y
    page = gdviz.explore(gdviz.fit(x, y, scale="none", epochs=5, **options)).save(tmp_path / "lab.html")
    student.open(page, f"#points=0:;30:{shift + 9},0")
    (minimum,) = student.value("shown().descent.problem.minima")
    assert minimum == pytest.approx(solve(np.append(x[1:], shift + 9), np.append(y[1:], 0)), rel=1e-5, abs=1e-6)


def test_separable_classes_have_no_minimum(student, tmp_path):
    page = gdviz.explore(gdviz.fit([1, 2, 3, 4, 5], [0, 1, 0, 1, 1], model="logistic")).save(tmp_path / "lab.html")
    student.open(page)
    assert student.count(".star") == 1
    student.open(page, "#points=1:2,0")
    assert student.count(".star") == 0
    assert student.count(".band") > 3


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov"])
def test_the_limit_and_the_verdict_are_the_clips(optimizer, student, tmp_path):
    options = {"optimizer": optimizer, "scale": "none", "l2": 0.4, "epochs": 200}
    page = gdviz.explore(fitted({}, **options)).save(tmp_path / "lab.html")
    limit = gdviz.info(fitted({}, **options))["stability_limit"]
    for share in (0.5, 0.97, 1.05, 3, 1e9):
        student.open(page, f"#lr={share * limit}")
        assert student.value("shown().descent.limit") == pytest.approx(limit, rel=1e-9)
        step = gdviz.info(fitted({}, **options, lr=share * limit))["diverged_at"]
        assert (step is None) == (share < 1)
        assert student.text("#verdict").partition(";")[0] == ("" if step is None else f"Diverged at step {step}")


def test_the_verdict_on_a_run_of_any_length_is_the_clips(student, tmp_path):
    """test_lab_verdict.py holds the clip's to the spectral radius."""
    rules = [("sgd", 0.9), ("momentum", 0.5), ("momentum", 0.9), ("nesterov", 0.9), ("adam", 0.9)]
    verdicts = set()
    for problem in ({}, {"loss": "huber"}, {"schedule": "cosine"}):
        student.open(gdviz.explore(fitted(problem)).save(tmp_path / f"{len(problem)}{''.join(problem)}.html"))
        setups = [
            {"optimizer": optimizer, "momentum": momentum, "lr": lr, "steps": steps}
            for (optimizer, momentum), lr, steps in product(rules, (0.65, 1.02, 1.47, 1.88, 2, 30), (1, 2, 3, 5, 9, 50))
        ]
        on_page = student.value(f"{setups}.map((each) => descentOf({{...state.setup, ...each}}).verdict.divergedAt)")
        for setup, step in zip(setups, on_page, strict=True):
            options = {"epochs" if name == "steps" else name: value for name, value in setup.items()}
            assert step == gdviz.info(fitted(problem, **options))["diverged_at"], (problem, setup)
            verdicts.add(step is None)
    assert verdicts == {True, False}


def test_a_short_run_is_warned_exactly_if_a_longer_one_diverges(student, tmp_path):
    student.open(gdviz.explore(function="x**2 + 10*y**2").save(tmp_path / "lab.html"))
    for (optimizer, limit), share, y in product((("sgd", 0.1), ("momentum", 0.19)), (0.99, 1.01), (0, 0.001, 1)):
        setup = {"optimizer": optimizer, "momentum": 0.9, "lr": share * limit, "start": [-2, y]}
        run = f"(steps) => descentOf({{...state.setup, ...{setup}, steps}})"
        # On the x axis, the steep direction is never disturbed.
        diverges = share > 1 and y != 0
        assert student.value(f"({run})(5000).trained < 5000 || ({run})(5000).costs[5000] > 1e6") == diverges
        assert student.value(f"[1, 2, 3, 5, 20].map({run}).map((run) => !!run.verdict.reason)") == [diverges] * 5


def test_the_verdict_on_noisy_runs_is_the_clips_and_the_dot_stays_on_the_cost_plot(student, tmp_path):
    page, verdicts = gdviz.explore(fitted({})).save(tmp_path / "lab.html"), set()
    for optimizer, batch in (("sgd", 15), ("sgd", 10), ("momentum", 15), ("rmsprop", 30)):
        for lr in (0.7, 0.95, 1.03, 1.7, 30):
            run = fitted({}, optimizer=optimizer, lr=lr, batch_size=batch, epochs=60 * batch // len(X))
            step = gdviz.info(run)["diverged_at"]
            student.open(page, f"#optimizer={optimizer}&batch={batch}&lr={lr}")
            assert student.text("#verdict").partition(".")[0] == ("" if step is None else f"Diverged at step {step}")
            assert student.find("#cost .marker").get_dom_attribute("d")
            verdicts.add(step is None)
    assert verdicts == {True, False}


def write_table(path, y=Y, header="hours of study,it's $HOME"):
    np.savetxt(path, np.column_stack([X, y]), delimiter=",", header=header, comments="")
    return path


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ({}, ""),
        ({"x": "hours of study", "y": "it's $HOME"}, "optimizer=nesterov&momentum=0.5&scale=standard&start=-2,3"),
        (
            {"loss": "huber", "l1": 0.1, "notation": {"W": r"\theta_1"}, "title": "a `b` $c"},
            "batch=8&optimizer=adam&steps=33",
        ),
        ({"loss": "sum-squared", "l2": 2, "schedule": "cosine", "seed": 4}, "batch=4&points=3:1.234,950;5:;30:2,2"),
        ({"model": "logistic", "scale": "minmax"}, "points=0:3.5,0"),
        ({"model": "linear:nobias", "scale": "standard"}, ""),
        ({"model": "linear:nobias", "scale": "minmax"}, "points=0:-9,2"),
        ({"model": "exponential", "batch_size": 1, "epochs": 3}, "points=1:"),
    ],
)
def test_the_copied_command_makes_the_pages_run(options, address, student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = write_table(tmp_path / "my data.csv", CLASSES if options.get("model") == "logistic" else Y)
    student.open(gdviz.explore(table, **{"epochs": 40, **options}).save(tmp_path / "lab.html"), f"#{address}")
    student.click("#more")
    student.click("#copy-command")
    assert ("my data.csv" in student.text("#needs-points")) == ("points" not in address)
    if "points" in address:
        student.download()
    assert_same(student.run(), copied_run(student, monkeypatch))


@pytest.mark.parametrize(("no", "yes"), [(-1, 1), (False, True)])
@pytest.mark.parametrize(("options", "model"), [({}, "logistic"), ({"loss": "squared"}, "linear")])
def test_the_command_for_a_y_of_yes_and_no(no, yes, options, model, student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The remark has two values, so a command that named a classifier could take it for y.
    rows = [f"{x},{'ab'[row % 2]},{yes if row % 3 else no}" for row, x in enumerate(X)]
    (tmp_path / "exam.csv").write_text("\n".join(["hours,group,passed", *rows]))
    student.open(gdviz.explore("exam.csv", epochs=40, **options).save(tmp_path / "lab.html"))
    student.click("#more")
    student.click("#copy-command")
    again = copied_run(student, monkeypatch)
    assert_same(student.run(), again)
    assert (again.model, again.data.y_name) == (model, "passed")


def test_the_command_for_a_function(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, function in (("named", "double-well"), ("typed", "-sin(x) + 10*y**2")):
        student.open(gdviz.explore(function=function).save(tmp_path / f"{name}.html"), "#optimizer=adam&steps=30")
        student.click("#more")
        student.click("#copy-command")
        assert_same(student.run(), copied_run(student, monkeypatch))


def test_the_command_for_a_loop_with_its_own_scaling_and_convention(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = (X - X.mean()) / X.std(ddof=1), (Y - Y.mean()) / Y.std(ddof=1)
    W, b, cost = descend(x, y, rate=0.004, factor=len(X) / 2)
    run = gdviz.from_history({"W": W, "b": b}, cost, data=(X, Y))
    run = replace(run, data=replace(run.data, x_names=("=1+1",), y_name='20"20'))
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    assert_same(student.run(), run)
    line = student.drawn("#fit", ".line")
    assert np.polyfit(*line.T, 1) == pytest.approx(np.polyfit(X, Y, 1), abs=0.01)
    student.click("#more")
    student.click("#add-point")
    student.click("#copy-command")
    student.download()
    again = copied_run(student, monkeypatch)
    assert_same(student.run(), again)
    assert again.loss.factor == (len(X) + 1) / 2
    assert (again.data.x_names, again.data.y_name) == (("'=1+1 (scaled)",), "'20\"20 (scaled)")


def test_a_line_without_an_intercept_shows_one_only_where_a_loop_centred_x(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    student.open(gdviz.explore(fitted(PROBLEMS["no bias"])).save(tmp_path / "scaled.html"))
    assert student.text("#fit .heading").endswith("x")
    centred = gdviz.fit((X - X.mean()) / X.std(), Y, model="linear:nobias", scale="none", lr=0.1, epochs=9)
    data = replace(centred.data, x=X[:, None])
    run = replace(centred, data=data, scaling=Scaling.standard(data, y=False))
    student.open(gdviz.explore(run).save(tmp_path / "centred.html"))
    assert not student.text("#fit .heading").endswith("x")
    student.click("#more")
    student.click("#copy-command")
    student.download()
    assert_same(student.run(), run)
    assert_same(student.run(), copied_run(student, monkeypatch))


def test_a_student_without_the_table_can_download_it(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = write_table(tmp_path / "data.csv")
    student.open(gdviz.explore(table, epochs=20).save(tmp_path / "lab.html"))
    table.unlink()
    student.click("#more")
    student.click("#copy-command")
    student.download()
    assert_same(student.run(), copied_run(student, monkeypatch))


def test_the_points_file_is_named_by_its_contents(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    student.open(gdviz.explore(fitted({})).save(tmp_path / "lab.html"), "#points=0:1,2")
    student.click("#more")
    student.click("#copy-command")
    first = student.download().name
    student.type_into("#point-handle", Keys.UP)
    assert first not in student.text("#needs-points")
    with pytest.raises(SystemExit):
        copied_run(student, monkeypatch)
    assert student.download().name in student.text("#needs-points")
    assert_same(student.run(), copied_run(student, monkeypatch))
    student.click("#undo")
    student.type_into("#rate", Keys.LEFT)
    assert first in student.text("#needs-points")
    assert_same(student.run(), copied_run(student, monkeypatch))
