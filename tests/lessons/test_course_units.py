"""The course in units, and on a table that only some of its lessons can take."""

import re

import numpy as np
import pandas as pd
import pytest
from looking import Picture
from odd_tables import CLASSES, NOISE, TWO_COLUMNS, X
from pptx import Presentation

import gdviz
from gdviz.cli import main
from gdviz.lessons.course import LESSONS, UNITS

TAUGHT_IN = {
    r"\bMSE\b|standardiz|\bweights?\b|\bbias": "cost",
    r"\brate\b|tangent": "one-step",
    r"\bloss\b|chain rule": "gradient",
    r"parameter": "polynomial",
    r"diverg": "learning-rate",
    r"\bbatch|per sample": "batch-size",
    r"momentum|velocity|min-max": "momentum",
    r"\bAdam\b": "adam",
    r"optimizer|RMSprop|Adagrad": "optimizers",
    r"\btest\b|overfit": "overfitting",
    r"penalty|\bL2\b": "regularization",
    r"sigmoid|log loss|accuracy|\bclass(es)?\b": "logistic",
    r"threshold|confusion": "threshold",
    r"softmax": "softmax",
    r"network|neuron|tanh|\blayer": "xor",
    r"ReLU": "activations",
    r"\bSGD\b|\bMAE\b|condition number|range-scaled|epoch": None,
}
"""The lesson that brings each word in. No lesson teaches the last ones."""


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_no_word_is_on_screen_before_the_lesson_that_teaches_it(name):
    picture, taught = Picture(gdviz.lesson(name)), LESSONS[: LESSONS.index(name) + 1]
    text = " ".join(picture.frame(frames[-1]).text for frames in picture.timeline.beats)
    unknown = "|".join(words for words, lesson in TAUGHT_IN.items() if lesson not in taught)
    assert not re.search(unknown, text, re.IGNORECASE)


def test_the_list_has_each_lesson_under_its_unit(capsys):
    main(["lesson"])
    blocks = [block.splitlines() for block in capsys.readouterr().out.split("\n\n")]
    assert [block[0] for block in blocks] == ["regression", "tuning", "generalization", "classification", "networks"]
    assert blocks[0][2].split(None, 1) == ["descent", "A line is a point on the cost surface"]


def test_a_unit_is_its_lessons_in_order(tmp_path):
    unit = gdviz.lesson("generalization", size=(320, 180), duration=0.2, pause="none")
    titles = [slide.shapes.title.text for slide in Presentation(unit.save(tmp_path / "week.pptx")).slides]
    assert titles == ["Overfitting", "Regularization", "Ridge and lasso"]


def test_several_units_are_sections():
    sections = [scene.section for scene in gdviz.lesson("regression,tuning")]
    assert sections == ["Regression"] * len(UNITS["regression"]) + ["Tuning"] * len(UNITS["tuning"])


def takers(names, table, caplog):
    """The lessons whose runs are on the table, and the one message about that."""
    with caplog.at_level("INFO", "gdviz"):
        scenes = gdviz.lesson(",".join(names), data=table, x=list(table)[:-1], y="mine")
    (summary,) = (text for text in caplog.messages if text.startswith("Your data"))
    runs = [scene.runs[0] for scene in scenes]
    return [name for name, run in zip(names, runs, strict=True) if run.data and run.data.y_name == "mine"], summary


def test_a_y_of_0_and_1_goes_to_the_lessons_on_classes(caplog):
    x, y = CLASSES["one column"]
    names = ["descent", "local-minima", "regularization", "logistic", "softmax", "momentum"]
    taken, summary = takers(names, pd.DataFrame({"dose": x, "mine": y}), caplog)
    assert taken == ["regularization", "logistic", "softmax"]
    assert "Your data, mine from dose: regularization, logistic, softmax." in summary
    assert "descent, momentum: It needs a y of numbers" in summary
    assert "local-minima: It takes no table" in summary


def test_two_columns_go_to_the_lessons_that_take_them(caplog):
    x, y = TWO_COLUMNS["size and bedrooms"]
    table = pd.DataFrame({"size": x[:, 0], "rooms": x[:, 1], "mine": y})
    taken, summary = takers(["descent", "feature-scaling", "lasso", "logistic"], table, caplog)
    assert taken == ["feature-scaling", "lasso"]
    assert "descent: It takes one x column" in summary
    with pytest.raises(gdviz.GdvizError, match=r"Cannot play descent on this data\. It takes one x column"):
        gdviz.lesson("descent", data=table, x=list(table)[:-1], y="mine")


def test_a_column_of_text_is_the_class_for_some_lessons_and_a_remark_for_the_others():
    table = pd.DataFrame({"area": X, "price": 2 * X + NOISE, "sold": np.where(NOISE > 0, "early", "late")})
    line, classifier = (scene.runs[0].data for scene in gdviz.lesson("model-choice,logistic", data=table))
    assert (line.x_names, line.y_name) == (("area",), "price")
    assert (classifier.x_names, classifier.y_name) == (("area", "price"), "sold")
