"""From lessons' files, and the user's table if there is one, to scenes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from gdviz.base.arrays import require
from gdviz.base.declared import declared
from gdviz.base.errors import GdvizError
from gdviz.base.messages import quietly, tell, warn
from gdviz.base.workers import Advance, Job, shared_out
from gdviz.lessons.adapting import with_options
from gdviz.lessons.course import LESSONS
from gdviz.lessons.datasets import DATASETS
from gdviz.lessons.file import LessonFile
from gdviz.lessons.points import Points, sample
from gdviz.lessons.tables import Table, Takes
from gdviz.read.arguments import ReadingOptions
from gdviz.scene.scene import Scene, require_set_is_used


def scenes_for(files: Sequence[LessonFile], data: Any, options: Mapping[str, Any]) -> list[Scene]:
    """Return a scene for each lesson: on the user's data where it can take that, and otherwise on its own."""
    reading = {"x": None, "y": None}
    reading |= {name: value for name, value in options.items() if name in (*reading, *declared(ReadingOptions))}
    drawing = {name: value for name, value in options.items() if name not in reading}
    if data is None:
        lessons = _on_their_own_data(files)
    else:
        lessons = _on_a_table(files, Table(data, reading, [kind for file in files for kind in _kinds(file)]))
    scenes = [with_options(lesson, drawing) for lesson in lessons]
    require_set_is_used(scenes)
    has_sections = len({file.unit for file in files}) > 1
    for scene, file in zip(scenes, files, strict=True):
        scene._name, scene._other_texts = file.path.stem.replace("_", "-").lower(), file.texts()
        scene.section = file.unit.capitalize() if has_sections and file.unit else None
    return scenes


def _on_a_table(files: Sequence[LessonFile], table: Table) -> list[Scene]:
    scenes, takers, refusals = {}, defaultdict(list), defaultdict(list)
    for file in files:
        try:
            points, kind = table.points_for(_kinds(file))
            some = sample(points, kind.rows)
            scenes[file] = _scene(file, some)
        except GdvizError as refusal:
            refusals[str(refusal)].append(file)
            continue
        share = f" (a fixed sample: {len(some.y):,} of {len(points.y):,} rows)" if some is not points else ""
        takers[f"{points.y_name} from {', '.join(points.x_names) or 'images'}"].append(file.name + share)
    reasons = [(", ".join(file.name for file in refused), reason) for reason, refused in refusals.items()]
    require(scenes, " ".join(f"Cannot play {names} on this data. {reason}" for names, reason in reasons))
    # A mistake in a lesson's own file raises here, before the summary blames the data for it.
    all_scenes = [scenes.get(file) or _on_its_own_data(file) for file in files]
    summary = [f"Your data, {columns}: {', '.join(names)}." for columns, names in takers.items()]
    if reasons:
        warn(
            "\n".join([*summary, "These lessons use their own data:", *(f"  {names}: {why}" for names, why in reasons)])
        )
    elif len(files) > 1 or share:
        tell("\n".join(summary))
    return all_scenes


def _on_their_own_data(files: Sequence[LessonFile]) -> list[Scene]:
    """Built-in lessons may train in workers. A teacher's file is run here, and only once."""
    jobs = {file: Job(partial(_training, file)) for file in files if file.name in LESSONS}
    with shared_out(list(jobs.values())) as result_of:
        return [result_of(jobs[file]) if file in jobs else _on_its_own_data(file) for file in files]


def _training(file: LessonFile, _: Advance) -> Scene:
    return _on_its_own_data(file)


def _on_its_own_data(file: LessonFile) -> Scene:
    name, kinds = file.names.get("DATA"), _kinds(file)
    if name is None:
        return _scene(file, None)
    source: Any = file.path.parent / str(name)
    columns: dict[str, Any] = {"x": None, "y": None}
    if is_built_in := str(name) in DATASETS:
        own = DATASETS[name]()
        source, columns = (own.x, own.y), {"x": own.x_names or None, "y": own.y_name}
    else:
        require(source.is_file(), f"{file.name}: DATA must be a table beside it, or one of {', '.join(DATASETS)}.")
    try:
        points, kind = Table(source, columns, kinds).points_for(kinds)
    except GdvizError as refusal:
        raise GdvizError(f"Cannot play {file.name} on {name}. {refusal}") from refusal
    return _scene(file, replace(sample(points, kind.rows), is_built_in=is_built_in))


def _kinds(file: LessonFile) -> list[Takes]:
    takes = file.names.get("TAKES", {})
    try:
        return msgspec.convert(takes if isinstance(takes, list | tuple) else [takes], list[Takes])
    except msgspec.ValidationError as error:
        example = '{"y": "classes", "columns": 2, "rows": 100}'
        raise GdvizError(f"{file.name}: give TAKES as in {example}. {error}") from error


def _scene(file: LessonFile, points: Points | None) -> Scene:
    make = file.names["lesson"]
    # A lesson's trial runs are not news, and its captions report the real ones, even one that diverges.
    with quietly(warnings_too=True), file.blamed():
        scene = make(points)
    require(isinstance(scene, Scene), f"{file.name}: lesson(data) must return what gdviz.animate returns.")
    return scene
