"""VP9 video, for sites and players that lack H.264."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import imageio.v2 as imageio

from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError
from gdviz.export.clip import Clip
from gdviz.export.encoding import check_sides, reporting_failure
from gdviz.export.writer import Needs, Part, Receiver, SaveOptions, Writer

_LONGEST_SIDE = 16384
_SEGMENT = re.compile(rb"\x18\x53\x80\x67\x01(.{7})", re.DOTALL)
"""The start of the element that holds all the rest of a file: its ID, and its length in seven bytes."""
_HEADER_BYTES = 100
_FFMPEG_OPTIONS = {
    # Constant quality, by the quickest method. The default one takes ten times as long.
    "-crf": "20",
    "-b:v": "0",
    "-deadline": "realtime",
    "-cpu-used": "8",
    "-tune-content": "screen",
    # Limited-range BT.709, both converted and tagged, with the pixels' own sRGB curve.
    "-vf": "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv",
}


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    (clip,) = clips
    check_sides(clip.size, _LONGEST_SIDE, "WebM")
    return Writer([Part(Needs(clip.size, clip.shots), partial(_receive, clip, path))])


def _receive(clip: Clip, path: Path) -> Receiver:
    # A plain name of our own, since imageio reads meanings into names such as "slides.zip/fit.webm".
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "clip.webm")
        stopped = f"Cannot write {path.name}: FFmpeg stopped early. Is there room in {scratch.parent.parent}?"
        with reporting_failure(path):
            video = imageio.get_writer(
                scratch,
                format="FFMPEG",
                codec="libvpx-vp9",
                quality=None,
                macro_block_size=1,
                ffmpeg_log_level="quiet",
                # imageio's own `fps` is rounded to hundredths.
                input_params=["-r", str(clip.exact_fps)],
                output_params=[word for pair in _FFMPEG_OPTIONS.items() for word in pair],
            )
        try:
            for shot in clip.shots:
                pixels = yield
                try:
                    for _ in shot:
                        video.append_data(pixels)
                except OSError as error:
                    raise GdvizError(stopped) from error
            with reporting_failure(path):
                video.close()
            require(_is_whole(scratch), stopped)
            with reporting_failure(path):
                shutil.copyfile(scratch, path)
        finally:
            with suppress(OSError):
                video.close()


def _is_whole(video: Path) -> bool:
    """True if the header has the file's length, which FFmpeg writes last. imageio does not say whether it failed."""
    with video.open("rb") as file:
        segment = _SEGMENT.search(file.read(_HEADER_BYTES))
    return segment is not None and segment.end() + int.from_bytes(segment[1]) == video.stat().st_size
