"""The one table of formats. A new format is a file in this folder and an entry here.

A format's file has either of these, and may have `check(target, options)` to refuse a mistake before any work:

- `writer(clip, path, options)`, which returns a `Writer` (see clip.py), or
- `write_still(still, path)`, if its entry says `still=True`.

If its entry says `course=True`, one file can hold several scenes. Unless it has pages, its file then also has
`course_writer(path, options)`: a context manager that yields a function from each `Clip` in turn to its `Writer`.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gdviz.base.errors import GdvizError


@dataclass(frozen=True)
class Format:
    file: str
    options: tuple[str, ...] = ()
    """The fields of `SaveOptions` that it takes."""
    embeds_as: tuple[str, ...] = ()
    """What it is to a document, which decides its snippet: an image, video, player, figure or latex."""
    still: bool = False
    pages: bool = False
    """A still that has a page for each beat. vector.py writes those."""
    course: bool = False
    several_files: bool = False
    """Such a writer is given the real path, and must itself leave nothing behind after a failure."""

    def load(self) -> ModuleType:
        """Imported only when it is wanted: FFmpeg and python-pptx are slow to load."""
        return import_module(f"gdviz.export.{self.file}")


FORMATS = {
    ".gif": Format("gif", ("loop", "max_size"), embeds_as=("image",)),
    ".mp4": Format("mp4", embeds_as=("video",), course=True),
    ".webm": Format("webm", embeds_as=("video",)),
    ".webp": Format("webp", ("loop",), embeds_as=("image",)),
    ".html": Format("html", ("loop",), embeds_as=("player",), course=True),
    ".pptx": Format("pptx", ("loop", "embed", "deck"), course=True),
    ".tex": Format("beamer", ("loop",), embeds_as=("latex",), several_files=True),
    ".png": Format("png", ("step", "strip"), embeds_as=("image", "figure"), still=True),
    ".pdf": Format("vector", ("step", "strip"), embeds_as=("figure",), still=True, pages=True, course=True),
    ".svg": Format("vector", ("step", "strip"), embeds_as=("image",), still=True),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise GdvizError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]
