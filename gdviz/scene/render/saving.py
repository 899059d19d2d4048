"""The one door from a scene to export/: describe the scene, ask what each file needs, draw that and send it."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gdviz import export
from gdviz.base.files import PathLike
from gdviz.base.messages import progress
from gdviz.export import Clip, SaveOptions, Writer, format_of
from gdviz.scene.render import description, stills
from gdviz.scene.render.clip import clip_of
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter
from gdviz.scene.render.style import styled
from gdviz.scene.render.tasks import Pages, Paint, Shoot, Task, drawing, send
from gdviz.stage.timeline import Timeline


def save(plans: Sequence[Plan], paths: Sequence[PathLike], inputs: Sequence[PathLike], **given: Any) -> Path:
    """Write the scenes to each file, and return the first one's path. None is put in place until all are finished."""
    options = SaveOptions(**given)
    targets = export.check_outputs(paths, options, inputs)
    with export.drafts(targets) as drafts:
        with_pages = [path for path in drafts if format_of(path).pages]
        paged = [path for path in with_pages if options.course or _page_count(plans[0], path, options) > 1]
        if pictures := [path for path in drafts if format_of(path).still and path not in paged]:
            _write_stills(plans[0], pictures, options)
        moving = [path for path in drafts if not format_of(path).still]
        if moving or paged:
            _write_clips(plans, moving, paged, options)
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

    with export.drafts([target]) as (path,), progress(len(clip.shots), path.name, " frames") as bar:
        _write_one(plan, clip, export.writer_for([clip], path, SaveOptions()), paint, after_shot)


def notebook_html(plan: Plan) -> str:
    clip, cell = clip_of(plan), io.StringIO()
    _write_one(plan, clip, export.notebook_writer(clip, cell), Painter(plan).paint)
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


def _write_clips(plans: Sequence[Plan], moving: Sequence[Path], paged: Sequence[Path], options: SaveOptions) -> None:
    """Write all the files together, so that each frame is drawn once for all those of one layout."""
    clips = [clip_of(plan) for plan in plans]
    writers = [export.writer_for(clips, path, options) for path in moving]
    shoots: dict[tuple[int, tuple[int, int], bool], Shoot] = {}
    places: list[list[tuple[Task, int]]] = []
    for writer in writers:
        places.append([])
        for scene, part in enumerate(writer.parts):
            key = scene, part.needs.size, part.needs.bare
            shoot = shoots.setdefault(key, Shoot(plans[scene], clips[scene]))
            places[-1].append((shoot, len(shoot.parts)))
            shoot.parts.append(part)
    pages = [Pages(plan) for plan in plans if paged]
    name = ", ".join(path.name for path in [*moving, *paged])
    with drawing([*shoots.values(), *pages], name, is_a_course=len(plans) > 1) as result_of:
        for writer, own in zip(writers, places, strict=True):
            writer.join(result_of(shoot)[place] for shoot, place in own)
        for path in paged:
            export.write_pages(map(result_of, pages), clips, path)
    for path in moving:
        if options.max_size is not None and "max_size" in format_of(path).options:
            _shrink_gif(plans[0], clips[0], path, options)


def _shrink_gif(plan: Plan, clip: Clip, path: Path, options: SaveOptions) -> None:
    for colors, fps, size in export.smaller_gifs(clip, path, options):
        smaller = plan
        if (size, fps) != (clip.size, clip.fps):
            lowered = replace(plan.options, size=size, fps=fps)
            smaller = replace(plan, options=lowered, timeline=Timeline(plan.timeline.runs, lowered))
        smaller_clip = clip_of(smaller)
        writer = export.writer_for([smaller_clip], path, replace(options, gif_colors=colors))
        _write_one(smaller, smaller_clip, writer, Painter(smaller).paint)


def _write_one(
    plan: Plan, clip: Clip, writer: Writer, paint: Paint, after_shot: Callable[[range], object] = lambda shot: None
) -> None:
    writer.join(send(plan, clip, writer.parts, paint, after_shot))
