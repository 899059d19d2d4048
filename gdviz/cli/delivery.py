"""From the options for the picture and the output to files."""

from pathlib import Path
from typing import Any

import click

from gdviz.base.errors import GdvizError
from gdviz.cli.labels import print_labels, read_labels
from gdviz.cli.options import ANIMATING, SAVING, given
from gdviz.cli.reports import report_written
from gdviz.cli.values import panel_settings
from gdviz.export import SaveOptions
from gdviz.scene.scene import Scene, checked_options, panel_names, save_deck, with_panel_options


class Delivery:
    def __init__(self, values: dict[str, Any], inputs: list[str | None], *, course: bool = False) -> None:
        """Make this before any training, since it finds the mistakes in these options."""
        self._outputs, self._list_labels = values["outputs"], values["list_labels"]
        if not self._outputs and not self._list_labels:
            raise click.UsageError("Say where to write, as in -o fit.gif.")
        self.scene_options, self._saving = given(values, ANIMATING), given(values, SAVING)
        if values["labels"] is not None:
            self.scene_options["labels"] = read_labels(values["labels"])
        self._panel_settings = panel_settings(values["set"])
        saving = SaveOptions(**self._saving)
        check = saving.check_course if course else saving.check
        check(self._outputs, list(filter(None, [*inputs, values["labels"]])))
        checked_options(self.scene_options)

    def write_scene(self, scene: Scene) -> None:
        (scene,) = self._with_panel_settings([scene])
        if self._list_labels:
            print_labels(scene.labels())
        if self._outputs:
            scene.save(*self._outputs, **self._saving)
        for output in self._outputs:
            report_written(Path(output).expanduser())

    def write_course(self, scenes: list[Scene]) -> None:
        scenes = self._with_panel_settings(scenes)
        if self._list_labels:
            print_labels({english: wording for scene in scenes for english, wording in scene.labels().items()})
        if self._outputs:
            save_deck(scenes, *self._outputs, **self._saving)
        for output in self._outputs:
            report_written(Path(output).expanduser())

    def _with_panel_settings(self, scenes: list[Scene]) -> list[Scene]:
        shown = dict.fromkeys(name for scene in scenes for name in panel_names(scene))
        for name in self._panel_settings:
            if name not in shown:
                raise GdvizError(f"--set names {name}, but the panels are {', '.join(shown)}. Add it with --panels.")
        return [with_panel_options(scene, self._panel_settings) for scene in scenes]
