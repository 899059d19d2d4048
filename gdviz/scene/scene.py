"""Runs, panels, a timeline and a theme, ready to be drawn."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from gdviz.analysis.describe import (
    divergence_text,
    race_labels,
    result_text,
    run_name,
    sentence,
    settings_of,
    terminal_text,
)
from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.declared import declared, spell_out
from gdviz.base.errors import choose
from gdviz.base.files import PathLike
from gdviz.base.messages import warn
from gdviz.base.numbers import short
from gdviz.base.words import Words
from gdviz.export import SaveOptions, writer
from gdviz.run.file import load
from gdviz.run.run import Run
from gdviz.scene import jupyter
from gdviz.scene.arguments import AnimateOptions, DeckOptions, FileOptions
from gdviz.scene.drawing.fonts import font_families
from gdviz.scene.markup import plain
from gdviz.scene.notation import parse_notation
from gdviz.scene.options import Options, parse_annotations, parse_captions, parse_hidden, parse_size, parse_steps
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.builtin import PANELS, FlatPanel
from gdviz.scene.panels.cells import Cell, cells_for, changed, every_panel, parse_panels, require_able
from gdviz.scene.panels.options import PanelOptions, checked_switch
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.frames import rgb_frames
from gdviz.scene.render.saving import Exported, notebook_html, save_all, write_deck
from gdviz.scene.theme import make_theme
from gdviz.scene.timeline import Timeline
from gdviz.scene.timeline.part import part_of
from gdviz.scene.wording import Wording

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation

_NOT_FOR_SAVING = "; give others to animate"
_DECIMAL_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}


@spell_out(AnimateOptions)
def animate(runs: Run | PathLike | Sequence[Run | PathLike], **options: Unpack[AnimateOptions]) -> "Scene":
    """A scene of one run, or a race of several, ready to save or show.

    `panels` takes names, or objects such as `gdviz.Contour(xlim=(0, 2))`. An option of a panel that is given here, such
    as `residuals`, reaches every panel that has it and does not set it itself.

    Args:
        runs: A run, a run file, or a list of them.

    Example:
        gdviz.animate(run, panels=["fit", "cost"], residuals=True, title="A line").save("fit.gif")
    """
    scene = Scene(runs, checked_options(options))
    for run, name in zip(scene._plan.timeline.runs, race_labels(scene.runs, Words()).whole, strict=True):
        if text := divergence_text(run, Words()):
            warn(terminal_text(f"{name if len(scene.runs) > 1 else 'Training'} {text}."))
    return scene


def checked_options(given: Mapping[str, Any]) -> Options:
    """Everything that can be checked without a run. None stands for the default."""
    values = {name: option.default for name, (_, option) in declared(AnimateOptions).items()}
    values |= {name: value for name, value in given.items() if value is not None}
    values["for_panels"] = {name: values.pop(name) for name in declared(PanelOptions)}
    if values["panels"] is not None:
        values["panels"] = parse_panels(values["panels"])
    flat_panels = [name for name, panel in PANELS.items() if issubclass(panel, FlatPanel)]
    values["annotations"] = parse_annotations(values["annotations"] or (), flat_panels)
    values["captions"] = parse_captions(values["captions"] or ())
    values["hide"] = parse_hidden(values["hide"] or ())
    values["math"] = checked_switch("math", values["math"])
    values["decimal_mark"] = choose("decimal mark", values["decimal_mark"], _DECIMAL_MARKS)
    values["notation"] = parse_notation(values["notation"])
    values["steps"] = parse_steps(values["steps"])
    values["size"] = parse_size(values["size"])
    values["clock"] = choose("clock", values["clock"], {"steps": "steps", "examples": "examples"})
    options = Options(**values)
    make_theme(options)
    _check_math(options, options.panels or ())
    font_families(options.font, ())
    every_panel(options)
    return options


class Scene:
    """Runs with their panels, timing and look. Get one from `gdviz.animate` or `gdviz.lesson`.

    Args:
        runs: As for `gdviz.animate`. The attribute `runs` has them as a tuple of `Run`s.
        options: The options of `gdviz.animate`, checked.

    Example:
        scene = gdviz.animate(run)
        scene.save("fit.gif", "fit.pptx")
    """

    def __init__(self, runs: Run | PathLike | Sequence[Run | PathLike], options: Options) -> None:
        given = list(runs) if isinstance(runs, list | tuple) else [runs]
        require(given, "There are no runs to animate.")
        limits.require_within(len(given), limits.RUNS, "runs in one scene", "Show fewer.")
        self.runs: tuple[Run, ...] = ()
        for entry in given:
            run = _as_run(entry, named=len(given) > 1)
            # Colours and positions are looked up by run, so a run that is listed twice needs a second identity.
            self.runs += (copy(run) if run in self.runs else run,)
        self._sources = [entry for entry in given if isinstance(entry, str | os.PathLike)]
        shown, captions = part_of(self.runs, options)
        cells = cells_for(shown, options)
        options = _with_camera(replace(options, captions=captions), cells)
        options.notation.check_names(self.runs)
        self._plan = Plan(
            cells,
            Timeline(shown, options),
            options,
            make_theme(options),
            font_families(options.font, _users_text(self.runs, options, cells)),
            Wording(options),
        )

    @spell_out(FileOptions, others=_NOT_FOR_SAVING)
    def save(self, path: PathLike, *more: PathLike, **options: Unpack[FileOptions]) -> Path:
        """Write each file in the format of its suffix, and return the first one's path.

        Args:
            path: The file to write, such as "fit.gif", "fit.mp4", "fit.pptx" or "fit.png".
            more: Further files of the same scene.

        Example:
            scene.save("fit.gif", "fit.mp4", max_size="5MB")
        """
        chosen = SaveOptions(**options)
        targets = chosen.check([path, *more], self._sources)
        save_all(self._exported(), targets, chosen)
        for target in chosen.embeddable(targets):
            writer("snippets").print_snippet(chosen.snippet, target, self.description)
        return targets[0]

    def frames(self) -> Iterator[Array]:
        """Every frame, holds included, as a new RGB array of shape (height, width, 3).

        Example:
            first = next(scene.frames())
        """
        return rgb_frames(self._plan)

    def func_animation(self) -> "FuncAnimation":
        """The same frames as a matplotlib animation, on a pyplot figure.

        Example:
            page = scene.func_animation().to_jshtml()
        """
        from gdviz.scene.render import animation

        return animation.func_animation(self._plan)

    def show(self) -> None:
        """Play in a window, or as the player in a notebook.

        Example:
            gdviz.animate(run).show()
        """
        from gdviz.scene.render import animation

        if jupyter.is_running():
            jupyter.display(self)
        else:
            animation.show(self._plan)

    def labels(self) -> dict[str, str]:
        """Every label and caption of this scene, and its wording. Edit the values and pass them as `labels=`.

        Example:
            gdviz.animate(run, labels=scene.labels() | {"step": "Schritt"})
        """
        build(self._plan)
        for text in writer("html").LABELS.values():
            self._plan.say(text)
        _ = self.description, self.notes
        return dict(self._plan.say.used)

    @property
    def description(self) -> str:
        """The clip in a few sentences, for alt text."""
        say, options = self._plan.say, self._plan.options
        panels = dict.fromkeys(say(panel.name) for panel, _ in self._plan.cells)
        parts = [say.own(str(options.title))] if options.title else []
        parts.append(say("An animation of gradient descent, with the panels: {panels}", panels=", ".join(panels)))
        timeline = self._plan.timeline
        if options.steps is not None:
            ends = {"first": f"{timeline.start:.0f}", "last": f"{timeline.end:.0f}"}
            parts.append(say("It shows the part from {unit} {first} to {last}", unit=say(timeline.unit), **ends))
        for run, name in zip(timeline.runs, race_labels(self.runs, say).whole, strict=True):
            story = say(
                "From a cost of {start}: {result}",
                start=say.number(short(run.cost[0], 4)),
                result=result_text(run, say),
            )
            parts.append(f"{name}. {story}" if len(self.runs) > 1 else story)
        return plain(" ".join(part if part.endswith(("?", ".", "!")) else f"{part}." for part in parts))

    @property
    def notes(self) -> str:
        """The captions, and each run's settings and result, for speaker notes."""
        say, options = self._plan.say, self._plan.options
        lines = [say.caption(caption) for caption in options.captions]
        for run in self._plan.timeline.runs:
            lines += [run_name(run, say), sentence(settings_of(run, say)), result_text(run, say), *run.notes]
        return plain("\n".join(filter(None, lines)))

    def _exported(self) -> Exported:
        return Exported(self._plan, self.description, self.notes)

    def _repr_html_(self) -> str:
        return notebook_html(self._exported())

    def __repr__(self) -> str:
        options = self._plan.options
        return f"<Scene of {len(self.runs)} run(s), {options.size[0]}x{options.size[1]}, {options.duration:g} s>"


@spell_out(DeckOptions, others=_NOT_FOR_SAVING)
def save_deck(scenes: Sequence[Scene], path: PathLike, **options: Unpack[DeckOptions]) -> Path:
    """Write one slide for each scene, and return the deck's path.

    Args:
        scenes: The scenes, in order.
        path: The .pptx file to write.

    Example:
        gdviz.save_deck([gdviz.animate(run), gdviz.lesson("momentum")], "course.pptx")
    """
    scenes, chosen = list(scenes), SaveOptions(**options)
    require(scenes and all(isinstance(scene, Scene) for scene in scenes), "save_deck takes a list of scenes.")
    require(Path(path).suffix.lower() == ".pptx", f"Several scenes make a deck, so end {path} in .pptx.")
    (target,) = chosen.check([path])
    write_deck([scene._exported() for scene in scenes], target, chosen)
    return target


def panel_names(scene: Scene) -> list[str]:
    return list(dict.fromkeys(panel.name for panel, _ in scene._plan.cells))


def with_panel_options(scene: Scene, changes: Mapping[str, Mapping[str, Any]]) -> Scene:
    """A copy in which each named panel has these options, whether the user, a lesson or the default chose it."""
    cells = [(changed(panel, changes.get(panel.name, {})), runs) for panel, runs in scene._plan.cells]
    for panel, runs in cells:
        require_able(panel, runs)
    options = _with_camera(scene._plan.options, cells)
    _check_math(options, [panel for panel, _ in cells])
    families = font_families(options.font, _users_text(scene.runs, options, cells))
    scene = copy(scene)
    timeline = Timeline(scene._plan.timeline.runs, options)
    scene._plan = replace(scene._plan, cells=cells, options=options, timeline=timeline, families=families)
    return scene


def _with_camera(options: Options, cells: Sequence[Cell]) -> Options:
    return replace(options, camera_turns=any(panel.turns_camera for panel, _ in cells))


def _as_run(entry: Any, *, named: bool) -> Run:
    if isinstance(entry, Run):
        return entry
    hint = " Pass its .run." if hasattr(type(entry), "run") else ""
    require(
        isinstance(entry, str | os.PathLike), f"animate takes runs or run files, not a {type(entry).__name__}.{hint}"
    )
    run = load(entry)
    return replace(run, name=Path(entry).stem) if named and not run.name and not run.settings.optimizer else run


def _own_text(options: Options, panels: Iterable[Panel]) -> list[str]:
    """What the teacher wrote for this scene."""
    texts = [options.title, *(caption.text for caption in options.captions)]
    texts += [note.text for note in options.annotations]
    texts += [text for panel in panels for text in (panel.title, panel.xlabel, panel.ylabel)]
    return [str(text) for text in texts if text]


def _check_math(options: Options, panels: Iterable[Panel]) -> None:
    say = Wording(options)
    for text in _own_text(options, panels):
        say.own(text)


def _users_text(runs: Sequence[Run], options: Options, cells: Sequence[Cell]) -> list[str]:
    texts = [*_own_text(options, [panel for panel, _ in cells]), *(options.labels or {}).values()]
    texts += [str(value) for caption in options.captions for value in (caption.values or {}).values()]
    for run in runs:
        texts += [run.name, run.unit, *run.params]
        if run.data:
            texts += [*run.data.x_names, run.data.y_name, *run.data.classes]
    return texts
