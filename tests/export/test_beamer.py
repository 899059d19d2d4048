import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from numbered_clips import AWKWARD, UNPRINTABLE, number_in, numbered_clip, write
from PIL import Image, ImageOps
from programs import require
from pypdf import PdfReader
from reference import line_run

import gdviz
from gdviz.base.errors import GdvizError
from gdviz.export import ClipBeat
from gdviz.export.snippets import snippet


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_frames_are_consecutive_and_held_ones_repeat(tmp_path):
    write(numbered_clip(5, held={1, 4}, fps=12.5), tmp_path / "fit.tex")
    frames = sorted((tmp_path / "fit-frames").glob("*.png"))
    assert [frame.name for frame in frames] == [f"frame-00{number}.png" for number in range(5)]
    assert [number_in(Image.open(frame)) for frame in frames] == [0, 0, 2, 3, 3]
    text = (tmp_path / "fit.tex").read_text()
    assert "{12.5}" in text
    assert "fit-frames/frame-}{000}{004}" in text
    assert "loop," in text


def test_padding_grows_with_the_clip(tmp_path):
    write(numbered_clip(1001, held=range(1, 1001), size=(16, 9)), tmp_path / "fit.tex", loop=False)
    assert {len(frame.name) for frame in (tmp_path / "fit-frames").glob("*.png")} == {len("frame-0000.png")}
    assert "loop" not in (tmp_path / "fit.tex").read_text()


def test_a_second_export_removes_its_own_stale_frames_and_nothing_else(tmp_path):
    write(numbered_clip(6), tmp_path / "fit.tex")
    for name in ("notes.txt", "frame-900.png"):
        (tmp_path / "fit-frames" / name).write_text("mine")
    write(numbered_clip(2), tmp_path / "fit.tex")
    names = {path.name for path in (tmp_path / "fit-frames").glob("[!.]*")}
    assert names == {"frame-000.png", "frame-001.png", "frame-900.png", "notes.txt"}
    assert {path.name for path in tmp_path.iterdir()} == {"fit.tex", "fit-frames"}


@pytest.mark.parametrize("name", ["fit-frames", "fit-frames/frame-001.png"])
def test_a_users_file_in_the_way_is_kept(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(GdvizError, match="another output name"):
        write(numbered_clip(3), tmp_path / "fit.tex")
    assert contents(tmp_path) == before


def test_a_users_frame_in_the_way_keeps_the_other_outputs_too(tmp_path):
    (tmp_path / "fit-frames").mkdir()
    for name in ("fit-frames/frame-001.png", "a.gif", "z.png"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    scene = gdviz.animate(line_run(), panels="cost", size=(160, 90), duration=1, fps=2)
    with pytest.raises(GdvizError, match="not written by gdviz"):
        scene.save(tmp_path / "a.gif", tmp_path / "fit.tex", tmp_path / "z.png")
    assert contents(tmp_path) == before


def test_an_interrupt_while_drawing_leaves_nothing(tmp_path):
    clip = numbered_clip()

    def draw(frame, size):
        if frame == 3:
            raise KeyboardInterrupt
        return clip.draw(frame, size)

    with pytest.raises(KeyboardInterrupt):
        write(replace(clip, draw=draw), tmp_path / "fit.tex")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (PermissionError, GdvizError)])
@pytest.mark.parametrize("failing_move", range(9))
def test_a_failure_at_any_move_restores_the_earlier_export(tmp_path, monkeypatch, failing_move, fault, raised):
    write(numbered_clip(2, size=(16, 9)), tmp_path / "fit.tex")
    before = contents(tmp_path)
    moves, move = iter(range(100)), Path.replace

    def failing(source, destination):
        if next(moves) == failing_move:
            raise fault
        return move(source, destination)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(raised):
        write(numbered_clip(3, size=(32, 18)), tmp_path / "fit.tex")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["50%.tex", "#1.tex", "a{b.tex", "two  spaces.tex"])
def test_names_that_latex_cannot_read_are_refused(tmp_path, name):
    with pytest.raises(GdvizError, match="Choose one without"):
        write(numbered_clip(2), tmp_path / name)
    assert contents(tmp_path) == {}


@pytest.mark.slow
def test_pdflatex_compiles_the_snippets(tmp_path):
    (tmp_path / "my figures").mkdir()
    text = f"{AWKWARD}{UNPRINTABLE}\r\\undefined"
    paths = [Path("fit.tex"), Path("my figures/lr_0.1 & größe 損失, v2.tex")]
    for frames, path in zip((4, 7), paths, strict=True):
        write(numbered_clip(frames, title=text, description=text), tmp_path / path)
    paths.append(Path("my figures/lr_0.1 & größe 損失, v2-frames/frame-005.png"))
    slides = "\n".join(snippet("beamer", path, text) for path in paths)
    assert compiled(slides, tmp_path) == [3, 6, 5]


def course(last_section):
    beats = [ClipBeat(range(3), 1, "One", "", ""), ClipBeat(range(3, 6), 3, "Two", "", "")]
    first = numbered_clip(6, held={2, 4, 5}, beats=beats, section="Regression")
    return [first, numbered_clip(3, section="Regression"), numbered_clip(5, section=last_section)]


def test_a_course_has_a_slide_for_each_scene_under_its_sections(tmp_path):
    text = write(course("R&D"), tmp_path / "course.tex").read_text()
    slide = r"\begin{frame}"
    outline = re.findall(r"^\\(?:section.*|begin{frame})", text, re.MULTILINE)
    assert outline == [r"\section{Regression}", slide, slide, r"\section{R\&D}", slide]
    frames = sorted((tmp_path / "course-frames").glob("*.png"))
    assert [number_in(Image.open(frame)) for frame in frames] == [0, 1, 3, 0, 1, 2, 0, 1, 2, 3, 4]


@pytest.mark.slow
def test_pdflatex_compiles_a_course_and_its_sections_stay_text(tmp_path):
    awkward = r"Größe: 5% & $x_1$ #1 {a} \end{frame} ^^M ~ <b> | [z]"
    (tmp_path / "week 1").mkdir()
    write(course(awkward + UNPRINTABLE), tmp_path / "week 1" / "course.tex")
    assert compiled(r"\input{week 1/course.tex}", tmp_path) == [1, 3, 2, 4]
    talk = PdfReader(tmp_path / "talk.pdf")
    sections = [(mark.title, talk.get_destination_page_number(mark)) for mark in talk.outline]
    assert sections == [("Regression", 0), (awkward, 3)]


def compiled(slides, folder):
    """The number on each page of talk.pdf."""
    pdflatex, pdftoppm = require("pdflatex"), require("pdftoppm")
    preamble = "\\documentclass{beamer}\\usepackage{animate}\\setbeamertemplate{navigation symbols}{}"
    (folder / "talk.tex").write_text(f"{preamble}\n\\begin{{document}}\n{slides}\n\\end{{document}}\n", "utf-8")
    command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "talk.tex"]
    for _ in range(2):  # animate needs the page count from a first run.
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
        assert result.returncode == 0, result.stdout[-2000:]
    assert "Overfull" not in result.stdout
    subprocess.run([pdftoppm, "-r", "60", "-png", "talk.pdf", "page"], cwd=folder, check=True)
    return [number_on(page) for page in sorted(folder.glob("page-*.png"))]


def number_on(page):
    """The band is the topmost ink on the page."""
    image = Image.open(page).convert("L")
    left, top, right, _ = ImageOps.invert(image).getbbox()
    return number_in(image.crop((left, top, right, top + 20)), shape=(right - left) / 20)
