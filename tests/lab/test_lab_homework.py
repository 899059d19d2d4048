"""A page that sets a task, and keeps its answers to itself."""

import base64
import html
import io
import re

import numpy as np
import pytest
from browsers import BROWSERS
from PIL import Image
from pypdf import PdfReader
from reference import descend

import gdviz
from gdviz.cli import main

X, Y = np.array([1.0, 2, 3, 4, 5, 6]), np.array([2.1, 4.4, 5.2, 8.9, 9.4, 12.5])
START, RATE, STEPS = (-0.5, 7.0), 0.01, 60
# The Hessian of the MSE.
LIMIT = 2 / np.linalg.eigvalsh(2 * np.array([[np.mean(X * X), X.mean()], [X.mean(), 1]]))[-1]
LEAST = np.polyfit(X, Y, 1, full=True)[1][0] / len(X)
RUN = gdviz.fit(X, Y, init=START, lr=RATE, epochs=STEPS, scale="none")
TASK = 'Find the <b>largest</b> rate & "why".\n</script> costs $5, or $x$.'
_ALL_WORDS = """
[document.querySelector("main").textContent, document.querySelector("#dock").textContent,
 ...[...document.querySelectorAll("main *, #dock *")].flatMap((each) =>
   ["aria-label", "aria-valuetext", "title"].map((name) => each.getAttribute(name) ?? ""))].join(" ")
"""


@pytest.mark.slow
@pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)
def test_a_task_is_text_and_its_page_shows_nothing_before_it_happens(student, tmp_path):
    page = gdviz.explore(RUN, task=TASK).save(tmp_path / "lab.html")
    student.open(page)
    assert student.sees("#task")
    assert (student.text("#task"), student.count("#task *")) == (TASK, 0)
    assert student.numbers()[:3] == pytest.approx([0, *START])
    assert (student.count(".ahead"), student.text("#status").strip(), student.sees("#reset")) == (0, "", False)
    student.open(page, "#lr=0.07")
    assert student.text("#verdict") == ""

    student.open(page, "#steps=2")
    student.click("#play")
    student.wait("location.hash.includes('step=end')")
    student.driver.refresh()
    student.settle()
    assert student.numbers() == pytest.approx([2, *(each[2] for each in descend(X, Y, START, RATE))], rel=1e-3)
    student.click("#reset")
    assert student.numbers()[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("hide", [None, "limit", "minimum"])
def test_a_hidden_answer_is_nowhere_on_the_page_or_on_paper(hide, student, tmp_path):
    page, words = gdviz.explore(RUN, hide=hide).save(tmp_path / "lab.html"), ""
    for rate in (RATE, LIMIT, 1.001 * LIMIT, 0.07):
        student.open(page, f"#lr={rate}&step=end&ghost1=lr%3D0.07")
        words += student.value(_ALL_WORDS)
    assert student.text("#verdict").startswith("Diverged")
    (sheet,) = PdfReader(io.BytesIO(base64.b64decode(student.driver.print_page()))).pages
    for text in (words, sheet.extract_text()):
        assert (f"{LIMIT:.9f}"[:6] in text) == (hide != "limit")
    assert ("limit" in words) == (student.count(".limited") == 1) == (hide != "limit")
    assert (f"{LEAST:.4f}" in words) == (student.count(".star") == 1) == (hide != "minimum")
    assert ("minimum" in student.text("#surface")) == (hide != "minimum")
    student.open(page, "#")
    assert student.numbers()[0] == (0 if hide == "minimum" else STEPS)


@pytest.mark.parametrize("options", [{"task": "Why?"}, {"hide": ["limit"]}, {"hide": "minimum"}])
def test_an_untrusted_notebook_shows_no_answer(options):
    shown = gdviz.explore(RUN, **options)._repr_html_()
    alt, png = re.search(r'<img alt="([^"]*)"[^>]*base64,([^"]*)', shown).groups()
    assert html.unescape(alt) == options.get("task", "Gradient descent")
    assert Image.open(io.BytesIO(base64.b64decode(png))).getbbox() is None


def test_the_command_line_sets_homework(tmp_path):
    main(["explore", "--function", "x**2", "--task", "Go", "--hide", "Limit, minimum", "-o", str(tmp_path / "a.html")])
    text = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.search(r'"task": ?"Go", ?"hidden": ?\["limit", ?"minimum"\]', text)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"hide": "limt"}, "limit"), ({"hide": True}, "hide takes names"), ({"task": ["a"]}, "task takes text")],
)
def test_wrong_homework_options_are_explained(options, complaint):
    with pytest.raises(gdviz.GdvizError, match=complaint):
        gdviz.explore(RUN, **options)
