"""The one door from a scene to export/: describe the scene, ask what each file needs, draw that and send it."""

import io
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from gdviz import export
from gdviz.base.files import PathLike
from gdviz.base.messages import progress
from gdviz.base.pixels import Pixels
from gdviz.export import Clip, Needs, SaveOptions, Writer, format_of
from gdviz.scene.render import description, stills
from gdviz.scene.render.clip import clip_of
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter
from gdviz.scene.render.style import styled
from gdviz.stage.timeline import Position, Timeline

Paint = Callable[[Position], Pixels]


def save(plans: Sequence[Plan], paths: Sequence[PathLike], inputs: Sequence[PathLike], **given: Any) -> Path:
    """Write the scenes to each file, and return the first one's path. None is put in place until all are finished."""
    options = SaveOptions(**given)
    targets = export.check_outputs(paths, options, inputs)
    with export.drafts(targets) as drafts:
        with_pages = [path for path in drafts if format_of(path).pages]
        paged = [path for path in with_pages if options.course or _page_count(plans[0], path, options) > 1]
        if pictures := [path for path in drafts if format_of(path).still and path not in paged]:
            _write_stills(plans[0], pictures, options)
        if moving := [path for path in drafts if not format_of(path).still]:
            _write_moving(plans, moving, options)
        for path in paged:
            export.write_pages(stills.pdf_pages(plans, path.name), [clip_of(plan) for plan in plans], path)
    for target in export.embeddable(targets, options.snippet):
        alt_text = description.description(plans[0])
        export.print_snippet(str(options.snippet), target, alt_text, _page_count(plans[0], target, options))
    return targets[0]


def save_painted(plan: Plan, paint: Paint, target: Path, fps: float | None, report: Callable[[int, int], Any]) -> None:
    """Write the frames of a figure that the user may have changed. `report` gets each one's number, and the total."""
    height, width = paint(plan.timeline.positions[0]).shape[:2]
    clip = replace(clip_of(plan), size=(width, height))
    if fps is not None:
        clip = replace(clip, duration=len(clip.frames) / fps)

    def after_shot(shot: range) -> None:
        bar.update()
        for frame in shot:
            report(frame, len(clip.frames))

    with (
        export.drafts([target]) as (path,),
        export.writer_for([clip], path, SaveOptions()) as writer,
        progress(len(clip.shots), path.name, " frames") as bar,
    ):
        _send(plan, clip, {writer: writer.needs[0]}, paint, after_shot)


def notebook_html(plan: Plan) -> str:
    clip, cell = clip_of(plan), io.StringIO()
    with export.notebook_writer(clip, cell) as writer:
        _send(plan, clip, {writer: writer.needs[0]}, Painter(plan).paint)
    return cell.getvalue()


def _page_count(plan: Plan, path: Path, options: SaveOptions) -> int:
    if format_of(path).pages and options.step is None and options.strip is None:
        return len(stills.page_positions(plan))
    return 1


def _write_stills(plan: Plan, paths: Sequence[Path], options: SaveOptions) -> None:
    with styled(plan.settings):
        figure = stills.strip(plan, options.strip) if options.strip else stills.still(plan, options.step)
        for path in paths:
            kind = path.suffix.lower().removeprefix(".")
            picture = stills.vector_of(figure, kind) if format_of(path).vector else stills.pixels_of(figure)
            export.write_still(picture, path)


def _write_moving(plans: Sequence[Plan], paths: Sequence[Path], options: SaveOptions) -> None:
    """Write all the files together, so that each frame is drawn once for all those of one layout."""
    clips = [clip_of(plan) for plan in plans]

    @lru_cache(maxsize=1)
    def painter(scene: int, size: tuple[int, int], bare: bool) -> Painter:
        resized = replace(plans[scene], options=replace(plans[scene].options, size=size))
        return Painter(_bare(resized, clips[scene]) if bare else resized)

    with ExitStack() as stack:
        writers = [stack.enter_context(export.writer_for(clips, path, options)) for path in paths]
        by_layout: dict[tuple[int, tuple[int, int], bool], dict[Writer, Needs]] = defaultdict(dict)
        for scene, writer in product(range(len(plans)), writers):
            needs = writer.needs[scene]
            by_layout[scene, needs.size, needs.bare][writer] = needs
        total = sum(len(clips[scene].shots) for scene, _, _ in by_layout)
        bar = stack.enter_context(progress(total, ", ".join(path.name for path in paths), " frames"))
        for (scene, size, bare), wanted in by_layout.items():
            _send(plans[scene], clips[scene], wanted, painter(scene, size, bare).paint, lambda shot: bar.update())
    for path in paths:
        if options.max_size is not None and "max_size" in format_of(path).options:
            _shrink_gif(plans[0], clips[0], painter(0, clips[0].size, False), path, options)


def _shrink_gif(plan: Plan, clip: Clip, painter: Painter, path: Path, options: SaveOptions) -> None:
    for colors, fps, size in export.smaller_gifs(clip, path, options):
        smaller, smaller_clip, paint = plan, clip, painter.paint
        if (size, fps) != (clip.size, clip.fps):
            lowered = replace(plan.options, size=size, fps=fps)
            smaller = replace(plan, options=lowered, timeline=Timeline(plan.timeline.runs, lowered))
            smaller_clip, paint = clip_of(smaller), Painter(smaller).paint
        with export.writer_for([smaller_clip], path, replace(options, gif_colors=colors)) as writer:
            _send(smaller, smaller_clip, {writer: writer.needs[0]}, paint)


def _send(
    plan: Plan,
    clip: Clip,
    wanted: Mapping[Writer, Needs],
    paint: Paint,
    after_shot: Callable[[range], object] = lambda shot: None,
) -> None:
    """Send these writers all that they need of one clip. `paint` must draw the layout that they all ask for."""
    draw = lru_cache(maxsize=1)(lambda frame: paint(plan.timeline.positions[frame]))
    shots = {writer: set(needs.shots) for writer, needs in wanted.items()}
    with styled(plan.settings):
        for writer, needs in wanted.items():
            for beat, size, largest_type in needs.captions:
                text = plan.say.caption(plan.options.captions[beat])
                writer.send(stills.caption_pixels(plan, text, size, largest_type))
            for frame in needs.previews:
                writer.send(draw(frame))
        for shot in clip.shots:
            for writer in wanted:
                if shot in shots[writer]:
                    writer.send(draw(shot.start))
            after_shot(shot)


def _bare(plan: Plan, whole: Clip) -> Plan:
    """Return the plan for a part of a slide, which has the title and the beats' captions as text of its own."""
    title = plan.options.title if whole.keeps_title else None
    captions = () if whole.beats else plan.options.captions
    return replace(plan, options=replace(plan.options, title=title, captions=captions), part_of=whole.size)
