"""Runs, panels, a timeline and a theme, ready to be drawn."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz.analysis.describe import divergence_text, race_labels, result_text, sentence, settings_of, terminal_text
from gdviz.base import limits
from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike
from gdviz.base.messages import warn
from gdviz.base.words import Words
from gdviz.export import SaveOptions, writer
from gdviz.run.file import load
from gdviz.run.run import Run
from gdviz.scene import jupyter
from gdviz.scene.drawing.fonts import font_families
from gdviz.scene.options import Options
from gdviz.scene.panels import cells_for, parse_panels
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.frames import rgb_frames
from gdviz.scene.render.saving import Exported, notebook_html, save_all, write_deck
from gdviz.scene.theme import make_theme
from gdviz.scene.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation


def animate(runs: Run | PathLike | Sequence[Run | PathLike], **options: Any) -> "Scene":
    """A scene of one run, or a race of several. Runs may be given as files. docs/reference.md lists the options."""
    scene = Scene(runs, checked_options(options))
    for run, name in zip(scene.runs, race_labels(scene.runs, Words())[0], strict=True):
        if text := divergence_text(run, Words()):
            warn(terminal_text(f"{name if len(scene.runs) > 1 else 'Training'} {text}."))
    return scene


def checked_options(given: dict[str, Any]) -> Options:
    """Everything that can be checked without a run. None stands for the default."""
    known = [field.name for field in fields(Options)]
    for name in given.keys() - known:
        raise GdvizError(f"Unknown option {name!r}. Choose from: {', '.join(known)}.")
    options = Options(**{name: value for name, value in given.items() if value is not None})
    make_theme(options.theme, options.colors, options.background, options.font)
    Words(options.labels)
    font_families(options.font, ())
    if options.panels is not None:
        parse_panels(options.panels)
    return options


class Scene:
    """Made by `gdviz.animate` or `gdviz.lesson`."""

    def __init__(self, runs: Any, options: Options) -> None:
        given = list(runs) if isinstance(runs, list | tuple) else [runs]
        require(given, "There are no runs to animate.")
        limits.require_within(len(given), limits.RUNS, "runs in one scene", "Show fewer.")
        self.runs: tuple[Run, ...] = ()
        for entry in given:
            run = _as_run(entry, named=len(given) > 1)
            # Colours and positions are looked up by run, so a run that is listed twice needs a second identity.
            self.runs += (copy(run) if run in self.runs else run,)
        self._sources = [entry for entry in given if not isinstance(entry, Run)]
        self._plan = Plan(
            cells_for(self.runs, options),
            Timeline(self.runs, options),
            options,
            make_theme(options.theme, options.colors, options.background, options.font),
            font_families(options.font, _users_text(self.runs, options)),
            Words(options.labels),
        )

    def save(self, path: PathLike, *more: PathLike, **options: Any) -> Path:
        """Write each file in the format of its suffix, and return the first. docs/reference.md lists the options."""
        chosen = _save_options(options)
        targets = chosen.check([path, *more], self._sources)
        save_all(self._exported(), targets, chosen)
        for target in chosen.embeddable(targets):
            print(writer("snippets").snippet(chosen.snippet, target, self.description))
        return targets[0]

    def frames(self) -> Iterator[Array]:
        """Every frame, holds included, as a new RGB array of shape (height, width, 3)."""
        return rgb_frames(self._plan)

    def func_animation(self) -> "FuncAnimation":
        """The same frames as a matplotlib animation, on a pyplot figure."""
        from gdviz.scene.render import animation

        return animation.func_animation(self._plan)

    def show(self) -> None:
        """Play in a window, or as the player in a notebook."""
        from gdviz.scene.render import animation

        if jupyter.is_running():
            jupyter.display(self)
        else:
            animation.show(self._plan)

    def labels(self) -> dict[str, str]:
        """Every label and caption of this scene, and its wording. Edit the values and pass them as `labels=`."""
        build(self._plan)
        for text in writer("html").LABELS.values():
            self._plan.say(text)
        _ = self.description, self.notes
        return dict(self._plan.say.used)

    @property
    def description(self) -> str:
        """The clip in a few sentences, for alt text."""
        say, options = self._plan.say, self._plan.options
        panels = dict.fromkeys(say(type(panel).__name__.lower()) for panel, _ in self._plan.cells)
        parts = [say(options.title)] if options.title else []
        parts.append(say("An animation of gradient descent, with the panels: {panels}", panels=", ".join(panels)))
        for run, name in zip(self.runs, race_labels(self.runs, say)[0], strict=True):
            story = say("From a cost of {start}: {result}", start=f"{run.cost[0]:.4g}", result=result_text(run, say))
            parts.append(f"{name}. {story}" if len(self.runs) > 1 else story)
        return " ".join(part if part.endswith(("?", ".", "!")) else f"{part}." for part in parts)

    @property
    def notes(self) -> str:
        """The captions, and each run's settings and result, for speaker notes."""
        say, options = self._plan.say, self._plan.options
        lines = [say(caption.text, **caption.values) for caption in options.captions]
        for run in self.runs:
            lines += [run.name and say(run.name), sentence(settings_of(run, say)), result_text(run, say), *run.notes]
        return "\n".join(filter(None, lines))

    def _exported(self) -> Exported:
        return Exported(self._plan, self.description, self.notes)

    def _repr_html_(self) -> str:
        return notebook_html(self._exported())

    def __repr__(self) -> str:
        options = self._plan.options
        return f"<Scene of {len(self.runs)} run(s), {options.size[0]}x{options.size[1]}, {options.duration:g} s>"


def save_deck(scenes: Sequence[Scene], path: PathLike, **options: Any) -> Path:
    """One slide for each scene, in a new .pptx or in a copy of `deck=`."""
    scenes, chosen = list(scenes), _save_options(options)
    require(scenes and all(isinstance(scene, Scene) for scene in scenes), "save_deck takes a list of scenes.")
    require(Path(path).suffix.lower() == ".pptx", f"Several scenes make a deck, so end {path} in .pptx.")
    (target,) = chosen.check([path])
    write_deck([scene._exported() for scene in scenes], target, chosen)
    return target


def _save_options(given: dict[str, Any]) -> SaveOptions:
    known = [field.name for field in fields(SaveOptions)]
    for name in given.keys() - known:
        raise GdvizError(
            f"Unknown option {name!r} for saving. Choose from: {', '.join(known)}; give others to animate."
        )
    return SaveOptions(**given)


def _as_run(entry: Any, *, named: bool) -> Run:
    if isinstance(entry, Run):
        return entry
    hint = " Pass its .run." if hasattr(type(entry), "run") else ""
    require(
        isinstance(entry, str | os.PathLike), f"animate takes runs or run files, not a {type(entry).__name__}.{hint}"
    )
    run = load(entry)
    return replace(run, name=Path(entry).stem) if named and not run.name and not run.settings.optimizer else run


def _users_text(runs: Sequence[Run], options: Options) -> list[str]:
    texts = [str(options.title or ""), *(options.labels or {}).values()]
    texts += [str(part) for caption in options.captions for part in (caption.text, *caption.values.values())]
    texts += [note.text for note in options.annotations]
    for run in runs:
        texts += [run.name, run.unit, *run.params]
        texts += [*run.data.x_names, run.data.y_name, *run.data.classes] if run.data else []
    return texts
