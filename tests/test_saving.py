"""`Scene.save`, decoded again by other programs."""

import re
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence
from pptx import Presentation
from reference import line_run

import gdviz
from gdviz.render.frames import Painter

SMALL = {"size": (480, 270), "duration": 1}


def shots(path):
    with Image.open(path) as image:
        return [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


def test_the_default_gif_is_true_to_its_frames_and_never_flickers(tmp_path):
    scene = gdviz.animate(line_run())
    decoded = [pixels for pixels, delay in shots(scene.save(tmp_path / "a.gif")) for _ in range(delay // 40)]
    assert (len(decoded), decoded[0].shape, Image.open(tmp_path / "a.gif").info["loop"]) == (150, (720, 1280, 3), 0)
    before = None
    for number, (source, shown) in enumerate(zip(scene.frames(), decoded, strict=True)):
        if number % 10 == 0:
            assert 10 * np.log10(255**2 / np.mean((source.astype(float) - shown) ** 2)) > 45
        if number % 10 == 1:
            assert not ((source == before[0]).all(axis=2) & (shown != before[1]).any(axis=2)).any()
        before = source, shown
    assert decoded[-1][0, 0].tolist() == [255, 255, 255]
    assert (decoded[-1] == [0xD5, 0x5E, 0x00]).all(axis=2).sum() > 1000


@pytest.mark.parametrize(("fps", "duration"), [(2, 3), (15, 1.3), (30, 1), (60, 1), (25, 0.5)])
def test_the_clip_lasts_as_long_as_asked(fps, duration, tmp_path):
    gdviz.animate(line_run(), size=(321, 181), fps=fps, duration=duration).save(
        *(tmp_path / f"a.{end}" for end in ("gif", "webp", "mp4"))
    )
    for name in ("a.gif", "a.webp"):
        delays = [delay for _, delay in shots(tmp_path / name)]
        assert sum(delays) == pytest.approx(1000 * duration, abs=10)
        assert min(delays) >= 20
    reader = imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    facts = next(reader)
    assert (facts["duration"], facts["size"]) == (pytest.approx(duration, abs=0.011), (322, 182))
    assert sum(1 for _ in reader) == round(fps * duration)


def test_playing_once(tmp_path):
    assert "loop" not in Image.open(gdviz.animate(line_run(), **SMALL).save(tmp_path / "a.gif", loop=False)).info


@pytest.mark.parametrize("suffix", ["gif", "mp4", "webp", "html", "pptx", "tex"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_failed_export_leaves_nothing_and_damages_nothing(suffix, error, tmp_path, monkeypatch):
    paint, calls = Painter.paint, []

    def failing(painter, position):
        calls.append(position)
        if len(calls) == 14:
            raise error
        return paint(painter, position)

    monkeypatch.setattr(Painter, "paint", failing)
    (tmp_path / f"a.{suffix}").write_text("earlier")
    with pytest.raises(error):
        gdviz.animate(line_run(), **SMALL).save(tmp_path / f"a.{suffix}")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(f"a.{suffix}", "earlier")]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.avi", {}, "End its name in"),
        ("missing/a.gif", {}, "does not exist"),
        ("a.mp4", {"max_size": "1MB"}, "applies to .gif"),
        ("a.png", {"step": 99}, "from 0 to 60"),
        ("a.gif", {"snippet": "beamer"}, "[Bb]eamer"),
        ("a.gif", {"fps": 3}, "give others to animate"),
    ],
)
def test_mistakes_name_their_cause_and_write_nothing(name, options, cause, tmp_path):
    with pytest.raises(gdviz.GdvizError, match=cause):
        gdviz.animate(line_run(), **SMALL).save(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def svg_text(path):
    """matplotlib draws the letters as outlines, and keeps each text in a comment."""
    ElementTree.parse(path)
    return [" ".join(text.split()) for text in re.findall("<!-- (.*?) -->", path.read_text())]


def test_vector_stills_at_any_step(tmp_path):
    gdviz.animate(line_run(), title="</script> & 5% $x_1$ -->").save(tmp_path / "a.svg", tmp_path / "a.pdf", step=7)
    assert "step 7" in svg_text(tmp_path / "a.svg")
    assert "<image" not in (tmp_path / "a.svg").read_text()
    assert b"/Subtype /Image" not in (tmp_path / "a.pdf").read_bytes()


def test_a_strip_of_key_moments(tmp_path):
    gdviz.animate(line_run()).save(tmp_path / "a.svg", strip=6)
    steps = [int(text.split()[1].rstrip(":")) for text in svg_text(tmp_path / "a.svg") if text.startswith("step ")]
    assert (len(set(steps)), min(steps), max(steps)) == (6, 0, 60)


def test_a_size_budget_is_met_and_explained(tmp_path, capsys):
    scene = gdviz.animate(line_run(), duration=2)
    budget = scene.save(tmp_path / "full.gif").stat().st_size // 3
    assert scene.save(tmp_path / "small.gif", max_size=budget).stat().st_size <= budget
    assert "colours" in capsys.readouterr().err
    assert sum(delay for _, delay in shots(tmp_path / "small.gif")) == 2000


def test_the_default_player_is_under_2_megabytes(tmp_path):
    assert gdviz.animate(line_run()).save(tmp_path / "a.html").stat().st_size < 2_000_000


def test_a_deck_of_scenes_with_notes_and_never_over_the_users_own(tmp_path):
    scenes = [gdviz.animate(line_run(rate=rate), title="R&D <1>", **SMALL) for rate in (0.02, 0.05)]
    deck = gdviz.save_deck(scenes, tmp_path / "mine.pptx")
    notes = [slide.notes_slide.notes_text_frame.text for slide in Presentation(deck).slides]
    assert ["rate 0.02" in notes[0], "rate 0.05" in notes[1], "step 60: W = " in notes[1]] == [True] * 3
    with pytest.raises(gdviz.GdvizError, match="also an input"):
        scenes[0].save(deck, deck=deck)
    assert len(Presentation(scenes[0].save(tmp_path / "more.pptx", deck=deck, embed="gif")).slides) == 3
