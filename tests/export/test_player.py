"""The HTML player, in a real browser. Which frame is on screen is read from screenshots."""

import io
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from browsers import PATIENCE, QUIET
from numbered_clips import AWKWARD, UNPRINTABLE, notebook_html, number_in, numbered_clip, write
from PIL import Image
from players import lecture
from programs import require

import gdviz
from gdviz.export import PLAYER_LABELS

pytestmark = pytest.mark.slow

# Like reveal.js, this hears keys pressed in its own page and keys sent as messages.
DECK = """<!doctype html><iframe {source} width="640" height="404" allowfullscreen></iframe><script>
var keys = [];
document.addEventListener("keydown", (event) => keys.push(event.keyCode));
addEventListener("message", (event) => {{
  const {{method, args}} = JSON.parse(event.data);
  if (method === "triggerKey") keys.push(...args);
}});
</script>"""


def paced_clip():
    """Held at both ends. Pictures 4 and 6 lie between two steps: one is nearer to the next, one to the last."""
    epochs = [0, 0, 0, 1, 2, 2, 2, 9, 9, 9]
    return numbered_clip(10, held={1, 2, 8, 9}, stops=[0, 3, 5, 7], steps=[f"epoch {epoch}" for epoch in epochs])


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """Prefers reduced motion, so that players start paused. Any script error or network request fails the test."""
    page = browser.new_page(viewport={"width": 700, "height": 440}, reduced_motion="reduce")
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(page, tmp_path):
    def show(clip, **options):
        write(clip, tmp_path / "player.html", **options)
        page.goto((tmp_path / "player.html").as_uri())
        settle(page)

    return show


def settle(player):
    player.wait_for_function("video.readyState >= 2 && !video.seeking", polling=20)


def assert_shows(player, picture, step):
    settle(player)
    deadline = time.monotonic() + PATIENCE
    while (seen := number_in(Image.open(io.BytesIO(player.locator("#video").screenshot())))) != picture:
        assert time.monotonic() < deadline, f"frame {seen} is on screen, not {picture}"
    assert player.text_content("#step") == step


@pytest.mark.parametrize(("forward", "back"), [("ArrowRight", "ArrowLeft"), ("PageDown", "PageUp")])
def test_each_press_goes_to_another_training_step(page, show, forward, back):
    show(paced_clip())
    presses = [(forward, 3, 1), (forward, 5, 2), (forward, 7, 9), (forward, 7, 9), (back, 5, 2), (back, 3, 1)]
    for key, picture, epoch in [*presses, (back, 0, 0)]:
        page.keyboard.press(key)
        assert_shows(page, picture, f"epoch {epoch}")


def test_scrubbing_between_two_steps_shows_the_one_that_is_named(page, show):
    show(paced_clip())
    for frame, picture, epoch in [(4, 5, 2), (1, 0, 0), (6, 5, 2)]:
        page.locator("#scrubber").fill(str(frame))
        assert_shows(page, picture, f"epoch {epoch}")
        assert page.input_value("#scrubber") == str(frame)
    page.keyboard.press("ArrowLeft")
    assert_shows(page, 3, "epoch 1")


@pytest.mark.parametrize("pausing", ["video.click()", "video.pause()", "postMessage('slide:stop', '*')"])
def test_a_pause_between_two_steps_comes_to_rest_on_the_one_that_is_named(page, show, pausing):
    show(numbered_clip(200, stops=[0, 199], steps=["epoch 0"] * 190 + ["epoch 1"] * 10, fps=5))
    page.click("#play")
    page.wait_for_function("scrubber.value > 0")
    page.evaluate(pausing)
    page.wait_for_function("video.paused && scrubber.value == 0")
    assert_shows(page, 0, "epoch 0")


@pytest.fixture(scope="module")
def overshooting():
    """Every step jumps the minimum, so halfway between two steps is a perfect fit that never happened."""
    table = gdviz.read_table(Path(__file__).parents[2] / "examples" / "seventeen_points.csv")
    return gdviz.fit(table.x, table.y, lr=0.95, epochs=10)


def test_every_stop_of_a_real_scene_is_the_still_of_its_step(page, overshooting, tmp_path):
    scene = gdviz.animate(overshooting, size=(640, 360))
    stills = [grey(scene.save(tmp_path / "still.png", step=step)) for step in range(11)]

    def assert_rests_on(step):
        settle(page)
        deadline = time.monotonic() + PATIENCE
        while (wrong := wrong_pixels(grey(io.BytesIO(page.locator("#video").screenshot())), stills[step])) > 10:
            assert time.monotonic() < deadline, f"{wrong} pixels differ from the still of step {step}"
        assert page.text_content("#step") == f"step {step}"

    assert min(wrong_pixels(*pair) for pair in pairwise(stills)) > 200
    page.set_viewport_size({"width": 640, "height": 360 + 44})
    page.goto(scene.save(tmp_path / "player.html").as_uri())
    assert_rests_on(0)
    forward = [("ArrowRight", step) for step in range(1, 11)]
    back = [("ArrowLeft", step) for step in range(9, -1, -1)]
    for key, step in [*forward, *back, ("End", 10), ("Home", 0)]:
        page.keyboard.press(key)
        assert_rests_on(step)
    for frame in (20, 45):
        page.keyboard.press("Space")
        page.wait_for_function(f"scrubber.value >= {frame}")
        page.keyboard.press("Space")
        assert_rests_on(int(page.text_content("#step").split()[1]))


def grey(file):
    return np.asarray(Image.open(file).convert("L"), dtype=int)


def wrong_pixels(first, second):
    """Those that differ by more than video compression explains."""
    return np.count_nonzero(np.abs(first - second) > 60)


@pytest.mark.parametrize("fps", [29.97, 2 / 3])
def test_scrubbing_is_frame_exact(page, show, fps):
    show(numbered_clip(150, fps=fps))
    for frame in (149, 148, 1, 30, 29, 101):
        page.locator("#scrubber").fill(str(frame))
        assert_shows(page, frame, f"epoch {frame}")
    assert page.get_attribute("#scrubber", "aria-valuetext") == "epoch 101"
    page.locator("#scrubber").click(position={"x": 1, "y": 10})
    assert_shows(page, 0, "epoch 0")


def test_without_loop_it_plays_to_the_last_frame_and_stays(page, show):
    page.emulate_media(reduced_motion="no-preference")
    show(numbered_clip(12, fps=30), loop=False)
    page.wait_for_function("video.paused && scrubber.value == 11")
    assert_shows(page, 11, "epoch 11")
    assert page.get_attribute("#play", "aria-label") == "Play"


def test_it_loops_and_pauses_on_the_frame_that_it_names(page, show):
    page.emulate_media(reduced_motion="no-preference")
    show(numbered_clip(12, fps=30))
    page.evaluate("new Promise((wrapped) => video.addEventListener('seeked', () => wrapped()))")
    assert not page.evaluate("video.paused")
    page.keyboard.press("Space")
    frame = int(page.input_value("#scrubber"))
    assert_shows(page, frame, f"epoch {frame}")


def test_reduced_motion_means_no_autoplay(page, show):
    show(numbered_clip())
    assert_shows(page, 0, "epoch 0")
    assert page.evaluate("video.paused && video.played.length === 0")


def test_the_keyboard_alone_works_every_control(page, show):
    show(numbered_clip(100))
    checks = [
        ("play", "Space", "!video.paused"),
        ("previous", "Enter", "video.paused"),
        ("next", "End", "scrubber.value == 99"),
        ("scrubber", "ArrowLeft", "scrubber.value == 98"),
        ("speed", "ArrowDown", "video.playbackRate === 2"),
        ("loop", "Enter", "loop.ariaPressed === 'false'"),
        ("describe", "Enter", "description.offsetWidth > 100"),
        ("full-screen", "Enter", "document.fullscreenElement !== null"),
    ]
    for control, key, effect in checks:
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.id") == control
        page.keyboard.press(key)
        page.wait_for_function(effect)


def test_it_fits_any_window(page, show):
    show(numbered_clip(steps=["iteration 17,000"] * 12))
    for width, height in [(320, 400), (480, 200), (1600, 400), (460, 900)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        for element in ("#video", "#full-screen"):
            box = page.locator(element).bounding_box()
            assert box["x"] + box["width"] <= width
            assert box["y"] + box["height"] <= height
        assert page.locator("#video").bounding_box()["height"] >= min(0.75 * height, int(width * 9 / 16))


def test_a_dark_clip_gets_a_dark_player(page, show):
    show(numbered_clip(background=(16, 20, 24)))
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(16, 20, 24)"
    assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"


def test_users_text_stays_text(page, show):
    text = AWKWARD + UNPRINTABLE
    show(
        numbered_clip(
            2, steps=[text] * 2, title=text, description=text, player_labels=dict.fromkeys(PLAYER_LABELS, text)
        )
    )
    assert page.title() == page.text_content("#description") == page.text_content("#step") == AWKWARD
    names = page.eval_on_selector_all("[aria-label]", "all => all.map((one) => one.ariaLabel)")
    assert set(names) == {AWKWARD}
    assert page.locator("b").count() == 0


def test_a_browser_that_cannot_play_it_shows_the_last_frame(page, show):
    show(numbered_clip())
    page.evaluate("video.src = 'data:video/mp4,'")
    page.get_by_text(PLAYER_LABELS["unplayable"]).wait_for()
    assert number_in(Image.open(io.BytesIO(page.locator("#still").screenshot()))) == 11


@pytest.fixture(params=["same origin", "another origin"])
def embedded(request, page, tmp_path):
    """The player's frame in a stand-in deck. Two file:// pages have different origins; a srcdoc has its parent's."""
    write(paced_clip(), tmp_path / "player.html")
    text = (tmp_path / "player.html").read_text("utf-8").replace("&", "&amp;").replace('"', "&quot;")
    source = f'srcdoc="{text}"' if request.param == "same origin" else 'src="player.html"'
    (tmp_path / "deck.html").write_text(DECK.format(source=source), "utf-8")
    page.goto((tmp_path / "deck.html").as_uri())
    player = page.frames[1]
    settle(player)
    assert player.evaluate("frameElement !== null") == (request.param == "same origin")
    return player


def test_keys_reach_the_deck_at_both_ends_and_only_there(page, embedded):
    embedded.focus("#scrubber")
    for _ in range(4):
        page.keyboard.press("PageDown")
    page.wait_for_function("keys.length > 0 && document.activeElement === document.body")
    assert_shows(embedded, 7, "epoch 9")
    page.keyboard.press("ArrowRight")

    embedded.focus("#scrubber")
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    page.wait_for_function("keys.length > 2")
    assert_shows(embedded, 0, "epoch 0")
    assert page.evaluate("keys") == [34, 39, 37]


def test_a_held_key_stops_at_the_end_and_escape_gives_the_keys_back(page, embedded):
    embedded.focus("#play")
    for _ in range(8):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    page.keyboard.press("Escape")
    page.wait_for_function("document.activeElement === document.body")
    assert page.evaluate("keys") == []


def test_it_plays_while_its_slide_is_shown(page, embedded):
    page.emulate_media(reduced_motion="no-preference")
    embedded.wait_for_function("!reducedMotion.matches")
    page.evaluate("frames[0].postMessage('slide:start', '*')")
    embedded.wait_for_function("!video.paused")
    page.evaluate("frames[0].postMessage('slide:stop', '*')")
    embedded.wait_for_function("video.paused")


def test_two_players_in_a_notebook_do_not_interfere(page):
    fragment = notebook_html(numbered_clip(title=AWKWARD, description=AWKWARD))
    page.evaluate("html => { document.body.innerHTML = html }", fragment * 2)
    first, second = (handle.content_frame() for handle in page.query_selector_all("iframe"))
    for player in (first, second):
        player.wait_for_selector("#controls")
    second.click("#next")
    for key in ("ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert_shows(second, 2, "epoch 2")
    assert_shows(first, 0, "epoch 0")
    assert first.text_content("#description") == AWKWARD


@pytest.mark.parametrize("trusted", [True, False])
def test_a_notebook_shows_either_the_player_or_the_last_frame_and_a_hint(page, trusted):
    page.evaluate("html => { document.body.innerHTML = html }", notebook_html(numbered_clip(description=AWKWARD)))
    if not trusted:
        page.evaluate("document.querySelectorAll('iframe, script, style').forEach(element => element.remove())")
    still, hint = page.locator("img"), page.get_by_text("trust the notebook")
    assert (still.is_visible(), hint.is_visible()) == (not trusted, not trusted)
    assert still.get_attribute("alt") == AWKWARD
    if trusted:
        player = page.locator("iframe").bounding_box()
        assert player["height"] == pytest.approx(player["width"] * 9 / 16 + 44, abs=1)
    else:
        assert number_in(Image.open(io.BytesIO(still.screenshot()))) == 11


def test_the_contents_of_a_notebooks_player_lead_to_its_beats(page):
    page.evaluate("html => { document.body.innerHTML = html }", notebook_html(lecture()))
    player = page.query_selector("iframe").content_frame()
    player.click("#show-contents")
    player.click("li:last-child a")
    assert_shows(player, 24, "epoch 24")


def test_quick_clicks_select_no_text_and_safari_is_told_so(page, show, tmp_path):
    show(paced_clip())
    page.locator("#controls").get_by_text("epoch").first.dblclick()
    assert page.evaluate("getSelection().toString()") == ""
    style = (tmp_path / "player.html").read_text("utf-8")
    assert style.count("-webkit-user-select: none") == style.count(" user-select: none") > 0
