"""On tables where the textbook story fails, every caption still tells the truth. The facts are worked out here."""

import re

import numpy as np
import pytest

import gdviz

RANDOM = np.random.default_rng(4)
X, NOISE = np.linspace(1, 10, 30), RANDOM.normal(0, 1, 30)
CLOUD = RANDOM.normal(size=(80, 2))
TABLES = {
    "one far x": (np.append(RANDOM.uniform(0, 1, 59), 500), np.append(RANDOM.normal(3, 1, 59), 40)),
    "standardized": ((X - X.mean()) / X.std(), 2 * X + NOISE),
    "no noise": (X, 2 * X + 1),
    "flat slope": (X[:20] - X[:20].mean(), (X[:20] - X[:20].mean()) ** 2 + 3),
    "only noise": (X, 50 + NOISE),
    "tiny": (X * 1e-9, (2 * X + NOISE) * 1e-9),
    "huge": (X * 1e9 + 1e12, (2 * X + NOISE) * 1e12),
    "four rows": (np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 5])),
    "two values of x": (np.repeat([0.0, 1], 15), np.repeat([2.0, 5], 15) + 0.3 * NOISE),
    "negative": (X, -3 * X + NOISE),
    "x nearly constant": (np.append(np.zeros(199), 1), RANDOM.normal(5, 1, 200)),
    "growth": (X, np.exp(X / 3) + 0.1 * NOISE),
    "separable": (CLOUD, np.where(CLOUD[:, 0] > CLOUD[:, 1], "a", "b")),
    "hopeless": (np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (10, 1)), np.repeat([0, 1], 20)),
    "one column": (CLOUD[:, 0], (CLOUD @ [1, 0.3] > 0).astype(int)),
    "rare class": (CLOUD, (np.arange(80) < 4).astype(int)),
    "three classes": (CLOUD, np.array(list("abc"))[(CLOUD @ [[1, -1, 0], [0, 0, 1]]).argmax(axis=1)]),
    "three in a row": (CLOUD[:, 0], np.array(list("abc"))[np.digitize(CLOUD[:, 0], [-0.5, 0.5])]),
    "equal columns": (np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (5, 1)), np.tile([0.5, 2.5, 2.5, 4.5], 5)),
    "opposed columns": (CLOUD @ [[1, 0.9], [0, 0.4]], CLOUD @ [0.3, -2]),
}


class Told:
    """A lesson's captions, beside the points that it drew."""

    def __init__(self, scene):
        self.runs, data = scene.runs, scene.runs[0].data
        self.x, self.y = data.x.squeeze(), data.y
        self.captions = scene._plan.options.captions
        self.annotations = scene._plan.options.annotations

    def _saying(self, words):
        return [caption for caption in self.captions if words in caption.text]

    def says(self, words):
        return bool(self._saying(words))

    def step(self, words):
        """The step on which that beat rests."""
        return int(self._saying(words)[0].step)

    def start(self, words):
        """The step from which that beat plays."""
        return int(self.captions[self.captions.index(self._saying(words)[0]) - 1].step)

    def quotes(self, field, value, words=""):
        caption = self._saying(words or f"{{{field}}}")[0]
        quoted = float(re.sub("[,%]", "", str(caption.values[field])).replace("−", "-"))
        assert quoted == pytest.approx(value, rel=0.006, abs=0), caption.text

    def best(self, degree=1, rows=slice(None)):
        return np.polynomial.Polynomial.fit(self.x[rows], self.y[rows], degree)

    @property
    def least(self):
        return np.mean((self.best()(self.x) - self.y) ** 2)

    def totals(self, run):
        """Each snapshot's weighted sum, for each point."""
        weights = run.params["W"].reshape(len(run), -1)
        return weights @ self.x.reshape(len(self.y), -1).T + run.params["b"].reshape(-1, 1)

    def mse(self, run):
        return np.mean((self.totals(run) - self.y) ** 2, axis=1)

    def settled(self, run):
        cost, step = self.mse(run), len(run)
        while cost[step - 1] - self.least <= max(self.least / 100, (cost[0] - self.least) / 10_000):
            step -= 1
        return step if step <= len(run) - 5 else np.inf


def cost(told):
    totals = told.mse(told.runs[0]) * len(told.y)
    told.quotes("total", totals[0])
    assert totals[0] > totals[20] < totals[told.step("grow again")] and totals[70] > totals[60]
    assert told.runs[0].params["W"][told.step("is best")] == pytest.approx(told.best().deriv()(0))
    assert told.says("through every point") == np.allclose(told.best()(told.x), told.y, atol=0)
    if not told.says("through every point"):
        told.quotes("total", told.least * len(told.y), "No line")


def descent(told):
    (run,) = told.runs
    told.quotes("cost", told.mse(run)[0])
    told.quotes("cost", told.mse(run)[-1], "lowest point")
    assert (np.diff(told.mse(run)) < 0).all()
    assert (np.diff(np.hypot(*np.diff(run.thetas, axis=0).T)) < 0).all()
    assert told.says("costs about") == (told.mse(run)[-1] < 1.01 * told.least)


def one_step(told):
    (run,) = told.runs
    slopes = 2 * np.mean((told.totals(run) - told.y) * told.x, axis=1)
    for words, step in [("tangent", 0), ("Step against", 0), ("eased", 1), ("After four", 4)]:
        assert told.step(words) == step
        told.quotes("slope", slopes[step], words)
    told.quotes("rate", (run.thetas[0, 0] - run.thetas[1, 0]) / slopes[0])
    assert abs(run.thetas[1, 1] - told.y.mean()) < abs(run.thetas[0, 1] - told.y.mean()), "the curve sinks"


def learning_rate(told):
    slow, good, oscillating, diverging = map(told.mse, told.runs)
    told.quotes("left", slow[told.step("still costs")])
    told.quotes("best", good[told.step("still costs")])
    told.quotes("double", 2 * told.runs[1].settings.lr)
    told.quotes("limit", 1 / np.mean(told.x**2))
    assert good[1] - told.least < (good[0] - told.least) / 4, "one step covers most of the way"
    assert (np.diff(diverging) > 0).all() and (np.diff(oscillating) < 0).all() and good[-1] < slow[-1]
    for run in told.runs[2:]:
        assert np.diff(np.sign(run.params["W"] - told.best().deriv()(0))).all(), "large rates jump the minimum"


def feature_scaling(told):
    condition = np.linalg.cond(np.column_stack([told.x, np.ones(len(told.x))])) ** 2
    told.quotes("raw", condition)
    assert told.says("is a ravine") == told.says("Walls") == (condition > 10) != told.says("no ravine")
    if told.says("wall to wall"):
        steepest = np.linalg.svd(np.column_stack([told.x, np.ones(len(told.x))]))[2][0]
        across = np.diff(told.runs[0].thetas[: told.step("wall to wall") + 1] @ steepest)
        assert (across[1:] * across[:-1] < 0).all()
    slow, fast = map(told.settled, told.runs)
    assert told.says("gains nothing") == (slow <= fast)
    assert told.says("still not settled") == (slow == np.inf)
    if fast < slow < np.inf:
        assert told.step("only now") == slow
        assert told.step("raw one has not") == fast
        assert told.says("floor is long") == (slow > 300)


def batch_size(told):
    full, mini, single = costs = [told.mse(run) for run in told.runs]
    for field, cost in zip(["full", "mini", "single"], costs, strict=True):
        told.quotes(field, cost[(len(cost) - 1) // 5])
    told.quotes("updates", (len(mini) - 1) / 5)
    assert told.says("threw the line") == (single.max() > single[0])
    if told.says("got further"):
        assert max(mini[-1], single[-1]) < full[-1]
        assert told.says("jitters") == (np.diff(np.log(single[-len(told.y) - 1 :])) > 0.001).any()
    if told.says("not always better"):
        assert max(mini[-1], single[-1]) > 0.99 * full[-1]


def momentum(told):
    ball, ghost = told.runs
    told.quotes("share", 100 * ball.settings.config["momentum"])
    told.quotes("ball", told.mse(ball)[-1])
    told.quotes("ghost", told.mse(ghost)[-1])
    left, ghosts_left = (run.params["W"] - told.best().deriv()(0) for run in told.runs)
    left, ghosts_left = left / left[0], ghosts_left / left[0]
    crossed, turned = told.start("carries it past") + 1, told.start("turns round")
    if told.says("falls behind"):
        shown = slice(told.start("falls behind"), told.step("falls behind") + 1)
        assert (left[shown] < ghosts_left[shown]).all()
        assert (told.mse(ball)[shown] < told.mse(ghost)[shown]).all()
    assert left[crossed] < 0 < left[crossed - 1]
    assert left[turned] == left.min() < -abs(left[-1])


def optimizers(told):
    settled = {run.settings.optimizer: told.settled(run) for run in told.runs}
    first = min(settled.values())
    told.quotes("step", first)
    named = told._saying("{names}")[0].values["names"].lower().split(" & ")
    assert named == [name for name, step in settled.items() if step == first]
    assert told.says("together") == (len(named) > 1)


def outliers(told):
    clean = told.best(rows=slice(-1))
    slope = clean.deriv()(0)
    told.quotes("clean", slope if abs(slope) > 1e-12 else 0)
    for loss, run in zip(["squared", "absolute", "huber"], told.runs, strict=True):
        assert told.totals(run)[0] == pytest.approx(clean(told.x)), "each starts as the best line without the outlier"
        told.quotes(loss, run.params["W"][-1])
    squared, *others = (np.linalg.norm((told.totals(run)[-1] - clean(told.x))[:-1]) for run in told.runs)
    assert told.says("ends furthest") == (squared > 1.2 * max(others)) != told.says("not clearly")


def polynomial(told):
    assert told.says("only two values") == (len(set(told.x)) == 2)
    if not told.says("only two values"):
        curve = told.best(2)
        assert told.says("all but straight") == np.allclose(curve(told.x), told.best()(told.x), atol=0)
    if told.says("slope changes by"):
        told.quotes("twice", curve.deriv(2)(0))


def model_choice(told):
    curve, line = np.mean((np.exp(told.totals(told.runs[1])[-1]) - told.y) ** 2), told.mse(told.runs[0])[-1]
    told.quotes("line", line)
    told.quotes("curve", curve)
    assert told.says("exponential ends with the better") == (curve < 0.99 * line)
    assert told.says("line ends with the better") == (curve > 1.01 * line)


def overfitting(told):
    (run,) = told.runs
    best = run.test_cost.argmin()
    overfitted = run.test_cost[-1] > 1.1 * run.test_cost[best] and run.cost[-1] < run.cost[best]
    assert told.says("the others worse") == bool(told.annotations) == overfitted != told.says("near its lowest")
    told.quotes("test", run.test_cost[-1])
    if overfitted:
        assert told.step("is lowest") == best


def logistic(told):
    totals = told.totals(told.runs[0])
    right = np.mean((totals[-1] > 0) == told.y)
    told.quotes("accuracy", 100 * right)
    assert told.says("no better") == (right <= max(told.y.mean(), 1 - told.y.mean()))
    assert (told.says("boundary") or told.says("band")) == (told.x.ndim == 2)
    if told.says("round"):
        assert np.corrcoef(totals[0], totals[12])[0, 1] < 0
    assert told.says("Then the weight") == (totals[-1].std() > max(1.2 * totals[12].std(), 0.1))


def network(told):
    (run,) = told.runs
    signal = (told.x - told.x.mean(axis=0)) / told.x.std(axis=0)
    layers = [values[-1] for values in run.params.values()]
    for weights, bias in zip(layers[::2], layers[1::2], strict=True):
        signal = np.tanh(signal.reshape(len(told.y), -1) @ weights + bias)
    right = np.mean((signal[:, 0] > 0) == told.y)
    told.quotes("accuracy", 100 * right)
    assert told.says("no better") == (right <= max(told.y.mean(), 1 - told.y.mean()))
    assert not told.says("bent")


def regularization(told):
    data = told.runs[0].data
    errors = []
    for run in told.runs:
        curve = np.polynomial.Polynomial(np.roll(run.thetas[-1], 1), domain=[told.x.min(), told.x.max()])
        if run.model == "linear":
            curve = np.polynomial.Polynomial([run.params["b"][-1], run.params["W"][-1].item()])
        errors.append([np.mean((curve(x[:, 0]) - y) ** 2) for x, y in data.sets()])
    (fitted, free), (_, calm), (_, stiff) = errors
    slack = np.append(data.y, data.test_y).var() / 1000
    assert told.says("learned their noise") == (free > 2.2 * fitted + slack)
    assert told.says("test cost falls") == (free > 1.1 * calm + slack)
    assert told.says("too stiff") == (stiff > 1.1 * calm + slack) != told.says("no clear harm")
    assert told.says("in between") == (min(free, stiff) > 1.1 * calm + slack)
    if told.says("weights are smaller"):
        assert np.linalg.norm(told.runs[1].thetas[-1, :-1]) < np.linalg.norm(told.runs[0].thetas[-1, :-1])


def lasso(told):
    ridge, lasso = (run.params["W"][-1] for run in told.runs)
    best = np.linalg.lstsq(told.x, told.y - told.y.mean())[0]
    slopes = [2 * (told.totals(run)[-1] - told.y) @ told.x / len(told.y) for run in told.runs]
    size, strength = np.abs(best).max(), told.runs[1].penalty.l1
    assert told.runs[0].params["W"][0] == pytest.approx(best, abs=1e-6 * size)
    assert slopes[0] == pytest.approx(-2 * told.runs[0].penalty.l2 * ridge, abs=0.02 * size), "the curves touch"
    assert slopes[1][lasso != 0] == pytest.approx(-strength * np.sign(lasso[lasso != 0]), rel=0.02)
    assert told.says("on a corner") == (0 in lasso) != told.says("on a side")
    assert told.says("touch, and neither") == (np.abs(ridge).min() > 1e-5 * size)
    assert told.says("drop a feature") == (0 in lasso and np.abs(best).min() > 1e-5 * size)
    if 0 in lasso:
        assert told._saying("{names}")[0].values["names"] == told.runs[1].data.x_names[np.abs(lasso).argmin()]


def softmax(told):
    (run,) = told.runs
    scores = told.x.reshape(len(told.y), -1) @ run.params["W"][-1] + run.params["b"][-1]
    right = np.mean(scores.argmax(axis=1) == told.y)
    told.quotes("size", len(set(told.y)))
    if not told.says("no better"):
        own = scores[range(len(scores)), told.y.astype(int)]
        told.quotes("cost", np.mean(np.log(np.exp(scores).sum(axis=1)) - own))
    told.quotes("accuracy", 100 * right)
    assert told.says("no better") == (right <= np.bincount(told.y.astype(int)).max() / len(told.y))
    assert told.says("boundaries") == (told.x.ndim == 2)


def schedules(told):
    steady, falling = (told.mse(run) for run in told.runs)
    assert np.array_equal(*(run.updates.batches for run in told.runs))
    jitters = told.least > 1e-8 * told.y.var() and steady[-16:].mean() > 1.01 * told.least
    assert told.says("never settles") == jitters != told.says("little jitter")
    if jitters:
        assert told.says("the run settles") == (falling[-16:].mean() < 1.01 * told.least)


def adam(told):
    (run,) = told.runs
    gaps = told.totals(run)[0] - told.y
    told.quotes("size", np.mean(gaps * told.x) / np.mean(gaps))
    by_the_rate = np.allclose((run.thetas[1] - run.thetas[0]) / run.settings.lr, 1, atol=0.005)
    assert told.says("are equal") == told.says("cancels out") == by_the_rate != told.says("fall short")
    lengths = np.hypot(*np.diff(run.thetas, axis=0).T)
    assert told.says("although the rate") == (lengths[-1] <= lengths[0] / 5) != told.says("still on its way")


NUMERIC, CLASSES = list(TABLES)[:12], list(TABLES)[12:16]
TRIED = {
    cost: NUMERIC,
    descent: ["no noise", "flat slope", "tiny", "four rows", "x nearly constant"],
    one_step: ["flat slope", "huge", "negative", "one far x"],
    learning_rate: ["no noise", "flat slope", "huge"],
    feature_scaling: ["standardized", "two values of x", "four rows", "one far x", "tiny", "no noise"],
    batch_size: ["one far x", "no noise", "only noise", "four rows", "x nearly constant"],
    momentum: ["flat slope", "negative", "two values of x", "x nearly constant"],
    optimizers: ["no noise", "tiny", "four rows"],
    outliers: ["flat slope", "one far x", "negative", "x nearly constant"],
    polynomial: ["no noise", "flat slope", "two values of x", "tiny", "four rows"],
    model_choice: ["two values of x", "only noise", "no noise", "growth", "huge"],
    overfitting: ["no noise", "only noise", "four rows"],
    regularization: [
        "no noise",
        "only noise",
        "four rows",
        "two values of x",
        "tiny",
        "one far x",
        "x nearly constant",
    ],
    lasso: ["no noise", "flat slope", "tiny", "huge", "four rows", "equal columns", "opposed columns"],
    schedules: ["no noise", "only noise", "one far x", "four rows", "tiny", "x nearly constant"],
    adam: ["flat slope", "tiny", "huge", "negative", "four rows"],
    softmax: [*CLASSES, "three classes", "three in a row"],
    logistic: CLASSES,
    network: ["separable", "hopeless", "one column"],
}


@pytest.mark.parametrize(("check", "table"), [(check, table) for check, tables in TRIED.items() for table in tables])
def test_captions_say_what_happened(check, table):
    scene = gdviz.lesson(check.__name__.replace("_", "-"), data=TABLES[table])
    check(Told(scene))
    assert not re.search(r"\{|None|\bnan\b|\binf\b", scene.notes)


def test_an_exponential_is_not_offered_for_negative_y():
    with pytest.raises(gdviz.GdvizError, match="y must be mostly above 0"):
        gdviz.lesson("model-choice", data=TABLES["negative"])


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("lasso", "one far x", "columns that differ"),
        ("lasso", "two values of x", "at least three values"),
        ("logistic", "three classes", "The softmax lesson"),
    ],
)
def test_a_table_that_cannot_tell_the_story_is_refused(name, table, message):
    with pytest.raises(gdviz.GdvizError, match=message):
        gdviz.lesson(name, data=TABLES[table])
