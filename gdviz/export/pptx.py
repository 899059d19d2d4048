"""PowerPoint slides: one for each beat, or one for a whole clip that has none."""

import io
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.base.files import expanded
from gdviz.export.clip import Clip, ClipBeat, section_headings
from gdviz.export.encoding import reporting_failure
from gdviz.export.mp4 import warn_if_too_large_for_windows
from gdviz.export.plaintext import one_line, printable
from gdviz.export.pptx_canvas import SlideCanvas
from gdviz.export.pptx_deck import add_empty_slide, new_deck, open_deck, set_background, set_notes, start_section
from gdviz.export.pptx_layout import Design, SlideBox, choose_design
from gdviz.export.pptx_media import SceneMedia, SlideMedia
from gdviz.export.pptx_private import save_quickly
from gdviz.export.pptx_text import add_caption, add_title, caption_band
from gdviz.export.pptx_timing import play_on_entry
from gdviz.export.writer import Part, SaveOptions, Writer

EMBEDS = {"mp4": ".mp4", "gif": ".gif"}

_LEAST_SHARE = 0.6
"""The least share of a clip's sides. With less, the labels would crush the plots, so the type shrinks instead."""


def check(target: Path, options: SaveOptions) -> None:
    require(
        options.deck is None or expanded(options.deck).is_file(), f"There is no deck {options.deck}. Check the name."
    )
    _media_suffix(options)


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    presentation = new_deck() if options.deck is None else open_deck(expanded(options.deck))
    designs = {captioned: choose_design(presentation, captioned=captioned) for captioned in (False, True)}
    scenes = [
        _SceneSlides(presentation, designs[any(one_line(beat.caption) for beat in clip.beats)], clip, options)
        for clip in clips
    ]
    # PowerPoint's sections do not nest, and hold every slide. So a scene outside any section is one of its own.
    headings = [
        (heading if clip.section else one_line(clip.title)) if options.course else None
        for clip, heading in zip(clips, section_headings(clips), strict=True)
    ]

    def join(results: Iterable[Sequence[SlideMedia]]) -> None:
        for scene, heading, media in zip(scenes, headings, results, strict=True):
            if heading is not None:
                start_section(presentation, heading)
            scene.add_slides(media)
        with reporting_failure(path):
            save_quickly(presentation, path)
        plans = [plan for scene in scenes if not scene.media.embeds_gifs for plan in scene.media.plans]
        warn_if_too_large_for_windows([(plan.video.size, plan.video.exact_fps) for plan in plans if plan.video], path)

    return Writer([Part(scene.media.needs(), partial(scene.media.receive, path)) for scene in scenes], join)


def _media_suffix(options: SaveOptions) -> str:
    return choose("embed", "mp4" if options.embed is None else options.embed, EMBEDS)


class _SceneSlides:
    """The slides of one clip. They all show its plots in one place."""

    def __init__(self, presentation: Any, design: Design, clip: Clip, options: SaveOptions) -> None:
        self._presentation, self._design, self._clip, self._options = presentation, design, clip, options
        whole_room = design.room_without_title if clip.keeps_title else design.room
        self._band = caption_band(clip.beats, whole_room, presentation.slide_height)
        room = whole_room._replace(height=whole_room.height - self._band.box.height)
        size = _pixels_for(room, clip.size, presentation.slide_height)
        self.media = SceneMedia(clip, SlideCanvas(size, room.fitted(size)), self._band, options, _media_suffix(options))

    def add_slides(self, results: Sequence[SlideMedia]) -> None:
        for plan, (poster, background, video) in zip(self.media.plans, results, strict=True):
            slide = self._add_slide(plan.beat, background)
            if video is None or plan.video is None:
                slide.shapes.add_picture(io.BytesIO(poster), *plan.canvas.box)
            else:
                self._add_video(slide, plan.canvas.box, video, poster, plan.video.duration)
            _describe(slide.shapes[-1], one_line(self._clip.title), self._clip.resting_description(plan.beat))
            set_notes(self._presentation, slide, printable(plan.beat.notes))

    def _add_slide(self, beat: ClipBeat, background: Sequence[int]) -> Any:
        """Add a slide with the title and the caption, unless the picture has them, and return it."""
        slide = add_empty_slide(self._presentation, self._design.layout)
        if not self._clip.keeps_title:
            add_title(slide, self._design, one_line(self._clip.title))
        if one_line(beat.caption) and not beat.needs_typesetting:
            add_caption(slide, self._design, self._band, one_line(beat.caption))
        if self._options.deck is None:
            set_background(slide, background)
        return slide

    def _add_video(self, slide: Any, box: SlideBox, video: bytes, poster: bytes, seconds: float) -> None:
        media = io.BytesIO(video)
        if self.media.embeds_gifs:
            slide.shapes.add_picture(media, *box)
        else:
            movie = slide.shapes.add_movie(media, *box, io.BytesIO(poster), mime_type="video/mp4")
            play_on_entry(slide, movie, seconds, loop=self.media.loops)


def _describe(shape: Any, name: str, description: str) -> None:
    shape.name = name or "gdviz"
    shape.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", one_line(description))


def _pixels_for(room: SlideBox, whole: tuple[int, int], slide_height: int) -> tuple[int, int]:
    """Return the room's size if the whole clip were as high as the slide. A square or upright clip gets no wider."""
    width, height = min(room.width, slide_height * whole[0] / whole[1]), room.height
    scale = max(whole[1] / slide_height, _LEAST_SHARE * whole[0] / width, _LEAST_SHARE * whole[1] / height)
    # Even, or the video would be padded.
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)
