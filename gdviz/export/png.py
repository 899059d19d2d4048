"""A still picture."""

from pathlib import Path

import av

from gdviz.export.clip import Pixels, Still
from gdviz.export.encoding import reporting_failure

# A plot's flat colours compress best unfiltered, and a level above 3 takes half as long again to save a twentieth.
_SETTINGS = {"pred": "none", "compression_level": "3"}


def write_still(still: Still, path: Path) -> None:
    write_png(still.draw(), path)


def write_png(pixels: Pixels, path: Path) -> None:
    with reporting_failure(path):
        path.write_bytes(png_bytes(pixels))


def png_bytes(pixels: Pixels) -> bytes:
    """An RGB picture. Pillow tries every filter on every row, and takes four times as long for the same size."""
    frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
    codec = av.CodecContext.create("png", "w")
    codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, "rgb24"
    codec.options = dict(_SETTINGS)
    codec.thread_count = 1
    (packet,) = codec.encode(frame)
    return bytes(packet)
