"""A still as a PDF or SVG drawing, and the bookmarks of a PDF with many pages.

Each is made in memory. On a full disk, matplotlib and pypdf raise unrelated errors, or none.
"""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gdviz.export.clip import Still
from gdviz.export.encoding import reporting_failure
from gdviz.export.plaintext import one_line


class Chapter(NamedTuple):
    title: str
    captions: Sequence[str]
    """One for each of its pages, and empty for a page without one."""


def write_still(still: Still, path: Path) -> None:
    kind, drawing = path.suffix.lower().removeprefix("."), io.BytesIO()
    # Without a date, the same scene gives the same file.
    still.savefig(drawing, format=kind, metadata={"CreationDate" if kind == "pdf" else "Date": None})
    with reporting_failure(path):
        path.write_bytes(drawing.getvalue())


def write_with_bookmarks(pages: BinaryIO, chapters: Sequence[Chapter], path: Path) -> None:
    """One for each chapter, with one under it for each caption. matplotlib cannot write them."""
    from pypdf import PdfWriter

    with reporting_failure(path):
        document, page, marked = PdfWriter(clone_from=pages), 0, io.BytesIO()
        for title, captions in chapters:
            parent = document.add_outline_item(title=one_line(title), page_number=page, is_open=len(chapters) == 1)
            for caption in map(one_line, captions):
                if caption:
                    document.add_outline_item(title=caption, page_number=page, parent=parent)
                page += 1
        document.write(marked)
        path.write_bytes(marked.getvalue())
