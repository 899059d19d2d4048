"""A lesson is a file that a teacher can copy, edit and play."""

import ast
import gc
import json
import re
import runpy
import sys
from dataclasses import fields

import numpy as np
import pytest
from matplotlib import pyplot
from odd_tables import CLASSES, NOISE, X
from pages import ROOT
from pptx import Presentation
from told import Told, standardized

import gdviz
from gdviz.cli import main
from gdviz.drawing.theme import Theme
from gdviz.lessons.course import LESSONS
from gdviz.lessons.file import files_named
from gdviz.stage.stage import Stage
from gdviz.stage.theme import make_theme

Y = 3 * X + 5 * NOISE
QUICKLY = ["--size", "320x180", "--duration", "0.2"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy_of(name, *edits):
    main(["lesson", name, "-o", "mine.py"])
    (file,) = files_named("mine.py")
    text = file.path.read_text("utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    file.path.write_text(text, "utf-8")
    return file.path


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["lesson", *arguments])
    assert stopped.value.code
    return capsys.readouterr().err


@pytest.mark.parametrize("name", ["descent", "log-loss"])
def test_a_copy_plays_as_the_lesson_does(name):
    small = {"size": (320, 180), "fps": 2}
    mine, built_in = gdviz.lesson(copy_of(name), **small), gdviz.lesson(name, **small)
    assert mine.notes == built_in.notes
    assert np.array_equal(list(mine.frames()), list(built_in.frames()))


@pytest.mark.parametrize("name", LESSONS)
def test_a_built_in_lesson_uses_only_documented_names(name):
    docs = " ".join(
        page.read_text("utf-8") for page in (ROOT / "docs" / "reference").glob("*.md") if "internals" not in page.name
    )
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", docs.replace("```", "`")))))
    ours = {field.name for kind in (gdviz.Run, gdviz.Points, Stage, Theme) for field in fields(kind)}
    ours |= {*dir(gdviz.Run), *dir(gdviz.Points), *dir(Stage), *dir(Theme)}
    for node in ast.walk(ast.parse(files_named(name)[0].source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", node.names[0].name)
            assert module in ("gdviz", "numpy", *sys.stdlib_module_names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "gdviz":
            assert node.attr in gdviz.__all__
        elif isinstance(node, ast.Attribute) and node.attr in ours and node.attr != "size":
            assert node.attr in documented


@pytest.mark.parametrize(("loss", "rate"), [("squared", 0.01), ("squared", 1.05), ("absolute", 0.5)])
def test_the_captions_numbers_follow_the_rate_the_loss_and_the_beats(loss, rate):
    beat = 'Beat("At step {step}: {cost}", to=3, values=facts),\n        Beat(late,'
    edits = [("RATE = 0.05", f"RATE = {rate}"), ('LOSS = "squared"', f'LOSS = "{loss}"'), ("Beat(late,", beat)]
    told = Told(copy_of("descent", *edits), (X, Y))
    inputs, theta, costs = np.column_stack([standardized(X), np.ones(len(X))]), told.runs[0].thetas[0], []
    for _ in range(71):
        gaps = inputs @ theta - Y
        costs.append(np.mean(gaps**2 if loss == "squared" else abs(gaps)))
        theta = theta - rate * (2 * gaps if loss == "squared" else np.sign(gaps)) @ inputs / len(X)
    first, added, last = (beat for beat in told.beats if "{cost}" in beat.text)
    assert first.quotes(cost=costs[0])
    assert added.quotes(step=3, cost=costs[3])
    assert last.quotes(cost=costs[70])
    assert ("cost falls" in told.scene.notes) == (rate < 1)


def test_an_edit_of_the_same_length_is_not_missed():
    path = copy_of("descent")
    before = gdviz.lesson(path).runs[0].cost[1]
    path.write_text(path.read_text("utf-8").replace("RATE = 0.05", "RATE = 0.09"), "utf-8")
    assert gdviz.lesson(path).runs[0].cost[1] < before


def test_a_file_plays_in_a_list_on_a_table(tmp_path):
    copy_of("descent", ('A line is a point"', 'My lesson"'))
    np.savetxt("data.csv", np.column_stack([X, Y]), delimiter=",", header="area,price", comments="")
    main(["lesson", "cost,mine.py", "--data", "data.csv", "-o", "a.pptx", "--pause", "none", *QUICKLY])
    slides = Presentation("a.pptx").slides
    assert [slide.shapes.title.text for slide in slides] == ["The cost of a line", "My lesson"]
    # The fixed table is found beside the file, wherever the command is run.
    (tmp_path / "week").mkdir()
    (tmp_path / "data.csv").rename("week/data.csv")
    (tmp_path / "week/mine.py").write_text((tmp_path / "mine.py").read_text("utf-8").replace("study-hours", "data.csv"))
    assert gdviz.lesson("week/mine.py").runs[0].data.y == pytest.approx(Y)


def test_a_copy_never_replaces_the_teachers_work(capsys):
    path = copy_of("descent", ("RATE = 0.05", "RATE = 0.3"))
    assert "may hold your changes" in refusal(capsys, "descent", "-o", "mine.py")
    assert "RATE = 0.3" in path.read_text("utf-8")
    assert "one lesson" in refusal(capsys, "regression", "-o", "unit.py")
    assert "--theme is for playing" in refusal(capsys, "descent", "--theme", "dark", "-o", "dark.py")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("RATE = 0.05", "RATE = 0..05", r"mine.py, line \d+: invalid syntax"),
        ("lr=RATE", "lr=RAET", r"mine.py, line \d+: NameError: name 'RAET'"),
        ('"squared"\n', '"sqared"\n', r"mine.py, line \d+: Unknown loss"),
        ("def lesson(", "def mine(", "no function lesson"),
        ("return gdviz.animate", "gdviz.animate", "must return"),
        ('"study-hours"', '"hours"', "DATA must be"),
        ('"study-hours"', '"flats"', "mine.py on flats. It takes one x column"),
        ("STEPS = 70", 'STEPS = 70\nTAKES = {"colums": 2}', "give TAKES as in"),
    ],
)
def test_a_mistake_in_the_file_gets_one_line(old, new, problem):
    with pytest.raises(gdviz.GdvizError, match=problem) as raised:
        gdviz.lesson(copy_of("descent", (old, new)))
    assert "\n" not in str(raised.value)


def test_one_translation_serves_other_data(capsys):
    main(["lesson", "logistic,descent", "--list-labels"])
    labels = {
        english: english.replace("e", "é") if "{" not in english else "¡" + english
        for english in json.loads(capsys.readouterr().out)
    }
    for name, table in [
        ("logistic", CLASSES["one column"]),
        ("logistic", CLASSES["hopeless"]),
        ("descent", (X, 2 * X)),
    ]:
        told = Told(name, table, labels=labels)
        assert all(labels[beat.text] != beat.text for beat in told.beats)
    assert "¡{name}, standardized" in told.scene.labels().values()


def test_a_labels_file_that_lacks_some_gets_one_warning(tmp_path, capsys, caplog):
    main(["lesson", "descent,cost", "--list-labels"])
    labels = json.loads(capsys.readouterr().out)
    np.savetxt("data.csv", np.column_stack([X, Y]), delimiter=",", header="Fläche,Preis", comments="")
    for lacking in ([], ["Step after step, the cost falls", "The cost of a line"]):
        (tmp_path / "de.json").write_text(json.dumps({text: text for text in labels if text not in lacking}))
        main(["lesson", "descent,cost", "--data", "data.csv", "--labels", "de.json", "-o", "a.html", *QUICKLY])
        warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
        assert [text.split("\n  ")[1:] for text in warnings] == [lacking] * bool(lacking)


def test_a_file_may_have_a_dataclass_with_postponed_annotations():
    settings = "@dataclasses.dataclass\nclass Settings:\n    rate: 'float' = 0.3\n\n\nRATE = Settings().rate"
    path = copy_of("descent", ("import gdviz\n", "import dataclasses\nimport gdviz\n"), ("RATE = 0.05", settings))
    assert gdviz.lesson(path).runs[0].settings.lr == 0.3


def test_a_step_onto_the_minimum_leaves_a_slope_of_zero():
    assert "eased to 0," in gdviz.lesson(copy_of("one-step", ("RATE = 0.2", "RATE = 0.5"))).notes


def test_logistic_plays_with_few_steps():
    assert len(gdviz.lesson(copy_of("logistic", ("STEPS = 200", "STEPS = 5"))).runs[0]) == 6


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"theme": "projector"}, "#0072b2"),
        ({"theme": "dark"}, "#ff9142"),
        ({"background": "black"}, "#ff9142"),
        ({"theme": "print"}, "#000000"),
        ({"theme": "dark", "colors": "red"}, "#ff0000"),
    ],
)
def test_a_lessons_colours_give_way_to_another_palette(options, first):
    assert make_theme(gdviz.lesson("learning-rate", **options)._plan.options).runs[0] == first


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_running_a_copy_without_a_screen_says_what_to_do(caplog):
    pyplot.switch_backend("agg")
    runpy.run_path(str(copy_of("descent")), run_name="__main__")
    pyplot.close("all")
    gc.collect()  # matplotlib warns of an animation that was never played.
    assert "Write a file instead" in caplog.text
