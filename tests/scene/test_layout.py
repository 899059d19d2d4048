"""The plots get the frame, and no text is clipped or lies on other text."""

import functools
from itertools import product

import numpy as np
import pytest
from looking import Picture
from reference import noisy_line

import gdviz

X, Y = noisy_line()
RANDOM = np.random.default_rng(0)
WIDE = RANDOM.normal(size=(60, 4)) * [1, 30, 0.01, 5]
LONG = {"title": "A fairly long title for this clip", "captions": [(0, "A caption that runs on for a while " * 2)]}
TWELVE = {"optimizer": ["sgd", "momentum", "adam"], "lr": [0.001, 0.003, 0.01, 0.03], "epochs": 30}
SCENES = {
    "line": (lambda: gdviz.fit(X, Y * 4e4, test=(X[:5], Y[:5] * 5e4), x_name="floor area (m²)", y_name="price"), {}),
    "lecture": (lambda: gdviz.fit(X, Y, scale="standard"), LONG),
    "adam": (lambda: gdviz.fit(X, Y, optimizer="adam", epochs=200), {"panels": "slice,contour,update"}),
    "diverging": (lambda: gdviz.fit(X, Y, scale="none", lr=0.3, epochs=400), {"panels": "fit,contour,cost,update"}),
    "optimizers": (lambda: gdviz.fit(X, Y, optimizer=["sgd", "momentum", "rmsprop", "adam"], epochs=80), {}),
    "rates": (lambda: gdviz.fit(X, Y, lr=[0.01, 0.3, 1.05, 1.5], epochs=20), LONG),
    "losses": (lambda: gdviz.fit(X, Y, loss=["squared", "absolute"], epochs=40), {}),
    "degrees": (lambda: gdviz.fit(X, Y, model=["linear", "poly:2", "poly:8"], epochs=50), {}),
    "function": (lambda: gdviz.descend("rosenbrock", optimizer=["momentum", "adam"], epochs=300), {}),
    "plane": (lambda: gdviz.fit(WIDE[:, :2], WIDE[:, 3], epochs=30), {}),
    "features": (lambda: gdviz.fit(WIDE[:, :3], WIDE[:, 3], epochs=30), {}),
    "classes": (lambda: gdviz.fit(WIDE[:, :3], np.where(WIDE[:, 0] > WIDE[:, 3] / 5, "yes", "no"), epochs=30), {}),
    "twelve": (lambda: gdviz.fit(X, Y, **TWELVE), {}),
    "twelve apart": (lambda: gdviz.fit(X, Y, **TWELVE), {"apart": True}),
}
SIZES = ["16:9", "4:3", "square", "9:16"]
LOOKS = list(product(["light", "projector", "dark", "print"], ["wb", "theta", "beta", "mc"], [".", ","]))


@functools.cache
def runs_of(name):
    return SCENES[name][0]()


def layouts():
    """Every scene at every size. The quick tests take every ninth, which goes through the sizes in turn."""
    for number, (name, size) in enumerate(product(SCENES, SIZES)):
        yield pytest.param(number, name, size, marks=pytest.mark.slow if number % 9 else ())


@pytest.mark.parametrize(("number", "name", "size"), list(layouts()))
def test_no_text_overlaps_or_is_clipped(number, name, size):
    # The stride is prime to the number of looks, so every size meets every theme and notation.
    theme, notation, mark = LOOKS[number * 11 % len(LOOKS)]
    picture = Picture(runs_of(name), size=size, theme=theme, notation=notation, decimal_mark=mark, **SCENES[name][1])
    for frame in (0, 25, 50, 90, -1):
        assert picture.frame(frame).text_faults() == [], frame


def share_of_frame(picture, panel, which=0):
    box = picture.ax(panel, which).get_position()
    return box.width * box.height


@pytest.mark.parametrize("name", ["line", "lecture", "optimizers", "degrees", "features"])
def test_the_fit_is_the_main_picture(name):
    picture = Picture(runs_of(name), **SCENES[name][1])
    shares = [share_of_frame(picture, panel) for panel in picture.panels]
    assert picture.panels[0] == "fit"
    assert shares[0] > max(0.26, *shares[1:])


def test_slices_give_way_to_several_models_unless_they_are_asked_for():
    assert Picture(runs_of("degrees")).panels == ["fit", "cost"]
    assert Picture(runs_of("features")).panels == ["fit", "weights", "cost"]
    assert "contour" in Picture(runs_of("features"), plane="W1,b").panels


def test_twelve_runs_apart_keep_their_shape_their_names_and_one_scale():
    picture = Picture(runs_of("twelve"), apart=True)
    sizes = np.array([picture.ax("fit", which).bbox.size for which in range(12)])
    assert (sizes > [200, 120]).all()
    assert np.ptp(sizes, axis=0).max() < 2
    assert len({picture.window("fit", which).tobytes() for which in range(12)}) == 1
    for optimizer, rate in product(["Gradient descent", "Momentum", "Adam"], TWELVE["lr"]):
        assert f"{optimizer}, rate {rate} |" in picture.text


@pytest.mark.parametrize("panels", ["fit,contour,cost", "fit", "contour", "slice", "surface", "weights"])
def test_a_race_names_each_run_once_apart_from_its_settings(panels):
    picture = Picture(runs_of("optimizers"), panels=panels, hide="settings")
    assert [picture.text.count(name) for name in ("Gradient descent", "Momentum", "RMSprop", "Adam")] == [1] * 4


def test_a_name_stands_by_the_end_of_its_own_line():
    runs = gdviz.fit(X, Y, lr=[0.001, 0.1], epochs=30)
    picture = Picture(runs, panels="fit")
    ax = picture.ax("fit")
    for run in runs:
        (name,) = [text for text in picture.texts() if text.get_text() == f"rate {run.settings.lr}"]
        right = ax.get_xlim()[1]
        end = ax.transData.transform((right, run.params["W"][-1] * right + run.params["b"][-1]))
        box = name.get_window_extent()
        assert 0 < box.x0 - end[0] < 30
        assert box.y0 < end[1] < box.y1


def test_divergence_is_announced_once_it_can_be_seen():
    run = gdviz.fit(X, Y, lr=1.05, epochs=40)
    picture = Picture(run)
    first = next(step for step in range(41) if "Diverged at step 1" in picture.step(step).text)
    assert run.cost[first] > 10 * run.cost[0]


def test_the_sigmoid_carries_each_point_at_its_weighted_sum():
    run = runs_of("classes")
    picture = Picture(run, panels="fit")
    sums = run.data.x @ run.params["W"][-1] + run.params["b"][-1]
    for label, points in enumerate(picture.moving("fit")):
        expected = np.column_stack([sums, run.data.y])[run.data.y == label]
        assert points.get_xydata() == pytest.approx(expected)
    along, heights = max((line.get_xydata() for line in picture.ax("fit").lines), key=len).T
    assert heights == pytest.approx(1 / (1 + np.exp(-along)))
    with pytest.raises(gdviz.GdvizError, match="only logistic"):
        gdviz.animate(runs_of("line"), panels=[gdviz.Fit(sigmoid=True)])


def test_headings_that_must_be_cut_still_differ():
    picture = Picture(runs_of("twelve"), apart=True, size="4:3", text_size=1.2, hide="legend")
    assert len({part for part in picture.text.split(" | ") if ", rate" in part}) == 12


@pytest.mark.parametrize("text_size", [pytest.param(1.2, marks=pytest.mark.slow), 1.5, 2])
@pytest.mark.parametrize("name", ["line", "optimizers"])
def test_larger_text_leaves_fewer_plots_and_no_slivers(name, text_size):
    picture = Picture(runs_of(name), text_size=text_size)
    assert picture.text_faults() == []
    assert share_of_frame(picture, "fit") > 0.18
    assert min(picture.ax(panel).bbox.width for panel in picture.panels) > 150


def test_a_race_of_losses_keeps_the_frame_for_its_fit():
    assert Picture(gdviz.fit(X, Y, loss=["squared", "absolute", "huber"], epochs=9)).panels == ["fit"]
    assert share_of_frame(Picture(runs_of("losses")), "fit") > 0.22


def test_a_run_that_stopped_on_its_way_says_when():
    stopped, going = gdviz.fit(X, Y, lr=0.01, epochs=5), gdviz.fit(X, Y, lr=0.02, epochs=30)
    picture = Picture([stopped, going])
    assert f"{stopped.cost[-1]:#.4g} at step 5" in picture.text
    assert "at step" not in picture.step(5).text + Picture([gdviz.fit(X, Y, lr=0.4, epochs=20), going]).text


def test_long_numbers_still_label_a_small_bowl():
    ax = Picture(gdviz.fit(X, Y * 300, scale="standard"), **LONG).ax("contour")
    assert sum("000" in text.get_text() for text in ax.texts) >= 2


def test_a_classifier_says_which_class_its_probability_is_of():
    run = gdviz.fit(WIDE[:, :2], np.where(WIDE[:, 0] > 0, "well", "ill"), epochs=30)
    assert run.params["W"][-1, 0] > 0
    assert "p: probability of well" in Picture(run).text
