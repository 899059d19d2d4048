"""Words on screen claim only what is known of a run."""

import re
from dataclasses import replace

import numpy as np
import pytest
from looking import Picture
from reference import descend, noisy_line

import gdviz

X, Y = noisy_line()
SHORT = {"duration": 0.5, "fps": 4}


def all_words(runs, **options):
    picture = Picture(runs, **SHORT, **options)
    return " | ".join([picture.text, picture.scene.description, picture.scene.notes])


def bent_loop(x):
    """A cost that no formula of gdviz's gives, from a loop that says that it scaled nothing."""
    rec = gdviz.Recorder(data=(x, Y), scale="none", optimizer="sgd", lr=0.1)
    for step in range(6):
        rec.log(W=step / 3, b=step / 7, cost=5 + np.cos(step / 2))
    return rec.run


@pytest.mark.parametrize("ddof", [0, 1])
def test_x_that_came_standardized_is_never_called_raw(ddof):
    x = (X - X.mean()) / X.std(ddof=ddof)
    for run in (bent_loop(x), gdviz.fit(x, Y, scale="none", epochs=3)):
        words = all_words(run)
        assert "on standardized x" in words
        assert not re.search(r"\braw\b", words)


@pytest.mark.parametrize("x", [X, X / X.max(), X - X.mean(), X / X.std()], ids=["raw", "to 1", "centred", "divided"])
def test_other_x_that_the_loop_left_alone_is_as_given(x):
    words = all_words(bent_loop(x))
    assert "on x as given" in words
    assert not re.search(r"\braw\b", words)


def test_full_batch_descent_is_never_called_sgd(capsys):
    scenes = [
        gdviz.fit(X, Y, epochs=3),
        gdviz.fit(X, Y, batch_size=1000, epochs=3),
        gdviz.fit(X, Y, optimizer=["sgd", "adam"], epochs=3),
        gdviz.fit(X, Y, optimizer="sgd", lr=[0.01, 0.1], epochs=3),
        gdviz.descend("bowl", optimizer=["sgd", "momentum"], epochs=3),
    ]
    assert "SGD" not in capsys.readouterr().err
    for runs in scenes:
        words = all_words(runs)
        assert "Gradient descent" in words
        assert "SGD" not in words
    assert "SGD" not in all_words(scenes[0], panels="update")


def test_descent_is_called_stochastic_only_where_its_batches_are_known():
    in_batches = gdviz.fit(X, Y, optimizer="sgd", batch_size=5, epochs=1)
    assert "SGD, rate" in all_words(in_batches)
    unknown = replace(in_batches, settings=replace(in_batches.settings, batch_size=None))
    bent = bent_loop(X)
    for run in (unknown, bent, replace(bent, data=None, scaling=None)):
        words = all_words(run)
        assert "Plain descent, rate" in words
        assert not any(claim in words for claim in ("SGD", "Gradient descent", "full batch"))


def test_a_race_of_batch_sizes_is_named_by_those_alone():
    runs = gdviz.fit(X, Y, optimizer="sgd", lr=0.01, batch_size=[1, "full"], epochs=2)
    texts = Picture(runs, panels="cost", **SHORT).text.split(" | ")
    assert {"per sample", "full batch", "Plain descent, rate 0.01 on standardized x"} <= set(texts)


def test_an_axis_of_one_weight_has_no_share_of_the_variance():
    run = gdviz.fit(np.column_stack([X, np.cos(X)]), Y, epochs=10)
    assert "of the variance" in all_words(run, panels="contour")
    assert "%" not in all_words(run, panels="contour,surface", plane="W1,b")


def test_a_path_that_never_moves_has_no_principal_components():
    run = gdviz.fit(X, Y, degree=3, scale="standard", epochs=3)
    still = {name: np.repeat(values[:1], len(run), axis=0) for name, values in run.trained.items()}
    words = all_words(replace(run, trained=still, cost=np.full(len(run), run.cost[0])), panels="contour")
    assert "direction 1 | direction 2" in words
    assert "%" not in words


@pytest.mark.parametrize(
    ("size", "wobble", "shown"), [(0.5, 1e-16, "0.5000"), (0.5, 6e-8, "0.5000"), (0.005, 1e-8, "0.00500001")]
)
def test_a_parameter_that_hardly_moves_is_a_plain_number(size, wobble, shown):
    run = gdviz.from_history({"W": [1, 2, 3], "b": size + wobble * np.array([0, -1, 1])}, [3, 2, 1])
    assert f"b = {shown} |" in Picture(run, **SHORT).text


def test_every_numbered_feature_has_its_subscript():
    x = np.random.default_rng(0).normal(size=(30, 11))
    texts = Picture(gdviz.fit(x, x.sum(axis=1), epochs=3), panels="weights", **SHORT).text.split(" | ")
    assert {"x₁", "x₉", "x₁₀", "x₁₁"} <= set(texts)


def own_loop(rate, skipping=0, **options):
    W, b, cost = np.array(descend(X, Y, rate=rate, steps=11))[:, skipping:]
    return gdviz.from_history({"W": W, "b": b}, cost, steps=np.arange(skipping, 12), data=(X, Y), **options)


@pytest.mark.parametrize("given", [None, 0.5])
def test_an_inferred_rate_is_marked_wherever_it_is_shown(given):
    run = own_loop(0.02, lr=given)
    picture = Picture(run, **SHORT)
    assert all("rate 0.02 (inferred)" in text for text in (picture.text, picture.scene.notes))
    assert "α = 0.02 (inferred)" in all_words(run, notation="theta")
    for panel, mark in (("rate", "rate, inferred"), ("update", "rate inferred from the steps")):
        picture = Picture(run, panels=["cost", panel], hide="settings", **SHORT)
        assert mark in picture.text
        assert not picture.text_faults()


def test_a_rate_that_was_given_is_not_marked():
    for run in (own_loop(0.02, lr=0.02), gdviz.fit(X, Y, epochs=3)):
        assert "inferred" not in all_words(run, panels="cost,rate,update")


@pytest.mark.parametrize("name", ["rate 0.05", "rate 0.05 (inferred)"])
def test_a_race_marks_only_its_inferred_rates(name):
    beats = [gdviz.Beat("One"), gdviz.Beat("The other", show=name, to="end")]
    picture = Picture([own_loop(0.02, lr=0.02), own_loop(0.05)], panels="cost,rate", beats=beats, fps=2)
    assert all(text in picture.text for text in ("rate 0.02:", "rate 0.05 (inferred):", "rate, partly inferred"))
    assert "For rate 0.05 (inferred), " in picture.scene.description


def test_a_first_snapshot_is_the_start_only_at_step_0():
    assert re.search(r"\| start \|.*cost starts at", all_words(own_loop(0.02), panels="contour"))
    late = own_loop(0.02, skipping=3)
    words = all_words(late, panels="contour")
    assert "start" not in words
    assert re.search(rf"\| step 3 \|.*The cost is {late.cost[0]:.4g} at step 3, and at step 11", words)
    assert "| step 3 |" in all_words([late, own_loop(0.02)], panels="contour")


def test_a_step_0_that_is_one_update_from_zeros_keeps_its_number_and_is_no_start():
    W, b, cost = descend(X, Y, start=(0, 0), steps=12)
    run = gdviz.from_history({"W": W[1:], "b": b[1:]}, cost[1:], steps=range(12), data=(X, Y))
    words = all_words(run, panels="contour")
    assert "| step 0 |" in words and "start" not in words


def test_a_races_own_settings_say_whose_they_are():
    rates = {"sgd": 0.1, "momentum": 0.1, "adam": 0.3}
    runs = [gdviz.fit([0, 1, 2], [1, 3, 4], optimizer=name, lr=rate, epochs=5) for name, rate in rates.items()]
    text = Picture(runs, panels="surface").text
    keys = [key for key in text.split(" | ") if "rate" in key]
    assert text.count("Momentum") == 1
    assert keys == ["Gradient descent, rate 0.1", "Momentum, rate 0.1", "Adam, rate 0.3"]
