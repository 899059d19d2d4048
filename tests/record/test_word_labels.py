"""Words name the classes that the loop has numbered in its own way."""

from dataclasses import replace

import numpy as np
import pytest
from looking import Picture

import gdviz

WORDS = np.array(["low", "middle", "high"])


def points(classes, shape):
    random = np.random.default_rng(0)
    y = random.integers(0, classes, 300)
    return (random.normal(size=(classes, *shape))[y] + 1.5 * random.normal(size=(300, *shape))).astype("f4"), y


def assert_counts(run, words, true, predicted):
    facts = gdviz.info(run)
    expected = [[int(np.sum((true == a) & (predicted == b))) for b in range(len(words))] for a in range(len(words))]
    assert (facts["classes"], facts["confusion"]) == (list(words), expected)


@pytest.mark.parametrize("words", [("spam", "ham"), ("ham", "spam")])
@pytest.mark.parametrize("power", [1, 3])
def test_logged_predictions(words, power):
    (x, y), w = points(2, (2,)), np.full(2, 0.1)
    x[:, 0] += y

    def predict(rows):
        return 1 / (1 + np.exp(-(np.tanh(rows) ** power if power > 1 else rows) @ w))

    rec = gdviz.Recorder(data=(x, np.array(words)[y]), predict=predict)
    for _ in range(30):
        w -= 0.3 * (np.tanh(x) ** power if power > 1 else x).T @ (predict(x) - y) / len(y)
        rec.log(W=w, cost=-np.log(np.where(y, predict(x), 1 - predict(x))).mean())
    assert gdviz.info(rec.run)["accuracy"] == np.mean((predict(x) > 0.5) == y)


def test_a_stated_loss_gives_no_costs_for_another_order_than_the_loops():
    (x, y), w = points(2, (2,)), np.zeros(2)
    x[:, 0] += 4 * y - 2
    recs = [
        gdviz.Recorder(data=(x, np.array(words)[y]), predict=lambda rows: rows @ w, loss="logistic")
        for words in (["ham", "spam"], ["spam", "ham"])
    ]
    for _ in range(20):
        for rec in recs:
            rec.log(W=w)
        w -= 0.3 * x.T @ (1 / (1 + np.exp(-x @ w)) - y) / len(y)
    assert recs[0].run.cost[0] == pytest.approx(np.log(2))
    with pytest.raises(gdviz.GdvizError, match="in the order spam, ham"):
        gdviz.info(recs[1].run)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["convolution", "one-hot", "test"])
def test_keras_takes_the_numbers_from_fit(case, tmp_path):
    import keras

    x, y = points(3, (4, 4, 1))
    first = [keras.layers.Conv2D(2, 3)] if case == "convolution" else []
    model = keras.Sequential([keras.Input((4, 4, 1)), *first, keras.layers.Flatten(), keras.layers.Dense(3, "softmax")])
    model.compile(keras.optimizers.Adam(0.03), "sparse_" * (case != "one-hot") + "categorical_crossentropy")
    targets = np.eye(3)[y] if case == "one-hot" else y
    test = {"test": (x[240:], WORDS[y[240:]])} if case == "test" else {}
    rec = gdviz.KerasRecorder(x, WORDS[y], surface=False, **test)
    model.fit(x, targets, epochs=2, validation_split=0.2, callbacks=[rec], verbose=0)
    assert_counts(gdviz.load(rec.run.save(tmp_path / "run.npz")), WORDS, y[240:], np.argmax(model(x[240:]), axis=1))
    with pytest.raises(gdviz.GdvizError, match="in the same order"):
        model.fit(x[::-1], targets[::-1], callbacks=[gdviz.KerasRecorder(x, WORDS[y])], verbose=0)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["convolution", "softmax", "one logit"])
def test_a_module(model):
    import torch
    from torch import nn

    classes = 2 if model == "one logit" else 3
    words, (x, y) = WORDS[::-1][1:] if classes == 2 else WORDS, points(classes, (1, 4, 4))
    inputs, targets = torch.from_numpy(x), torch.from_numpy(y)
    torch.manual_seed(0)
    first = [] if model == "softmax" else [nn.Conv2d(1, 4, 3)]
    net = nn.Sequential(*first, nn.Flatten(), nn.Linear(16, 1 if classes == 2 else 3))

    def logits(rows):
        return nn.functional.pad(net(rows), (int(classes == 2), 0))

    def cost():
        return nn.functional.cross_entropy(logits(inputs[:200]), targets[:200], torch.arange(classes) + 1.0)

    rec = gdviz.Recorder(net, cost=cost, data=(x[:200], words[y[:200]]), test=(x[200:], words[y[200:]]), surface=False)
    optimizer = torch.optim.Adam(net.parameters(), 0.03)
    for _ in rec.track(range(10)):
        optimizer.zero_grad()
        cost().backward()
        optimizer.step()
    assert_counts(rec.run, words, y[200:], logits(inputs[200:]).argmax(dim=1).numpy())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", ["hardly trained", "squared loss on a rare class"])
def test_a_lone_output_whose_second_class_comes_first_in_the_alphabet(case, seed):
    import torch
    from torch import nn

    torch.manual_seed(seed)
    is_rare, words, x = "rare" in case, np.array(["well", "ill"]), torch.randn(150, 3)
    y = (x[:, :1] - x[:, 1:2] > 0.9 * is_rare).float()
    net = nn.Linear(3, 1) if is_rare else nn.Sequential(nn.Linear(3, 1), nn.Sigmoid())
    loss, true = nn.MSELoss() if is_rare else nn.BCELoss(), y.numpy().ravel().astype(int)
    rec = gdviz.Recorder(net, cost=lambda: loss(net(x), y), data=(x.numpy(), words[true]), surface=False)
    optimizer = torch.optim.SGD(net.parameters(), 0.1 if is_rare else 0.001)
    for _ in rec.track(range(40)):
        optimizer.zero_grad()
        loss(net(x), y).backward()
        optimizer.step()
    assert_counts(rec.run, words, true, (net(x) > 0.5).numpy().ravel())


@pytest.mark.slow
@pytest.mark.parametrize("words", [("ill", "well"), ("well", "ill")])
@pytest.mark.parametrize(("hidden", "ending"), [([], None), ([4], None), ([4], "sigmoid")])
def test_a_keras_model_of_numbers_keeps_the_words(hidden, ending, words, tmp_path):
    import keras

    keras.utils.set_random_seed(0)
    x, y = points(2, (4,))
    layers = [*(keras.layers.Dense(units, "tanh") for units in hidden), keras.layers.Dense(1, ending)]
    model = keras.Sequential([keras.Input((4,)), *layers])
    model.compile(keras.optimizers.Adam(0.03), "mse")
    rec = gdviz.KerasRecorder(x, np.array(words)[y])
    model.fit(x, y, epochs=3, callbacks=[rec], verbose=0)
    assert_counts(gdviz.load(rec.run.save(tmp_path / "run.npz")), words, y, model(x).numpy()[:, 0] > 0.5)


def line_with_words(rows, values):
    x = np.linspace(0, 1, rows)
    y = np.where(x > 0.5, values[1], values[0])
    y[1] = values[-1]
    run = gdviz.fit(x, y, model="linear", epochs=5)
    return replace(run, data=run.data.with_words(dict(zip(map(str, values), WORDS, strict=False))))


@pytest.mark.parametrize(("rows", "values"), [(20, (0, 1)), (2000, (0, 1, 2))])
def test_a_line_with_words_can_be_explored(rows, values, tmp_path):
    gdviz.explore(line_with_words(rows, values)).save(tmp_path / "page.html")
    assert (tmp_path / "page.html").exists()


def test_the_legend_has_the_words_where_the_y_axis_has_numbers():
    assert {"low", "middle"} <= set(Picture(line_with_words(20, (0, 1))).text.split(" | "))
