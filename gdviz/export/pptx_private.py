"""The uses of python-pptx that its documentation does not promise."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED

from pptx.opc.packuri import PackURI
from pptx.opc.serialized import PackageWriter
from pptx.parts.image import Image, ImagePart
from pptx.parts.media import MediaPart


def copy_placeholder(slide: Any, placeholder: Any) -> bool:
    """Put a layout's placeholder on the slide, and return True if that was possible. If not, add a plain shape."""
    clone = getattr(slide.shapes, "clone_placeholder", None)
    if placeholder is None or clone is None:
        return False
    clone(placeholder)
    return True


def add_parts_without_searching(presentation: Any) -> None:
    """Keep track of the new pictures, videos and notes, since python-pptx would search the whole deck for each one.

    That takes ever longer in a course. It also fails in a deck with sound files, which it expects to have a `sha1`.
    """
    package = getattr(presentation.part, "package", None)
    if package is None or not hasattr(package, "iter_parts"):
        return
    taken = {part.partname.rpartition(".")[0] for part in package.iter_parts()}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    added: dict[str, Any] = {}

    def next_name(template: str) -> PackURI:
        stem, _, suffix = template.rpartition(".")
        return PackURI(next(f"{stem % number}.{suffix}" for number in numbers[stem] if stem % number not in taken))

    def part_for(kind: Any, content: Any) -> Any:
        if content.sha1 not in added:
            added[content.sha1] = kind.new(package, content)
        return added[content.sha1]

    package.next_partname = next_name
    package.next_image_partname = lambda suffix: next_name(f"/ppt/media/image%d.{suffix}")
    package.next_media_partname = lambda suffix: next_name(f"/ppt/media/media%d.{suffix}")
    package.get_or_add_image_part = lambda file: part_for(ImagePart, Image.from_file(file))
    package.get_or_add_media_part = lambda video: part_for(MediaPart, video)


class _VideoStoringWriter(PackageWriter):
    def _write_parts(self, phys_writer: Any) -> None:
        archive = phys_writer._zipf

        def write(name: PackURI, content: bytes) -> None:
            archive.writestr(name.membername, content, ZIP_STORED if name.ext == "mp4" else ZIP_DEFLATED)

        phys_writer.write = write
        super()._write_parts(phys_writer)


def save_quickly(presentation: Any, path: Path) -> None:
    """Save without compressing the videos again, which takes most of the time and gains a fortieth of their size."""
    try:
        package = presentation.part.package
        _VideoStoringWriter.write(str(path), package._rels, tuple(package.iter_parts()))
    except AttributeError:
        presentation.save(str(path))
