"""A player in one offline page: an embedded MP4, with controls that know the training steps."""

import base64
import io
import json
import tempfile
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from PIL import Image

from gdviz.export.clip import Clip, Pixels
from gdviz.export.mp4 import write_mp4
from gdviz.export.plaintext import one_line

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
}

# A seek decodes from the keyframe before it. Closer keyframes would scrub faster and make a larger page.
_KEYFRAME_INTERVAL = 30
_CONTROLS_HEIGHT = 44


def write_html(clip: Clip, path: Path, *, loop: bool = True) -> None:
    Path(path).write_text(_page(clip, loop=loop, in_notebook=False), encoding="utf-8")


def notebook_html(clip: Clip) -> str:
    """The player in an iframe, so that it shares no styles, names or keys with the notebook or another player."""
    width, height = clip.size
    page = _page(clip, loop=True, in_notebook=True)
    title = escape(one_line(clip.title or clip.description))
    return (
        f'<div style="max-width:{max(480, min(width, 960, 640 * width // height))}px">'
        f'<div style="position:relative;padding-top:calc({height / width:.3%} + {_CONTROLS_HEIGHT}px)">'
        f'<iframe title="{title}" allowfullscreen style="position:absolute;inset:0;width:100%;height:100%;border:0" '
        f'srcdoc="{escape(page)}"></iframe></div></div>'
    )


def _page(clip: Clip, *, loop: bool, in_notebook: bool) -> str:
    labels = {name: one_line(clip.say(label)) for name, label in LABELS.items()}
    settings = {
        "fps": clip.fps,
        "steps": [one_line(step) for step in clip.steps],
        "shots": [first for first, _ in clip.shots()],
        "stops": list(clip.stops),
        "loop": loop,
        "inNotebook": in_notebook,
        "labels": {"play": labels["play"], "pause": labels["pause"]},
        "video": _video(clip),
    }
    last_frame = clip.draw(len(clip.held) - 1)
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


def _video(clip: Clip) -> str:
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "clip.mp4")
        write_mp4(clip, video, keyframe_interval=_KEYFRAME_INTERVAL)
        return base64.b64encode(video.read_bytes()).decode("ascii")


def _still(pixels: Pixels) -> str:
    """What shows on paper, without scripts, and in a browser that lacks H.264."""
    encoded = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(encoded, "WEBP", quality=85, method=2)
    return base64.b64encode(encoded.getvalue()).decode("ascii")


def _asset(name: str) -> str:
    return files("gdviz.export").joinpath(name).read_text(encoding="utf-8")
