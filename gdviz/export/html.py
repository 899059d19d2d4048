"""A player in one offline page, for one scene or a course: embedded MP4s, with controls that know steps and beats."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from html import escape
from pathlib import Path
from string import Template
from typing import TextIO

from gdviz.export.clip import PLAYER_LABELS, Clip
from gdviz.export.encoding import reporting_failure
from gdviz.export.html_chapter import Chapter, addresses, contents, handout, receive_chapter
from gdviz.export.mp4 import warn_if_too_large_for_windows
from gdviz.export.pages import as_script, asset, in_notebook, script_json
from gdviz.export.plaintext import one_line
from gdviz.export.png import png_bytes
from gdviz.export.writer import Needs, Part, Receiver, SaveOptions, Writer

# They are joined into one script, in this order.
_SCRIPTS = (
    "embedding",
    "lessons",
    "screen",
    "playback",
    "moves",
    "controls",
    "presenting",
    "keys",
    "contents",
    "address",
    "layout",
    "start",
)
_STYLES = ("player", "controls", "contents", "upright", "handout")
_CONTROLS_HEIGHT = 44
# Below these widths the controls take two rows. Beats bring three more buttons.
_ONE_ROW_WIDTH = 480
_ONE_ROW_WIDTH_WITH_BEATS = 640
# A notebook shows a larger clip scaled down to these, in pixels.
_WIDEST_CELL = 960
_HIGHEST_CELL = 640


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    parts = [Part(Needs(clip.size, clip.shots), partial(_receive, clip, path, options.course)) for clip in clips]
    return Writer(parts, partial(_write_page, clips, path, options))


def cell_writer(clip: Clip, cell: TextIO) -> Writer:
    """Return a writer that puts the HTML for a notebook's cell into `cell`."""
    return Writer([Part(Needs(clip.size, clip.shots), partial(_receive_cell, clip, cell))])


def _receive(clip: Clip, path: Path, in_course: bool) -> Receiver:
    chapter, _ = yield from receive_chapter(clip, path, in_course=in_course)
    return chapter


def _write_page(clips: Sequence[Clip], path: Path, options: SaveOptions, chapters: Iterable[Chapter]) -> None:
    page = _page(list(chapters), clips[0].player_labels, options)
    with reporting_failure(path):
        path.write_text(page, encoding="utf-8")
    warn_if_too_large_for_windows([(clip.size, clip.exact_fps) for clip in clips], path)


def _receive_cell(clip: Clip, cell: TextIO) -> Receiver:
    chapter, last_frame = yield from receive_chapter(clip, None, in_course=False)
    width, height = clip.size
    one_row_width = _ONE_ROW_WIDTH_WITH_BEATS if clip.beats else _ONE_ROW_WIDTH
    framed = in_notebook(
        _page([chapter], clip.player_labels, SaveOptions(), for_notebook=True),
        width=max(one_row_width, min(width, _WIDEST_CELL, _HIGHEST_CELL * width // height)),
        title=clip.title or clip.description,
        description=clip.description,
        still=png_bytes(last_frame),
        hint=clip.player_labels["untrusted"],
        below_still=_CONTROLS_HEIGHT,
    )
    cell.write(framed)


def _page(
    chapters: Sequence[Chapter], player_labels: Mapping[str, str], options: SaveOptions, *, for_notebook: bool = False
) -> str:
    first, labels = chapters[0], {name: one_line(label) for name, label in player_labels.items()}
    by_beats = options.course or first.reels[0]["isBeat"]
    settings = {
        "loop": options.loop,
        "byBeats": by_beats,
        "inNotebook": for_notebook,
        "labels": {"play": labels["play"], "pause": labels["pause"], "unknownAddress": labels["unknown_address"]},
        "lessons": [
            {
                "title": chapter.title,
                "address": address,
                "name": chapter.clip.name,
                "size": chapter.clip.size,
                "coveredRows": chapter.covered_rows,
                "background": chapter.background,
                "scheme": chapter.scheme,
                "reels": chapter.reels,
            }
            for chapter, address in zip(chapters, addresses(chapters), strict=True)
        ],
    }
    wording = labels if by_beats else labels | {"back": labels["previous_step"], "next": labels["next_step"]}
    return Template(asset("export/player/page.html")).substitute(
        {name: escape(label) for name, label in wording.items()},
        # Replaced labels are in a language that we cannot name.
        language="en" if labels == PLAYER_LABELS else "",
        title=escape(labels["course"] if len(chapters) > 1 else first.title),
        background=first.background,
        scheme=first.scheme,
        controls_height=_CONTROLS_HEIGHT,
        links=contents(chapters),
        handout=handout(chapters),
        settings=script_json(settings),
        style=Template("\n".join(asset(f"export/player/{name}.css") for name in _STYLES)).substitute(
            one_row_width=_ONE_ROW_WIDTH_WITH_BEATS if by_beats else _ONE_ROW_WIDTH
        ),
        script="\n".join(as_script(asset(f"export/player/{name}.js")) for name in _SCRIPTS),
    )
