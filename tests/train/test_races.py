"""A race changes only what the user listed."""

import re
import shlex

import numpy as np
import pytest
from reference import noisy_line

import gdviz
from gdviz.analysis.race import race_labels
from gdviz.base.words import Words
from gdviz.cli import main

X, Y = noisy_line()
WAVE = Y + np.sin(3 * X)
RACES = [
    {"degree": 6, "l2": [0, 0.004, 0.4]},
    {"degree": 9, "l2": [0, 0.001, 1]},
    {"degree": 12, "l2": [0, 1]},
    {"degree": 5, "l1": [0, 0.01, 0.3]},
    {"l2": [None, 2]},
    {"degree": [1, 3, 7]},
    {"degree": [1, 3], "loss": "huber"},
    {"model": ["linear", "poly:4"]},
    {"model": ["linear", "mlp:3"]},
    {"loss": ["squared", "huber:1", "logcosh"]},
    {"batch_size": [1, 5, "full"]},
    {"scale": ["standard", "minmax"], "degree": 3},
    {"init": [(0, 0), (9, -5)]},
    {"momentum": [0, 0.5, 0.9]},
    {"schedule": ["constant", "cosine"]},
    {"optimizer": ["sgd", "momentum", "nesterov"]},
    {"lr": [0.01, 0.3]},
]


def choices(run):
    """Under the name of the option that would set each."""
    found = {
        "optimizer": run.settings.optimizer,
        "momentum": run.settings.config.get("momentum"),
        "lr": run.settings.lr,
        "scale": (*run.scaling_used.x_shift, *run.scaling_used.x_scale),
        "epochs": run.steps[-1],
        "loss": run.loss.threshold,
    }
    if "W" in run.params:
        line = np.polyval([*np.ravel(run.params["W"][0])[::-1], run.params["b"][0]], X)
        found["init"] = tuple(line.round(4))
    return found


@pytest.mark.parametrize("options", RACES, ids=str)
def test_what_gdviz_chooses_is_the_same_for_every_run(options):
    each = [choices(run) for run in gdviz.fit(X, WAVE, **options)]
    listed = {name for name, value in options.items() if isinstance(value, list)}
    differing = {name for name in each[-1] if len({found[name] for found in each}) > 1}
    assert differing <= listed | ({"momentum"} if "optimizer" in listed else set())


@pytest.mark.parametrize("degree", [6, 9])
def test_every_run_of_a_ridge_race_takes_nesterovs_steps_to_its_closed_form(degree):
    powers = np.vander(np.interp(X, [X.min(), X.max()], [-1, 1]), degree + 1, increasing=True)
    powers, strengths = np.roll(powers, -1, axis=1), [0, 0.004, 0.4]
    for l2, run in zip(strengths, gdviz.fit(X, WAVE, degree=degree, l2=strengths), strict=True):
        hessian = 2 * powers.T @ powers / len(X) + 2 * l2 * np.diag([1] * degree + [0])
        pull = 2 * powers.T @ WAVE / len(X)
        assert run.thetas[-1] == pytest.approx(np.linalg.solve(hessian, pull), rel=0.002)
        theta, velocity, momentum, lr = run.thetas[0], 0, run.settings.config["momentum"], run.settings.lr
        for step in range(300):
            gradient = hessian @ theta - pull
            assert run.updates.gradient[step] == pytest.approx(gradient, abs=1e-7)
            velocity = momentum * velocity - lr * gradient
            theta = theta + momentum * velocity - lr * gradient
            assert run.thetas[step + 1] == pytest.approx(theta, abs=1e-7)


def test_a_rate_that_cannot_serve_every_run_is_named_with_each():
    raw, scaled = runs = gdviz.fit(100 * X, Y, scale=["none", "standard"], epochs=200)
    assert scaled.cost[-1] == pytest.approx(np.polyfit(X, Y, 1, full=True)[1][0] / len(X))
    assert raw.settings.lr < scaled.settings.lr / 1000
    assert all("rate " in label for label in race_labels(runs, Words()).whole)


def test_single_samples_are_shuffled_if_the_batches_beside_them_are():
    single, _ = gdviz.fit(X, Y, batch_size=[1, 5], epochs=1)
    assert single.updates.batches.ravel().tolist() != list(range(len(X)))


def test_a_run_that_goes_on_for_the_others_says_when_it_settled(capsys):
    alone = gdviz.fit(X, Y, lr=0.3)
    slow, quick, diverged = gdviz.fit(X, Y, lr=[0.01, 0.3, 3])
    assert f"It needed only {alone.steps[-1]} steps." in capsys.readouterr().err
    assert diverged.steps[-1] < alone.steps[-1] < quick.steps[-1] == slow.steps[-1]


def test_runs_on_a_function_share_their_rate_and_length():
    runs = gdviz.descend("x**2 + 2000*y**2", optimizer=["sgd", "momentum"])
    assert len({run.settings.lr for run in runs}) == 1
    assert len({run.steps[-1] for run in gdviz.descend("ravine", optimizer=["sgd", "momentum", "adam"])}) == 1


@pytest.mark.parametrize("race", ["--degree 1,5", "--degree 5 --l2 0,0.1", "--batch-size 4,7,full"])
def test_the_options_that_are_printed_repeat_a_races_run(race, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", np.column_stack([X, WAVE]), delimiter=",", header="x,y", comments="")
    main(["render", "data.csv", *race.split(), "-o", "race.png"])
    reports = [each for each in capsys.readouterr().err.split("Trained")[1:] if "To repeat it" in each]
    assert reports
    for report in reports:
        main(["fit", "data.csv", *shlex.split(re.search("To repeat it: (.*)", report)[1]), "-o", "run.npz"])
        assert capsys.readouterr().err.splitlines()[1] == report.splitlines()[1].partition(" It needed")[0]
