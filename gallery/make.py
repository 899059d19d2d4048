"""Make the gallery's clips: python gallery/make.py [NAME...]"""

import runpy
import sys
from pathlib import Path

import gdviz
from gdviz.lessons import LESSONS

GALLERY = Path(__file__).resolve().parent


def main(wanted):
    for script in sorted((GALLERY.parent / "examples").glob("*.py")):
        if not wanted or script.stem in wanted:
            print(runpy.run_path(str(script))["scene"]().save(GALLERY / f"{script.stem}.gif"))
    for name in LESSONS:
        if not wanted or name in wanted:
            print(gdviz.lesson(name).save(GALLERY / "lessons" / f"{name}.gif"))
    if not wanted or "lecture" in wanted:
        for suffix in ("html", "pdf"):
            print(gdviz.lesson("descent").save(GALLERY / f"lecture.{suffix}"))


if __name__ == "__main__":
    main(sys.argv[1:])
