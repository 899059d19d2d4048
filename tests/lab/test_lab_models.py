"""Losses, curves, penalties, test shares, classes and networks on the page: their runs, controls and pictures."""

import json
import re
from itertools import pairwise

import numpy as np
import pytest
from browsers import BROWSERS
from looking import as_number
from page_runs import assert_same, copied_run
from scipy.special import expit, softmax
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

import gdviz
from gdviz.maths.optimizers import OPTIMIZERS

pytestmark = pytest.mark.slow
also_in_webkit = pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)

RANDOM = np.random.default_rng(3)
A, B, C = RANDOM.uniform([[0], [10], [-1]], [[6], [30], [1]], (3, 45)).round(2)
TABLE = {
    "a": A,
    "b": B,
    "c": C,
    "year": 1980.0 + np.arange(45),
    "wave": (5 + 3 * np.sin(A) + RANDOM.normal(0, 0.7, 45)).round(2),
    "two": np.where(np.hypot(A - 3, (B - 20) / 3) < 2.2, "in", "out"),
    "three": np.where(B > 24, "top", np.where(A < 3, "left", "right")),
}
WAVE, TWO, THREE = {"x": "a", "y": "wave"}, {"x": ["a", "b"], "y": "two"}, {"x": ["a", "b"], "y": "three"}


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [TABLE, *zip(*TABLE.values(), strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))


@pytest.fixture
def opened(student, tmp_path):
    def open_page(options, address="", *, more=True, size=(1200, 900)):
        path = tmp_path / f"{len(list(tmp_path.glob('*.html')))}.html"
        student.open(gdviz.explore("t.csv", **options).save(path), f"#{address}", size)
        if more:
            student.click("#more")
        rest(student)

    return open_page


def rest(student):
    """Wait until the run is trained as far as it is shown."""
    student.wait("((run) => run.isFinished || (run.isLive && run.last >= state.position))(shown().descent)")
    student.settle()


def trained_again(student, monkeypatch):
    """Return the run of the copied command, once it has been found to be the page's."""
    rest(student)
    student.click("#copy-command")
    if "points-" in student.find("#copied").get_property("value"):
        student.download()
    run = copied_run(student, monkeypatch)
    kept = run.steps % student.value("shown().descent.stride") == 0
    thetas, costs = (values[: kept.sum()] for values in student.run())
    np.testing.assert_allclose(thetas, run.thetas[kept], rtol=1e-7, atol=1e-9)
    np.testing.assert_allclose(costs, run.cost[kept], rtol=1e-7)
    return run


def weights_of(student):
    """Each layer's weights and biases at the step on show, split as Keras keeps them."""
    theta, layers = student.value("shown().descent.thetaAt(shown().step)"), []
    for inputs, units in pairwise(student.value("shown().descent.problem.model.widths")):
        own, theta = np.reshape(theta[: (inputs + 1) * units], (-1, units)), theta[(inputs + 1) * units :]
        layers.append((own[:-1], own[-1]))
    return layers


def forward(layers, places):
    """Each layer's values at places of a and b, through tanh units."""
    values = [(places - [A.mean(), B.mean()]) / [A.std(), B.std()]]
    for number, (weights, biases) in enumerate(layers, start=1):
        sums = values[-1] @ weights + biases
        values.append(sums if number == len(layers) else np.tanh(sums))
    return values


def in_view(student, selector):
    corners = student.drawn("#fit", selector)
    return corners[((corners > [A.min(), B.min()]) & (corners < [A.max(), B.max()])).all(axis=1)]


def point_at(student, place):
    actions = ActionBuilder(student.driver, duration=0)
    actions.pointer_action.move_to_location(*np.round(place))
    actions.perform()
    student.settle()


MODELS = {
    "polynomial": WAVE | {"degree": 6, "test": 0.3, "l2": 0.01},
    "polynomial of years": {"x": "year", "y": "wave", "degree": 8, "loss": "huber", "scale": "minmax"},
    "surface": {"x": ["a", "b"], "y": "wave", "degree": 3, "scale": "standard", "lr": 0.001, "l1": 0.1},
    "three columns": {"x": ["a", "b", "c"], "y": "wave", "loss": "sum-squared", "lr": 1e-4, "test": 0.2},
    "curved logistic": TWO | {"model": "logistic", "degree": 2, "test": 0.2, "seed": 5},
    "softmax": THREE | {"model": "softmax", "degree": 2, "l2": 0.01, "test": 0.4},
    "softmax of two": TWO | {"model": "softmax", "batch_size": 7},
    "tanh": TWO | {"model": "mlp:4,2", "test": 0.2, "batch_size": 10, "schedule": "cosine", "l1": 0.01},
    "six layers": THREE | {"model": "mlp:8,8,8,8,8,8", "activation": "relu", "l2": 0.001},
    "sigmoid": WAVE | {"model": "mlp:3", "activation": "sigmoid", "loss": "huber", "l1": 0.001, "test": 0.2},
}


@also_in_webkit
@pytest.mark.parametrize("name", MODELS)
def test_every_model_takes_pythons_steps(name, student, opened):
    options = {"epochs": 8, "lr": 0.01, "optimizer": "sgd", **MODELS[name]}
    opened(options, more=False)
    stride = student.value("shown().descent.stride")
    for optimizer in OPTIMIZERS if name in ("softmax", "tanh") else ["sgd"]:
        run = gdviz.fit("t.csv", **options | {"optimizer": optimizer})
        thetas, costs = student.run(optimizer=optimizer)
        np.testing.assert_allclose(thetas, run.thetas[::stride], rtol=1e-9, atol=1e-8)
        np.testing.assert_allclose(costs, run.cost[::stride], rtol=1e-9)
    if "test" in options:
        test_costs = student.value("((run) => run.train() && [...run.testCosts])(shown().descent)")
        np.testing.assert_allclose(test_costs, gdviz.fit("t.csv", **options).test_cost[::stride], rtol=1e-9)


@pytest.mark.parametrize("_student", ["chromium"], indirect=True)
@pytest.mark.parametrize("name", MODELS)
def test_the_copied_command_makes_every_models_run(name, student, opened, monkeypatch):
    opened({"epochs": 8, **MODELS[name]})
    run = trained_again(student, monkeypatch)
    assert (run.test_cost is not None) == ("test" in MODELS[name])


def test_a_run_of_a_network_opens_with_its_own_weights(student, tmp_path):
    run = gdviz.fit("t.csv", **WAVE, model="mlp:3,3", activation="relu", epochs=20, seed=4)
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    assert_same(student.run(), run)


def test_another_loss_moves_the_minimum_and_names_itself(student, opened, monkeypatch):
    opened(WAVE | {"scale": "standard", "epochs": 300})
    for loss, name in (("absolute", "MAE"), ("huber", "Huber"), ("logcosh", "log-cosh")):
        student.choose(loss, "#loss")
        assert f"({name})" in student.text("#cost .heading")
        run = trained_again(student, monkeypatch)
        assert run.loss.key == loss
        # The rate that the page chose for it arrives.
        (minimum,) = student.value("shown().descent.problem.minima")
        assert student.numbers()[1:3] == pytest.approx(minimum, abs=0.2)
        assert student.count("#surface .level") >= 2


@also_in_webkit
def test_a_degree_bends_the_line_and_the_weights_take_the_surfaces_place(student, opened, monkeypatch):
    opened(WAVE | {"optimizer": "nesterov"})
    student.type_into("#degree", Keys.RIGHT, Keys.RIGHT)
    run = trained_again(student, monkeypatch)
    x, y = student.drawn("#fit", ".line:last-child").T
    assert y == pytest.approx(np.polyval(np.polyfit(A, TABLE["wave"], 3), x), abs=0.05)
    assert [student.sees(part) for part in ("#surface", "#weights", "#left-handle")] == [False, True, False]
    numbers = student.value("[...document.querySelectorAll('.bar-number')].map((each) => each.textContent)")
    assert list(map(as_number, numbers)) == pytest.approx(run.thetas[-1, :3], rel=0.01)
    student.type_into("#degree", Keys.HOME)
    assert student.numbers()[1] == pytest.approx(np.polyfit(A, TABLE["wave"], 1)[0] * A.std(), rel=0.01)
    assert student.sees("#surface")


def test_a_ridge_shrinks_the_weights_and_a_lasso_drops_them(student, opened, monkeypatch):
    opened({"x": ["a", "b", "c"], "y": "wave", "epochs": 500})
    assert not student.sees("#strength")
    student.choose("l2", "#penalty")
    student.type_into("#strength", *[Keys.RIGHT] * 11)
    assert "MSE + 5 Σw²" in student.text("#cost .heading")
    z = np.column_stack([(column - column.mean()) / column.std() for column in (A, B, C)])
    hessian = 2 * (z.T @ z / len(z) + 5 * np.eye(3))
    ridge = np.linalg.solve(hessian, 2 * z.T @ TABLE["wave"] / len(z))
    assert trained_again(student, monkeypatch).thetas[-1, :3] == pytest.approx(ridge, rel=1e-4)
    assert student.value("shown().descent.limit") == pytest.approx(2 / np.linalg.eigvalsh(hessian)[-1], rel=1e-9)
    student.choose("l1", "#penalty")
    student.type_into("#strength", *[Keys.LEFT] * 3)
    assert (trained_again(student, monkeypatch).thetas[-1, :3] == 0).tolist() == [False, True, True]


def test_a_test_share_holds_back_points_and_has_a_curve(student, opened, monkeypatch):
    opened(WAVE | {"degree": 2, "epochs": 12, "lr": 0.05, "optimizer": "sgd"})
    assert student.count(".test-curve, .held-back") == 0
    student.type_into("#test", *[Keys.RIGHT] * 8)
    run = trained_again(student, monkeypatch)
    held_back = np.column_stack([run.data.test_x, run.data.test_y])
    assert len(held_back) == 18
    assert student.drawn("#fit", ".held-back") == pytest.approx(held_back, abs=0.02)
    test_cost = np.mean((run.predict(held_back[:, 0]) - held_back[:, 1]) ** 2)
    assert student.numbers() == pytest.approx([12, run.cost[-1], test_cost], rel=1e-3)
    assert student.drawn("#cost", ".test-curve")[-1] == pytest.approx([12, test_cost], abs=0.05)


@also_in_webkit
def test_the_regions_and_the_accuracy_are_the_softmaxs(student, opened):
    opened(THREE | {"epochs": 30, "lr": 0.3, "optimizer": "sgd"}, more=False)
    layers = weights_of(student)
    logits = np.sort(forward(layers, in_view(student, ".boundary"))[-1])
    assert np.median(logits[:, 2] - logits[:, 1]) < 0.01
    for shade, chance in enumerate((0.65, 0.8), start=2):
        edge = in_view(student, f".region:nth-child({shade})")
        assert softmax(forward(layers, edge)[-1], axis=1)[:, 0] == pytest.approx(chance, abs=0.01)
    answers = np.array(["left", "right", "top"])[forward(layers, np.column_stack([A, B]))[-1].argmax(axis=1)]
    assert f"accuracy = {np.mean(answers == TABLE['three']):.1%}" in student.text("#numbers")


def test_a_point_can_be_added_to_any_class_and_dragged(student, opened, monkeypatch):
    opened(THREE | {"epochs": 10})
    for label in range(3):
        student.choose(label, "#new-class")
        student.click_at(student.place("#fit", (1 + label, 31)), times=2)
    student.drag(student.place("#fit", (3, 31)), student.place("#fit", (5, 14)))
    data = trained_again(student, monkeypatch).data
    added = np.column_stack([data.x, data.y])[len(A) :]
    assert added == pytest.approx(np.array([[1, 31, 0], [2, 31, 1], [5, 14, 2]]), abs=0.1)
    assert student.drawn("#fit", ".points:nth-child(3)")[-1] == pytest.approx([5, 14], abs=0.1)


@also_in_webkit
def test_a_network_trains_live_and_can_be_paused(student, opened, monkeypatch):
    opened(TWO | {"model": "mlp:4,2", "batch_size": 10, "epochs": 20_000, "lr": 0.001}, more=False)
    assert student.value("shown().descent.trained") == student.numbers()[0] == 0
    student.click("#play")
    student.wait("shown().step > 3")
    student.click("#play")
    student.click("#next-step")
    epoch = student.value("shown().descent.trained")
    assert student.text("#numbers").startswith(f"epoch {epoch:,} ")
    chances = expit(forward(weights_of(student), np.column_stack([A, B]))[-1][:, 0])
    cost = -np.mean(np.log(np.where(TABLE["two"] == "out", chances, 1 - chances)))
    assert student.numbers()[1] == pytest.approx(cost, rel=1e-3)
    student.click("#more")
    student.click("#copy-command")
    run = copied_run(student, monkeypatch)
    assert (run.steps[-1], run.cost[-1]) == (5 * epoch, pytest.approx(cost, rel=1e-6))


@also_in_webkit
def test_layers_units_the_activation_and_first_weights_can_be_changed(student, opened, monkeypatch):
    opened(TWO | {"model": "mlp:7", "epochs": 5})
    student.click("#add-unit-1")
    for _ in range(6):
        student.click("#add-layer")
    assert student.text("#network .heading span") == "Network 2-8-8-8-8-8-8-1"
    student.click("#remove-layer")
    student.click("#remove-unit-2")
    student.choose("relu", "#activation")
    first = trained_again(student, monkeypatch)
    assert (first.model, student.count(".tile")) == ("mlp:8,7,8,8,8:relu", 42)
    student.click("#new-weights")
    assert (trained_again(student, monkeypatch).thetas[0] != first.thetas[0]).mean() > 0.9
    student.click("#undo")
    assert student.run()[0][0].tolist() == first.thetas[0].tolist()


@pytest.mark.parametrize("columns", [WAVE, THREE], ids=["line", "softmax"])
def test_a_model_becomes_a_network_and_a_ghost_of_it_stays(columns, student, opened, monkeypatch):
    opened(columns | {"epochs": 40, "controls": "layers,ghost,command,lr,scale,activation"})
    before = student.numbers()
    student.click("#keep-ghost")
    student.click("#add-layer")
    for _ in range(3):
        student.click("#next-step")
    assert trained_again(student, monkeypatch).model == "mlp:4"
    assert student.count("#fit .ghost") == 1
    assert student.count("#cost .ghost") == (columns is THREE), "A network's y of numbers is standardized."
    student.click("#undo")
    assert student.numbers() == before


def test_a_ghost_can_be_compared_on_test_data_but_not_across_losses(student, opened):
    opened(WAVE | {"degree": 5, "test": 0.3, "epochs": 50})
    test_cost = student.text("#numbers > :last-child")
    student.click("#keep-ghost")
    student.choose("l2", "#penalty")
    assert test_cost in student.text("#ghosts p")
    ghost, test = (student.find(f"#cost .{name}").value_of_css_property("stroke") for name in ("ghost", "test-curve"))
    assert ghost != test
    student.choose("absolute", "#loss")
    assert (student.count("#fit .ghost"), student.count("#cost .ghost")) == (1, 0)


def test_a_penalty_and_a_deep_network_keep_their_names_in_sight(student, opened):
    opened(THREE, "layers=8,8,8,8,8,8&step=0")
    width = student.box("#penalty")["width"]
    student.choose("l2", "#penalty")
    assert student.box("#penalty")["width"] == width
    name = student.find(".tile span")
    assert name.value_of_css_property("z-index") == "1"
    assert name.value_of_css_property("background-color") != "rgba(0, 0, 0, 0)"


def test_long_numbers_on_the_bars_do_not_overlap(student, opened):
    opened({"x": "b", "y": "wave", "degree": 7, "scale": "none", "init": [1] + [1e-12] * 7, "epochs": 3}, more=False)
    numbers = student.driver.find_elements("css selector", ".bar-number")
    boxes = [(each.rect["x"], each.rect["x"] + each.rect["width"]) for each in numbers]
    assert boxes
    assert all(right <= left for (_, right), (left, _) in pairwise(boxes))


def test_a_network_without_hidden_layers_is_a_line(student, opened, monkeypatch):
    opened(WAVE | {"model": "mlp:2", "optimizer": "sgd"})
    student.click("#remove-layer")
    assert trained_again(student, monkeypatch).model == "linear"
    slope, intercept = np.polyfit((A - A.mean()) / A.std(), TABLE["wave"], 1)
    assert student.middle(".star") == pytest.approx(student.place("#surface", (slope, intercept)), abs=2)
    assert student.numbers()[1:3] == pytest.approx([slope, intercept], rel=1e-3)


@also_in_webkit
def test_pointing_shows_a_unit_large_and_a_links_weight(student, opened):
    opened(TWO | {"model": "mlp:3"}, "step=150", more=False)
    layers = weights_of(student)
    tiles = [student.middle(f".tile:nth-child({number})") for number in range(1, 7)]
    point_at(student, tiles[3])
    assert student.text("#fit .heading") == "Layer 1, unit 2"
    assert as_number(student.text("#pointed").split()[-1]) == pytest.approx(layers[0][1][1], rel=1e-3)
    # Nine shades share the range from -1 to 1, so the second above the middle starts at 1/3.
    assert forward(layers, in_view(student, ".region:nth-child(6)"))[1][:, 1] == pytest.approx(1 / 3, abs=0.03)
    point_at(student, (tiles[4] + tiles[5]) / 2)
    assert student.text("#fit .heading") == "Decision regions"
    assert as_number(student.text("#pointed").removeprefix("weight = ")) == pytest.approx(layers[1][0][2, 0], rel=1e-3)
    point_at(student, student.middle("#numbers"))
    assert student.text("#pointed") == ""
    student.type_into("#network .area", Keys.DOWN, Keys.DOWN)
    student.shortcut("#network .area", Keys.SHIFT, Keys.DOWN)
    assert as_number(student.text("#pointed").removeprefix("weight = ")) == pytest.approx(layers[0][0][0, 1], rel=1e-3)


def test_a_tile_has_its_units_values_and_a_link_its_weights_sign_and_size(student, opened):
    opened(TWO | {"model": "mlp:3"}, "step=150", more=False)
    layers = weights_of(student)
    (left, right), (bottom, top) = student.value("[fit.across, fit.up]")
    places = np.stack(np.meshgrid(np.linspace(left, right, 28), np.linspace(top, bottom, 28)), axis=-1).reshape(-1, 2)
    for unit, values in enumerate(forward(layers, places)[1].T):
        pixels = student.value(f"[...tileCanvases[1][{unit}].getImageData(0, 0, 28, 28).data]")
        red, _, blue, alpha = np.reshape(pixels, (-1, 4)).T
        assert np.sign(red - blue) * alpha / alpha.max() == pytest.approx(values / np.abs(values).max(), abs=0.02)
    read = "(link) => [link.getAttribute('d'), link.getAttribute('stroke-width'), link.getAttribute('style')]"
    links = student.value(f"[...document.querySelectorAll('.link')].map({read})")
    drawn = sorted(
        (*map(int, ends), float(width) * (1 if "class-1" in colour else -1))
        for d, width, colour in links
        for ends in re.findall(r"M(\d+) (\d+)C(?:\d+ ){5}(\d+)", d)
    )
    widths, weights = np.array(drawn)[:, -1], np.concatenate([weights.ravel() for weights, _ in layers])
    assert (np.sign(widths) == np.sign(weights)).all()
    assert (np.diff(widths[np.argsort(weights)]) >= 0).all()


def test_on_a_phone_the_largest_network_fits_and_a_tap_points(student, opened):
    opened(THREE | {"model": "mlp:8,8,8,8,8,8", "test": 0.2}, more=False, size=(360, 740))
    assert student.value("document.documentElement.scrollWidth <= innerWidth")
    student.value("find('#network').scrollIntoView()")
    student.click_at(student.middle(".tile:nth-child(12)"), kind="touch")
    student.wait("find('#fit .heading').textContent === 'Layer 2, unit 2'")
    student.click_at(student.middle("#remove-unit-6"), kind="touch")
    student.wait("state.setup.layers[5] === 7")


def test_a_link_sets_only_what_the_controls_offer(student, opened):
    choices = {"layers": [3, 2], "activation": "relu", "draw": 2, "degree": 4, "loss": "huber", "l1": 0.5, "test": 0.2}
    address = "layers=3,2&activation=relu&draw=2&degree=4&loss=huber&l1=0.5&test=0.2"
    opened(WAVE, address, more=False)
    assert choices.items() <= student.value("({...state.setup, edits: null})").items()
    opened(WAVE | {"controls": "lr,loss"}, address, more=False)
    assert student.value("stateAsText()") == "loss=huber"
    assert [student.sees(part) for part in ("#loss", "#degree", "#add-layer")] == [True, False, False]
    opened(WAVE, "layers=99&activation=constructor&degree=16&loss=logistic&l2=-1&test=0.99&draw=0.5", more=False)
    assert student.value("stateAsText()") == ""


def test_another_table_can_take_the_teachers_place(student, opened, monkeypatch):
    opened(WAVE | {"model": "linear:nobias", "loss": "absolute", "epochs": 30}, "points=0:1,1&ghost1=")
    names, labels = np.unique(TABLE["three"], return_inverse=True)
    tables = [
        ("softmax", {"points": [A, B, labels], "xNames": ["<b>a", "b"], "classes": names.tolist()}),
        ("logistic", {"points": [B, labels == 2], "xNames": ["b"], "classes": ["low", "high"]}),
        ("linear", {"points": [B, A], "xNames": ["=b"], "classes": []}),
    ]
    for model, table in tables:
        table |= {"points": np.column_stack(table["points"]).tolist(), "yName": "y"}
        assert student.value(f"useTable({json.dumps(table)})") is None
        run = trained_again(student, monkeypatch)
        assert (run.model, np.column_stack([run.data.x, run.data.y]).tolist()) == (model, table["points"])
        assert run.cost[-1] < 0.8 * run.cost[0]
        assert (student.text("#fit .x-name"), student.sees("#undo")) == (table["xNames"][0], False)
    assert student.value(f"useTable({json.dumps(table | {'points': [[1, 1], [1, 2]]})})") == "two_points_needed"
    assert len(student.drawn("#fit", ".points")) == len(A)
