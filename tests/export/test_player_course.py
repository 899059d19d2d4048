"""A course in the HTML player: its contents and its addresses."""

import re
from dataclasses import replace

import pytest
from browsers import eventually
from numbered_clips import AWKWARD, UNPRINTABLE, numbered_clip, write
from players import BACK, CAPTIONS, NEXT, assert_rests_on, lecture, without_webkit
from selenium.webdriver import Keys

import gdviz
from gdviz.export import PLAYER_LABELS


def test_a_course_needs_a_scene(tmp_path):
    with pytest.raises(gdviz.GdvizError, match="takes a list of scenes"):
        gdviz.save_deck([], tmp_path / "course.html")


def test_addresses_are_readable_and_distinct(tmp_path):
    clips = [numbered_clip(1, title=title) for title in ("A fit!", "A fit 2", "a  fit", "?", "Größe")]
    links = re.findall(r'<a href="#(.*?)"', write(clips, tmp_path / "course.html").read_text("utf-8"))
    assert links == ["a-fit-1", "a-fit-2-1", "a-fit-3-1", "lesson-1", "gr%C3%B6%C3%9Fe-1"]


@pytest.mark.slow
@without_webkit
def test_a_course_goes_from_lesson_to_lesson_and_its_address_follows(browser, pages):
    browser.open(pages / "course.html", "#the-cost-at-first-3")
    assert_rests_on(browser, 24)
    browser.press(NEXT)
    browser.wait("location.hash === '#plain-1' && !video.paused && video.loop")
    browser.press(Keys.HOME, Keys.END, BACK, BACK, BACK)
    assert_rests_on(browser, 11)
    browser.press(NEXT)
    assert_rests_on(browser, 3)
    assert browser.value("location.hash") == "#momentum-1"
    assert browser.text("#announcement") == "Momentum: The data"
    assert browser.value("getComputedStyle(document.body).backgroundColor") == "rgb(16, 20, 24)"
    browser.press(BACK, BACK)
    assert_rests_on(browser, 24)
    assert browser.value("location.hash") == "#the-cost-at-first-3"
    assert browser.value("performance.getEntriesByType('resource').filter(({name}) => /^http/.test(name))") == []


@pytest.mark.slow
def test_links_and_addresses_lead_to_their_beats(browser, pages):
    browser.open(pages / "course.html", size=(600, 400))
    assert_rests_on(browser, 3)
    browser.value("location.hash = '#momentum-2'")
    browser.wait("announcement.textContent === 'Momentum: A question'")
    assert_rests_on(browser, 10)
    browser.click("#show-contents")
    browser.click("a[href='#momentum-3']")
    browser.wait("announcement.textContent === 'Two steps'")
    assert_rests_on(browser, 24)
    browser.driver.back()
    browser.wait("announcement.textContent === 'A question'")
    assert browser.text("a[aria-current]") == "A question"


@pytest.mark.slow
def test_a_burst_of_presses_ends_on_the_right_picture_and_leaves_one_video(browser, tmp_path):
    browser.open(write([lecture(title=title) for title in "AB"], tmp_path / "course.html"), "#a-3")
    assert_rests_on(browser, 24)
    browser.press(NEXT, Keys.HOME, Keys.END, BACK, BACK, BACK, BACK)
    assert_rests_on(browser, 10)
    browser.wait("location.hash === '#a-2' && stage.children.length === 1")


@pytest.mark.slow
def test_a_title_goes_to_its_lesson_and_the_contents_neither_tell_nor_fold(browser, pages):
    def assert_lists(*entries):
        seen = "[...contents.querySelectorAll('h2, a')].filter((one) => one.offsetHeight).map((one) => one.textContent)"
        eventually(lambda: browser.value(seen) == list(entries), f"the contents are {entries}")

    first, rest = ["Regression", "The cost, at first"], ["Plain", "Tuning", "Momentum"]
    browser.open(pages / "course.html", size=(1000, 700))
    assert_rests_on(browser, 3)
    assert_lists(*first, "The data", "2", "3", *rest)
    browser.press(NEXT, NEXT)
    assert_lists(*first, *CAPTIONS, *rest)
    browser.press(BACK)
    assert_lists(*first, *CAPTIONS[:2], "3", *rest)
    browser.click("section:last-child .lesson > a")
    browser.wait("announcement.textContent === 'Momentum: The data'")
    assert_rests_on(browser, 3)
    browser.press(NEXT)
    assert_lists(*first, *CAPTIONS[:2], "3", *rest, *CAPTIONS[:2], "3")


@pytest.mark.slow
def test_an_address_is_read_kindly_and_one_that_leads_nowhere_says_so(browser, pages):
    not_found = PLAYER_LABELS["unknown_address"]
    for address, opened, is_found in [
        ("#Momentum-3", "#momentum-3", True),
        ("#cost-2", "#the-cost-at-first-2", True),
        ("#MOMENTUM", "#momentum-1", True),
        ("#momentum-99", "#momentum-1", False),
        ("#100%", "#the-cost-at-first-1", False),
    ]:
        browser.open(pages / "course.html", address)
        browser.wait(f"location.hash === {opened!r}")
        assert browser.find("#notice").text == ("" if is_found else f"{not_found} {address}")
    assert_rests_on(browser, 3)
    browser.press(NEXT)
    assert not browser.find("#notice").is_displayed()
    browser.value("location.hash = '#<b>lost'")
    browser.wait("notice.textContent.endsWith('#<b>lost') && location.hash === '#the-cost-at-first-2'")
    assert_rests_on(browser, 10)


@pytest.mark.slow
def test_a_lessons_name_is_an_address(browser, tmp_path):
    scenes = [gdviz.lesson(name, size=(160, 90), fps=1) for name in ("one-step", "descent")]
    browser.open(gdviz.save_deck(scenes, tmp_path / "course.html"), "#descent-2")
    browser.wait("reel.lesson === lessons[1] && reel === lessons[1].reels[1]")


@pytest.mark.slow
def test_users_text_stays_text(browser, tmp_path):
    text = AWKWARD + UNPRINTABLE
    clip = replace(lecture([text] * 3, title=text, section=text), player_labels=dict.fromkeys(PLAYER_LABELS, text))
    browser.open(write([clip, clip], tmp_path / "course.html"))
    browser.press(Keys.END, BACK)
    assert_rests_on(browser, 10)
    places = "h2, .lesson > a, [aria-current], #still li, #caption, title, #announcement, [aria-label]"
    texts = browser.value(f"[...document.querySelectorAll({places!r})].map((one) => one.ariaLabel ?? one.textContent)")
    assert set(texts) == {AWKWARD}
    assert browser.text("#description") == f"Picture of {AWKWARD} At 0."
    assert browser.value("document.querySelectorAll('b').length") == 0
