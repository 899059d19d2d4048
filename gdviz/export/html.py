"""A player in one offline page: an embedded MP4, with controls that know the training steps."""

import base64
import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from PIL import Image

from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Pixels, play
from gdviz.export.encoding import reporting_failure
from gdviz.export.mp4 import h264_writer, plays_on_windows, warn_about_windows
from gdviz.export.plaintext import one_line
from gdviz.export.png import png_bytes

LABELS = {
    "play": "Play",
    "pause": "Pause",
    "previous": "Previous step",
    "next": "Next step",
    "position": "Training step",
    "speed": "Speed",
    "loop": "Loop",
    "describe": "Description",
    "full_screen": "Full screen",
    "unplayable": "This browser cannot play the clip, so this is its last frame.",
    "untrusted": "This is the last frame. To play the clip, trust the notebook or run the cell again.",
}

# A seek decodes from the keyframe before it. Closer keyframes would scrub faster and make a larger page.
_KEYFRAME_INTERVAL = 30
_CONTROLS_HEIGHT = 44


@contextmanager
def writer(clip: Clip, path: Path, options: SaveOptions) -> Iterator[AddShot]:
    if not plays_on_windows(clip):
        warn_about_windows(path)
    with _scratch_video() as video:
        with h264_writer(clip, video, keyframe_interval=_KEYFRAME_INTERVAL) as add:
            yield add
        page = _page(clip, video, loop=options.loop, in_notebook=False)
    with reporting_failure(path):
        path.write_text(page, encoding="utf-8")


def notebook_html(clip: Clip) -> str:
    """The player in an iframe, so that it shares no styles, names or keys with the notebook or another player.

    Jupyter strips the iframe from an untrusted notebook. That uncovers the last frame and a hint, which otherwise
    only give the player its size.
    """
    with _scratch_video() as video:
        play(clip, h264_writer(clip, video, keyframe_interval=_KEYFRAME_INTERVAL))
        page = _page(clip, video, loop=True, in_notebook=True)
    width, height = clip.size
    return Template(_asset("notebook.html")).substitute(
        width=max(480, min(width, 960, 640 * width // height)),
        title=escape(one_line(clip.title or clip.description)),
        description=escape(one_line(clip.description)),
        page=escape(page),
        still=_base64(png_bytes(clip.draw_last())),
        hint=escape(one_line(clip.say(LABELS["untrusted"]))),
        controls_height=_CONTROLS_HEIGHT,
    )


@contextmanager
def _scratch_video() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "clip.mp4")


def _page(clip: Clip, video: Path, *, loop: bool, in_notebook: bool) -> str:
    labels = {name: one_line(clip.say(label)) for name, label in LABELS.items()}
    settings = {
        "fps": clip.fps,
        "steps": [one_line(step) for step in clip.steps],
        "shots": [shot.start for shot in clip.shots],
        "stops": list(clip.stops),
        "loop": loop,
        "inNotebook": in_notebook,
        "labels": {"play": labels["play"], "pause": labels["pause"]},
        "video": _base64(video.read_bytes()),
    }
    last_frame = clip.draw_last()
    red, green, blue = (int(channel) for channel in last_frame[0, 0, :3])
    return Template(_asset("player.html")).substitute(
        {name: escape(label) for name, label in labels.items()},
        # Replaced labels are in a language that we cannot name.
        language="en" if labels == LABELS else "",
        title=escape(one_line(clip.title) or "gdviz"),
        description=escape(one_line(clip.description)),
        background=f"#{red:02x}{green:02x}{blue:02x}",
        scheme="light" if 0.299 * red + 0.587 * green + 0.114 * blue > 128 else "dark",
        controls_height=_CONTROLS_HEIGHT,
        last_frame=len(clip.held) - 1,
        still=_still(last_frame),
        # Inside a script element only "<" can start trouble, whether as "</script>" or as "<!--".
        settings=json.dumps(settings, separators=(",", ":")).replace("<", "\\u003c"),
        style=_asset("player.css"),
        script=_asset("player.js"),
    )


def _still(pixels: Pixels) -> str:
    """What shows on paper, without scripts, and in a browser that lacks H.264."""
    encoded = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(encoded, "WEBP", quality=85, method=2)
    return _base64(encoded.getvalue())


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")


def _asset(name: str) -> str:
    return files("gdviz.export").joinpath(name).read_text(encoding="utf-8")
