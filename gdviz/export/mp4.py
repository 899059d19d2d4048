"""H.264 video with the settings that slide programs and browsers all play."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gdviz.base.messages import warn
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Pixels, Steps, Writer, in_step
from gdviz.export.encoding import check_sides, encoding_in_background, reporting_failure
from gdviz.export.mp4_holds import HoldFiller, frames_to_encode

_LONGEST_SIDE = 16384
_BT709 = 1
_SRGB_TRANSFER = 13
"""The curve that the pixels have. Apple shows video that is tagged with BT.709's lighter than the same picture."""
_X264 = {
    "preset": "veryfast",
    "profile": "high",
    # On a plot, little moves and little is gained by analysis: a fixed quantizer with no lookahead, B-frames,
    # sub-pixel search or arithmetic coding takes a third of the time. Deblocking would only blur thin lines. The low
    # quantizer of key frames (ipratio) keeps the still text crisp, and that of the colour planes wipes the tint that
    # a moving line would leave behind.
    "x264-params": (
        "qp=26:ipratio=2:chroma-qp-offset=-3:bframes=0:weightp=0:scenecut=0:me=dia:partitions=p8x8,i8x8,i4x4"
        ":subme=0:cabac=0:no-deblock=1"
    ),
}
# For a page, whose videos grow by a third as text: arithmetic coding and a finer search save 15% of the bytes.
_X264_COMPACT = _X264 | {"x264-params": _X264["x264-params"] + ":cabac=1:subme=2:me=hex"}
# The second works through a hold while the drawing waits. A fixed number makes the same file on any machine.
_ENCODER_THREADS = 2

# The limits of H.264's level 5.1, in blocks of 16x16 pixels. Microsoft documents its decoder up to that level.
_BLOCK_SIDE = 16
_MOST_BLOCKS_A_FRAME, _MOST_BLOCKS_A_SECOND, _MOST_BLOCKS_A_SIDE = 36_864, 983_040, 543


def writer(clip: Clip, path: Path, options: SaveOptions) -> Writer:
    if not plays_on_windows(clip):
        warn_about_windows(path)
    return h264_writer(clip, path)


@contextmanager
def course_writer(path: Path, options: SaveOptions) -> Iterator[Callable[[Clip], Writer]]:
    """One video at the first clip's size and the course's highest frame rate, so that no frame is lost."""
    with ExitStack() as stack:
        opened: list[tuple[Clip, Callable[[Clip], AddShot]]] = []

        def scene_writer(clip: Clip) -> Writer:
            if not opened:
                # Only the size and the rate of this clip are used.
                model = replace(clip, duration=len(clip.held) / max(clip.fps, clip.course_fps))
                opened.append((model, stack.enter_context(_video(model, path))))
            model, clip_writer = opened[0]
            fitting = clip if clip.size == model.size else clip.remake(model.size, clip.fps)
            return in_step(_each_shot(fitting, clip_writer(fitting)))

        yield scene_writer
    if not all(plays_on_windows(model) for model, _ in opened):
        warn_about_windows(path)


def _each_shot(clip: Clip, add: AddShot) -> Steps:
    for shot in clip.shots:
        yield shot.start
        add(shot)


def plays_on_windows(clip: Clip) -> bool:
    across, down = (math.ceil(side / _BLOCK_SIDE) for side in clip.size)
    return (
        across * down <= _MOST_BLOCKS_A_FRAME
        and across * down * clip.exact_fps <= _MOST_BLOCKS_A_SECOND
        and max(across, down) <= _MOST_BLOCKS_A_SIDE
    )


def warn_about_windows(path: Path) -> None:
    warn(
        f"Windows may not play the video in {path.name}, which is above H.264 level 5.1. "
        "Stay within 3840x2160 at 30 fps, or 1920x1080 at 120."
    )


@contextmanager
def h264_writer(
    clip: Clip, path: Path, *, keyframe_interval: int | None = None, compact: bool = False
) -> Iterator[AddShot]:
    """`keyframe_interval` is the most frames that a player must decode to seek. Shorter makes a larger file."""
    with _video(clip, path, keyframe_interval, compact) as clip_writer:
        yield clip_writer(clip)


@contextmanager
def _video(
    first: Clip, path: Path, keyframe_interval: int | None = None, compact: bool = False
) -> Iterator[Callable[[Clip], AddShot]]:
    """Yields a function that puts a clip at the end. It must have the first one's size, and no higher frame rate."""
    tick = 1 / first.exact_fps
    check_sides(first.size, _LONGEST_SIDE, "MP4")
    with reporting_failure(path):
        # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
        container = av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"})
    try:
        with reporting_failure(path):
            settings = _X264_COMPACT if compact else _X264
            stream = container.add_stream("libx264", rate=first.exact_fps, options=dict(settings))
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in first.size)
            codec.pix_fmt, codec.time_base = "yuv420p", tick
            codec.color_range = ColorRange.MPEG
            codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB_TRANSFER
            codec.thread_type, codec.thread_count = "FRAME", _ENCODER_THREADS
            if keyframe_interval is not None:
                codec.gop_size = keyframe_interval
            container.start_encoding()
        converter, filler, end = VideoReformatter(), HoldFiller(stream, settings), 0

        def encode(pixels: Pixels, times: Sequence[int]) -> list[av.Packet]:
            frame, packets = _to_yuv(pixels, converter), []
            frame.time_base = tick
            for time in times:
                frame.pts = time
                packets += stream.encode(frame)
            return packets

        def clip_writer(clip: Clip) -> AddShot:
            nonlocal end
            start, ticks_a_frame = end, 1 / (clip.exact_fps * tick)
            end += round(len(clip.held) * ticks_a_frame)

            def add(shot: range) -> None:
                ticks = range(start + round(shot.start * ticks_a_frame), start + round(shot.stop * ticks_a_frame))
                # The encoder places keyframes by counting the frames that it is given.
                times = frames_to_encode(ticks) if keyframe_interval is None else ticks
                # A copy is much quicker than converting the colours, which the encoder's thread does meanwhile.
                submit(clip.draw(shot.start).copy(), times)

            return add

        with encoding_in_background(encode, filler.mux, path=path, threads=1) as submit:
            yield clip_writer
        with reporting_failure(path):
            filler.mux(stream.encode(None))
            container.close()
    finally:
        with suppress(av.FFmpegError, OSError):
            container.close()


def _to_yuv(pixels: Pixels, converter: VideoReformatter) -> av.VideoFrame:
    """Limited-range BT.709. An odd side is made even by repeating the edge."""
    height, width = pixels.shape[:2]
    if height % 2 or width % 2:
        pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
    frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
    return converter.reformat(
        frame, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, interpolation="AREA"
    )
