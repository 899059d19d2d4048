"""One scene of the player's page: its videos, its colours, its printed form, and its place in a course's contents.

There is a video for each beat, or one for a whole clip that has none. A beat's video ends on its resting frame. So no
browser can run on into the next caption, however busy it is.
"""

import base64
import io
import unicodedata
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass
from html import escape
from itertools import count, groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image

from gdviz.base.pixels import Pixels
from gdviz.export.clip import Clip
from gdviz.export.encoding import part_file
from gdviz.export.mp4 import h264_encoder
from gdviz.export.plaintext import one_line

Reel = dict[str, Any]
"""One video and its words, as player/lessons.js reads them. It counts frames from its own start."""

# A seek decodes from the keyframe before it. Closer keyframes would scrub faster and make a larger page.
_KEYFRAME_INTERVAL = 30
# A course is presented more than scrubbed, and has to be small enough to send by mail.
_COURSE_KEYFRAME_INTERVAL = 75


@dataclass(frozen=True)
class Chapter:
    """All that the page holds of one clip."""

    clip: Clip
    title: str
    background: str
    scheme: str
    covered_rows: int
    """The rows of pixels at the picture's foot that a caption in real text may cover."""
    still: str
    """The last frame, as a data address."""
    reels: list[Reel]


def receive_chapter(
    clip: Clip, page: Path | None, *, in_course: bool
) -> Generator[None, Pixels, tuple[Chapter, Pixels]]:
    """Take each shot of the clip, and return its chapter and its last picture. `page` is its file, if there is one."""
    interval = _COURSE_KEYFRAME_INTERVAL if in_course else _KEYFRAME_INTERVAL
    reels = []
    with part_file(page) as video:
        for beat in clip.beats or [clip.as_one_beat()]:
            part = clip.excerpt(beat.moving)
            with h264_encoder(part.size, part.exact_fps, video, keyframe_interval=interval, compact=in_course) as add:
                for shot in part.shots:
                    pixels = yield
                    add(shot, pixels)
            reels.append(
                {
                    "isBeat": bool(clip.beats),
                    "caption": one_line(beat.caption),
                    "captions": [[first, one_line(text)] for first, text in part.captions.items()],
                    "description": one_line(beat.description),
                    "fps": clip.fps,
                    "hold": (len(beat.frames) - len(beat.moving)) / clip.fps,
                    "steps": [one_line(step) for step in part.steps],
                    "shots": [shot.start for shot in part.shots],
                    "stops": [asdict(stop) | {"state": one_line(stop.state)} for stop in part.stops],
                    "video": base64.b64encode(video.read_bytes()).decode("ascii"),
                }
            )
    return _chapter_of(clip, reels, pixels), pixels


def _chapter_of(clip: Clip, reels: list[Reel], last_frame: Pixels) -> Chapter:
    red, green, blue = (int(channel) for channel in last_frame[0, 0, :3])
    still = io.BytesIO()
    Image.fromarray(last_frame).convert("RGB").save(still, "WEBP", quality=85, method=2)
    return Chapter(
        clip=clip,
        title=one_line(clip.title) or "gdviz",
        background=f"#{red:02x}{green:02x}{blue:02x}",
        scheme="light" if 0.299 * red + 0.587 * green + 0.114 * blue > 128 else "dark",
        covered_rows=_caption_rows(last_frame) if any(clip.captions.values()) and not clip.keeps_captions else 0,
        still=f"data:image/webp;base64,{base64.b64encode(still.getvalue()).decode('ascii')}",
        reels=reels,
    )


def _caption_rows(frame: Pixels) -> int:
    """Return the height of the frame's lowest band of ink, with the margin under it and one blank row over it."""
    has_ink = (frame != frame[0, 0]).any(axis=(1, 2))[::-1]
    margin = int(has_ink.argmax())
    return margin + int(has_ink[margin:].argmin()) + 1


def handout(chapters: Sequence[Chapter]) -> str:
    """Return the last frames and the captions, which show on paper, without scripts and without H.264."""
    sections = []
    for chapter in chapters:
        captions = "".join(f"<li>{escape(reel['caption'])}</li>" for reel in chapter.reels if reel["caption"])
        listing = f'<ol dir="auto">{captions}</ol>' if captions else ""
        sections.append(f'<section><img alt="{escape(chapter.title)}" src="{chapter.still}">{listing}</section>')
    return "\n".join(sections)


def contents(chapters: Sequence[Chapter]) -> str:
    """Return a link for each chapter, under its section, and one for each beat. contents.js gives the beats' text."""
    groups = []
    for section, members in groupby(zip(chapters, addresses(chapters), strict=True), lambda pair: pair[0].clip.section):
        entries = [f'<h2 dir="auto">{escape(one_line(section))}</h2>'] if section else []
        for chapter, name in members:
            links = [f'<li><a href="#{quote(name)}-{beat + 1}"></a></li>' for beat in range(len(chapter.clip.beats))]
            title = f'<a href="#{quote(name)}-1">{escape(chapter.title)}</a>'
            entries.append(f'<div class="lesson" dir="auto">{title}<ol hidden>{"".join(links)}</ol></div>')
        groups.append(f"<section>{''.join(entries)}</section>")
    return "\n".join(groups)


def addresses(chapters: Sequence[Chapter]) -> list[str]:
    """Make the names in links from the titles, so that a link still works when other scenes are added or moved."""
    names: list[str] = []
    for chapter in chapters:
        # Letters, their marks and numbers, of any script.
        kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in chapter.title.lower())
        name = "-".join(kept.split()) or "lesson"
        if name in names:
            name = next(f"{name}-{number}" for number in count(2) if f"{name}-{number}" not in names)
        names.append(name)
    return names
