"""The HTML player on a phone, on a tablet, under a finger and in full screen."""

import numpy as np
import pytest
from players import assert_rests_on, without_webkit
from reference import line_run
from selenium.webdriver import Keys

import gdviz

pytestmark = pytest.mark.slow

CONTROLS_SHOW = "getComputedStyle(controls).opacity === '1'"


def test_full_screen_shows_only_the_picture(browser, pages):
    browser.open(pages / "course.html", size=(1000, 600))
    assert browser.find("#contents").is_displayed()
    browser.press("f")
    browser.wait("document.fullscreenElement && getComputedStyle(controls).opacity === '0'")
    browser.wait("stage.offsetWidth === innerWidth && stage.offsetHeight === innerHeight")
    browser.press("f")
    browser.wait("!document.fullscreenElement && getComputedStyle(controls).opacity === '1'")
    browser.wait("contentsAreOpen()")


@without_webkit
@pytest.mark.parametrize("size", [(320, 568), (568, 320), (640, 360)])
def test_every_control_fits_a_phone_and_a_finger(browser, pages, size):
    browser.open(pages / "course.html", "#momentum-3", size=size)
    boxes = browser.value("""[...controls.querySelectorAll("button, select, input")].map((control) => {
        const { x, y, width, height, right, bottom } = control.getBoundingClientRect();
        const onTop = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        const inSight = x >= 0 && right <= innerWidth && bottom <= innerHeight;
        return [control.id, width >= 44 && height >= 44 && inSight && onTop];
    })""")
    assert len(boxes) == 11
    assert [name for name, fits in boxes if not fits] == []
    assert browser.find("#scrubber").rect["width"] >= 72


def boxes(browser, *names):
    return [browser.box(f"#{name}") for name in names]


@pytest.mark.parametrize("beats", [True, False])
def test_an_upright_window_has_the_caption_as_text_in_place_of_the_small_one(browser, tmp_path, beats):
    words = (
        {"beats": [gdviz.Beat("First"), gdviz.Beat("Then", to=2)]} if beats else {"captions": {0: "First", 2: "Then"}}
    )
    scene = gdviz.animate(line_run(), panels="fit", size=(480, 270), fps=4, **words)
    browser.open(scene.save(tmp_path / "a.html"), size=(480, 900))
    browser.press(Keys.HOME)
    assert browser.find("#caption").text == "First"
    browser.press(Keys.END)
    assert browser.find("#caption").text == "Then"
    assert browser.value("parseFloat(getComputedStyle(caption).fontSize)") >= 18
    picture, caption, below = boxes(browser, "stage", "caption", "contents" if beats else "description")
    assert (picture["width"], picture["height"]) == (480, 270)
    assert below["height"] > 100
    assert below["y"] == pytest.approx(caption["bottom"], abs=1)
    # It covers the rows that another caption would change, and begins where the picture has no ink.
    covered_from = round(caption["y"] - picture["y"])
    frame, other = (list(each.frames())[-1] for each in (scene, relabelled(scene, words)))
    assert 0.8 * 270 < covered_from < np.flatnonzero((frame != other).any(axis=(1, 2))).min()
    assert (frame[covered_from] == 255).all()
    browser.resize(900, 480)
    browser.wait("caption.offsetHeight === 0 && stage.offsetHeight > 400")


def relabelled(scene, words):
    return gdviz.animate(scene.runs, panels="fit", size=(480, 270), fps=4, labels={"Then": "Later"}, **words)


def test_a_caption_that_needs_typesetting_stays_in_view(browser, tmp_path):
    beats = [gdviz.Beat(r"The mean is $\frac{a+b}{2}$", to=1)]
    scene = gdviz.animate(line_run(), panels="fit", size=(480, 270), fps=2, beats=beats, math=True)
    browser.open(scene.save(tmp_path / "a.html"), size=(480, 900))
    picture, caption = boxes(browser, "stage", "caption")
    assert caption["y"] == pytest.approx(picture["bottom"], abs=1)
    assert browser.find("#caption").text.startswith("The mean is")


def test_the_contents_never_cover_the_picture_as_a_tablet_turns(browser, pages):
    browser.open(pages / "course.html", size=(1024, 768))
    assert_rests_on(browser, 3)
    picture, contents = boxes(browser, "stage", "contents")
    assert 0 < contents["width"] <= picture["x"] + 1
    browser.resize(768, 1024)
    browser.wait("stage.offsetWidth === 768")
    picture, contents, controls = boxes(browser, "stage", "contents", "controls")
    assert picture["bottom"] <= contents["y"] < contents["bottom"] == pytest.approx(controls["y"], abs=1)
    assert_rests_on(browser, 3)
    browser.click("#show-contents")
    browser.resize(1024, 768)
    browser.wait("document.body.matches('.wide') && stage.offsetWidth === 1024")


@without_webkit
def test_a_finger_goes_through_a_course_on_a_phone(browser, pages):
    browser.open(pages / "course.html", size=(360, 700))
    assert_rests_on(browser, 3)
    for target, frame in [("#stage", 10), ("#next-step", 22), ("#next", 24), ("#previous", 10)]:
        browser.tap(target)
        browser.wait(f"element('step').textContent === 'epoch {frame}'")
        assert_rests_on(browser, frame)
    browser.tap("li:first-child a")
    browser.wait("caption.textContent === 'The data'")
    browser.tap("#scrubber")
    browser.wait("caption.textContent !== 'The data'")
    browser.press(Keys.HOME)
    browser.press("b")
    browser.tap("#player")
    browser.wait("!document.body.matches('.blank')")
    assert_rests_on(browser, 3)


@without_webkit
def test_in_full_screen_a_tap_brings_back_the_controls_and_does_nothing_else(browser, pages):
    browser.open(pages / "beats.html", size=(800, 400))
    assert_rests_on(browser, 3)
    browser.value("POINTING_TIME.touch = POINTING_TIME.mouse = 1")
    browser.tap("#full-screen")
    browser.wait(f"document.fullscreenElement && !({CONTROLS_SHOW})")
    # From here on they stay for longer than any test takes.
    browser.value("POINTING_TIME.touch = 1e6")
    browser.tap("#stage")
    browser.wait(CONTROLS_SHOW)
    assert_rests_on(browser, 3)
    browser.tap("#stage")
    browser.wait("announcement.textContent === 'A question'")
    browser.tap("#full-screen")
    browser.wait("!document.fullscreenElement")


def test_in_full_screen_a_moving_mouse_brings_back_the_controls_and_a_click_goes_on(browser, pages):
    browser.open(pages / "beats.html")
    assert_rests_on(browser, 3)
    browser.press("f")
    browser.wait(f"document.fullscreenElement && !({CONTROLS_SHOW})")
    browser.value("POINTING_TIME.mouse = 1e6")
    browser.click("#stage")
    browser.wait(f"{CONTROLS_SHOW} && announcement.textContent === 'A question'")
    browser.click("#full-screen")
    browser.wait("!document.fullscreenElement")
