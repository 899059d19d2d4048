"""H.264 video with the settings that slide programs and browsers all play."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
from av.video.reformatter import ColorRange

from gdviz.base.messages import warn
from gdviz.base.pixels import Pixels
from gdviz.export.clip import Clip
from gdviz.export.encoding import check_sides, encoding_in_background, part_file, reporting_failure
from gdviz.export.mp4_holds import HoldFiller, frames_to_encode
from gdviz.export.writer import AddShot, Needs, Part, Receiver, SaveOptions, Writer
from gdviz.export.yuv import YuvPicture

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

# The limits of H.264's level 5.1, in blocks of 16x16 pixels. Microsoft documents its decoder up to that level.
_BLOCK_SIDE = 16
_MOST_BLOCKS_A_FRAME = 36_864
_MOST_BLOCKS_A_SECOND = 983_040
_MOST_BLOCKS_A_SIDE = 543


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    """Return the writer of one video, at the first clip's size and the highest frame rate, so that no frame is lost."""
    size, fps = clips[0].size, max(clip.exact_fps for clip in clips)
    receive = _receive if len(clips) == 1 else _receive_in_memory

    def join(results: Iterable[bytes | None]) -> None:
        if videos := [video for video in results if video]:
            _concatenate(videos, fps, path)
        warn_if_too_large_for_windows([(size, fps)], path)

    return Writer([Part(Needs(size, clip.shots), partial(receive, clip, size, fps, path)) for clip in clips], join)


def _receive(clip: Clip, size: tuple[int, int], fps: Fraction, path: Path) -> Receiver:
    stretch = fps / clip.exact_fps
    with h264_encoder(size, fps, path) as add:
        for shot in clip.shots:
            add(range(round(shot.start * stretch), round(shot.stop * stretch)), (yield))


def _receive_in_memory(clip: Clip, size: tuple[int, int], fps: Fraction, path: Path) -> Receiver:
    with part_file(path) as file:
        yield from _receive(clip, size, fps, file)
        return file.read_bytes()


def _concatenate(videos: Sequence[bytes], fps: Fraction, path: Path) -> None:
    """Join videos that have the same settings, without encoding them again."""
    with reporting_failure(path), _new_mp4(path) as joined:
        stream, frame = None, 0
        for video in videos:
            with av.open(io.BytesIO(video), "r") as source:
                stream = stream or joined.add_stream_from_template(source.streams.video[0])
                # The last packet is an empty one that marks the end.
                for packet in (packet for packet in source.demux() if packet.size):
                    packet.stream, packet.time_base = stream, 1 / fps
                    packet.pts, packet.dts, packet.duration = frame, frame, 1
                    joined.mux(packet)
                    frame += 1


def _new_mp4(path: Path) -> "av.container.OutputContainer":
    # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
    return av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"})


def warn_if_too_large_for_windows(videos: Iterable[tuple[tuple[int, int], Fraction]], path: Path) -> None:
    """Warn once about the file, given the size and the frame rate of each video in it."""
    if not all(_is_within_level_5_1(size, fps) for size, fps in videos):
        warn(
            f"Windows may not play the video in {path.name}, which is above H.264 level 5.1. "
            "Stay within 3840x2160 at 30 fps, or 1920x1080 at 120."
        )


def _is_within_level_5_1(size: tuple[int, int], fps: Fraction) -> bool:
    across, down = (math.ceil(side / _BLOCK_SIDE) for side in size)
    return (
        across * down <= _MOST_BLOCKS_A_FRAME
        and across * down * fps <= _MOST_BLOCKS_A_SECOND
        and max(across, down) <= _MOST_BLOCKS_A_SIDE
    )


@contextmanager
def h264_encoder(
    size: tuple[int, int], fps: Fraction, path: Path, *, keyframe_interval: int | None = None, compact: bool = False
) -> Iterator[AddShot]:
    """Yield a function to call with each shot.

    `keyframe_interval` is the most frames that a player must decode to seek. A shorter one makes a larger file.
    """
    tick = 1 / fps
    check_sides(size, _LONGEST_SIDE, "MP4")
    with reporting_failure(path):
        container = _new_mp4(path)
    try:
        with reporting_failure(path):
            settings = _X264_COMPACT if compact else _X264
            stream = container.add_stream("libx264", rate=fps, options=dict(settings))
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in size)
            codec.pix_fmt, codec.time_base = "yuv420p", tick
            codec.color_range = ColorRange.MPEG
            codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB_TRANSFER
            # One keeps up with the drawing, and takes a fifth less work than two.
            codec.thread_count = 1
            if keyframe_interval is not None:
                codec.gop_size = keyframe_interval
            container.start_encoding()
        picture, filler = YuvPicture(size), HoldFiller(stream, settings)

        def encode(frame: av.VideoFrame, times: Sequence[int]) -> list[av.Packet]:
            packets = []
            frame.time_base = tick
            for time in times:
                frame.pts = time
                packets += stream.encode(frame)
            return packets

        def add(shot: range, pixels: Pixels) -> None:
            # The encoder places keyframes by counting the frames that it is given.
            times = frames_to_encode(shot) if keyframe_interval is None else shot
            submit(av.VideoFrame.from_ndarray(picture.of(pixels), "yuv420p"), times)

        with encoding_in_background(encode, filler.mux, path=path, threads=1) as submit:
            yield add
        with reporting_failure(path):
            filler.mux(stream.encode(None))
            container.close()
    finally:
        with suppress(av.FFmpegError, OSError):
            container.close()
