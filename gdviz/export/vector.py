"""A still as a PDF or SVG drawing, and the bookmarks of a PDF with many pages."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gdviz.export.clip import Still
from gdviz.export.encoding import reporting_failure
from gdviz.export.plaintext import one_line


class Chapter(NamedTuple):
    title: str
    captions: Sequence[str]
    """One for each of its pages, and empty for a page without one."""


def write_still(still: Still, path: Path) -> None:
    # Without a date, the same scene gives the same file.
    date_field = "CreationDate" if path.suffix.lower() == ".pdf" else "Date"
    still.savefig(path, metadata={date_field: None})


def add_bookmarks(path: Path, chapters: Sequence[Chapter]) -> None:
    """One for each chapter, with one under it for each caption. matplotlib cannot write them."""
    from pypdf import PdfWriter

    with reporting_failure(path):
        document, page = PdfWriter(clone_from=path), 0
        for title, captions in chapters:
            parent = document.add_outline_item(title=one_line(title), page_number=page, is_open=len(chapters) == 1)
            for caption in map(one_line, captions):
                if caption:
                    document.add_outline_item(title=caption, page_number=page, parent=parent)
                page += 1
        document.write(path)
