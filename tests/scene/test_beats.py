"""Beats reveal, play and zoom, and then rest on exactly one snapshot."""

import functools
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from looking import Picture, Probe
from matplotlib.animation import AbstractMovieWriter
from PIL import Image, ImageSequence
from pptx import Presentation
from pypdf import PdfReader
from reference import descend, line_run, noisy_line

import gdviz
from gdviz import Beat
from gdviz.cli import main

X, Y = noisy_line()
RUN = line_run()
W, B, _ = descend(X, Y)
BEST = np.polyfit(X, Y, 1)
CLOSE = gdviz.Contour(xlim=tuple(BEST[0] + np.array([-0.5, 0.5])), ylim=tuple(BEST[1] + np.array([-1, 1])))
SMALL = {"size": (480, 270), "fps": 8}
LECTURE = [
    Beat("Here is the data", show="data"),
    Beat("A first guess", show=["line", "residuals"]),
    Beat("Every line is a point on this map", show="contour", to=1),
    Beat("Down the valley", show=["cost", "minimum"], to="end", zoom=CLOSE),
    Beat("Once more", to=3, zoom=gdviz.Contour()),
]


@functools.cache
def lecture():
    scene = gdviz.animate(RUN, beats=LECTURE, **SMALL)
    picture = Picture(scene)
    return picture, list(scene.frames()), picture.timeline.beats


def at_rest(picture, beat):
    return picture.frame(picture.timeline.beats[beat][-1])


def shown_axes(picture, panel):
    return [ax for ax in picture.figure.axes if ax.get_label() == panel and ax.get_visible()]


def pixels_of(picture):
    picture.figure.canvas.draw()
    return np.asarray(picture.figure.canvas.buffer_rgba())[..., :3].copy()


@pytest.mark.parametrize(("beat", "step"), [(1, 0), (2, 1), (3, 60), (4, 3)])
def test_a_beat_rests_on_the_still_of_its_step(beat, step, tmp_path):
    picture, frames, beats = lecture()
    still = Image.open(picture.scene.save(tmp_path / "still.png", step=step))
    assert np.array_equal(frames[beats[beat][-1]], still)
    assert at_rest(picture, beat).number("step") == step


def test_a_part_is_absent_until_its_beat_and_the_end_is_the_whole_scene():
    picture = lecture()[0]
    words = ["y = ", "Cost surface", "cost (MSE)", "| minimum"]
    for beat, count in enumerate([0, 1, 2, 4, 4]):
        text = at_rest(picture, beat).text
        assert [word in text for word in words] == [place < count for place in range(4)]
    assert not any(line.get_visible() for line in at_rest(picture, 0).moving("fit"))
    whole = Picture(RUN, residuals=True, captions=[(0, "Once more")], **SMALL).step(3)
    assert np.array_equal(pixels_of(at_rest(picture, 4)), pixels_of(whole))


def test_a_part_fades_in_and_nothing_else_moves():
    _, frames, beats = lecture()
    above_caption = np.array([frames[frame][:235] for frame in beats[1]], dtype=int)
    first, last = above_caption[0], above_caption[-1]
    assert np.array_equal(first, frames[beats[0][-1]][:235])
    assert (above_caption[:, (first == last).all(axis=2)] == first[(first == last).all(axis=2)]).all()
    gone = np.abs(above_caption - first).sum(axis=(1, 2, 3)) / np.abs(last - first).sum()
    assert (np.diff(gone) >= 0).all()
    assert ((gone > 0.1) & (gone < 0.9)).sum() >= 2


def test_a_zoom_glides_and_arrives_on_the_panel_with_those_limits():
    picture, _, beats = lecture()
    arranged = [frame for frame in beats[3] if picture.timeline.positions[frame].reveal == 1]
    widths = [np.ptp(shown_axes(picture.frame(frame), "contour")[0].get_xlim()) for frame in arranged]
    assert (np.diff(widths) <= 1e-12).all()
    assert len(set(np.round(widths, 6))) > 4
    direct = Picture(RUN, panels=["fit", CLOSE, "cost"], residuals=True, captions=[(0, "Down the valley")], **SMALL)
    assert np.array_equal(pixels_of(at_rest(picture, 3)), pixels_of(direct))


def test_ticks_are_true_during_a_glide():
    picture, _, beats = lecture()
    checked = 0
    for frame in beats[3]:
        (ax,) = shown_axes(picture.frame(frame), "contour")
        for tick, label in zip(ax.get_xticks(), ax.get_xticklabels(), strict=True):
            assert float(label.get_text().replace("−", "-")) == pytest.approx(tick)
            checked += 1
    assert checked > 10


class KeepingFrames(AbstractMovieWriter):
    def setup(self, figure, outfile, dpi):
        self.fig, self.dpi, self.frames = figure, dpi, []

    def grab_frame(self, **options):
        pixels = io.BytesIO()
        self.fig.savefig(pixels, format="rgba", dpi=self.dpi, **options)
        self.frames.append(np.frombuffer(pixels.getvalue(), np.uint8).reshape(*self.frame_size[::-1], 4)[..., :3])

    def finish(self):
        pass


def test_a_full_redraw_gives_the_same_frames_in_any_order():
    picture, frames, _ = lecture()
    changing = [frame for frame in range(1, len(frames)) if not np.array_equal(frames[frame], frames[frame - 1])]
    for frame in np.random.default_rng(0).permutation(changing)[:30]:
        assert np.array_equal(pixels_of(picture.frame(frame)), frames[frame]), frame


def test_a_func_animation_draws_the_same_frames():
    scene = gdviz.animate(RUN, beats=LECTURE, size=(320, 180), fps=4)
    writer = KeepingFrames()
    scene.func_animation().save("unused", writer=writer)
    assert np.array_equal(writer.frames, list(scene.frames()))


@pytest.mark.parametrize("suffix", [".gif", pytest.param(".webp", marks=pytest.mark.slow)])
def test_a_beat_holds_long_enough_to_read(suffix, tmp_path):
    captions = ["Short", "A much longer caption, which takes a slow reader all of five seconds to get through"]
    scene = gdviz.animate(RUN, beats=[Beat(captions[0], to=2), Beat(captions[1], to=9)], **SMALL)
    pictures = []
    for picture in ImageSequence.Iterator(Image.open(scene.save(tmp_path / f"a{suffix}"))):
        pictures.append((np.asarray(picture.convert("RGB"), dtype=int), picture.info["duration"] / 1000))
    holds = [(pixels, seconds) for pixels, seconds in pictures if seconds > 1.2]
    assert len(holds) == 2
    assert holds[1][1] > len(captions[1].split()) / 200 * 60
    for (pixels, _), step in zip(holds, (2, 9), strict=True):
        assert np.abs(pixels - np.asarray(Image.open(scene.save(tmp_path / "a.png", step=step)))).mean() < 0.5


def test_a_given_duration_holds_but_never_drops_a_beat():
    assert len(list(gdviz.animate(RUN, beats=LECTURE[:3], duration=3, **SMALL).frames())) == 24
    timeline = Picture(RUN, beats=LECTURE, duration=0.1).timeline
    assert [timeline.positions[frames[-1]].clock for frames in timeline.beats] == [0, 0, 1, 60, 3]


def test_a_run_is_shown_by_its_name_and_leaves_no_trace_before():
    runs = [gdviz.fit(X, Y, lr=rate, epochs=30, name=name) for rate, name in ((0.1, "slow"), (1.1, "Wild"))]
    beats = [Beat(to="end"), Beat(show="wild", to="start"), Beat(to="end")]
    picture = Picture(runs, beats=beats, colors="#000000,#ff00ff", panels="fit,contour,surface,slice,cost,weights")
    for beat, expected in ((0, False), (2, True)):
        red, green, blue = pixels_of(at_rest(picture, beat)).astype(int).transpose(2, 0, 1)
        assert ((red - green > 25) & (blue - green > 25)).any() == expected
        assert [word in picture.text for word in ("Wild", "left the view")] == [expected] * 2


def pages(folder, **options):
    """The step and the caption on each page of a PDF, which has a page wherever the clip waits."""
    path = gdviz.animate(RUN, hide="settings,legend", **options).save(folder / "pages.pdf")
    captions = "|".join(["Early", "Late", *(beat.caption for beat in LECTURE)])
    texts = [page.extract_text() for page in PdfReader(path).pages]
    return [(int(re.search(r"step\s+(\d+)", text)[1]), "".join(re.findall(captions, text))) for text in texts]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pause": [20, 0, 1]}, [(0, ""), (1, ""), (20, ""), (60, "")]),
        ({"pause": "5,end"}, [(5, ""), (60, "")]),
        (
            {"pause": [0, 20], "captions": {0: "Early", 9: "Late"}},
            [(0, "Early"), (9, "Early"), (20, "Late"), (60, "Late")],
        ),
        ({"pause": [2, 20, 50], "steps": (10, 30)}, [(20, ""), (30, "")]),
        ({"captions": {0: "Early", 9: "Late"}}, [(60, "Late")]),
        ({"beats": [Beat("Early", to=9), Beat("Late", to=3)], "pause": "none"}, [(3, "Late")]),
    ],
)
def test_pauses_are_beats_and_the_run_plays_on_to_its_end(options, expected, tmp_path):
    assert pages(tmp_path, panels=[Probe()], **options) == expected


def test_beats_outside_the_steps_go_but_what_they_reveal_stays(tmp_path):
    assert pages(tmp_path, beats=LECTURE, steps=(10, 30)) == [(30, "Down the valley"), (10, "Once more")]
    assert "Cost surface" in at_rest(Picture(RUN, beats=LECTURE, steps=(10, 30)), 0).text


def test_notes_and_alt_text_tell_only_what_is_on_screen(tmp_path):
    deck = gdviz.animate(RUN, beats=LECTURE[:4], size=(160, 90), fps=1).save(tmp_path / "a.pptx")
    slides = Presentation(deck).slides
    first, third = (slides[number].element.xpath("//p:pic//@descr")[0] for number in (0, 2))
    notes = slides[2].notes_slide.notes_text_frame.text
    assert first == f"The picture shows {len(X)} points of y against x."
    assert f"At step 1, W is {W[1]:.4g}, b is {B[1]:.4g}".replace("-", "−") in third
    assert "contour map" in third
    assert "cost curve" not in third
    assert notes.splitlines()[0] == "Every line is a point on this map"
    assert notes.splitlines()[-1] == "Next: Down the valley"


def test_a_caption_stays_text():
    text = r"{W} costs $5 \& {x} <b>"
    assert text in Picture(RUN, beats=[Beat(text)]).text
    assert (
        "θ₁ is 0,5"
        in Picture(RUN, beats=[Beat("{W} is {a}", values={"a": 0.5})], notation="theta", decimal_mark=",").text
    )


def test_stale_ticks_do_not_return_with_a_revealed_panel(tmp_path):
    animation = gdviz.animate(RUN, beats=LECTURE[:3], size=(480, 270), fps=1).func_animation()
    (ax,) = [ax for ax in animation.figure.axes if ax.get_label() == "contour"]
    ax.set_xlim(700, 900)
    animation.figure.canvas.draw()
    animation.save(tmp_path / "to_the_end.gif")
    animation.figure.canvas.draw()
    below = [text for text in animation.figure.axes[-1].texts if text.get_visible() and text.get_text()[-1:].isdigit()]
    assert not [text for text in below if text.get_window_extent().overlaps(ax.bbox.padded(6))]
    assert "800" in [label.get_text() for label in ax.get_xticklabels()]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"beats": [Beat(show="lines")]}, "Beat 1 shows 'lines'.*Choose from: data, line, minimum, fit"),
        (lambda: {"beats": [Beat(), Beat(show="surface")]}, "Beat 2 shows 'surface'"),
        (lambda: {"beats": [Beat(show="data")], "panels": "cost"}, "does not have"),
        (lambda: {"beats": [Beat(to=61)]}, "plays to 61, but the run goes from step 0 to 60"),
        (lambda: {"beats": [Beat(to=-1)]}, "plays to -1"),
        (lambda: {"beats": [Beat(to="last")]}, '"end"'),
        (lambda: {"beats": [Beat(to=float("nan"))]}, "plays to a step"),
        (lambda: {"beats": [Beat(zoom=gdviz.Slice(xlim=(0, 1)))]}, "zooms the slice panel"),
        (lambda: {"beats": [Beat(zoom=gdviz.Surface())]}, "flat panel"),
        (lambda: {"beats": [Beat(zoom=gdviz.Contour(gradient=True))]}, "only xlim and ylim"),
        (lambda: {"beats": [Beat(zoom=gdviz.Cost(ylim=(-1, 1)))], "panels": [gdviz.Cost(yscale="log")]}, "above 0"),
        (lambda: {"beats": [Beat(r"$\nosuch$")], "math": True}, "Cannot typeset"),
        (lambda: {"beats": ["text"]}, "Give beats as in"),
        (lambda: {"beats": []}, "Give beats as in"),
        (lambda: {"beats": LECTURE, "captions": {0: "a"}}, "beats or captions"),
        (lambda: {"beats": LECTURE, "pause": [1]}, "only be none"),
        (lambda: {"pause": [0, 99]}, "Cannot pause at 99: the run goes from step 0 to 60"),
        (lambda: {"pause": "often"}, "pause takes steps"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_drawn(make, cause):
    with pytest.raises(gdviz.GdvizError, match=cause) as raised:
        gdviz.animate(RUN, **make())
    assert "\n" not in str(raised.value)


def test_the_command_line_pauses(tmp_path):
    RUN.save(tmp_path / "run.npz")
    main(["render", str(tmp_path / "run.npz"), "--pause", "0,1,20", "--size", "320x180", "-o", str(tmp_path / "a.gif")])
    seconds = [frame.info["duration"] / 1000 for frame in ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))]
    assert sum(each > 1.2 for each in seconds) == 4


def test_one_of_two_panels_of_a_kind_is_shown_by_giving_it():
    first, second = (gdviz.Slice(parameter=name) for name in "Wb")
    picture = Picture(RUN, panels=[first, second], beats=[Beat("W"), Beat("and b", show=second)])
    assert [[ax.get_xlabel() for ax in shown_axes(at_rest(picture, beat), "slice")] for beat in (0, 1)] == [
        ["W"],
        ["W", "b"],
    ]


@pytest.mark.parametrize(
    ("panel", "zoom"),
    [
        (gdviz.Cost(xscale="log"), gdviz.Cost(ylim=(None, 1))),
        pytest.param(gdviz.Cost(), gdviz.Cost(xlim=(0, 10)), marks=pytest.mark.slow),
        pytest.param(gdviz.Cost(yscale="log"), gdviz.Cost(ylim=(0.2, 1)), marks=pytest.mark.slow),
        (gdviz.Fit(), gdviz.Fit(xlim=(-9, 1), ylim=(0, None))),
        pytest.param(gdviz.Slice(xlim=(-3, 6)), gdviz.Slice(ylim=(0, 5)), marks=pytest.mark.slow),
        pytest.param(gdviz.Weights(), gdviz.Weights(xlim=(2, 3)), marks=pytest.mark.slow),
    ],
)
def test_any_flat_panel_zooms_in_and_back(panel, zoom):
    beats = [Beat(to="end"), Beat(zoom=zoom), Beat(zoom=type(zoom)())]
    scene = gdviz.animate(RUN, panels=[panel], beats=beats, size=(320, 180), fps=5)
    frames = list(scene.frames())
    whole, close, back = (frames[beat[-1]] for beat in Picture(scene).timeline.beats)
    limits = {name: getattr(zoom, name) or getattr(panel, name) for name in ("xlim", "ylim")}
    assert np.array_equal(close, pixels_of(Picture(RUN, panels=[replace(panel, **limits)], size=(320, 180))))
    assert np.array_equal(whole, back)


def test_a_key_waits_for_what_it_explains():
    runs = gdviz.fit(X, Y, batch_size=["full", 4], epochs=3)[::-1]
    picture = Picture(runs, gradient=True, beats=[Beat(), Beat(show="batches of 4")])
    for beat in (0, 1):
        text = at_rest(picture, beat).text
        assert ["current batch" in text, "negative gradient" in text] == [bool(beat)] * 2
