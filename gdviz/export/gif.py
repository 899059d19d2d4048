"""GIF with one palette, in which each frame holds only the pixels that changed.

Pillow compresses each frame. The blocks around them are written here, because its own animation writer keeps every
frame in memory.
"""

import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdviz.base.errors import GdvizError
from gdviz.export.changes import changes
from gdviz.export.clip import Clip
from gdviz.export.delays import delays
from gdviz.export.encoding import check_sides, created, encode_in_background, reporting_failure
from gdviz.export.palette import TRANSPARENT, Palette
from gdviz.export.patch import Patch, enclose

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
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def write_gif(clip: Clip, path: Path, *, loop: bool = True, colors: int = 256) -> None:
    """`colors` counts the palette's transparent entry."""
    if not 4 <= colors <= 256:
        raise GdvizError(f"A GIF cannot be made with {colors} colours. Use 4 to 256.")
    check_sides(clip.size, _LARGEST_FIELD, "GIF")
    frames, hundredths = zip(*delays(clip, ticks_per_second=100, longest=_LARGEST_FIELD), strict=True)
    width, height = clip.size
    samples = sorted({frames[round(at)] for at in np.linspace(0, len(frames) - 1, PALETTE_SAMPLES)})
    with created(path) as file:
        palette = Palette((change.colors for change in changes(clip, samples)), colors, width * height)
        screen = _SCREEN.pack(b"GIF89a", width, height, _TABLE_OF_256)
        with reporting_failure(path):
            file.write(screen + palette.table() + (_LOOP_FOREVER if loop else b""))
        timed = zip(_patches(clip, frames, palette), hundredths, strict=True)
        # A second encoder would only take the interpreter lock away from the drawing.
        encode_in_background(timed, lambda item: _frame_blocks(*item), file.write, path=path, threads=1)
        with reporting_failure(path):
            file.write(b";")
            # The palette may have gained colours that the samples missed.
            file.seek(len(screen))
            file.write(palette.table())


def _patches(clip: Clip, frames: Sequence[int], palette: Palette) -> Iterator[Patch]:
    width, height = clip.size
    shown = np.full(width * height, TRANSPARENT, np.uint8)
    for where, colors in changes(clip, frames):
        indices = palette.indices(colors)
        differs = shown[where] != indices
        if not differs.all():
            where, indices = where[differs], indices[differs]
        shown[where] = indices
        patch = enclose(where, indices, width)
        if _BUSY_SHARE * patch.pixels.size < len(where) < patch.pixels.size:
            patch = _with_whole_runs(patch, shown.reshape(height, width))
        yield patch


def _with_whole_runs(patch: Patch, picture: NDArray[np.uint8]) -> Patch:
    """Repaint all of each run of one colour that the patch touches. It looks the same and compresses better."""
    height, width = patch.pixels.shape
    covered = picture[patch.top : patch.top + height, patch.left : patch.left + width].ravel()
    starts = np.flatnonzero(np.append(True, covered[1:] != covered[:-1]))
    runs = np.maximum.reduceat(patch.pixels.ravel(), starts)
    return patch._replace(pixels=np.repeat(runs, np.diff(starts, append=len(covered))).reshape(height, width))


def _frame_blocks(patch: Patch, hundredths: int) -> bytes:
    height, width = patch.pixels.shape
    control = _CONTROL.pack(b"!\xf9\x04", _KEEP_WITH_TRANSPARENCY, hundredths, TRANSPARENT)
    return control + _DESCRIPTOR.pack(b",", patch.left, patch.top, width, height) + _compress(patch)


def _compress(patch: Patch) -> bytes:
    """Save the indices as a grey still, and cut the image data out of it."""
    # Pillow lets other threads run only while it writes to a real file.
    with tempfile.TemporaryFile(buffering=0) as file:
        Image.fromarray(patch.pixels).save(file, "GIF", optimize=False, interlace=False)
        file.seek(0)
        still = file.read()
    return still[_SCREEN.size + 3 * 256 + _DESCRIPTOR.size : -1]
