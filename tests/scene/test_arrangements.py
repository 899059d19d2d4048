"""The panels in view share the whole frame, and make room smoothly when one comes or goes."""

import numpy as np
import pytest
from looking import Picture, Probe
from PIL import Image
from pypdf import PdfReader
from reference import line_run, noisy_line

import gdviz
from gdviz import Beat

X, Y = noisy_line()
RUN = line_run()
SMALL = {"size": (480, 270), "fps": 20}
CLOSE = gdviz.Contour(xlim=(0, 3), ylim=(0, 3))


def rests(scene):
    frames = list(scene.frames())
    return [frames[beat[-1]] for beat in Picture(scene).timeline.beats]


def alone(panels, runs=RUN):
    return next(gdviz.animate(runs, panels=panels, **SMALL).frames())


@pytest.mark.parametrize(
    ("panels", "beats", "in_view"),
    [
        (
            "fit,contour,cost",
            [Beat(), Beat(show="contour"), Beat(show="cost"), Beat(hide="fit"), Beat(show="fit", hide="contour")],
            ["fit", "fit,contour", "fit,contour,cost", "contour,cost", "fit,cost"],
        ),
        (
            "surface,update",
            [Beat(), Beat(show="update"), Beat(hide="surface")],
            ["surface", "surface,update", "update"],
        ),
        (
            "fit,contour",
            [Beat(zoom=CLOSE), Beat(hide="fit"), Beat(show="fit", zoom=gdviz.Contour())],
            [["fit", CLOSE], [CLOSE], "fit,contour"],
        ),
    ],
)
def test_a_beat_rests_on_the_scene_that_has_only_the_panels_in_view(panels, beats, in_view):
    scene = gdviz.animate(RUN, panels=panels, beats=beats, size=SMALL["size"], fps=4)
    for rest, expected in zip(rests(scene), in_view, strict=True):
        assert np.array_equal(rest, alone(expected)), expected


def test_a_still_and_a_page_have_the_arrangement_of_their_beat(tmp_path):
    scene = gdviz.animate(RUN, panels="fit,contour", beats=[Beat(), Beat(show="contour", to=5)], **SMALL)
    assert np.array_equal(Image.open(scene.save(tmp_path / "a.png", step=0)), alone("fit"))
    pages = [page.extract_text() for page in PdfReader(scene.save(tmp_path / "a.pdf")).pages]
    assert [(text.count("step"), text.count("Cost surface")) for text in pages] == [(1, 0), (1, 1)]


def test_the_frame_may_be_empty_for_a_beat():
    beats = [Beat(), Beat(show="fit"), Beat(hide="fit")]
    first, shown, last = rests(gdviz.animate(RUN, panels="fit", beats=beats, hide="readout,settings", **SMALL))
    assert np.ptp(first) == np.ptp(last) == 0 < np.ptp(shown)


def test_a_runs_own_plot_gets_its_room_with_the_run():
    runs = [gdviz.fit(X, Y, lr=rate, epochs=9, name=name) for rate, name in ((0.1, "slow"), (0.3, "quick"))]
    picture = Picture(runs, panels="contour", apart=True, beats=[Beat(), Beat(show="quick")], **SMALL)
    widths = [picture.frame(beat[-1]).ax("contour").get_position().width for beat in picture.timeline.beats]
    assert widths[0] > 0.8 > 0.5 > widths[1]
    assert picture.frame(0).text.count("slow") == 1


def test_a_races_costs_keep_their_name_while_any_run_is_in_view():
    runs = [gdviz.fit(X, Y, lr=rate, epochs=9, name=name) for rate, name in ((0.1, "slow"), (0.3, "quick"))]
    picture = Picture(runs, panels="fit", beats=[Beat(), Beat(hide="slow"), Beat(hide="quick")], **SMALL)
    assert ["cost:" in picture.frame(beat[-1]).text for beat in picture.timeline.beats] == [True, True, False]


class Block(gdviz.Panel):
    """A user's panel that fills its plot with one colour."""

    color: str = "red"

    def draw(self, ax, runs, stage):
        ax.set_facecolor(self.color)
        return [], lambda position: None


@pytest.mark.parametrize("comes", [True, False])
def test_a_plot_moves_steadily_and_never_lies_over_the_one_that_fades(comes):
    red, blue = Block(color="#ff0000"), Block(color="#0000ff")
    beats = [Beat(), Beat(show=blue) if comes else Beat(hide=blue)]
    scene = gdviz.animate(RUN, panels=[red, blue], beats=beats, **SMALL)
    rows = np.array([frame[135] for frame in scene.frames()], dtype=int)[:: 1 if comes else -1]
    is_red = (rows == [255, 0, 0]).all(axis=2)
    widths, blueness = is_red.sum(axis=1), rows[:, 400, 2] - rows[:, 400, 1]
    assert (np.diff(widths) <= 0).all()
    assert np.abs(np.diff(widths)).max() < 0.25 * np.ptp(widths)
    assert (np.diff(blueness) >= 0).all()
    assert len(set(blueness)) > 4
    assert (widths[blueness > 128] == widths[-1]).all()


def test_a_panel_is_drawn_only_for_the_arrangements_that_it_is_in():
    probe = Probe()
    beats = [Beat(), Beat(show="contour"), Beat(show=probe), Beat(hide=probe), Beat(show=probe)]
    Picture(RUN, panels=["fit", "contour", probe], beats=beats, **SMALL)
    assert len(probe.stages) == 1


def test_a_func_animation_makes_room_at_any_resolution(tmp_path):
    red, blue = Block(color="#ff0000"), Block(color="#0000ff")
    scene = gdviz.animate(RUN, panels=[red, blue], beats=[Beat(), Beat(show=blue)], size=(320, 180), fps=10)
    animation = scene.func_animation()
    animation.save(tmp_path / "a.gif", dpi=2 * animation.figure.dpi)
    clip, widths = Image.open(tmp_path / "a.gif"), set()
    for frame in range(clip.n_frames):
        clip.seek(frame)
        widths.add(int((np.asarray(clip.convert("RGB"))[180] == [255, 0, 0]).all(axis=1).sum()))
    expected = {int((frame[90] == [255, 0, 0]).all(axis=1).sum()) for frame in scene.frames()}
    assert sorted(widths) == pytest.approx(2 * np.array(sorted(expected)), abs=5)


def test_a_curve_below_two_runs_plots_takes_its_whole_row():
    runs = gdviz.fit(X, Y, lr=[0.05, 0.2], epochs=5)
    axes = Picture(runs, panels="contour,cost", apart=True, size="4:3").figure.axes
    *plots, curve = (ax.get_position() for ax in axes if ax.get_label() in ("contour", "cost"))
    assert curve.y1 < plots[0].y0
    assert curve.x1 > plots[1].x0 + plots[1].width / 2


def test_a_caption_that_wraps_leaves_no_word_alone():
    caption = "Each step keeps 87% of the last one, and adds a push along the negative gradient"
    texts = Picture(RUN, beats=[Beat(caption)], size="4:3").frame(0).text.split(" | ")
    lines = [text for text in texts if len(text) > 5 and text in caption]
    assert " ".join(lines) == caption
    assert [len(line) > len(caption) / 3 for line in lines] == [True, True]


def test_the_frame_is_blank_only_for_an_instant_when_all_panels_change():
    beats = [Beat(), Beat(show="contour", hide="fit")]
    frames = gdviz.animate(RUN, panels="fit,contour", beats=beats, **SMALL).frames()
    assert sum((frame[60:200] == 255).all() for frame in frames) <= 1
