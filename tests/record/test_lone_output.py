"""A lone output is cut where its loss says, or nothing is counted."""

import cut_battery
import numpy as np
import pytest

import gdviz

RANDOM = np.random.default_rng(0)
Y = (RANDOM.random(300) < 0.6) * 1
X = (RANDOM.normal(size=(300, 3)) + (Y[:, None] - 0.5) * [1.5, -1, 0]).astype(np.float32)
NO_CUT = "do not show whether the model names the second class above 0"


def sigmoid(sums):
    return 1 / (1 + np.exp(-sums))


LOSSES = {
    "logit": (lambda sums, y: np.logaddexp(0, (1 - 2 * y) * sums), lambda sums: sums, 0),
    "probability": (lambda sums, y: np.logaddexp(0, (1 - 2 * y) * sums), sigmoid, 0.5),
    "hinge": (lambda sums, y: np.maximum(0, 1 + (1 - 2 * y) * sums), lambda sums: sums, 0),
    "squared": (lambda sums, y: (sums - y) ** 2, lambda sums: sums, 0.5),
}


def logged(name, steps, batch, rate=0.1, seed=0):
    """Return the run, and the true accuracy at its end."""
    (loss, output, cut), random = LOSSES[name], np.random.default_rng(seed)
    W, b = np.array([0.02, -0.03, 0.02]), 0.45
    rec = gdviz.Recorder(data=(X, Y), predict=lambda x: output(x @ W + b))
    for _ in range(steps):
        rows = random.permutation(len(Y))[:batch]
        sums = X[rows] @ W + b
        slopes = (loss(sums + 1e-6, Y[rows]) - loss(sums - 1e-6, Y[rows])) / 2e-6
        W, b = W - rate * slopes @ X[rows] / batch, b - rate * slopes.mean()
        rec.log(cost=loss(X[rows] @ W + b, Y[rows]).mean())
    return rec.run, np.mean((output(X @ W + b) > cut) == Y)


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize(("steps", "batch", "rate"), [(2, 300, 0.01), (100, 32, 0.1)], ids=["two costs", "batches"])
def test_exact_costs_or_many_rough_ones_show_the_cut(name, steps, batch, rate):
    run, accuracy = logged(name, steps, batch, rate)
    assert gdviz.info(run)["accuracy"] == accuracy


@pytest.mark.parametrize("name", LOSSES)
def test_a_few_rough_costs_give_the_true_accuracy_or_a_message(name):
    unproven = 0
    for seed in range(15):
        run, accuracy = logged(name, steps=3, batch=8, rate=0.02, seed=seed)
        found = gdviz.info(run)["accuracy"]
        assert found == (None if NO_CUT in "".join(run.notes) else accuracy)
        unproven += found is None
    assert unproven


@pytest.mark.parametrize("loss", ["log", "hinge"])
@pytest.mark.parametrize("seed", range(4))
def test_a_loop_that_has_settled_by_its_first_log_is_counted(loss, seed):
    random, loss = np.random.default_rng(seed), cut_battery.LOSSES[loss]
    y = random.integers(0, 2, 2000)
    x, W = random.normal(size=(2000, 3)) + (y[:, None] - 0.5) * [1, 0, 0], np.zeros(3)
    rec = gdviz.Recorder(data=(x, y), predict=lambda rows: rows @ W)
    for _ in range(10):
        for rows in random.permutation(2000).reshape(-1, 40):
            sums = x[rows] @ W
            W -= 0.5 * (loss(sums + 1e-6, y[rows]) - loss(sums - 1e-6, y[rows])) / 2e-6 @ x[rows] / 40
        rec.log(cost=loss(sums, y[rows]).mean())
    assert gdviz.info(rec.run)["accuracy"] == np.mean((x @ W > 0) == y)


def test_the_battery_has_no_wrong_cut():
    counts, wrong = cut_battery.tally([*range(40), 45, 819, 1209, 1909, 2002, 3586, 3595, 30291, 30817])
    assert not wrong
    assert counts["usual, batches", "counted"]


def test_a_history_whose_costs_do_not_show_the_cut_says_so():
    run = gdviz.from_history({"W": [[1, 0, 0], [2, 0, 0]], "b": [0, 0.1]}, [0.9, 0.8], data=(X, Y), model="linear")
    assert gdviz.info(run)["accuracy"] is None
    assert NO_CUT in "".join(run.notes)


@pytest.mark.slow
@pytest.mark.parametrize("hidden", [[], [4]])
@pytest.mark.parametrize(("loss", "cut"), [("logits", 0), ("hinge", 0), ("mse", 0.5), ("binary_crossentropy", 0.5)])
def test_keras_needs_no_costs_to_know_the_cut(loss, cut, hidden):
    import keras

    keras.utils.set_random_seed(0)
    start = {"kernel_initializer": keras.initializers.RandomNormal(stddev=0.05), "kernel_regularizer": "l2"}
    last = keras.layers.Dense(1, bias_initializer=keras.initializers.Constant(0.45), **start)
    model = keras.Sequential([keras.Input((3,)), *(keras.layers.Dense(units, "tanh") for units in hidden), last])
    model.compile("sgd", keras.losses.BinaryCrossentropy(from_logits=True) if loss == "logits" else loss)
    rec = gdviz.KerasRecorder(X, Y)
    model.fit(X, Y, epochs=1, sample_weight=np.linspace(0.5, 3, len(Y)), callbacks=[rec], verbose=0)
    assert gdviz.info(rec.run)["accuracy"] == np.mean((model(X).numpy()[:, 0] > cut) == Y)


def trained_by_epochs(output, loss, slope, separation, share=0.5):
    """Return the accuracy that is found and the true one. Each cost is the mean of an epoch's, with a penalty."""
    random = np.random.default_rng(0)
    y = (random.random(400) < share) * 1
    x, signs = random.normal(size=(400, 3)) + (y[:, None] - 0.5) * [separation, 0, 0], 2 * y - 1
    W, b = np.zeros(3), 0.0
    rec = gdviz.Recorder(data=(x, y), predict=lambda rows: output(rows @ W + b))
    for _ in range(20):
        costs = []
        for rows in np.split(random.permutation(400), 10):
            margins = signs[rows] * (x[rows] @ W + b)
            costs.append(loss(margins).mean() + 0.01 * W @ W)
            slopes = signs[rows] * slope(margins)
            W, b = W - 0.1 * (slopes @ x[rows] / len(rows) + 0.02 * W), b - 0.1 * slopes.mean()
        rec.log(cost=np.mean(costs))
    return gdviz.info(rec.run)["accuracy"], np.mean((x @ W + b > 0) == y)


@pytest.mark.parametrize(("separation", "share"), [(0.7, 0.5), (3, 0.5), (1.5, 0.2)])
@pytest.mark.parametrize("predicts", ["probability", "logit", "class", "margin"])
def test_an_ordinary_loop_is_counted_though_its_costs_are_rough(predicts, separation, share):
    output = {"probability": sigmoid, "class": lambda sums: (sums > 0) * 1}.get(predicts, lambda sums: sums)
    hinge = (lambda margins: np.maximum(0, 1 - margins), lambda margins: -1.0 * (margins < 1))
    logistic = (lambda margins: np.logaddexp(0, -margins), lambda margins: -sigmoid(-margins))
    found, accuracy = trained_by_epochs(output, *(hinge if predicts == "margin" else logistic), separation, share)
    assert found == accuracy


@pytest.mark.parametrize("rate", [1e-6, 1e-4, 1e-2])
@pytest.mark.parametrize("start", [0.1, 0.3])
def test_smooth_costs_of_an_unusual_loss_prove_no_wrong_cut(rate, start):
    Ws, bs = rate * np.arange(30)[:, None] * [1, -1, 0] + [0.02, 0, 0.01], start + rate * np.arange(30)
    margins = (2 * Y - 1) * (Ws @ X.T + bs[:, None])
    focal = np.mean(sigmoid(-margins) ** 2 * np.logaddexp(0, -margins), axis=1)
    run = gdviz.from_history({"W": Ws, "b": bs}, focal, data=(X, Y), model="linear")
    assert gdviz.info(run)["accuracy"] == (None if NO_CUT in "".join(run.notes) else np.mean(margins[-1] > 0))


@pytest.mark.slow
def test_outputs_between_0_and_1_are_cut_at_0_for_labels_of_minus_1_and_1():
    import keras

    keras.utils.set_random_seed(0)
    start = {"kernel_initializer": "zeros", "bias_initializer": keras.initializers.Constant(0.2)}
    model = keras.Sequential([keras.Input((3,)), keras.layers.BatchNormalization(), keras.layers.Dense(1, **start)])
    model.compile(keras.optimizers.SGD(1e-4), "mse")
    rec = gdviz.KerasRecorder(X, 2 * Y - 1)
    model.fit(X, 2 * Y - 1, epochs=1, callbacks=[rec], verbose=0)
    assert gdviz.info(rec.run)["accuracy"] == Y.mean()


@pytest.mark.slow
def test_a_sigmoid_that_a_subclass_lists_last_need_not_be_its_last_step():
    import keras

    class Model(keras.Model):
        def __init__(self):
            super().__init__()
            self.hidden, self.last = keras.layers.Dense(4), keras.layers.Dense(1)
            self.squash = keras.layers.Activation("sigmoid")

        def call(self, x):
            return self.last(self.squash(self.hidden(x)))

    keras.utils.set_random_seed(0)
    model = Model()
    model(X)
    model.compile(keras.optimizers.Adam(0.02), keras.losses.BinaryCrossentropy(from_logits=True))
    rec = gdviz.KerasRecorder(X, Y)
    model.fit(X, Y, epochs=3, callbacks=[rec], verbose=0)
    assert gdviz.info(rec.run)["accuracy"] == np.mean((model(X).numpy()[:, 0] > 0) == Y)


@pytest.mark.slow
def test_a_module_that_ends_in_a_sigmoid_needs_no_usual_loss():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    nn, x, y = torch.nn, torch.tensor(X), torch.tensor(Y, dtype=torch.float32)
    model = nn.Sequential(nn.Linear(3, 4), nn.GELU(), nn.Linear(4, 1), nn.Sigmoid())

    def cost():
        return ((model(x)[:, 0] - y) ** 4).mean()

    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    rec = gdviz.Recorder(model, cost=cost, data=(x, y))
    for _ in rec.track(range(2)):
        optimizer.zero_grad()
        cost().backward()
        optimizer.step()
    assert gdviz.info(rec.run)["accuracy"] == np.mean((model(x)[:, 0] > 0.5).numpy() == Y)


@pytest.mark.parametrize("seed", range(3))
def test_a_squared_loss_that_settles_within_its_first_epoch_is_cut_midway(seed):
    random, W, b = np.random.default_rng(seed), np.zeros(3), 0.0
    rec = gdviz.Recorder(data=(X, Y), predict=lambda rows: rows @ W + b)
    for _ in range(5):
        for rows in np.split(random.permutation(300), 20):
            gaps = X[rows] @ W + b - Y[rows]
            W, b = W - 0.2 * gaps @ X[rows] / len(rows), b - 0.2 * gaps.mean()
        rec.log(cost=np.mean(gaps**2))
    assert gdviz.info(rec.run)["accuracy"] == np.mean((X @ W + b > 0.5) == Y)
