"""`activation=`: what it trains, how each starts, and what it is called."""

import numpy as np
import pytest
from looking import Picture

import gdviz
from gdviz.cli import main

X = np.linspace(0, 2 * np.pi, 40)
Y = np.sin(X)
CORNERS, EITHER = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]]), np.array([0, 1, 1, 0])
FORMULAS = {"tanh": np.tanh, "relu": lambda z: z * (z > 0), "sigmoid": lambda z: 1 / (1 + np.exp(-z))}


def hidden_values(run, activation, step):
    values, layers = (run.data.x - run.data.x.mean(axis=0)) / run.data.x.std(axis=0), []
    for number in range(1, len(run.params) // 2):
        values = FORMULAS[activation](values @ run.params[f"W{number}"][step] + run.params[f"b{number}"][step])
        layers.append(values)
    return layers


@pytest.mark.parametrize("activation", FORMULAS)
def test_each_activation_learns_a_sine_with_its_own_formula(activation):
    run = gdviz.fit(X, Y, model="mlp:8,8", activation=activation)
    output = hidden_values(run, activation, -1)[-1] @ run.params["W3"][-1] + run.params["b3"][-1]
    assert run.cost[-1] == pytest.approx(np.mean((output[:, 0] - Y / Y.std()) ** 2))
    assert run.cost[-1] < 0.01


def test_tanh_is_the_default_and_keeps_its_start():
    plain, named = (gdviz.fit(X, Y, model="mlp:3", epochs=5, **more) for more in ({}, {"activation": "Tanh"}))
    assert np.array_equal(plain.thetas, named.thetas)
    assert plain.model == named.model == "mlp:3"
    assert plain.params["W1"][0, 0] == pytest.approx(np.random.default_rng(0).normal(size=3))


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_every_relu_starts_with_its_bend_among_the_points(scale):
    for seed in range(10):
        run = gdviz.fit(X + 50, Y, model="mlp:5", activation="relu", scale=scale, epochs=1, seed=seed)
        x = X + 50 if scale == "none" else (X - X.mean()) / X.std()
        bends = -run.params["b1"][0] / run.params["W1"][0, 0]
        assert x.min() < bends.min() <= bends.max() < x.max()
        assert np.ptp(bends) > 0.4 * np.ptp(x)


def test_two_relus_learn_exclusive_or_from_most_starts():
    runs = [gdviz.fit(CORNERS, EITHER, model="mlp:2", activation="relu", epochs=200, seed=seed) for seed in range(20)]
    # From independent random weights, about a quarter do.
    assert sum(gdviz.info(run)["accuracy"] == 1 for run in runs) >= 17


def test_a_list_is_a_race_in_which_only_the_activation_changes():
    runs = gdviz.fit(CORNERS, EITHER, model="mlp:4", activation=list(FORMULAS))
    assert [gdviz.info(run)["model"] for run in runs] == ["mlp:4", "mlp:4:relu", "mlp:4:sigmoid"]
    assert all(run.settings == runs[0].settings and len(run) == len(runs[0]) for run in runs)
    texts = Picture(runs, panels="cost").text.split(" | ")
    assert {"tanh", "ReLU", "sigmoid"} <= set(texts)
    assert not any("mlp" in text for text in texts)


def test_in_a_race_of_models_the_networks_get_it():
    runs = gdviz.fit(X, Y, model=["linear", "mlp:3"], activation="relu", epochs=2)
    assert [run.model for run in runs] == ["linear", "mlp:3:relu"]


def test_it_is_named_in_the_picture_the_notes_and_the_report(caplog):
    with caplog.at_level("INFO", "gdviz"):
        run = gdviz.fit(X, Y, model="mlp:3,2", activation="relu", epochs=2)
    assert "Trained: mlp:3,2, ReLU, " in caplog.text
    assert 'model="mlp:3,2", activation="relu"' in caplog.text
    picture = Picture(run, panels="cost")
    assert "ReLU, Adam" in picture.text
    assert "mlp:3,2, ReLU" in picture.scene.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activation": "relu"}, 'hidden units, and linear has none. Give model="mlp:8,8"'),
        ({"activation": "gelu", "model": "mlp"}, "Unknown activation 'gelu'. Choose from: tanh, relu, sigmoid"),
        ({"activation": "tanh", "model": "mlp:3:relu"}, "has an activation already"),
        ({"activation": [], "model": "mlp"}, "activation is an empty list"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(gdviz.GdvizError, match=message):
        gdviz.fit(X, Y, **options)


def test_the_command_line_takes_it(tmp_path):
    np.savetxt(tmp_path / "a.csv", np.column_stack([X, Y]), delimiter=",", header="x,y", comments="")
    options = ["--model", "mlp:4,2", "--activation", "sigmoid", "--epochs", "2", "-o", str(tmp_path / "a.npz")]
    main(["fit", str(tmp_path / "a.csv"), *options])
    assert gdviz.load(tmp_path / "a.npz").model == "mlp:4,2:sigmoid"


def test_the_deepest_network_starts_from_given_weights_on_classes_that_are_numbers():
    x, labels = np.arange(12.0), np.arange(12) % 3
    # One input, eight layers of two units, and three outputs.
    first = np.linspace(-1, 1, 2 * 2 + 7 * 3 * 2 + 3 * 3)
    run = gdviz.fit(x, labels, model="mlp:2,2,2,2,2,2,2,2", init=first, epochs=1)
    assert run.thetas[0].tolist() == first.tolist()
