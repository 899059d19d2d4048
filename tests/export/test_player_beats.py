"""Beats in the HTML player, in Chromium, Firefox and WebKit. Which frame is up is read from screenshots."""

import base64
import io
import json
import re
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest
from browsers import BROWSERS, Browser, eventually
from numbered_clips import number_in, numbered_clip, write
from PIL import Image
from players import BACK, CAPTIONS, NEXT, assert_rests_on, without_webkit
from reference import line_run
from selenium.webdriver import Keys

import gdviz


def reels_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])["lessons"][0]["reels"]


def test_each_video_ends_on_its_resting_frame_and_no_hold_is_stored(pages):
    reels, stored = reels_of(pages / "beats.html"), []
    for reel in reels:
        with av.open(io.BytesIO(base64.b64decode(reel["video"]))) as video:
            stored.append([number_in(frame.to_image()) for frame in video.decode()])
    assert stored == [[0, 1, 2, 3], [10], [20, 21, 22, 23, 24]]
    # Each beat has ten frames, at 30 a second.
    assert [reel["hold"] for reel in reels] == pytest.approx([6 / 30, 9 / 30, 5 / 30])


@pytest.mark.slow
def test_each_press_plays_one_beat_and_back_returns(browser, pages):
    browser.open(pages / "beats.html")
    assert_rests_on(browser, 3)
    assert browser.value("video.played.length") > 0
    presses = [
        (NEXT, 1),
        (Keys.RIGHT, 2),
        (NEXT, 2),
        (BACK, 1),
        (Keys.DOWN, 2),
        (Keys.UP, 1),
        (Keys.LEFT, 0),
        (BACK, 0),
    ]
    for key, beat in presses:
        browser.press(key)
        assert_rests_on(browser, [3, 10, 24][beat])
        assert browser.text("#announcement") == CAPTIONS[beat]
        assert browser.text("#description") == f"Picture of {CAPTIONS[beat]} At {[0, 0, 2][beat]}."


@pytest.mark.slow
def test_a_press_during_play_finishes_the_beat(browser, pages):
    browser.open(pages / "slow.html")
    browser.wait("!video.paused")
    browser.press(NEXT)
    assert_rests_on(browser, 3)
    browser.press(NEXT, NEXT, NEXT)
    assert_rests_on(browser, 24)


@pytest.mark.slow
@pytest.mark.parametrize("key", ".bB")
def test_a_clicker_blanks_the_screen_and_its_next_press_only_brings_the_picture_back(browser, pages, key):
    browser.open(pages / "beats.html")
    assert_rests_on(browser, 3)
    browser.press(key)
    eventually(lambda: browser.picture("#player").convert("L").getextrema() == (0, 0), "the screen is black")
    browser.press(NEXT)
    assert_rests_on(browser, 3)


@pytest.mark.slow
def test_a_single_step_skips_the_beats_that_do_not_train_and_next_plays_on_from_it(browser, pages):
    browser.open(pages / "beats.html")
    assert_rests_on(browser, 3)
    for key, frame in [(Keys.LEFT, 3), (Keys.RIGHT, 22), (Keys.LEFT, 10)]:
        browser.press(key, shift=True)
        assert_rests_on(browser, frame)
    browser.click("#next-step")
    assert_rests_on(browser, 22)
    assert browser.text("#step") == "epoch 22"
    browser.click("#stage")
    assert_rests_on(browser, 24)
    browser.value("scrubber.value = 1; scrubber.dispatchEvent(new Event('input'))")
    assert_rests_on(browser, 3)


@pytest.fixture(scope="module")
def rewinding(tmp_path_factory):
    beats = [
        gdviz.Beat("Here is the data", show="data"),
        gdviz.Beat("A guess", show="line"),
        gdviz.Beat("What next?"),
        gdviz.Beat("Three steps", to=3),
        gdviz.Beat("Once more", to="start"),
        gdviz.Beat("Two steps", to=2),
    ]
    scene = gdviz.animate(line_run(), beats=beats, panels="fit", size=(320, 180), fps=8)
    return scene.save(tmp_path_factory.mktemp("rewinding") / "rewinding.html")


def test_a_beat_stops_only_on_new_steps_and_on_its_rest(rewinding):
    reels = reels_of(rewinding)
    assert [[stop["step"] for stop in reel["stops"]] for reel in reels] == [[0], [0], [0], [1, 2, 3], [0], [1, 2]]
    assert [reel["stops"][-1]["frame"] for reel in reels] == [len(reel["steps"]) - 1 for reel in reels]
    assert [stop["state"][:9] for stop in reels[3]["stops"]] == ["At step 1", "At step 2", "At step 3"]


@pytest.mark.slow
def test_plus_and_minus_go_one_training_step_and_never_the_wrong_way(browser, rewinding):
    def steps_after(button, presses):
        steps = []
        for _ in range(presses):
            browser.click(button)
            steps.append(int(browser.text("#step").split()[1]))
            assert re.findall(r"step (\d+)", browser.text("#description")) == [str(steps[-1])]
        return steps

    browser.open(rewinding)
    assert steps_after("#next-step", 4) == [1, 2, 3, 3]
    browser.press(NEXT)
    browser.wait("announcement.textContent === 'Once more' && atEnd() && video.paused")
    assert steps_after("#next-step", 2) + steps_after("#previous-step", 3) == [1, 2, 1, 0, 0]


@pytest.mark.slow
def test_neither_stepping_back_nor_scrubbing_rests_before_a_beat_has_shown_its_part(browser, rewinding):
    browser.open(rewinding, "#gradient-descent-1")
    browser.click("#previous-step")
    assert browser.value("frame === reel.lastFrame && frame > 0")
    browser.value("scrubber.value = 0; scrubber.dispatchEvent(new Event('input'))")
    assert browser.value("frame === reel.lastFrame")


@pytest.mark.slow
def test_the_description_names_no_step_while_the_picture_moves(browser, pages):
    browser.open(pages / "slow.html", "#a-fit-2")
    browser.press(NEXT)
    browser.wait("!video.paused && element('description').textContent === 'Picture of Two steps'")


@pytest.mark.slow
def test_a_clip_without_beats_plays_to_its_end_and_steps_back(browser, tmp_path):
    browser.open(write(numbered_clip(stops=[0, 4, 11], fps=30), tmp_path / "plain.html", loop=False))
    browser.wait("atEnd()")
    assert_rests_on(browser, 11)
    for key, frame in [(BACK, 4), (Keys.HOME, 0), (Keys.RIGHT, 4)]:
        browser.press(key)
        assert_rests_on(browser, frame)


@pytest.mark.slow
def test_play_runs_through_the_beats_with_their_reading_time(browser, pages):
    browser.open(pages / "beats.html")
    assert_rests_on(browser, 3)
    browser.value("""var said = [];
        new MutationObserver(() => said.push([announcement.textContent, performance.now()]))
          .observe(announcement, { childList: true })""")
    browser.click("#play")
    browser.wait("said.length === 2 && !isPlaying()")
    assert_rests_on(browser, 24)
    (question, asked), (steps, answered) = browser.value("said")
    assert [question, steps] == CAPTIONS[1:]
    # Nine frames at 30 a second.
    assert answered - asked > 280


@pytest.mark.slow
def test_space_pauses_after_a_click_and_escape_closes_the_description(browser, pages):
    browser.open(pages / "slow.html")
    browser.wait("!video.paused")
    browser.click("#describe")
    browser.press(" ")
    assert_rests_on(browser, 3)
    picture, description = browser.box("#stage"), browser.box("#description")
    assert description["height"] > 20
    assert description["y"] >= picture["bottom"] - 1
    browser.press(Keys.ESCAPE)
    assert browser.box("#description")["height"] < 5


@pytest.mark.slow
@pytest.mark.parametrize("name", [*BROWSERS, "webkit"])
def test_under_reduced_motion_it_jumps(name, pages):
    with Browser(name, reduced_motion=True) as browser:
        browser.open(pages / "slow.html")
        assert_rests_on(browser, 3)
        browser.press(NEXT, NEXT)
        assert_rests_on(browser, 24)
        # The page never followed any playback. Firefox's own `played` also counts the stretch between two seeks.
        assert browser.value("following") == 0


@pytest.mark.slow
@without_webkit
def test_a_deck_gets_the_presses_beyond_both_ends_and_no_others(browser, pages):
    browser.open(pages / "deck.html")
    forward = ("frames[0].postMessage('slide:start', '*')", NEXT, [10, 24], [34])
    backward = ("frames[0].focus()", BACK, [10, 3], [34, 33])
    for entering, key, presses, heard in (forward, backward):
        browser.value(entering)
        browser.wait("document.activeElement.matches('iframe')")
        browser.driver.switch_to.frame(0)
        browser.wait("atEnd() && video.paused")
        for frame in presses:
            browser.press(key)
            browser.wait(f"video.paused && element('step').textContent === 'epoch {frame}'")
        browser.press(key)
        browser.driver.switch_to.default_content()
        browser.wait(f"keys.length >= {len(heard)} && document.activeElement === document.body")
        assert browser.value("keys") == heard


@pytest.mark.slow
def test_every_beat_of_a_real_scene_rests_on_the_still_of_its_step(browser, real_scene):
    page, stills = real_scene
    browser.open(page, size=(640, 360 + 44))
    for key, beat in [(None, 0), (NEXT, 1), (NEXT, 2), (BACK, 1), (BACK, 0)]:
        if key:
            browser.press(key)
        browser.wait("video.paused && !video.seeking")
        eventually(lambda beat=beat: wrong_pixels(browser.picture(), stills[beat]) <= 10, f"beat {beat} is its still")


@pytest.fixture(scope="module")
def real_scene(tmp_path_factory):
    """Every step jumps the minimum, so a frame too few or too many is another picture."""
    folder = tmp_path_factory.mktemp("real")
    table = gdviz.read_table(Path(__file__).parents[2] / "examples" / "seventeen_points.csv")
    beats = [gdviz.Beat("A guess", show="line"), gdviz.Beat("One step", to=1), gdviz.Beat("Three more", to=4)]
    scene = gdviz.animate(gdviz.fit(table.x, table.y, lr=0.95, epochs=4), beats=beats, size=(640, 360), duration=3)
    stills = [Image.open(scene.save(folder / f"{step}.png", step=step)) for step in (0, 1, 4)]
    assert min(wrong_pixels(*pair) for pair in pairwise(stills)) > 200
    return scene.save(folder / "real.html"), stills


def wrong_pixels(first, second):
    """Those that differ by more than video compression explains."""
    first, second = (np.asarray(image.convert("L"), dtype=int) for image in (first, second))
    return np.count_nonzero(np.abs(first - second) > 60)
