"""Checking the files to write, and reaching each one's format.

A format's file is imported only when it is wanted, because FFmpeg and python-pptx are slow to load.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike, check_output, replacing
from gdviz.base.pixels import Pixels
from gdviz.base.spelling import spelled
from gdviz.export.clip import Clip
from gdviz.export.encoding import write_file
from gdviz.export.formats import FORMATS, format_of
from gdviz.export.snippets import check_snippet
from gdviz.export.writer import SaveOptions, Writer


def check_outputs(paths: Sequence[PathLike], options: SaveOptions, inputs: Sequence[PathLike] = ()) -> list[Path]:
    """Return the files to write, after refusing every mistake that can be found before any work is done."""
    if options.course:
        _check_course(paths, options)
    targets = [check_output(path, [*inputs, *filter(None, [options.deck])]) for path in paths]
    formats = [format_of(target) for target in targets]
    for name in ("step", "strip", "max_size", "embed", "deck"):
        takers = [suffix for suffix, entry in FORMATS.items() if name in entry.options]
        require(
            getattr(options, name) is None or any(name in entry.options for entry in formats),
            f"{spelled(name)} applies to {', '.join(takers)} only. Add such an output, or leave it out.",
        )
    require(options.step is None or options.strip is None, "Give step for one moment or strip for several, not both.")
    require(options.strip is None or options.strip in range(2, 13), "strip is the number of moments, from 2 to 12.")
    for target in targets:
        if check := getattr(_module_for(target), "check", None):
            check(target, options)
    embeddable(targets, options.snippet)
    return targets


def _check_course(paths: Sequence[PathLike], options: SaveOptions) -> None:
    *others, last = suffixes = [suffix for suffix, entry in FORMATS.items() if entry.course]
    for path in paths:
        require(
            Path(path).suffix.lower() in suffixes,
            f"{path} cannot hold several scenes. End its name in {', '.join(others)} or {last}, or choose one.",
        )
    for name in ("step", "strip", "max_size", "snippet"):
        require(
            getattr(options, name) is None,
            f"{spelled(name)} is for a file of one scene. Leave it out, or choose one.",
        )


def embeddable(targets: Sequence[Path], destination: str | None) -> list[Path]:
    """Return the files that get a snippet for this destination. It is a mistake only if none can."""
    if not destination:
        return []
    able, refusals = [], []
    for target in targets:
        try:
            check_snippet(destination, target)
            able.append(target)
        except GdvizError as refusal:
            refusals.append(refusal)
    if refusals and not able:
        raise refusals[0]
    return able


@contextmanager
def drafts(targets: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a path to write for each distinct target. None is put in place unless the whole block succeeds."""
    distinct = {target.resolve(): target for target in targets}.values()
    replacers = {target: getattr(_module_for(target), "replacing", replacing) for target in distinct}
    with ExitStack() as stack:
        # A format of many files is the likeliest to fail. Entered last, it moves before any other file is replaced.
        in_order = sorted(replacers, key=lambda target: replacers[target] is not replacing)
        yield [stack.enter_context(replacers[target](target)) for target in in_order]


def writer_for(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    """Return the writer of a file that moves. Only a course has more than one clip."""
    return _module_for(path).writer(clips, path, options)


def notebook_writer(clip: Clip, cell: TextIO) -> Writer:
    """Return a writer that puts the player's HTML into `cell`."""
    from gdviz.export.html import cell_writer

    return cell_writer(clip, cell)


def write_still(picture: Pixels | bytes, path: Path) -> None:
    """Write pixels as a PNG, or a finished vector drawing as it is."""
    write_file(path, picture if isinstance(picture, bytes) else _module_for(path).png_bytes(picture))


def write_pages(documents: Iterable[bytes], clips: Sequence[Clip], path: Path) -> None:
    """Write one PDF with bookmarks, from each clip's PDF that has a page for each beat."""
    write_file(path, _module_for(path).joined(documents, clips))


def _module_for(path: Path) -> Any:
    file = format_of(path).file
    return file and import_module(f"gdviz.export.{file}")
