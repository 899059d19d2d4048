"""Beats and courses in each destination, decoded again and compared with stills."""

import gc
import io
import subprocess
import weakref
from dataclasses import replace
from itertools import groupby, pairwise

import av
import numpy as np
import pytest
from looking import Picture
from numbered_clips import AWKWARD, UNPRINTABLE
from PIL import Image, ImageSequence
from pptx import Presentation
from programs import require
from pypdf import PdfReader
from reference import line_run

import gdviz
from gdviz import Beat
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter

STEPS = [0, 1, 3, 3, 12]
CAPTIONS = ["The start", "One step", "Two more", "What next?", "The rest"]


def lecture(captions=CAPTIONS, **options):
    beats = [Beat(caption, to=step) for caption, step in zip(captions, STEPS, strict=True)]
    beats[0] = replace(beats[0], show="line")
    usual = {"title": "Descent", "panels": "fit", "size": (640, 360), "fps": 6}
    return gdviz.animate(line_run(), beats=beats, **usual | options)


def pixels(image):
    return np.asarray(image.convert("RGB"))


def opened(content):
    return pixels(Image.open(io.BytesIO(content)))


def wrong_pixels(one, other):
    """Those that differ by more than compression makes them."""
    return int((sum(np.abs(one.astype(np.int16) - other).transpose(2, 0, 1)) > 3 * 70).sum())


def decoded(source):
    """Each frame's time and picture, and the length in seconds."""
    with av.open(source) as container:
        return [(frame.time, pixels(frame.to_image())) for frame in container.decode(video=0)], container.duration / 1e6


def resting_frames(scene):
    frames = list(scene.frames())
    return [frames[beat[-1]] for beat in Picture(scene).timeline.beats]


def nearest(picture, candidates):
    return int(np.argmin([np.abs(picture.astype(np.int16) - candidate).mean() for candidate in candidates]))


def rasterized(path, width):
    command = [require("pdftoppm"), "-scale-to", str(width), "-png", path.name, path.stem]
    subprocess.run(command, cwd=path.parent, check=True)
    return [Image.open(page) for page in sorted(path.parent.glob(f"{path.stem}-*.png"))]


def poster_and_frames(slide):
    shape = slide.shapes[-1]
    for link in slide.part.rels.values():
        if link.reltype.endswith("/video"):
            frames, _ = decoded(io.BytesIO(link.target_part.blob))
            return opened(shape.poster_frame.blob), [frame for _, frame in frames]
    image = Image.open(io.BytesIO(shape.image.blob))
    assert "loop" not in image.info
    frames = [pixels(frame) for frame in ImageSequence.Iterator(image)]
    return frames[0], frames


@pytest.mark.parametrize("embed", ["mp4", "gif"])
def test_each_slide_rests_on_the_still_of_its_step_and_the_next_opens_on_it(tmp_path, monkeypatch, embed):
    scene = lecture()
    slides = [poster_and_frames(slide) for slide in Presentation(scene.save(tmp_path / "a.pptx", embed=embed)).slides]
    assert [len(frames) > 1 for _, frames in slides] == [True, True, True, False, True]
    height, width = slides[0][0].shape[:2]
    assert width * height > 0.7 * 640 * 360
    # The same run with no words at all, at the slide's size of type.
    wordless, figure = lecture([""] * 5, title=None, size=(width, height)), Plan.figure_options.fget
    monkeypatch.setattr(Plan, "figure_options", property(lambda plan: figure(replace(plan, part_of=(640, 360)))))
    for (_, frames), step in zip(slides, STEPS, strict=True):
        still = pixels(Image.open(wordless.save(tmp_path / "still.png", step=step)))
        assert wrong_pixels(frames[-1], still) < 5
        assert len(frames) == 1 or wrong_pixels(frames[0], still) > 50
    for (_, earlier), (poster, frames) in pairwise(slides):
        assert wrong_pixels(earlier[-1], frames[0]) < 5
        assert wrong_pixels(earlier[-1], poster) < 5


def test_a_pdf_has_a_vector_page_and_a_bookmark_for_each_beat(tmp_path):
    scene = lecture()
    document = PdfReader(scene.save(tmp_path / "a.pdf"))
    title, marks = document.outline
    assert title.title == "Descent"
    assert [(document.get_destination_page_number(mark), mark.title) for mark in marks] == list(enumerate(CAPTIONS))
    for page, caption in zip(document.pages, CAPTIONS, strict=True):
        # A kerned pair may be read as two words.
        letters = page.extract_text().replace(" ", "")
        assert [text for text in CAPTIONS if text.replace(" ", "") in letters] == [caption]
        assert not page.images
    pages, resting = [pixels(page) for page in rasterized(tmp_path / "a.pdf", 640)], resting_frames(scene)
    assert [nearest(page, resting) for page in pages] == [0, 1, 2, 3, 4]
    (still,) = rasterized(scene.save(tmp_path / "one.pdf", step=1), 640)
    assert np.array_equal(pages[1], pixels(still))


def test_a_strip_or_no_pauses_make_one_page_or_slide(tmp_path):
    assert len(PdfReader(lecture().save(tmp_path / "a.pdf", strip=3)).pages) == 1
    lecture(pause="none", fps=1).save(tmp_path / "b.pdf", tmp_path / "b.pptx")
    assert len(PdfReader(tmp_path / "b.pdf").pages) == len(Presentation(tmp_path / "b.pptx").slides) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mode"), [("a.tex", "presentation"), ("a.tex", "handout"), ("a.pdf", "handout")])
def test_beamer_has_an_overlay_for_each_beat(tmp_path, capsys, name, mode):
    scene = lecture([*CAPTIONS[:4], f"{AWKWARD}\n\\undefined"], background="#ffe0a0", fps=3)
    scene.save(tmp_path / name, snippet="beamer")
    preamble = rf"\documentclass[{mode}]{{beamer}}\usepackage{{animate}}\begin{{document}}"
    (tmp_path / "talk.tex").write_text(f"{preamble}\n{capsys.readouterr().out}\\end{{document}}", "utf-8")
    for _ in range(2):
        command = [require("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "talk.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    shown, corners = [], []
    for page in rasterized(tmp_path / "talk.pdf", 1500):
        rows, columns = np.nonzero((pixels(page) == (255, 224, 160)).all(axis=2))
        corners.append((int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1))
        shown.append(pixels(page.crop(corners[-1]).resize((640, 360))))
    resting = resting_frames(scene)
    assert [nearest(picture, resting) for picture in shown] == [0, 1, 2, 3, 4]
    assert np.ptp(corners, axis=0).max() <= 1
    if name == "a.tex":
        assert "loop" not in (tmp_path / name).read_text("utf-8")
        files = [path.read_bytes() for path in sorted(tmp_path.glob("a-frames/*.png"))]
        assert [sum(np.array_equal(opened(file), rest) for file in files) for rest in resting] == [1] * 5


def test_a_video_holds_each_beat_for_its_time_at_a_constant_frame_rate(tmp_path):
    scene = lecture(fps=12)
    frames, seconds = decoded(str(scene.save(tmp_path / "a.mp4")))
    source = list(scene.frames())
    assert seconds == pytest.approx(len(source) / 12, abs=0.001)
    assert [time for time, _ in frames] == pytest.approx(np.arange(len(source)) / 12)
    for (_, shown), expected in zip(frames, source, strict=True):
        assert wrong_pixels(shown, expected) < 5


def test_a_course_of_unlike_scenes_in_every_format(tmp_path):
    title = AWKWARD + UNPRINTABLE
    plain = {"title": title, "fps": 7, "duration": 1, "theme": "dark", "panels": "cost"}
    scenes = [lecture(), gdviz.animate(line_run(), size=(300, 300), **plain), lecture(title="Again", fps=4)]
    paths = [tmp_path / f"a.{suffix}" for suffix in ("pptx", "pdf", "mp4")]
    assert gdviz.save_deck(scenes, *paths) == paths[0]
    titles = [slide.shapes.title.text for slide in Presentation(paths[0]).slides]
    assert titles == [*["Descent"] * 5, AWKWARD, *["Again"] * 5]

    document = PdfReader(paths[1])
    chapters = [mark for mark in document.outline if not isinstance(mark, list)]
    assert [(document.get_destination_page_number(mark), mark.title) for mark in chapters] == [
        (0, "Descent"),
        (5, AWKWARD),
        (6, "Again"),
    ]
    assert [pixels(page)[2, 2, 0] < 99 for page in rasterized(paths[1], 64)] == [page == 5 for page in range(11)]

    frames, seconds = decoded(str(paths[2]))
    assert [time for time, _ in frames] == pytest.approx(np.arange(len(frames)) / 7), "the highest of the rates"
    start = 0
    for scene, fps in [(scenes[0], 6), (gdviz.animate(line_run(), size=(640, 360), **plain), 7), (scenes[2], 4)]:
        for number, expected in enumerate(scene.frames()):
            assert wrong_pixels(frames[start + round(number * 7 / fps)][1], expected) < 5
        start += round((number + 1) * 7 / fps)
    assert (len(frames), seconds) == (start, pytest.approx(start / 7, abs=0.001))


def test_a_course_draws_no_frame_twice_and_slides_draw_no_holds(tmp_path, monkeypatch):
    paint, painted = Painter.paint, []
    monkeypatch.setattr(Painter, "paint", lambda painter, at: painted.append((painter, at)) or paint(painter, at))
    scene = lecture()
    distinct = len(list(groupby(Picture(scene).timeline.positions)))
    gdviz.save_deck([scene], tmp_path / "a.mp4", tmp_path / "b.mp4")
    assert len(painted) == distinct
    painted.clear()
    gdviz.save_deck([scene], tmp_path / "a.pptx")
    assert len({painter for painter, _ in painted}) == 1
    assert len(painted) <= distinct
    assert all(position.caption != 3 for _, position in painted), "that beat only changes its caption"


def test_a_scenes_section_reaches_every_file_in_its_own_wording(tmp_path):
    small = {"panels": "cost", "size": (160, 90), "duration": 1, "fps": 2, "labels": {"Tuning": "Abstimmung"}}
    scenes = [gdviz.animate(line_run(), title=title, **small) for title in "ABC"]
    scenes[0].section = scenes[1].section = "Tuning"
    assert ["Tuning" in scene.labels() for scene in scenes] == [True, True, False]
    page, latex, deck, handout = (tmp_path / f"a.{suffix}" for suffix in ("html", "tex", "pptx", "pdf"))
    gdviz.save_deck(scenes, page, latex, deck, handout)
    assert page.read_text("utf-8").count(">Abstimmung</h2>") == latex.read_text().count(r"\section{Abstimmung}") == 1
    assert Presentation(deck).element.xpath("//*[local-name()='section']/@name") == ["Abstimmung", "C"]
    section, its_scenes, outside = PdfReader(handout).outline
    assert [mark.title for mark in (section, *its_scenes, outside)] == ["Abstimmung", "A", "B", "C"]
    scenes[2].section = 3
    with pytest.raises(gdviz.GdvizError, match="section is text"):
        gdviz.save_deck(scenes, deck)


def test_a_course_keeps_no_figure_that_it_has_finished_with(tmp_path):
    plots, alive = [], []

    class Watching:
        def draw(self, ax, runs, stage):
            gc.collect()
            alive.append(sum(plot() is not None for plot in plots))
            plots.append(weakref.ref(ax))
            return [], lambda position: None

    scene = gdviz.animate(line_run(), panels=[Watching()], size=(160, 90), duration=1, fps=2)
    assert len(Presentation(gdviz.save_deck([scene] * 4, tmp_path / "a.pptx")).slides) == 4
    assert len(alive) == 4
    assert max(alive) <= 1


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("failing_turn", [3, 6], ids=["in the videos", "in the pages"])
def test_a_failed_course_leaves_nothing_and_damages_nothing(tmp_path, error, failing_turn):
    class Failing:
        turns = 0

        def draw(self, ax, runs, stage):
            Failing.turns += 1
            if Failing.turns == failing_turn:
                raise error
            return gdviz.Cost().draw(ax, runs, stage)

    scene = gdviz.animate(line_run(), panels=[Failing()], size=(160, 90), duration=1, fps=3)
    (tmp_path / "a.pptx").write_text("earlier")
    with pytest.raises(error):
        gdviz.save_deck([scene, scene], *(tmp_path / f"a.{suffix}" for suffix in ("pptx", "mp4", "pdf")))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.pptx", "earlier")]
