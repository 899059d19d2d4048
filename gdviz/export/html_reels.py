"""A clip as the player's videos: one for each beat, or one for a whole clip that has none.

A beat's video ends on its resting frame. So no browser can run on into the next caption, however busy it is.
"""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gdviz.export.clip import AddShot, Clip, ClipBeat
from gdviz.export.mp4 import h264_writer
from gdviz.export.plaintext import one_line

Reel = dict[str, Any]
"""One video and its words, as player/screen.js reads them. It counts frames from its own start."""

# A seek decodes from the keyframe before it. Closer keyframes would scrub faster and make a larger page.
KEYFRAME_INTERVAL = 30
# A course is presented more than scrubbed, and has to be small enough to send by mail.
COURSE_KEYFRAME_INTERVAL = 75


@contextmanager
def reel_writer(clip: Clip, reels: list[Reel], keyframe_interval: int = KEYFRAME_INTERVAL) -> Iterator[AddShot]:
    """Adds the clip's reels to the list."""
    whole = ClipBeat(range(len(clip.held)), len(clip.held) - 1, "", clip.description, "")
    beats = clip.beats or [whole]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as recording:
        videos = {beat.frames.start: Path(folder, f"{beat.frames.start}.mp4") for beat in beats}
        add_to_video: AddShot

        def add(shot: range) -> None:
            nonlocal add_to_video
            for beat in beats:
                first = beat.frames.start
                if first in shot:
                    recording.close()
                    writer = h264_writer(_from(clip, first), videos[first], keyframe_interval=keyframe_interval)
                    add_to_video = recording.enter_context(writer)
                if shared := range(max(shot.start, first), min(shot.stop, beat.rest + 1)):
                    add_to_video(range(shared.start - first, shared.stop - first))

        yield add
        recording.close()
        reels += [_reel(clip, beat, videos[beat.frames.start]) for beat in beats]


def _from(clip: Clip, first: int) -> Clip:
    return replace(clip, draw=lambda frame: clip.draw(first + frame))


def _reel(clip: Clip, beat: ClipBeat, video: Path) -> Reel:
    frames = range(beat.frames.start, beat.rest + 1)
    return {
        "isBeat": bool(clip.beats),
        "caption": one_line(beat.caption),
        "description": one_line(beat.description),
        "fps": clip.fps,
        "hold": (beat.frames.stop - frames.stop) / clip.fps,
        "steps": [one_line(clip.steps[frame]) for frame in frames],
        "shots": [frame - frames.start for frame in frames if frame == frames.start or not clip.held[frame]],
        "stops": [frame - frames.start for frame in clip.stops if frame in frames],
        "video": base64.b64encode(video.read_bytes()).decode("ascii"),
    }
