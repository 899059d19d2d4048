"""A player in one offline page, for one scene or a course: embedded MP4s, with controls that know steps and beats."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from gdviz.base.arrays import require
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Writer, play
from gdviz.export.encoding import reporting_failure
from gdviz.export.html_lesson import Lesson, contents, handout, lesson_of
from gdviz.export.html_reels import Reel, reel_writer
from gdviz.export.mp4 import plays_on_windows, warn_about_windows
from gdviz.export.pages import as_script, in_notebook, script_json
from gdviz.export.plaintext import one_line
from gdviz.export.png import png_bytes

LABELS = {
    "play": "Play",
    "pause": "Pause",
    "back": "Back",
    "next": "Next",
    "previous_step": "Previous step",
    "next_step": "Next step",
    "position": "Training step",
    "speed": "Speed",
    "loop": "Loop",
    "describe": "Description",
    "full_screen": "Full screen",
    "contents": "Contents",
    "course": "Gradient descent",
    "unplayable": "This browser cannot play the clip, so this is its last frame.",
    "untrusted": "This is the last frame. To play the clip, trust the notebook or run the cell again.",
}

# They are joined into one script, in this order.
_SCRIPTS = (
    "embedding",
    "lessons",
    "screen",
    "playback",
    "steps",
    "beats",
    "controls",
    "deck",
    "keys",
    "course",
    "start",
)
_STYLES = ("player", "controls", "course", "handout")
_CONTROLS_HEIGHT = 44
# Below these widths the controls take two rows. Beats bring two more buttons.
_ONE_ROW_WIDTH, _ONE_ROW_WIDTH_WITH_BEATS = 480, 640


@contextmanager
def writer(clip: Clip, path: Path, options: SaveOptions) -> Iterator[AddShot]:
    with _page_writer(path, options, is_course=False) as lesson_writer, lesson_writer(clip) as add:
        yield add


def course_writer(path: Path, options: SaveOptions) -> AbstractContextManager[Callable[[Clip], Writer]]:
    """One page with a table of contents. Yields a function that makes the writer of its next lesson."""
    return _page_writer(path, options, is_course=True)


def notebook_html(clip: Clip) -> str:
    reels: list[Reel] = []
    play(clip, reel_writer(clip, reels))
    page = _page([lesson_of(clip, reels)], _labels(clip), loop=True, for_notebook=True)
    width, height = clip.size
    one_row_width = _ONE_ROW_WIDTH_WITH_BEATS if clip.beats else _ONE_ROW_WIDTH
    return in_notebook(
        page,
        width=max(one_row_width, min(width, 960, 640 * width // height)),
        title=clip.title or clip.description,
        description=clip.description,
        still=png_bytes(clip.draw_last()),
        hint=clip.say(LABELS["untrusted"]),
        below_still=_CONTROLS_HEIGHT,
    )


@contextmanager
def _page_writer(path: Path, options: SaveOptions, *, is_course: bool) -> Iterator[Callable[[Clip], Writer]]:
    lessons: list[Lesson] = []
    labels: dict[str, str] = {}
    playable = []

    @contextmanager
    def lesson_writer(clip: Clip) -> Iterator[AddShot]:
        reels: list[Reel] = []
        with reel_writer(clip, reels, path, in_course=is_course) as add:
            yield add
        if not lessons:
            labels.update(_labels(clip))
        lessons.append(lesson_of(clip, reels))
        playable.append(plays_on_windows(clip))

    yield lesson_writer
    require(bool(lessons), "There are no scenes to put on the page. Give at least one.")
    page = _page(lessons, labels, loop=options.loop, is_course=is_course)
    with reporting_failure(path):
        path.write_text(page, encoding="utf-8")
    if not all(playable):
        warn_about_windows(path)


def _labels(clip: Clip) -> dict[str, str]:
    return {name: one_line(clip.say(label)) for name, label in LABELS.items()}


def _page(
    lessons: Sequence[Lesson],
    labels: dict[str, str],
    *,
    loop: bool,
    is_course: bool = False,
    for_notebook: bool = False,
) -> str:
    first = lessons[0]
    by_beats = is_course or first.reels[0]["isBeat"]
    settings = {
        "loop": loop,
        "byBeats": by_beats,
        "isCourse": is_course,
        "inNotebook": for_notebook,
        "labels": {"play": labels["play"], "pause": labels["pause"]},
        "lessons": [
            {"title": lesson.title, "background": lesson.background, "scheme": lesson.scheme, "reels": lesson.reels}
            for lesson in lessons
        ],
    }
    wording = labels if by_beats else labels | {"back": labels["previous_step"], "next": labels["next_step"]}
    return Template(_asset("page.html")).substitute(
        {name: escape(label) for name, label in wording.items()},
        # Replaced labels are in a language that we cannot name.
        language="en" if labels == LABELS else "",
        title=escape(labels["course"] if len(lessons) > 1 else first.title),
        background=first.background,
        scheme=first.scheme,
        controls_height=_CONTROLS_HEIGHT,
        links=contents(lessons) if is_course else "",
        handout=handout(lessons),
        settings=script_json(settings),
        style=Template("\n".join(_asset(f"{name}.css") for name in _STYLES)).substitute(
            one_row_width=_ONE_ROW_WIDTH_WITH_BEATS if by_beats else _ONE_ROW_WIDTH
        ),
        script="\n".join(as_script(_asset(f"{name}.js")) for name in _SCRIPTS),
    )


def _asset(name: str) -> str:
    return files("gdviz.export").joinpath("player", name).read_text(encoding="utf-8")
