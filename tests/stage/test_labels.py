"""A list of labels, passed back unedited, changes nothing: in the scene that it came from, or in any other."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from looking import Picture
from reference import line_run, noisy_line

import gdviz
from gdviz.lessons.course import LESSONS

X, Y = noisy_line()
SMALL = {"size": (320, 180), "fps": 2}
NETWORK = Path(__file__).parents[1] / "fixtures" / "v1-network.npz"


def clip(runs, **options):
    return lambda **more: gdviz.animate(runs(), duration=1, **options, **more)


def fit(x=X, y=Y, **options):
    return cache(lambda: gdviz.fit(x, y, epochs=8, **options))


CLIPS = {
    "x as given": clip(fit(scale="none", lr=0.01)),
    "theta": clip(fit(scale="minmax"), notation="theta", decimal_mark=",", panels="fit,surface,update"),
    "math": clip(fit(), math=True, title=r"The $\theta$ of \$5", annotations=[("fit", (2, 5), "$x^2$")]),
    "race": clip(fit(optimizer=["sgd", "adam"], batch_size=[4, "full"]), panels="cost,rate"),
    "diverged": clip(fit(lr=3.0), gradient=True),
    "penalty": clip(fit(degree=4, l1=0.1, test=(X + 0.1, Y)), panels="weights,contour,cost"),
    "classes": clip(fit(y=np.where(Y > 6, "step", "cost"), x_name="rate")),
    "stored predictions": clip(lambda: NETWORK),
    "function": clip(cache(lambda: gdviz.descend("himmelblau", epochs=8)), steps=(2, 6)),
    "log": clip(lambda: gdviz.from_history(cost=[3, 2, 1], unit="epoch"), font="DejaVu Serif"),
}
SCENES = CLIPS | {name: partial(gdviz.lesson, name) for name in LESSONS}


@cache
def scene(name):
    return SCENES[name](**SMALL)


@pytest.fixture(scope="module")
def every_label():
    return [pair for name in SCENES for pair in scene(name).labels().items()]


def seen(scene):
    picture = Picture(scene)
    picture.figure.canvas.draw()
    return picture.text, scene.description, scene.notes, hash(bytes(picture.figure.canvas.buffer_rgba()))


def test_a_scenes_own_labels_change_nothing():
    assert seen(SCENES["math"](labels=scene("math").labels(), **SMALL)) == seen(scene("math"))


@pytest.mark.slow
def test_no_scene_words_a_label_in_its_own_way(every_label):
    assert len(every_label) > 1000
    assert [pair for pair in every_label if pair[0] != pair[1]] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [*CLIPS, "descent", "lasso", "schedules", "logistic"])
def test_unedited_labels_change_nothing(name, every_label):
    before = seen(scene(name))
    assert seen(SCENES[name](labels=dict(every_label), **SMALL)) == before


def test_another_scenes_letters_need_no_font_here(caplog):
    cuneiform = "\U00012000"
    gdviz.animate(gdviz.from_history(cost=[3, 2, 1]), labels={cuneiform: cuneiform})
    assert "No installed font" not in caplog.text


def test_every_label_can_be_replaced():
    options = {"title": "Title", "captions": [(0, "Cost {cost}", {"cost": 5})], "gradient": True}
    run = line_run(rate=0.9, test=noisy_line(8, seed=1))
    labels = {
        english: "Ж" + "".join(f"{{{name}}}" for name in english.replace("{", "}").split("}")[1::2])
        for english in gdviz.animate(run, **options).labels()
    }
    text = Picture(run, labels=labels, **options).text
    assert "Ж5" in text
    assert {letter for letter in text if letter.isascii() and letter.isalpha()} <= set("exy")
