"""Small clips whose pixels say which frame they are, for tests that look at a screen or a page."""

import numpy as np

from gdviz.export import SaveOptions
from gdviz.export.clip import Clip, play
from gdviz.export.formats import format_of

BITS = 8
AWKWARD = "</script><!-- a & b 5% $x_1$ ${y} #1 \"q\" 'r' \\end{frame} ^^M [z](u) <b>損失 الكلفة"
UNPRINTABLE = "\x00\x07\x1b\udc80\uffff"


def numbered_clip(
    frames=12, *, held=(), steps=None, stops=None, size=(320, 180), fps=10.0, background=(255, 255, 255), **words
):
    """A band across the middle shows the frame's number in binary. A held frame shows the one that it repeats."""
    width, height = size
    pixels = np.empty((height, width, 4), np.uint8)

    def draw(frame):
        while frame in held:
            frame -= 1
        pixels[:] = (*background, 255)
        for bit, columns in enumerate(np.array_split(np.arange(width), BITS)):
            pixels[height // 4 : -height // 4, columns, :3] = 220 if frame >> bit & 1 else 30
        return pixels

    words = {"title": "A fit", "description": "The cost falls.", "notes": "Rate: 0.01\nCost: 0.5", **words}
    return Clip(
        size=size,
        duration=frames / fps,
        held=[frame in held for frame in range(frames)],
        draw=draw,
        steps=steps or [f"epoch {frame}" for frame in range(frames)],
        stops=stops or [frame for frame in range(frames) if frame not in held],
        remake=lambda size, fps: numbered_clip(frames, size=size, fps=fps),
        **words,
    )


def write(clip, path, **options):
    play(clip, format_of(path).load().writer(clip, path, SaveOptions(**options)))


def number_in(image, shape=16 / 9):
    """The number shown by a clip of this shape that is fitted and centred in a Pillow image."""
    width = min(image.width, image.height * shape)
    left = (image.width - width) / 2
    grey = image.convert("L")
    centres = [(int(left + (bit + 0.5) * width / BITS), image.height // 2) for bit in range(BITS)]
    return sum((grey.getpixel(centre) > 128) << bit for bit, centre in enumerate(centres))
