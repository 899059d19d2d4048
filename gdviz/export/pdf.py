"""A PDF of many pages: the clips' own PDFs, joined, with the bookmarks that matplotlib cannot write."""

import io
from collections.abc import Iterable, Sequence

from gdviz.export.clip import Clip, section_headings
from gdviz.export.plaintext import one_line


def joined(documents: Iterable[bytes], clips: Sequence[Clip]) -> bytes:
    """Add a bookmark for each section, with one under it for each clip, and one under that for each caption.

    The result is made in memory, because on a full disk pypdf raises unrelated errors, or none.
    """
    from pypdf import PdfReader, PdfWriter

    document, page, marked = PdfWriter(), 0, io.BytesIO()
    section = None
    for pages, clip, heading in zip(documents, clips, section_headings(clips), strict=True):
        document.append_pages_from_reader(PdfReader(io.BytesIO(pages)))
        if heading is not None:
            section = document.add_outline_item(title=heading, page_number=page)
        parent = document.add_outline_item(
            title=one_line(clip.title),
            page_number=page,
            parent=section if clip.section else None,
            is_open=len(clips) == 1,
        )
        for caption in [one_line(beat.caption) for beat in clip.beats] or [""]:
            if caption:
                document.add_outline_item(title=caption, page_number=page, parent=parent)
            page += 1
    document.write(marked)
    return marked.getvalue()
