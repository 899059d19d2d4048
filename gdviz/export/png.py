"""A still picture."""

import io

import av
from PIL import Image

from gdviz.base.pixels import Pixels, packed
from gdviz.export.palette import Palette

# A plot's flat colours compress best unfiltered, and a level above 3 takes half as long again to save a twentieth.
_SETTINGS = {"pred": "none", "compression_level": "3"}


def png_bytes(pixels: Pixels) -> bytes:
    """Return an RGB PNG. Pillow tries every filter on every row, and takes four times as long for the same size."""
    frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
    codec = av.CodecContext.create("png", "w")
    codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, "rgb24"
    codec.options = dict(_SETTINGS)
    codec.thread_count = 1
    (packet,) = codec.encode(frame)
    return bytes(packet)


def indexed_png_bytes(pixels: Pixels) -> bytes:
    """Return a PNG in a GIF's 256 colours, which look the same and take a third of the room."""
    height, width = pixels.shape[:2]
    palette = Palette([packed(pixels)], 256)
    image = Image.fromarray(palette.indices_of_frame(packed(pixels), is_the_last=True).reshape(height, width))
    image.putpalette(palette.table())
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=int(_SETTINGS["compression_level"]))
    return encoded.getvalue()
