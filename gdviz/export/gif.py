"""GIF with one palette, in which each frame holds only the pixels that changed."""

import struct
from pathlib import Path

import numpy as np
from PIL import Image

from gdviz.export.changes import changes
from gdviz.export.clip import Clip
from gdviz.export.delays import delays
from gdviz.export.encoding import check_sides, encode_in_background
from gdviz.export.palette import TRANSPARENT, Palette

_SAMPLES = 8
_LARGEST_FIELD = 0xFFFF
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def write_gif(clip: Clip, path: Path, *, loop: bool = True, colors: int = 256) -> None:
    from PIL import GifImagePlugin

    check_sides(clip.size, _LARGEST_FIELD, "GIF")
    frames, hundredths = zip(*delays(clip, 100), strict=True)
    width, height = clip.size
    samples = sorted({frames[round(at)] for at in np.linspace(0, len(frames) - 1, _SAMPLES)})
    palette = Palette((change.colors for change in changes(clip, samples)), colors, width * height)
    shown = np.zeros(width * height, np.uint8)

    def patches():
        for change, delay in zip(changes(clip, frames), hundredths, strict=True):
            indices = palette.indices(change.colors)
            differs = shown[change.where] != indices
            where, indices = change.where[differs], indices[differs]
            shown[where] = indices
            if not len(where):
                yield np.zeros((1, 1), np.uint8), (0, 0), delay
                continue
            rows = where // width
            columns = where - rows * width
            top, left = int(rows[0]), int(columns.min())
            patch = np.zeros((rows[-1] - top + 1, columns.max() - left + 1), np.uint8)
            patch[rows - top, columns - left] = indices
            yield patch, (left, top), delay

    with path.open("wb") as file:

        def encode(item):
            patch, corner, delay = item
            data = GifImagePlugin.getdata(
                Image.fromarray(patch), corner, duration=delay * 10, transparency=TRANSPARENT, disposal=1
            )
            file.writelines(data)

        file.write(b"GIF89a" + struct.pack("<HHBBB", width, height, 0xF7, 0, 0) + palette.table())
        if loop:
            file.write(_LOOP_FOREVER)
        encode_in_background(patches(), encode, path)
        file.write(b";")
        file.seek(13)
        file.write(palette.table())
