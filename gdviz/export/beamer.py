"""Numbered frames, and the LaTeX that plays them with the `animate` package: in one loop, or an overlay a beat.

One scene's file goes inside a slide of the user's. A course's file has its own slides and sections.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from gdviz.base.errors import GdvizError
from gdviz.base.files import check_unprotected, scratch_folder, write_failure
from gdviz.base.pixels import Pixels
from gdviz.export.clip import Clip, section_headings
from gdviz.export.encoding import encoding_in_background, reporting_failure
from gdviz.export.latex import FIT_ON_SLIDE, NEXT_OVERLAY, check_latex_name, comment, escaped
from gdviz.export.png import png_bytes
from gdviz.export.writer import Needs, Part, Receiver, SaveOptions, Writer

# Lists the frames of the last export: the only files in the folder that the next one may replace or delete.
_MANIFEST = ".written-by-gdviz"
_FRAME_NAME = re.compile(r"frame-\d+\.png")
_PREAMBLE_HINT = comment(r"Needs \usepackage{animate} in the preamble. The frames are looked for beside this file.")


def check(target: Path, options: SaveOptions) -> None:
    """Refuse a name that LaTeX cannot take, and frames that may not be replaced, before any work is done."""
    check_latex_name(target.name)
    folder = _frames_folder(target)
    if folder.exists() and not folder.is_dir():
        raise GdvizError(f"{folder} is a file, but the frames need a folder of that name. Choose another output name.")
    check_unprotected(folder)
    try:
        earlier = _written_files(folder)
    except OSError as error:
        raise GdvizError(f"Cannot read {folder}: {error.strerror or error}. Choose another output name.") from error
    for name in earlier:
        check_unprotected(folder / name)


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    """Return the writer of `path` and of the folder `<stem>-frames` beside it."""
    folder, digits = _frames_folder(path), max(3, len(str(sum(len(clip.frames) for clip in clips) - 1)))
    places = count()
    numbers = [{frame: f"{next(places):0{digits}}" for frame in _frames_shown(clip)} for clip in clips]
    pictures = [_snippet(clip, folder.name, own, options.loop) for clip, own in zip(clips, numbers, strict=True)]

    def join(written: Iterable[list[str]]) -> None:
        manifest = "".join(f"{name}\n" for names in written for name in names)
        with reporting_failure(path):
            (folder / _MANIFEST).write_text(manifest, encoding="utf-8")
            path.write_text(
                _PREAMBLE_HINT + (_slides(clips, pictures) if options.course else pictures[0]), encoding="utf-8"
            )

    parts = [
        Part(Needs(clip.size, clip.shots), partial(_receive, clip, own, path))
        for clip, own in zip(clips, numbers, strict=True)
    ]
    return Writer(parts, join)


def _receive(clip: Clip, numbers: dict[int, str], path: Path) -> Receiver:
    """Write the clip's frames, and return their names."""
    folder, names = _frames_folder(path), {frame: f"frame-{number}.png" for frame, number in numbers.items()}
    with reporting_failure(path):
        folder.mkdir(exist_ok=True)

    def write_shot(files: list[str], pixels: Pixels) -> None:
        picture = png_bytes(pixels)
        for name in files:
            (folder / name).write_bytes(picture)

    with encoding_in_background(write_shot, path=path, threads=2) as submit:
        for shot in clip.shots:
            submit([names[frame] for frame in shot if frame in names], (yield).copy())
    return list(names.values())


def _frames_shown(clip: Clip) -> Sequence[int]:
    """An overlay waits for a click, so a beat needs no frames for its hold."""
    return [frame for beat in clip.beats for frame in beat.moving] or clip.frames


def _slides(clips: Sequence[Clip], pictures: Sequence[str]) -> str:
    """The slides need no titles, since the pictures have them."""
    slides = [comment(r"These are whole slides: \input this file outside any frame.")]
    for heading, picture in zip(section_headings(clips), pictures, strict=True):
        if heading is not None:
            slides.append(f"\\section{{{escaped(heading)}}}\n")
        slides.append(f"\\begin{{frame}}\n\\centering\n{picture}\\end{{frame}}\n")
    return "\n".join(slides)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name. If the block succeeds, move it and its frames into place, all or none."""
    folder = _frames_folder(target)
    try:
        with scratch_folder(target.parent) as scratch:
            draft, old = scratch / target.name, scratch / "old"
            yield draft
            old.mkdir()
            if folder.exists():
                earlier, new = _written_files(folder), _written_files(_frames_folder(draft))
                _check_nothing_in_the_way(folder, set(new) - set(earlier))
                moves = [(folder / name, old / name) for name in earlier]
                moves += [(_frames_folder(draft) / name, folder / name) for name in new]
            else:
                moves = [(_frames_folder(draft), folder)]
            if target.exists():
                shutil.copymode(target, draft)
                moves.append((target.resolve(), old / "old.tex"))
            _move_all_or_none([*moves, (draft, target.resolve())])
    except OSError as error:
        raise write_failure(target, error) from error


def _frames_folder(target: Path) -> Path:
    return target.with_name(f"{target.stem}-frames")


def _written_files(folder: Path) -> list[str]:
    """Return the names of the files that gdviz wrote in a folder of frames."""
    manifest = folder / _MANIFEST
    if not manifest.is_file():
        return []
    listed = set(manifest.read_text(encoding="utf-8", errors="replace").split())
    return [*(name for name in sorted(listed) if _FRAME_NAME.fullmatch(name) and (folder / name).is_file()), _MANIFEST]


def _check_nothing_in_the_way(folder: Path, names: set[str]) -> None:
    for name in sorted(names):
        if (folder / name).exists():
            raise GdvizError(f"{folder / name} was not written by gdviz. Move it, or choose another output name.")


def _snippet(clip: Clip, folder_name: str, numbers: dict[int, str], loop: bool) -> str:
    rate = f"{clip.fps:.4f}".rstrip("0").rstrip(".")
    stem = rf"\gdvizhere {folder_name}/frame-"

    def animation(frames: range, playing: str) -> str:
        first, last = numbers[frames[0]], numbers[frames[-1]]
        # The poster is what prints, and what shows in a PDF reader that cannot animate.
        return f"\\animategraphics[{playing},poster=last,{FIT_ON_SLIDE}]%\n  {{{rate}}}{{{stem}}}{{{first}}}{{{last}}}"

    lines = [
        r"\begingroup",
        r"\providecommand{\CurrentFilePath}{}%",
        r"\edef\gdvizhere{\CurrentFilePath}%",
        r"\ifx\gdvizhere\empty\else\edef\gdvizhere{\gdvizhere/}\fi",
    ]
    if not clip.beats:
        lines.append(animation(clip.frames, "autoplay,loop,controls" if loop else "autoplay,controls") + "%")
    for beat in clip.beats:
        if len(beat.moving) > 1:
            picture = animation(beat.moving, "autoplay")
        else:
            picture = rf"\includegraphics[{FIT_ON_SLIDE}]{{{stem}{numbers[beat.rest]}.png}}"
        lines.append(rf"{comment(beat.caption)}\only{NEXT_OVERLAY}{{{picture}}}%")
    return comment(clip.title) + comment(clip.description) + "\n".join([*lines, r"\endgroup"]) + "\n"


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    """Rename each source to its vacant destination, and undo them all on an error or an interrupt."""
    begun = []
    try:
        for source, destination in moves:
            begun.append((source, destination))
            source.replace(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not source.exists():
                destination.replace(source)
        raise
