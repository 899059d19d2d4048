"""What one clip's slides show: a poster for each, and a video if its beat moves. This knows no deck."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gdviz.export.clip import Clip, ClipBeat
from gdviz.export.encoding import part_file
from gdviz.export.gif import gif_encoder, receive_palette, sampled_frames, shots_shown
from gdviz.export.mp4 import h264_encoder
from gdviz.export.palette import Palette
from gdviz.export.png import indexed_png_bytes
from gdviz.export.pptx_canvas import SlideCanvas
from gdviz.export.pptx_text import CaptionBand
from gdviz.export.writer import AddShot, Needs, Receiver, SaveOptions, TypesetCaption

_EXTRA_FRAMES = 2
"""A player that stops a frame or two short of the end still stops on the beat's resting picture."""


class SlidePlan(NamedTuple):
    beat: ClipBeat
    canvas: SlideCanvas
    video: Clip | None = None
    """What plays on the slide, or None if the beat only changes the caption."""
    shots: Sequence[range] = ()
    """The video's shots that its format shows."""
    samples: Sequence[int] = ()
    """The video's frames from which a GIF's palette is chosen."""


class SlideMedia(NamedTuple):
    poster: bytes
    background: list[int]
    """The poster's red, green and blue."""
    video: bytes | None


class SceneMedia:
    def __init__(self, clip: Clip, bare: SlideCanvas, band: CaptionBand, options: SaveOptions, suffix: str) -> None:
        self._clip, self._bare, self._band, self._colors = clip, bare, band, options.gif_colors
        self.embeds_gifs = suffix == ".gif"
        self.loops = options.loop and not clip.beats
        self.plans = [self._plan(beat) for beat in clip.beats or [clip.as_one_beat()]]

    def _plan(self, beat: ClipBeat) -> SlidePlan:
        canvas = self._bare.over(self._band) if beat.needs_typesetting else self._bare
        if len(beat.moving) == 1 and self._clip.beats:
            return SlidePlan(beat, canvas)
        video = replace(self._clip.excerpt(beat.moving, _EXTRA_FRAMES if self._clip.beats else 0), size=canvas.size)
        if self.embeds_gifs:
            return SlidePlan(beat, canvas, video, shots_shown(video), sampled_frames(video))
        return SlidePlan(beat, canvas, video, video.shots)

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
        """Take the pictures that `needs` lists, and return each slide's `SlideMedia`."""
        mounts = []
        for plan in self.plans:
            mounts.append(plan.canvas.mounting((yield) if plan.beat.needs_typesetting else None))
        opening = (yield).copy()
        palettes, colors = [], self._colors
        for plan, mount in zip(self.plans, mounts, strict=True):
            palettes.append((yield from receive_palette(len(plan.samples), colors, mount)) if plan.samples else None)

        slides, compressed = [], None
        for plan, mount, palette in zip(self.plans, mounts, palettes, strict=True):
            opening_picture = mount(opening)
            # After a still, the next slide opens on the same picture.
            if opening_picture is not compressed:
                poster, compressed = indexed_png_bytes(opening_picture), opening_picture
            background, video = opening_picture[0, 0, :3].tolist(), None
            if plan.video is not None:
                with part_file(path) as file:
                    with self._encoder(plan.video, file, palette) as add:
                        for shot in plan.shots:
                            pixels = yield
                            add(shot, mount(pixels))
                    video = file.read_bytes()
                # Any other poster would flash up between this slide's last frame and the next one's first.
                opening = pixels.copy()
            slides.append(SlideMedia(poster, background, video))
        return slides

    def _encoder(self, video: Clip, file: Path, palette: Palette | None) -> AbstractContextManager[AddShot]:
        if palette is None:
            return h264_encoder(video.size, video.exact_fps, file)
        return gif_encoder(video, file, palette, loop=self.loops)
