"""The options for homework. test_lab_outcome.py looks for its answers in a browser."""

import base64
import html
import io
import re

import pytest
from PIL import Image
from reference import line_run

import gdviz
from gdviz.cli import main

RUN = line_run()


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
