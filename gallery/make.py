"""Make the gallery's pictures: python gallery/make.py [NAME...]"""

import runpy
import sys
from pathlib import Path

from PIL import Image

import gdviz
from gdviz.lessons.course import LESSONS

GALLERY = Path(__file__).resolve().parent
AS_CLIPS = ("descent",)
LARGEST_CLIP = "1.2MB"
"""The other lessons are stills in 256 colours. With this limit, that keeps the gallery under 10 MB."""


def photograph(page, picture):
    """It needs Chromium, and the libraries of the tests."""
    sys.path.append(str(GALLERY.parent / "tests" / "support"))
    from browsers import Browser

    browser = Browser("chromium")
    with browser.driver:
        browser.open(page, "#optimizer=momentum&lr=0.008&steps=300&ghost1=steps%3D300", (1280, 720))
        browser.click("#more")
        browser.wait("!document.querySelector('#panel').hidden")
        # The plots are drawn again for their new width.
        browser.driver.execute_async_script("setTimeout(arguments[0], 500)")
        browser.driver.save_screenshot(picture)
    return picture


def main(wanted):
    for script in sorted((GALLERY.parent / "examples").glob("*.py")):
        if not wanted or script.stem in wanted:
            print(runpy.run_path(str(script))["scene"]().save(GALLERY / f"{script.stem}.gif", max_size=LARGEST_CLIP))
    for name in LESSONS:
        if not wanted or name in wanted:
            picture = GALLERY / "lessons" / f"{name}.{'gif' if name in AS_CLIPS else 'png'}"
            print(gdviz.lesson(name).save(picture))
            if name not in AS_CLIPS:
                Image.open(picture).convert("RGB").quantize().save(picture)
    if not wanted or "lecture" in wanted:
        for suffix in ("html", "pdf"):
            print(gdviz.lesson("descent").save(GALLERY / f"lecture.{suffix}"))
    if not wanted or "lab" in wanted:
        page = gdviz.explore(GALLERY.parent / "examples" / "seventeen_points.csv").save(GALLERY / "lab.html")
        print(page, photograph(page, GALLERY / "lab.png"))


if __name__ == "__main__":
    main(sys.argv[1:])
