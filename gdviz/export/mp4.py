"""H.264 video with the settings that slide programs and browsers all play."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange

from gdviz.export.changes import changes
from gdviz.export.clip import Clip
from gdviz.export.encoding import check_sides, encode_in_background, reporting_failure
from gdviz.export.yuv import YuvPicture

_BT709 = 1
_X264 = {
    "preset": "veryfast",
    "profile": "high",
    # A fixed quantizer with no lookahead or B-frames takes half the time: on a plot, little moves and little is gained
    # by analysis. The low quantizer of key frames (ipratio) keeps the still text crisp, and that of the colour
    # planes wipes the tint that a moving line would leave behind.
    "x264-params": (
        "qp=26:ipratio=2:chroma-qp-offset=-3:bframes=0:weightp=0:scenecut=0:me=dia:partitions=p8x8,i8x8,i4x4"
    ),
}


def write_mp4(clip: Clip, path: Path, *, keyframe_interval: int | None = None) -> None:
    """`keyframe_interval` is the most frames that a player must decode to seek. Shorter makes a larger file."""
    check_sides(clip.size, 16384, "MP4")
    shots = list(clip.shots())
    with reporting_failure(path):
        # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
        container = av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"})
    try:
        picture = YuvPicture(clip.size)
        with reporting_failure(path):
            rate = Fraction(clip.fps).limit_denominator(10_000)
            stream = container.add_stream("libx264", rate=rate, options=dict(_X264))
            codec = stream.codec_context
            codec.width, codec.height = picture.size
            codec.pix_fmt = "yuv420p"
            codec.color_range = ColorRange.MPEG
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            # More threads only compete with the drawing, and make the file depend on the number of cores.
            codec.thread_count = 1
            if keyframe_interval is not None:
                codec.gop_size = keyframe_interval
            container.start_encoding()

        def frames() -> Iterator[tuple[av.VideoFrame, range]]:
            for shot, change in zip(shots, changes(clip, (start for start, _ in shots)), strict=True):
                picture.update(change)
                yield av.VideoFrame.from_numpy_buffer(picture.planes.copy(), "yuv420p"), range(*shot)

        def encode(shot: tuple[av.VideoFrame, range]) -> list[av.Packet]:
            frame, numbers = shot
            packets = []
            for number in numbers:
                frame.pts = number
                packets += stream.encode(frame)
            return packets

        encode_in_background(frames(), encode, container.mux, path=path, threads=1)
        with reporting_failure(path):
            container.mux(stream.encode(None))
            container.close()
    finally:
        with suppress(av.FFmpegError, OSError):
            container.close()
