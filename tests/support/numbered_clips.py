"""Small clips whose pixels say which frame they are, for tests that look at a screen or a page."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from gdviz import export

BITS = 8
AWKWARD = "</script><!-- a & b 5% $x_1$ ${y} #1 \"q\" 'r' \\end{frame} ^^M [z](u) <b>損失 الكلفة"
UNPRINTABLE = "\x00\x07\x1b\udc80\uffff"


@dataclass(frozen=True)
class Film(export.Clip):
    """A clip that can also draw its frames, and so stands in for a scene."""

    draw: Callable = None


def numbered_clip(
    frames=12, *, held=(), steps=None, stops=None, size=(320, 180), fps=10.0, background=(255, 255, 255), **words
):
    """A band across the middle shows the frame's number in binary. A held frame shows the one that it repeats.

    `stops` are frames, each of which is the step of its number, or a dict from a frame to its step and its state.
    """
    buffer = cache(lambda width, height: np.empty((height, width, 4), np.uint8))

    def draw(frame, asked):
        (width, height), pixels = asked, buffer(*asked)
        margin = max(0, width - height * size[0] // size[1]) // 2
        while frame in held:
            frame -= 1
        pixels[:] = (*background, 255)
        for bit, columns in enumerate(np.array_split(np.arange(margin, width - margin), BITS)):
            pixels[height // 4 : -height // 4, columns, :3] = 220 if frame >> bit & 1 else 30
        return pixels

    if not isinstance(stops, dict):
        stops = {frame: (frame,) for frame in stops or range(frames) if frame not in held}
    words = {"title": "A fit", "description": "The cost falls.", "notes": "Rate: 0.01\nCost: 0.5", **words}
    return Film(
        size=size,
        duration=frames / fps,
        held=[frame in held for frame in range(frames)],
        draw=draw,
        steps=steps or [f"epoch {frame}" for frame in range(frames)],
        stops=[export.ClipStop(frame, *stop) for frame, stop in stops.items()],
        **words,
    )


def write(films, path, **options):
    """Save one film, or a list of them as a course."""
    options = export.SaveOptions(**options, course=isinstance(films, list))
    films = films if options.course else [films]
    with export.drafts(export.check_outputs([path], options)) as (draft,):
        play(films, export.writer_for(films, draft, options))
    return path


def notebook_html(film):
    cell = io.StringIO()
    play([film], export.notebook_writer(film, cell))
    return cell.getvalue()


def play(films, writer):
    def result_of(film, part):
        with export.OpenPart(part) as opened:
            for frame in [*part.needs.previews, *(shot.start for shot in part.needs.shots)]:
                opened.send(film.draw(frame, part.needs.size))
        return opened.result

    writer.join(result_of(*pair) for pair in zip(films, writer.parts, strict=True))


def number_in(image, shape=16 / 9):
    """The number shown by a clip of this shape that is fitted and centred in a Pillow image."""
    width = min(image.width, image.height * shape)
    left = (image.width - width) / 2
    grey = image.convert("L")
    centres = [(int(left + (bit + 0.5) * width / BITS), image.height // 2) for bit in range(BITS)]
    return sum((grey.getpixel(centre) > 128) << bit for bit, centre in enumerate(centres))
