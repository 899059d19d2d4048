"""The work of `gdviz lesson`: listing the lessons, copying one to edit, and playing them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from gdviz.base.messages import warn
from gdviz.base.words import before_standardizing
from gdviz.base.workers import standing_by
from gdviz.cli.options import ANIMATING, SAVING, TABLE, flags, given
from gdviz.cli.reports import report_written
from gdviz.lessons.course import UNITS
from gdviz.lessons.file import LessonFile, files_named

if TYPE_CHECKING:
    from gdviz.scene.scene import Scene

_CLIPS_FOR_A_WORKER = 3


def print_lessons() -> None:
    units = ["\n".join([unit, *(f"  {file.name:16} {file.summary}" for file in files_named(unit))]) for unit in UNITS]
    click.echo("\n\n".join(units))


def make_lessons(name: str, data: str | None, values: dict[str, Any]) -> None:
    files = files_named(name)
    if any(output.lower().endswith(".py") for output in values["outputs"]):
        _copy(files, data, values)
        return
    clips = len(files) * len(values["outputs"]) if len(files) > 1 else 0
    # Started this early, the workers load while this process does, and can help to train.
    with standing_by(clips // _CLIPS_FOR_A_WORKER, ["gdviz.lessons.making"]):
        _play(files, data, values)


def _play(files: Sequence[LessonFile], data: str | None, values: dict[str, Any]) -> None:
    # These load matplotlib.
    from gdviz.cli.delivery import Delivery
    from gdviz.lessons.making import scenes_for

    delivery, table = Delivery(values, [data], course=len(files) > 1), given(values, TABLE)
    if data is None and table:
        raise click.UsageError(f"{flags(table)} is for --data TABLE. Add the table, or leave it out.")
    scenes = scenes_for(files, data, table | delivery.scene_options)
    if len(scenes) > 1:
        delivery.write_course(scenes)
    else:
        delivery.write_scene(scenes[0])
    if values["labels"] is not None and values["outputs"]:
        _warn_of_missing_labels(scenes, delivery.scene_options["labels"], values["labels"], has_table=bool(data))


def _copy(files: Sequence[LessonFile], data: str | None, values: dict[str, Any]) -> None:
    if len(files) > 1 or len(values["outputs"]) > 1:
        raise click.UsageError("A .py file is a copy of one lesson, to edit. Name one lesson, and that output alone.")
    options = {"data": data} if data else given(values, TABLE) | given(values, ANIMATING) | given(values, SAVING)
    if options:
        raise click.UsageError(f"{flags(options)} is for playing a lesson. Give it with the .py file as the name.")
    report_written(files[0].copy_to(values["outputs"][0]))


def _warn_of_missing_labels(
    scenes: Sequence["Scene"], labels: Mapping[str, str], path: str, *, has_table: bool
) -> None:
    from gdviz.scene.scene import labels_shown

    # The names in the user's own table are in their language already, and a symbol or a number has none.
    sets = [run.data for scene in scenes for run in scene.runs if run.data and has_table]
    names = [name for data in sets for name in (*data.x_names, data.y_name, *data.classes)]
    known = {*labels, *map(before_standardizing, names)}
    shown = dict.fromkeys(text for scene in scenes for text in labels_shown(scene))
    if missing := [text for text in shown if text not in known and sum(map(str.isalpha, text)) > 1]:
        lines = "".join(f"\n  {text}" for text in missing)
        warn(f"{path} has no wording for these labels, so they stay in English:{lines}")
