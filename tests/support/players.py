"""A lecture for the player to show, and what its tests in every browser share."""

import pytest
from browsers import BROWSERS, eventually
from numbered_clips import number_in, numbered_clip
from selenium.webdriver import Keys

from gdviz.export import ClipBeat

NEXT, BACK = Keys.PAGE_DOWN, Keys.PAGE_UP
CAPTIONS = ["The data", "A question", "Two steps"]

without_webkit = pytest.mark.parametrize("browser", BROWSERS, indirect=True)
"""For a test that needs a finger, a phone's width, a window with the focus, or a video that loops.

WebKitGTK can hang on a looping video, in any page.
"""


def lecture(captions=CAPTIONS, **more):
    """Its beats rest on frames 3, 10 and 24. The second only changes the caption, and the third has a stop at 22."""
    beats = [
        ClipBeat(range(first, first + 10), rest, caption, f"Picture of {caption}", "")
        for first, rest, caption in zip([0, 10, 20], [3, 10, 24], captions, strict=True)
    ]
    held = {frame for beat in beats for frame in beat.frames if frame > beat.rest}
    stops = {frame: (step, f"At {step}.") for frame, step in {3: 0, 10: 0, 22: 1, 24: 2}.items()}
    return numbered_clip(30, **{"fps": 30, **more}, held=held, stops=stops, beats=beats)


def assert_rests_on(browser, frame):
    browser.wait("video.paused && !video.seeking && video.readyState >= 2 && !video.matches('.loading')")
    eventually(lambda: number_in(browser.picture()) == frame, f"frame {frame} is on screen")
    assert browser.find(".when-paused").value_of_css_property("display") != "none"
