"""The drawing that a save needs, as tasks that are independent. A course's tasks are shared among the cores."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from matplotlib import font_manager

from gdviz.base.messages import progress
from gdviz.base.pixels import Pixels
from gdviz.base.workers import Advance, Job, shared_out, standing_by
from gdviz.export import Clip, Needs, OpenPart, Part
from gdviz.scene.render import stills
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter
from gdviz.scene.render.style import styled
from gdviz.stage.timeline import Position

Paint = Callable[[Position], Pixels]

_FRAMES_IN_A_PAGE = 20
"""A PDF's page takes about as long to draw as this many frames."""
_FRAMES_FOR_A_WORKER = 500
"""A worker takes about as long to start as half this many frames take to draw."""


@dataclass(eq=False)
class Shoot:
    """One scene's frames in one layout, for each file that shows them. It returns the results of those parts."""

    plan: Plan
    clip: Clip
    parts: list[Part] = field(default_factory=list)

    @property
    def frames(self) -> int:
        return len(self.clip.shots)

    def draw(self, advance: Advance) -> list[Any]:
        painter = Painter(_laid_out(self.plan, self.clip, self.parts[0].needs))
        return send(self.plan, self.clip, self.parts, painter.paint, lambda shot: advance(1))


@dataclass(eq=False)
class Pages:
    """One scene's PDF."""

    plan: Plan

    @property
    def frames(self) -> int:
        return _FRAMES_IN_A_PAGE * len(stills.page_positions(self.plan))

    def draw(self, advance: Advance) -> bytes:
        return stills.pdf_pages(self.plan, lambda: advance(_FRAMES_IN_A_PAGE))


Task = Shoot | Pages


@contextmanager
def drawing(tasks: Sequence[Task], name: str, *, is_a_course: bool) -> Iterator[Callable[[Task], Any]]:
    """Yield a function that returns a task's result, and show the progress under `name`."""
    total = sum(task.frames for task in tasks)
    workers = min(total // _FRAMES_FOR_A_WORKER, len(tasks) - 1) if is_a_course else 0
    jobs = [Job(partial(_draw, task, font_manager.fontManager.ttflist, is_a_course), task.frames) for task in tasks]
    with (
        standing_by(workers, [__name__]),
        progress(total, name, " frames") as bar,
        shared_out(jobs, bar.update) as outcome_of,
    ):

        def result_of(task: Task) -> Any:
            result, labels = outcome_of(jobs[tasks.index(task)])
            task.plan.say.used.update(labels)
            return result

        yield result_of


def _draw(
    task: Task, fonts: list[font_manager.FontEntry], frees_memory: bool, advance: Advance
) -> tuple[Any, dict[str, str]]:
    """Return the task's result and the labels that it showed, which a worker notes in its own copy of the plan."""
    # A worker would not know of the fonts that were added since matplotlib made its list.
    font_manager.fontManager.ttflist = fonts
    result = task.draw(advance)
    if frees_memory:
        gc.collect(generation=1)  # A figure is a cycle of references, and holds several whole pictures.
    return result, task.plan.say.used


def send(
    plan: Plan, clip: Clip, parts: Sequence[Part], paint: Paint, after_shot: Callable[[range], object]
) -> list[Any]:
    """Send these parts all that they need, and return their results. `paint` must draw the layout that they ask for."""
    draw = lru_cache(maxsize=1)(lambda frame: paint(plan.timeline.positions[frame]))
    with ExitStack() as stack, styled(plan.settings):
        shots = {stack.enter_context(OpenPart(part)): set(part.needs.shots) for part in parts}
        for part in shots:
            for beat, size, largest_type in part.needs.captions:
                text = plan.say.caption(plan.options.captions[beat])
                part.send(stills.caption_pixels(plan, text, size, largest_type))
            for frame in part.needs.previews:
                part.send(draw(frame))
        for shot in clip.shots:
            for part, needed in shots.items():
                if shot in needed:
                    part.send(draw(shot.start))
            after_shot(shot)
    return [part.result for part in shots]


def _laid_out(plan: Plan, whole: Clip, needs: Needs) -> Plan:
    """Return the plan for a file's frames. A slide has the title and the beats' captions as text of its own."""
    options = replace(plan.options, size=needs.size)
    if not needs.bare:
        return replace(plan, options=options)
    title = options.title if whole.keeps_title else None
    captions = () if whole.beats else options.captions
    return replace(plan, options=replace(options, title=title, captions=captions), part_of=whole.size)
