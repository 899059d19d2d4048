"""PowerPoint slides: one for each beat, or one for a whole clip that has none."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pptx.util import Pt

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.base.files import expanded
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Pixels, Steps, Typesetter, Writer, in_step
from gdviz.export.encoding import part_file, reporting_failure
from gdviz.export.gif_stream import gif_writer
from gdviz.export.mp4 import h264_writer, plays_on_windows, warn_about_windows
from gdviz.export.plaintext import one_line, printable
from gdviz.export.png import indexed_png_bytes
from gdviz.export.pptx_deck import add_empty_slide, new_deck, open_deck, set_background, set_notes, start_section
from gdviz.export.pptx_layout import Box, choose_design
from gdviz.export.pptx_text import CaptionBand, add_caption, add_title, caption_band
from gdviz.export.pptx_timing import play_on_entry

EMBEDS = {"mp4": ".mp4", "gif": ".gif"}

_EXTRA_FRAMES = 2
"""A player that stops a frame or two short of the end still stops on the beat's resting picture."""
_LEAST_SHARE = 0.6
"""Of a clip's width and height. With less, the labels would crush the plots, so the type shrinks instead."""


def check(target: Path, options: SaveOptions) -> None:
    require(
        options.deck is None or expanded(options.deck).is_file(), f"There is no deck {options.deck}. Check the name."
    )
    _media_suffix(options)


@contextmanager
def writer(clip: Clip, path: Path, options: SaveOptions) -> Iterator[AddShot]:
    deck = _Deck(path, options)
    with in_step(deck.add_slides(clip)) as add:
        yield add
    deck.save()


@contextmanager
def course_writer(path: Path, options: SaveOptions) -> Iterator[Callable[[Clip], Writer]]:
    deck = _Deck(path, options)

    def section_writer(clip: Clip) -> Writer:
        start_section(deck.presentation, one_line(clip.title))
        return in_step(deck.add_slides(clip))

    yield section_writer
    deck.save()


def _media_suffix(options: SaveOptions) -> str:
    return choose("embed", "mp4" if options.embed is None else options.embed, EMBEDS)


class _Part(NamedTuple):
    """What one slide shows of a clip."""

    frames: range
    poster: int
    """The frame that shows until the video starts, and that prints."""
    caption: str
    description: str
    notes: str
    loop: bool = False
    extra_frames: int = 0
    typeset: Typesetter | None = None


def _parts(clip: Clip, *, loop: bool) -> list[_Part]:
    if not clip.beats:
        return [_Part(range(len(clip.held)), clip.shots[-1].start, "", clip.description, clip.notes, loop)]
    parts, opening = [], 0
    for beat in clip.beats:
        # Any other poster would flash up between one slide's last frame and the next one's first.
        words = beat.caption, beat.description, beat.notes
        parts.append(_Part(beat.moving, opening, *words, extra_frames=_EXTRA_FRAMES, typeset=beat.typeset))
        if len(beat.moving) > 1:
            opening = beat.rest
    return parts


class _Deck:
    """A new 16:9 deck, or a copy of the user's."""

    def __init__(self, path: Path, options: SaveOptions) -> None:
        self._path, self._options, self._suffix = path, options, _media_suffix(options)
        self.presentation = new_deck() if options.deck is None else open_deck(expanded(options.deck), output=path)
        self._slides_before = len(self.presentation.slides)
        self._designs = {each: choose_design(self.presentation, captioned=each) for each in (False, True)}
        self._plays_on_windows = True

    def save(self) -> None:
        added = len(self.presentation.slides) - self._slides_before
        require(added, "There are no scenes to put on slides. Give at least one.")
        with reporting_failure(self._path):
            self.presentation.save(str(self._path))
        if not self._plays_on_windows:
            warn_about_windows(self._path)

    def add_slides(self, clip: Clip) -> Steps:
        title, captions = one_line(clip.title), [one_line(beat.caption) for beat in clip.beats]
        design, slide_height = self._designs[any(captions)], self.presentation.slide_height
        whole_room = design.room_without_title if clip.keeps_title else design.room
        band = caption_band(clip.beats, whole_room, slide_height)
        room = whole_room._replace(height=whole_room.height - band.box.height)
        bare = clip.bare(_pixels_for(room, clip.size, slide_height)) if clip.bare else clip

        poster, poster_of = b"", None
        for part in _parts(clip, loop=self._options.loop):
            yield part.frames.start
            slide = add_empty_slide(self.presentation, design.layout)
            picture, box = bare, room.fitted(bare.size)
            if not clip.keeps_title:
                add_title(slide, design, title)
            if part.typeset:
                picture, box = _with_caption(picture, box, band, part.typeset)
            elif caption := one_line(part.caption):
                add_caption(slide, design, band, caption)
            if (part.poster, part.typeset) != poster_of:
                pixels, poster_of = picture.draw(part.poster), (part.poster, part.typeset)
                poster, background = indexed_png_bytes(pixels), pixels[0, 0, :3].tolist()
            if self._options.deck is None:
                set_background(slide, background)
            if len(part.frames) == 1 and clip.beats:
                slide.shapes.add_picture(io.BytesIO(poster), *box)
            else:
                yield from self._add_motion(slide, box, picture, part, poster)
            _describe(slide.shapes[-1], title, part.description)
            set_notes(self.presentation, slide, printable(part.notes))
        if self._suffix == ".mp4" and not plays_on_windows(picture):
            self._plays_on_windows = False

    def _add_motion(self, slide: Any, box: Box, picture: Clip, part: _Part, poster: bytes) -> Steps:
        clip = picture.excerpt(part.frames, part.extra_frames)
        with part_file(self._path) as file:
            is_gif = self._suffix == ".gif"
            with gif_writer(clip, file, loop=part.loop) if is_gif else h264_writer(clip, file) as add:
                for shot in clip.shots:
                    yield part.frames[shot.start]
                    add(shot)
            # python-pptx takes the kind of file from its name.
            media = str(file.rename(file.with_name(f"clip{self._suffix}")))
            if is_gif:
                slide.shapes.add_picture(media, *box)
            else:
                video = slide.shapes.add_movie(media, *box, io.BytesIO(poster), mime_type="video/mp4")
                play_on_entry(slide, video, clip.duration, loop=part.loop)


def _with_caption(picture: Clip, box: Box, band: CaptionBand, typeset: Typesetter) -> tuple[Clip, Box]:
    """The picture and its box, extended over the caption's band. The plots stay where the other slides have them."""
    width, height = picture.size
    scale = height / box.height
    margin = max(0, int((box.left - band.box.left) * scale))
    strip_height = max(2, int(band.box.height * scale) // 2 * 2)
    size = width + 2 * margin, max(height + strip_height, int((band.box.bottom - box.top) * scale) // 2 * 2)
    strip = typeset((size[0], strip_height), Pt(band.size) * scale)
    canvas = np.full((size[1], size[0], 4), strip[0, 0])
    canvas[-strip_height:] = strip

    def draw(frame: int) -> Pixels:
        canvas[:height, margin : margin + width] = picture.draw(frame)
        return canvas

    reach = round(margin / scale)
    extended = Box(box.left - reach, box.top, box.width + 2 * reach, round(size[1] / scale))
    return replace(picture, size=size, draw=draw), extended


def _describe(shape: Any, name: str, description: str) -> None:
    shape.name = name or "gdviz"
    shape.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", one_line(description))


def _pixels_for(room: Box, whole: tuple[int, int], slide_height: int) -> tuple[int, int]:
    """The room's size if the whole clip were as high as the slide. A square or upright clip is made no wider."""
    width, height = min(room.width, slide_height * whole[0] / whole[1]), room.height
    scale = max(whole[1] / slide_height, _LEAST_SHARE * whole[0] / width, _LEAST_SHARE * whole[1] / height)
    # Even, or the video would be padded.
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)
