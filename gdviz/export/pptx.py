"""PowerPoint slides: one for each beat, or one for a whole clip that has none."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.base.files import expanded
from gdviz.base.pixels import Pixels
from gdviz.export.clip import Clip, ClipBeat, section_headings
from gdviz.export.encoding import part_file, reporting_failure
from gdviz.export.gif import gif_encoder, receive_palette, sampled_frames, shots_shown
from gdviz.export.mp4 import h264_encoder, warn_if_too_large_for_windows
from gdviz.export.palette import Palette
from gdviz.export.plaintext import one_line, printable
from gdviz.export.png import indexed_png_bytes
from gdviz.export.pptx_canvas import SlideCanvas
from gdviz.export.pptx_deck import add_empty_slide, new_deck, open_deck, set_background, set_notes, start_section
from gdviz.export.pptx_layout import Design, SlideBox, choose_design
from gdviz.export.pptx_text import add_caption, add_title, caption_band
from gdviz.export.pptx_timing import play_on_entry
from gdviz.export.writer import AddShot, Needs, Receiver, SaveOptions, TypesetCaption, Writer

EMBEDS = {"mp4": ".mp4", "gif": ".gif"}

_EXTRA_FRAMES = 2
"""A player that stops a frame or two short of the end still stops on the beat's resting picture."""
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
    return Writer([scene.needs() for scene in scenes], _receive(presentation, scenes, headings, path))


def _receive(
    presentation: Any, scenes: Sequence["_SceneSlides"], headings: Sequence[str | None], path: Path
) -> Receiver:
    for scene, heading in zip(scenes, headings, strict=True):
        if heading is not None:
            start_section(presentation, heading)
        yield from scene.receive(path)
    with reporting_failure(path):
        presentation.save(str(path))
    videos = [plan.video for scene in scenes if not scene.embeds_gifs for plan in scene.plans if plan.video]
    warn_if_too_large_for_windows([(video.size, video.exact_fps) for video in videos], path)


def _media_suffix(options: SaveOptions) -> str:
    return choose("embed", "mp4" if options.embed is None else options.embed, EMBEDS)


class _SlidePlan(NamedTuple):
    beat: ClipBeat
    canvas: SlideCanvas
    video: Clip | None = None
    """What plays on the slide, or None if the beat only changes the caption."""
    shots: Sequence[range] = ()
    """The video's shots that its format shows."""
    samples: Sequence[int] = ()
    """The video's frames from which a GIF's palette is chosen."""


class _SceneSlides:
    """The slides of one clip. They all show its plots in one place."""

    def __init__(self, presentation: Any, design: Design, clip: Clip, options: SaveOptions) -> None:
        self._presentation, self._design, self._clip, self._options = presentation, design, clip, options
        self.embeds_gifs = _media_suffix(options) == ".gif"
        self._loops = options.loop and not clip.beats
        whole_room = design.room_without_title if clip.keeps_title else design.room
        self._band = caption_band(clip.beats, whole_room, presentation.slide_height)
        room = whole_room._replace(height=whole_room.height - self._band.box.height)
        size = _pixels_for(room, clip.size, presentation.slide_height)
        self._bare = SlideCanvas(size, room.fitted(size))
        self.plans = [self._plan(beat) for beat in clip.beats or [clip.as_one_beat()]]

    def _plan(self, beat: ClipBeat) -> _SlidePlan:
        canvas = self._bare.over(self._band) if beat.needs_typesetting else self._bare
        if len(beat.moving) == 1 and self._clip.beats:
            return _SlidePlan(beat, canvas)
        video = replace(self._clip.excerpt(beat.moving, _EXTRA_FRAMES if self._clip.beats else 0), size=canvas.size)
        if self.embeds_gifs:
            return _SlidePlan(beat, canvas, video, shots_shown(video), sampled_frames(video))
        return _SlidePlan(beat, canvas, video, video.shots)

    def needs(self) -> Needs:
        starts = {plan.beat.frames[shot.start] for plan in self.plans for shot in plan.shots}
        # A poster shows until the video starts, and prints. That of a clip without beats is its end.
        first_poster = 0 if self._clip.beats else self._clip.shots[-1].start
        return Needs(
            self._bare.size,
            shots=[shot for shot in self._clip.shots if shot.start in starts],
            previews=[first_poster, *(plan.beat.frames[frame] for plan in self.plans for frame in plan.samples)],
            captions=[
                TypesetCaption(number, plan.canvas.caption_size, plan.canvas.caption_type)
                for number, plan in enumerate(self.plans)
                if plan.beat.needs_typesetting
            ],
            bare=True,
        )

    def receive(self, path: Path) -> Receiver:
        """Take the pictures that `needs` lists, and add the slides."""
        mounts = []
        for plan in self.plans:
            mounts.append(plan.canvas.mounting((yield) if plan.beat.needs_typesetting else None))
        opening = (yield).copy()
        palettes, colors = [], self._options.gif_colors
        for plan, mount in zip(self.plans, mounts, strict=True):
            palettes.append((yield from receive_palette(len(plan.samples), colors, mount)) if plan.samples else None)

        compressed = None
        for plan, mount in zip(self.plans, mounts, strict=True):
            opening_picture = mount(opening)
            # After a still, the next slide opens on the same picture.
            if opening_picture is not compressed:
                poster, compressed = indexed_png_bytes(opening_picture), opening_picture
            slide, palette = self._add_slide(plan.beat, opening_picture), palettes.pop(0)
            if plan.video is None:
                slide.shapes.add_picture(io.BytesIO(poster), *plan.canvas.box)
            else:
                with part_file(path) as file:
                    with self._encoder(plan.video, file, palette) as add:
                        for shot in plan.shots:
                            pixels = yield
                            add(shot, mount(pixels))
                    self._add_video(slide, plan.canvas.box, file, poster, plan.video.duration)
                # Any other poster would flash up between this slide's last frame and the next one's first.
                opening = pixels.copy()
            _describe(slide.shapes[-1], one_line(self._clip.title), self._clip.resting_description(plan.beat))
            set_notes(self._presentation, slide, printable(plan.beat.notes))

    def _encoder(self, video: Clip, file: Path, palette: Palette | None) -> AbstractContextManager[AddShot]:
        if palette is None:
            return h264_encoder(video.size, video.exact_fps, file)
        return gif_encoder(video, file, palette, loop=self._loops)

    def _add_slide(self, beat: ClipBeat, poster: Pixels) -> Any:
        """Add a slide with the title and the caption, unless the picture has them, and return it."""
        slide = add_empty_slide(self._presentation, self._design.layout)
        if not self._clip.keeps_title:
            add_title(slide, self._design, one_line(self._clip.title))
        if one_line(beat.caption) and not beat.needs_typesetting:
            add_caption(slide, self._design, self._band, one_line(beat.caption))
        if self._options.deck is None:
            set_background(slide, poster[0, 0, :3].tolist())
        return slide

    def _add_video(self, slide: Any, box: SlideBox, file: Path, poster: bytes, seconds: float) -> None:
        # python-pptx takes the kind of file from its name.
        media = str(file.rename(file.with_name(f"clip{_media_suffix(self._options)}")))
        if self.embeds_gifs:
            slide.shapes.add_picture(media, *box)
        else:
            movie = slide.shapes.add_movie(media, *box, io.BytesIO(poster), mime_type="video/mp4")
            play_on_entry(slide, movie, seconds, loop=self._loops)


def _describe(shape: Any, name: str, description: str) -> None:
    shape.name = name or "gdviz"
    shape.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", one_line(description))


def _pixels_for(room: SlideBox, whole: tuple[int, int], slide_height: int) -> tuple[int, int]:
    """Return the room's size if the whole clip were as high as the slide. A square or upright clip gets no wider."""
    width, height = min(room.width, slide_height * whole[0] / whole[1]), room.height
    scale = max(whole[1] / slide_height, _LEAST_SHARE * whole[0] / width, _LEAST_SHARE * whole[1] / height)
    # Even, or the video would be padded.
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)
