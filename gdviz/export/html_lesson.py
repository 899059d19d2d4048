"""One scene of the player's page: its colours, its printed form, and its place in a course's contents."""

import base64
import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import count
from urllib.parse import quote

from PIL import Image

from gdviz.export.clip import Clip
from gdviz.export.html_reels import Reel
from gdviz.export.plaintext import one_line


@dataclass(frozen=True)
class Lesson:
    """All that the page needs of a clip, so that a course keeps no figure that it has finished with."""

    title: str
    background: str
    scheme: str
    still: str
    """The last frame, as a data address."""
    reels: list[Reel]


def lesson_of(clip: Clip, reels: list[Reel]) -> Lesson:
    last_frame = clip.draw_last()
    red, green, blue = (int(channel) for channel in last_frame[0, 0, :3])
    still = io.BytesIO()
    Image.fromarray(last_frame).convert("RGB").save(still, "WEBP", quality=85, method=2)
    return Lesson(
        title=one_line(clip.title) or "gdviz",
        background=f"#{red:02x}{green:02x}{blue:02x}",
        scheme="light" if 0.299 * red + 0.587 * green + 0.114 * blue > 128 else "dark",
        still=f"data:image/webp;base64,{base64.b64encode(still.getvalue()).decode('ascii')}",
        reels=reels,
    )


def handout(lessons: Sequence[Lesson]) -> str:
    """What shows on paper, without scripts, and in a browser that lacks H.264: last frames, and the beats' captions."""
    sections = []
    for lesson in lessons:
        captions = "".join(f"<li>{escape(reel['caption'])}</li>" for reel in lesson.reels if reel["caption"])
        listing = f'<ol dir="auto">{captions}</ol>' if captions else ""
        sections.append(f'<section><img alt="{escape(lesson.title)}" src="{lesson.still}">{listing}</section>')
    return "\n".join(sections)


def contents(lessons: Sequence[Lesson]) -> str:
    """One link for each reel, in order. The player takes the reels' addresses from these links."""
    entries = []
    for lesson, name in zip(lessons, _names(lessons), strict=True):
        title = escape(lesson.title)
        if not lesson.reels[0]["isBeat"]:
            entries.append(f'<a dir="auto" href="#{quote(name)}-1">{title}</a>')
            continue
        links = [
            f'<li><a href="#{quote(name)}-{number}">{escape(reel["caption"] or reel["steps"][-1])}</a></li>'
            for number, reel in enumerate(lesson.reels, start=1)
        ]
        entries.append(f'<details dir="auto"><summary>{title}</summary><ol>{"".join(links)}</ol></details>')
    return "\n".join(entries)


def _names(lessons: Sequence[Lesson]) -> list[str]:
    """From the titles, so that a link still works when other lessons are added or moved."""
    names: list[str] = []
    for lesson in lessons:
        # Letters, their marks and numbers, of any script.
        kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in lesson.title.lower())
        name = "-".join(kept.split()) or "lesson"
        if name in names:
            name = next(f"{name}-{number}" for number in count(2) if f"{name}-{number}" not in names)
        names.append(name)
    return names
