"""VP9 video, for sites and players that lack H.264."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import imageio.v2 as imageio

from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip
from gdviz.export.encoding import check_sides, reporting_failure

_LONGEST_SIDE = 16384
_FFMPEG_OPTIONS = {
    # Constant quality, by the quickest method. The default one takes ten times as long.
    "-crf": "20",
    "-b:v": "0",
    "-deadline": "realtime",
    "-cpu-used": "8",
    "-tune-content": "screen",
    # Limited-range BT.709, both converted and tagged.
    "-vf": "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv",
}


@contextmanager
def writer(clip: Clip, path: Path, options: SaveOptions) -> Iterator[AddShot]:
    check_sides(clip.size, _LONGEST_SIDE, "WebM")
    # A plain name of our own, since imageio reads meanings into names such as "slides.zip/fit.webm".
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "clip.webm")
        with reporting_failure(path):
            video = imageio.get_writer(
                scratch,
                format="FFMPEG",
                codec="libvpx-vp9",
                quality=None,
                macro_block_size=1,
                # imageio's own `fps` is rounded to hundredths.
                ffmpeg_log_level="error",
                input_params=["-r", str(clip.exact_fps)],
                output_params=[word for pair in _FFMPEG_OPTIONS.items() for word in pair],
            )

        def add(shot: range) -> None:
            pixels = clip.draw(shot.start)
            with reporting_failure(path):
                for _ in shot:
                    video.append_data(pixels)

        try:
            yield add
            with reporting_failure(path):
                video.close()
                shutil.copyfile(scratch, path)
        finally:
            with suppress(OSError):
                video.close()
