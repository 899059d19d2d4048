import io
from html.parser import HTMLParser
from pathlib import Path

import pytest
from numbered_clips import AWKWARD, UNPRINTABLE
from programs import require

from gdviz.base.errors import GdvizError
from gdviz.export.snippets import check_snippet, print_snippet, snippet


def tags(text):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(text)
    return found


@pytest.mark.parametrize(
    ("destination", "name", "part"),
    [
        ("markdown", "fit.gif", "![A fit](fit.gif)"),
        ("Reveal.js", "fit.MP4", "data-autoplay"),
        ("revealjs", "fit.html", '<iframe data-src="fit.html"'),
        ("quarto", "fit.mp4", "{{< video fit.mp4 >}}"),
        ("quarto", "fit.svg", '![](fit.svg){fig-alt="A fit"}'),
        ("quarto", "fit.html", "```{=html}\n<iframe"),
        ("markdown", "fit.webm", '<video src="fit.webm"'),
        ("marp", "fit.mp4", "autoplay loop muted playsinline"),
        ("beamer", "figures/fit.tex", r"\input{figures/fit.tex}"),
        ("beamer", "fit.pdf", "keepaspectratio]{fit.pdf}"),
    ],
)
def test_each_destination_gets_its_own_syntax(destination, name, part):
    check_snippet(destination, Path(name))
    assert part in snippet(destination, Path(name), "A fit")


@pytest.mark.parametrize("destination", ["revealjs", "marp"])
@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png", ".svg", ".mp4", ".webm", ".html"])
def test_html_attributes_hold_any_text_and_file_name(destination, suffix):
    ((_, attributes),) = tags(snippet(destination, Path(f'a b/#1 "50%"{suffix}'), f"{AWKWARD}\n{UNPRINTABLE}"))
    assert attributes.get("alt", attributes.get("title")) == AWKWARD
    assert attributes.get("src", attributes.get("data-src")) == f"a%20b/%231%20%2250%25%22{suffix}"


@pytest.mark.parametrize("destination", ["quarto", "revealjs", "markdown"])
def test_a_page_stays_a_file_of_its_own_under_embed_resources(destination):
    ((_, attributes),) = tags(snippet(destination, Path("fit.html"), "A fit"))
    assert attributes["data-external"] == "1"


def test_a_page_that_quarto_would_render_over_is_refused(tmp_path):
    (tmp_path / "talk.qmd").touch()
    check_snippet("quarto", tmp_path / "talk.mp4")
    with pytest.raises(GdvizError, match=r"render .*talk\.qmd over .*talk\.html"):
        check_snippet("quarto", tmp_path / "talk.html")


def test_a_scripts_redirected_snippet_is_utf_8_and_in_its_place(monkeypatch):
    redirected = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\n")
    monkeypatch.setattr("sys.stdout", redirected)
    print("before")
    print_snippet("markdown", Path("a.gif"), "Größe − θ")
    print("after", flush=True)
    assert redirected.buffer.getvalue().decode("utf-8") == "before\n![Größe − θ](a.gif)\nafter\n"


def test_markdown_holds_any_text_and_file_name():
    text = snippet("markdown", Path("fit (2).gif"), "[a]\n\n<b> $x_1$ \\")
    assert text == r"![\[a\] \<b\> \$x\_1\$ \\](fit%20%282%29.gif)"


@pytest.mark.parametrize(
    ("destination", "name", "advice"),
    [
        ("beamer", "fit.gif", r"\.tex, \.png, \.pdf"),
        ("beamer", "50%.pdf", "without '%'"),
        ("markdown", "fit.pptx", r"\.gif"),
        ("revealjs", "fit.tex", r"\.html"),
        ("keynote", "fit.mp4", "markdown, revealjs, quarto, marp, beamer"),
    ],
)
def test_what_cannot_work_is_refused_with_what_can(destination, name, advice):
    with pytest.raises(GdvizError, match=advice):
        check_snippet(destination, Path(name))
    with pytest.raises(GdvizError, match=advice):
        snippet(destination, Path(name), "")


@pytest.mark.parametrize(("setting", "outcome"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)])
def test_a_missing_program_skips_unless_it_is_required(monkeypatch, setting, outcome):
    monkeypatch.setenv("GDVIZ_REQUIRE_PROGRAMS", setting)
    with pytest.raises(outcome, match="no-such-program"):
        require("no-such-program")
