"""One file for each format. The names here are all that a scene uses.

A scene describes itself as a `Clip`, gets a `Writer` for each file, and sends its parts the pictures that they need.
Nothing in this folder can make a scene draw.
"""

from gdviz.export.budget import smaller_gifs
from gdviz.export.clip import PLAYER_LABELS, Clip, ClipBeat, ClipStop
from gdviz.export.formats import FORMATS, format_of
from gdviz.export.outputs import (
    check_outputs,
    drafts,
    embeddable,
    notebook_writer,
    write_pages,
    write_still,
    writer_for,
)
from gdviz.export.snippets import DESTINATIONS, print_snippet
from gdviz.export.writer import Needs, OpenPart, Part, SaveOptions, Writer

__all__ = [
    "DESTINATIONS",
    "FORMATS",
    "PLAYER_LABELS",
    "Clip",
    "ClipBeat",
    "ClipStop",
    "Needs",
    "OpenPart",
    "Part",
    "SaveOptions",
    "Writer",
    "check_outputs",
    "drafts",
    "embeddable",
    "format_of",
    "notebook_writer",
    "print_snippet",
    "smaller_gifs",
    "write_pages",
    "write_still",
    "writer_for",
]
