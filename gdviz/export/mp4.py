"""H.264 video with the settings that slide programs and browsers all play."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gdviz.base.messages import warn
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Pixels, Writer
from gdviz.export.encoding import check_sides, encoding_in_background, reporting_failure

_LONGEST_SIDE = 16384
_BT709 = 1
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
# The second works through a hold while the drawing waits. A fixed number makes the same file on any machine.
_ENCODER_THREADS = 2

# The limits of H.264's level 5.1, in blocks of 16x16 pixels. Microsoft documents its decoder up to that level.
_BLOCK_SIDE = 16
_MOST_BLOCKS_A_FRAME, _MOST_BLOCKS_A_SECOND, _MOST_BLOCKS_A_SIDE = 36_864, 983_040, 543


def writer(clip: Clip, path: Path, options: SaveOptions) -> Writer:
    if not plays_on_windows(clip):
        warn_about_windows(path)
    return h264_writer(clip, path)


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
def h264_writer(clip: Clip, path: Path, *, keyframe_interval: int | None = None) -> Iterator[AddShot]:
    """`keyframe_interval` is the most frames that a player must decode to seek. Shorter makes a larger file."""
    check_sides(clip.size, _LONGEST_SIDE, "MP4")
    with reporting_failure(path):
        # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
        container = av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"})
    try:
        with reporting_failure(path):
            stream = container.add_stream("libx264", rate=clip.exact_fps, options=dict(_X264))
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in clip.size)
            codec.pix_fmt = "yuv420p"
            codec.color_range = ColorRange.MPEG
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.thread_type, codec.thread_count = "FRAME", _ENCODER_THREADS
            if keyframe_interval is not None:
                codec.gop_size = keyframe_interval
            container.start_encoding()
        converter = VideoReformatter()

        def encode(frame: av.VideoFrame, shot: range) -> list[av.Packet]:
            packets = []
            for number in shot:
                frame.pts = number
                packets += stream.encode(frame)
            return packets

        with encoding_in_background(encode, container.mux, path=path, threads=1) as submit:
            yield lambda shot: submit(_to_yuv(clip.draw(shot.start), converter), shot)
        with reporting_failure(path):
            container.mux(stream.encode(None))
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
