"""GIF with one palette, in which each frame holds only the pixels that changed.

Pillow compresses each frame. The blocks around them are written here, because its own animation writer keeps every
frame in memory. budget.py shrinks a GIF that is over its size limit.
"""

import struct
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdviz.base.pixels import Changes, Pixels, packed
from gdviz.export.budget import parse_size
from gdviz.export.clip import Clip
from gdviz.export.delays import delays
from gdviz.export.encoding import check_sides, created, encoding_in_background, reporting_failure
from gdviz.export.palette import TRANSPARENT, Palette
from gdviz.export.patch import Patch, enclose
from gdviz.export.pillow_private import write_lzw
from gdviz.export.writer import AddShot, Needs, Part, Receiver, SaveOptions, Writer

PALETTE_SAMPLES = 8
"""Up to this many frames are drawn an extra time, to choose the palette."""

# Where more than this share of a patch changes, its transparent pixels cost more than they save.
_BUSY_SHARE = 0.1

_LARGEST_FIELD = 0xFFFF
_SCREEN = struct.Struct("<6sHHBxx")
_CONTROL = struct.Struct("<3sBHBx")
_DESCRIPTOR = struct.Struct("<cHHHHx")
_TABLE_OF_256 = 0xF7
_KEEP_WITH_TRANSPARENCY = 0b101
_EIGHT_BITS_A_PIXEL, _END_OF_FRAME = b"\x08", b"\0"
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def check(target: Path, options: SaveOptions) -> None:
    if options.max_size is not None:
        parse_size(options.max_size)


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    (clip,) = clips
    needs = Needs(clip.size, shots_shown(clip), previews=sampled_frames(clip))
    return Writer([Part(needs, partial(_receive, clip, needs, path, options))])


def _receive(clip: Clip, needs: Needs, path: Path, options: SaveOptions) -> Receiver:
    palette = yield from receive_palette(len(needs.previews), options.gif_colors)
    with gif_encoder(clip, path, palette, loop=options.loop) as add:
        for shot in needs.shots:
            add(shot, (yield))


def shots_shown(clip: Clip) -> list[range]:
    """Return the shots that a GIF shows. Above 50 frames a second, that is not all of them."""
    timed = _delays(clip)
    return [shot for shot in clip.shots if shot.start in timed]


def sampled_frames(clip: Clip) -> list[int]:
    """Return the frames from which to choose the palette."""
    shots = shots_shown(clip)
    return sorted({shots[round(at)].start for at in np.linspace(0, len(shots) - 1, PALETTE_SAMPLES)})


def receive_palette(
    frames: int, colors: int, mount: Callable[[Pixels], Pixels] = lambda frame: frame
) -> Generator[None, Pixels, Palette]:
    """Take that many frames, and return a palette for all the pixels of the first and those that differ after it."""
    first = mount((yield))
    changes, samples = Changes(first), [packed(first).copy()]
    for _ in range(frames - 1):
        samples.append(changes.to(mount((yield))).colors)
    return Palette(samples, colors)


@contextmanager
def gif_encoder(clip: Clip, path: Path, palette: Palette, *, loop: bool) -> Iterator[AddShot]:
    """Yield a function to call with each of `shots_shown(clip)`."""
    check_sides(clip.size, _LARGEST_FIELD, "GIF")
    timed, patcher = _delays(clip), _Patcher(palette)
    with created(path) as file:
        screen = _SCREEN.pack(b"GIF89a", *clip.size, _TABLE_OF_256)
        with reporting_failure(path):
            file.write(screen + palette.table() + (_LOOP_FOREVER if loop else b""))
        # One thread, so that it can write straight to the file.
        with encoding_in_background(partial(_write_frame, file), path=path, threads=1) as submit:

            def add(shot: range, pixels: Pixels) -> None:
                for hundredths in timed[shot.start]:
                    submit(patcher.patch_to(pixels), hundredths)

            yield add
        with reporting_failure(path):
            file.write(b";")
            # The palette may have gained colours that the samples missed.
            file.seek(len(screen))
            file.write(palette.table())


def _delays(clip: Clip) -> dict[int, list[int]]:
    return delays(clip, ticks_per_second=100, longest=_LARGEST_FIELD)


class _Patcher:
    """Follows what a viewer shows, and makes the patch that turns it into the next frame."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._changes: Changes | None = None

    def patch_to(self, pixels: Pixels) -> Patch:
        height, width = pixels.shape[:2]
        if self._changes is None:
            self._changes = Changes(pixels)
            self._shown = self._palette.indices_of_frame(packed(pixels))
            return Patch(self._shown.reshape(height, width).copy(), 0, 0)
        where, colors = self._changes.to(pixels)
        indices = self._palette.indices(colors)
        differs = self._shown[where] != indices
        where, indices = where[differs], indices[differs]
        self._shown[where] = indices
        patch = enclose(where, indices, width)
        if _BUSY_SHARE * patch.pixels.size < len(where) < patch.pixels.size:
            return _with_whole_runs(patch, self._shown.reshape(height, width))
        return patch


def _with_whole_runs(patch: Patch, picture: NDArray[np.uint8]) -> Patch:
    """Repaint all of each run of one colour that the patch touches. It looks the same and compresses better."""
    height, width = patch.pixels.shape
    covered = picture[patch.top : patch.top + height, patch.left : patch.left + width].ravel()
    starts = np.flatnonzero(np.append(True, covered[1:] != covered[:-1]))
    runs = np.maximum.reduceat(patch.pixels.ravel(), starts)
    return patch._replace(pixels=np.repeat(runs, np.diff(starts, append=len(covered))).reshape(height, width))


def _write_frame(file: BinaryIO, patch: Patch, hundredths: int) -> None:
    height, width = patch.pixels.shape
    control = _CONTROL.pack(b"!\xf9\x04", _KEEP_WITH_TRANSPARENCY, hundredths, TRANSPARENT)
    file.write(control + _DESCRIPTOR.pack(b",", patch.left, patch.top, width, height) + _EIGHT_BITS_A_PIXEL)
    write_lzw(Image.fromarray(patch.pixels), file)
    file.write(_END_OF_FRAME)
