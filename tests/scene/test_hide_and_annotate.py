"""A beat takes things out of view, and brings annotations of its own."""

import numpy as np
import pytest
from looking import Picture
from pptx import Presentation
from reference import line_run, noisy_line

import gdviz
from gdviz import Beat

X, Y = noisy_line()
RUN = line_run()
SMALL = {"size": (480, 270), "fps": 10}
POINT = (float(X.mean()), float(Y.mean()))
NOTE = ("fit", POINT, "the middle")


def seen(word, beats, runs=RUN, **options):
    """For each beat, whether the word is on screen once it rests."""
    picture = Picture(runs, beats=beats, **SMALL, **options)
    return [word in picture.frame(frames[-1]).text for frames in picture.timeline.beats]


@pytest.mark.parametrize(
    ("name", "word"), [("contour", "Cost surface"), (gdviz.Contour(), "Cost surface"), ("minimum", "| minimum")]
)
def test_what_is_hidden_was_there_before_and_can_come_back(name, word):
    assert seen(word, [Beat(), Beat(hide=name), Beat(to=5), Beat(show=name)]) == [True, False, False, True]
    assert seen(word, [Beat(), Beat(show=name), Beat(hide=name)]) == [False, True, False]


def test_hidden_residuals_fade_out_and_leave_the_picture_without_them():
    scene = gdviz.animate(RUN, panels="fit", beats=[Beat(), Beat(hide="residuals")], **SMALL)
    frames = np.array(list(scene.frames()), dtype=int)
    plain = next(gdviz.animate(RUN, panels="fit", **SMALL).frames())
    left = np.abs(frames - plain).sum(axis=(1, 2, 3))
    assert left[-1] == 0
    assert (np.diff(left) <= 0).all()
    assert len(set(left)) > 3


def test_a_name_hides_both_panels_of_a_kind_and_one_can_come_back():
    panels = ["fit", gdviz.Slice(parameter="W", title="Along W"), gdviz.Slice(parameter="b", title="Along b")]
    beats = [Beat(), Beat(hide="slice"), Beat(show=panels[2])]
    assert seen("Along W", beats, panels=panels) == [True, False, False]
    assert seen("Along b", beats, panels=panels) == [True, False, True]


def test_a_hidden_run_leaves_the_picture_and_the_notes(tmp_path):
    runs = [gdviz.fit(X, Y, lr=rate, epochs=9, name=name) for rate, name in ((0.1, "Slow"), (0.3, "Quick"))]
    beats = [Beat(), Beat(hide="slow")]
    assert seen("Slow", beats, runs) == [True, False]
    deck = gdviz.animate(runs, beats=beats, size=(160, 90), fps=1).save(tmp_path / "a.pptx")
    notes = [slide.notes_slide.notes_text_frame.text for slide in Presentation(deck).slides]
    assert ["Slow" in text for text in notes] == [True, False]


def test_what_beats_before_the_steps_have_hidden_stays_hidden():
    beats = [Beat(show="contour"), Beat(hide="contour", to=2), Beat(to=20), Beat(show="contour")]
    assert seen("Cost surface", beats, steps=(10, 30)) == [False, True]


def test_a_beat_after_the_steps_does_not_bring_back_what_the_last_one_hid():
    beats = [Beat(to=2), Beat(hide="contour", to=20), Beat(show="contour", to="end")]
    assert seen("Cost surface", beats, steps=(0, 10)) == [True, False]


@pytest.mark.parametrize("rate", [1e-5, 0.0123456])
def test_a_run_is_found_by_its_rate_however_that_is_written(rate):
    runs = gdviz.fit(X, Y, lr=[rate, 0.1], epochs=3)
    cues = gdviz.animate(runs, beats=[Beat(), Beat(hide=f"rate {rate}")])._plan.options.cues
    assert cues[1].hides == {runs[0]}


@pytest.mark.parametrize(
    ("beat", "field"),
    [
        (Beat("It costs {cost}"), "{cost}"),
        (Beat("It costs {cost:.2f}", values={"cost": 1.0}), "{cost:.2f}"),
        (Beat(annotate=("fit", POINT, "{cots}"), values={"cost": 1.0}), "{cots}"),
        (Beat(r"{W} costs {cost} on {0, 1}, with $\frac{a}{m}$", values={"cost": 1.0}), None),
    ],
)
def test_a_field_that_stays_unfilled_gets_a_warning(beat, field, caplog):
    gdviz.animate(RUN, beats=[beat], math=True)
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert [text.split(" as it")[0] for text in warnings] == [f"Beat 1 shows {field}"] * bool(field)


@pytest.mark.parametrize(
    "note", [NOTE, ("Contour", tuple(RUN.thetas[-1]), "the middle"), ("cost", (50, RUN.cost[50]), "the middle")]
)
def test_an_annotation_is_up_for_the_beats_that_give_it(note):
    beats = [Beat(), Beat(annotate=note), Beat(), Beat(annotate=[note])]
    assert seen("the middle", beats) == [False, True, False, True]


def test_an_annotation_comes_once_its_beat_has_played_and_stays_while_beats_repeat_it():
    beats = [Beat(to=9, annotate=NOTE), Beat("{a}", to=20, annotate=NOTE, values={"a": 1})]
    picture = Picture(RUN, panels="fit", beats=beats, **SMALL)
    is_up = ["the middle" in picture.frame(frame).text for frame in range(len(picture.timeline.positions))]
    first = is_up.index(True)
    assert picture.timeline.positions[first].clock == 9
    assert all(is_up[first:])


def test_an_annotation_is_translated_and_then_filled():
    beats = [Beat(annotate=("fit", POINT, "about {value}"), values={"value": 4.5})]
    assert "about {value}" in gdviz.animate(RUN, beats=beats).labels()
    assert seen("etwa 4,5", beats, labels={"about {value}": "etwa {value}"}, decimal_mark=",") == [True]


def test_a_slide_plays_a_beat_that_only_annotates(tmp_path):
    beats = [Beat(), Beat(annotate=NOTE), Beat(annotate=NOTE), Beat()]
    deck = gdviz.animate(RUN, panels="fit", beats=beats, size=(160, 90), fps=4).save(tmp_path / "a.pptx")
    plays = [bool(slide.element.xpath("//a:videoFile")) for slide in Presentation(deck).slides]
    assert plays == [False, True, False, True]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: [Beat(hide=3)], "hide takes names"),
        (lambda: [Beat(), Beat(hide="lines")], "Beat 2 hides 'lines'.*Choose from: data, line"),
        (lambda: [Beat(hide=gdviz.Slice())], "Beat 1 hides a slice panel"),
        (lambda: [Beat(show="cost", hide=gdviz.Cost())], "both shows and hides"),
        (lambda: [Beat(annotate="here")], "annotate takes a panel, a point and a text"),
        (lambda: [Beat(annotate=("fit", 7, "here"))], "annotate takes"),
        (lambda: [Beat(annotate=((7, 4), "here"))], "annotate takes"),
        (lambda: [Beat(annotate=("fit", (7, float("nan")), "here"))], "annotate takes"),
        (lambda: [Beat(annotate=("slice", (7, 4), "here"))], "annotates 'slice'.*Choose from: fit, contour, cost"),
        (lambda: [Beat(annotate=NOTE), Beat(show="fit")], "Beat 1 annotates the fit panel, which is not in view"),
        (lambda: [Beat(annotate=("fit", POINT, r"$\nosuch$"))], "Cannot typeset"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_drawn(make, cause):
    with pytest.raises(gdviz.GdvizError, match=cause) as raised:
        gdviz.animate(RUN, beats=make(), math=True)
    assert "\n" not in str(raised.value)
