"""The one table of formats. A new format is a file in this folder and an entry here.

The file of a format that moves has `writer(clips, path, options)`, which returns a `Writer` (see writer.py). Any
format's file may also have:

- `check(target, options)`, to refuse a mistake before any work.
- `replacing(target)`, if the format is several files. It does for them all what `base.files.replacing` does for one.
"""

from dataclasses import dataclass
from pathlib import Path

from gdviz.base.errors import GdvizError
from gdviz.base.spelling import either


@dataclass(frozen=True)
class Format:
    file: str | None
    """The file in this folder that writes it, or None if there is nothing to add to what the scene hands over."""
    options: tuple[str, ...] = ()
    """The fields of `SaveOptions` that it takes."""
    embeds_as: tuple[str, ...] = ()
    """What it is to a document, which decides its snippet: an image, video, player, figure or latex."""
    still: bool = False
    vector: bool = False
    """True for a still that is handed over as a finished drawing, not as pixels."""
    pages: bool = False
    """True for a still that has a page for each beat."""
    course: bool = False
    """True if one file can hold several scenes."""


FORMATS = {
    ".gif": Format("gif", ("loop", "max_size"), embeds_as=("image",)),
    ".mp4": Format("mp4", embeds_as=("video",), course=True),
    ".webm": Format("webm", embeds_as=("video",)),
    ".webp": Format("webp", ("loop",), embeds_as=("image",)),
    ".html": Format("html", ("loop",), embeds_as=("player",), course=True),
    ".pptx": Format("pptx", ("loop", "embed", "deck"), course=True),
    ".tex": Format("beamer", ("loop",), embeds_as=("latex",), course=True),
    ".png": Format("png", ("step", "strip"), embeds_as=("image", "figure"), still=True),
    ".pdf": Format("pdf", ("step", "strip"), embeds_as=("figure",), still=True, vector=True, pages=True, course=True),
    ".svg": Format(None, ("step", "strip"), embeds_as=("image",), still=True, vector=True),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() == ".npz":
        saver = either(python=f'run.save("{path}")', command="gdviz fit")
        raise GdvizError(f"{path} would be a run file, not a picture. For that, use {saver}.")
    if path.suffix.lower() not in FORMATS:
        raise GdvizError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]
