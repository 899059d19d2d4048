"""A clip as the player's videos: one for each beat, or one for a whole clip that has none.

A beat's video ends on its resting frame. So no browser can run on into the next caption, however busy it is.
"""

import base64
from pathlib import Path
from typing import Any

from gdviz.export.clip import Clip, ClipBeat, Steps, Writer, in_step
from gdviz.export.encoding import part_file
from gdviz.export.mp4 import h264_writer
from gdviz.export.plaintext import one_line

Reel = dict[str, Any]
"""One video and its words, as player/screen.js reads them. It counts frames from its own start."""

# A seek decodes from the keyframe before it. Closer keyframes would scrub faster and make a larger page.
_KEYFRAME_INTERVAL = 30
# A course is presented more than scrubbed, and has to be small enough to send by mail.
_COURSE_KEYFRAME_INTERVAL = 75


def reel_writer(clip: Clip, reels: list[Reel], page: Path | None = None, *, in_course: bool = False) -> Writer:
    """Adds the clip's reels to the list. `page` is the file that they are for, if there is one."""
    return in_step(_record(clip, reels, page, in_course))


def _record(clip: Clip, reels: list[Reel], page: Path | None, in_course: bool) -> Steps:
    whole = ClipBeat(range(len(clip.held)), len(clip.held) - 1, "", clip.description, "")
    interval = _COURSE_KEYFRAME_INTERVAL if in_course else _KEYFRAME_INTERVAL
    with part_file(page) as video:
        for beat in clip.beats or [whole]:
            part = clip.excerpt(beat.moving)
            with h264_writer(part, video, keyframe_interval=interval, compact=in_course) as add:
                for shot in part.shots:
                    yield beat.moving[shot.start]
                    add(shot)
            reels.append(
                {
                    "isBeat": bool(clip.beats),
                    "caption": one_line(beat.caption),
                    "description": one_line(beat.description),
                    "fps": clip.fps,
                    "hold": (len(beat.frames) - len(beat.moving)) / clip.fps,
                    "steps": [one_line(step) for step in part.steps],
                    "shots": [shot.start for shot in part.shots],
                    "stops": list(part.stops),
                    "video": base64.b64encode(video.read_bytes()).decode("ascii"),
                }
            )
