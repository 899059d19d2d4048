"""Runs, panels, a timeline and a theme, ready to be drawn."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from gdviz.analysis.describe import divergence_text, terminal_text
from gdviz.analysis.divergence import useful_span
from gdviz.analysis.race import race_labels
from gdviz.base import hooks, jupyter, limits
from gdviz.base.arrays import Array, require
from gdviz.base.declared import spell_out
from gdviz.base.files import PathLike, expanded
from gdviz.base.messages import tell, warn
from gdviz.base.spelling import spelled
from gdviz.base.words import Words
from gdviz.run.excerpt import whole_of
from gdviz.run.file import is_run_file, load
from gdviz.run.run import Run
from gdviz.scene.arguments import AnimateOptions, DeckOptions, FileOptions
from gdviz.scene.planning import plan_for
from gdviz.scene.render import description, saving
from gdviz.scene.render.clip import clip_of
from gdviz.scene.render.figure import Plan, build
from gdviz.scene.render.frames import rgb_frames
from gdviz.scene.request import Request, checked_request

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation

_NOT_FOR_SAVING = "; give others to animate"


class _KerasHistory(Protocol):
    history: dict[str, list[Any]]


_Entry = Run | PathLike | _KerasHistory | Mapping[str, Sequence[float]]


@spell_out(AnimateOptions)
def animate(runs: _Entry | Sequence[_Entry], **options: Unpack[AnimateOptions]) -> "Scene":
    """A scene of one run, or a race of several, ready to save or show.

    `panels` takes names, or objects such as `gdviz.Contour(xlim=(0, 2))`. An option of a panel that is given here, such
    as `residuals`, reaches every panel that has it and does not set it itself.

    Args:
        runs: A run, a run file, what Keras's `fit` returns, or a list of them.

    Example:
        gdviz.animate(run, panels=["fit", "cost"], residuals=True, title="A line").save("fit.gif")
    """
    scene = scene_for(runs, checked_request(options))
    scene._arguments = (runs, options)
    return scene


def scene_for(runs: _Entry | Sequence[_Entry], request: Request) -> "Scene":
    """Make the scene, and warn of each run that diverges in it."""
    scene = Scene(runs, request)
    require_set_is_used([scene])
    for run, name in zip(scene._plan.timeline.runs, race_labels(scene.runs, Words()).whole, strict=True):
        if text := divergence_text(run, Words(), with_limit=_is_the_rates_fault(run)):
            warn(terminal_text(f"{name if len(scene.runs) > 1 and not request.diagnose else 'Training'} {text}."))
    return scene


def _is_the_rates_fault(run: Run) -> bool:
    """A stable rate is bad advice where the run's root cause is another, such as unscaled x."""
    causes = [] if useful_span(run).diverged_from is None else hooks.diagnosis(whole_of(run))
    return not causes or causes[0]["cause"] == "rate-too-high"


class Scene:
    """Runs with their panels, timing and look. Get one from `gdviz.animate` or `gdviz.lesson`.

    Args:
        runs: As for `gdviz.animate`. The attribute `runs` has them as a tuple of `Run`s.
        request: The options of `gdviz.animate`, checked.
    """

    section: str | None = None
    """Plain text. In a course, neighbouring scenes with the same section are listed under it."""
    _name: str | None = None
    """A lesson's name, which also works in a link to its page."""
    _arguments: tuple[Any, Mapping[str, Any]]
    """What `animate` was given, from which a lesson is made again with its user's options."""
    _other_texts: Sequence[str] = ()
    """What a lesson would show on other data."""

    def __init__(self, runs: _Entry | Sequence[_Entry], request: Request) -> None:
        given = list(runs) if isinstance(runs, list | tuple) else [runs]
        require(given, "There are no runs to animate.")
        limits.require_within(len(given), limits.RUNS, "runs in one scene", "Show fewer.")
        self.runs: tuple[Run, ...] = ()
        for entry in given:
            run = _as_run(entry, named=len(given) > 1)
            # Colours and positions are looked up by run, so a run that is listed twice needs a second identity.
            self.runs += (copy(run) if run in self.runs else run,)
        if not all(isinstance(entry, Run | str | os.PathLike) for entry in given):
            tell("Keras's history has the loss alone. gdviz.KerasRecorder also gives the fit and the landscape.")
        if request.diagnose:
            runs, request = hooks.diagnosed(self.runs, request)
            self.runs = tuple(runs)
        self._sources = [entry for entry in given if isinstance(entry, str | os.PathLike)]
        self._set_panels = list(request.settings)
        self._plan = plan_for(self.runs, request)

    @spell_out(FileOptions, others=_NOT_FOR_SAVING)
    def save(self, path: PathLike, *more: PathLike, **options: Unpack[FileOptions]) -> Path:
        """Write each file in the format of its suffix, and return the first one's path.

        Args:
            path: The file to write, such as "fit.gif", "fit.mp4", "fit.pptx" or "fit.png".
            more: Further files of the same scene.

        Example:
            scene.save("fit.gif", "fit.mp4", max_size="5MB")
        """
        return saving.save([self._named_plan()], [path, *more], self._sources, **options)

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
        """Every label and caption of this scene, and its wording. Edit the values and pass them as `labels=`.

        Example:
            gdviz.animate(run, labels=scene.labels() | {"step": "Schritt"})
        """
        build(self._plan)
        chosen = self._plan.options.labels or {}
        return labels_shown(self) | {text: chosen.get(text, text) for text in self._other_texts}

    @property
    def description(self) -> str:
        """The clip in a few sentences, for alt text."""
        return description.description(self._plan)

    @property
    def notes(self) -> str:
        """The captions, and each run's settings and result, for speaker notes."""
        return description.notes(self._plan)

    def _named_plan(self) -> Plan:
        require(isinstance(self.section, str | None), f"A scene's section is text or None, not {self.section!r}.")
        return replace(self._plan, name=self._name, section=self.section)

    def _repr_html_(self) -> str:
        return saving.notebook_html(self._plan)

    def __repr__(self) -> str:
        options = self._plan.options
        return f"<Scene of {len(self.runs)} run(s), {options.size[0]}x{options.size[1]}, {options.duration:g} s>"


@spell_out(DeckOptions, others=_NOT_FOR_SAVING)
def save_deck(scenes: Sequence[Scene], path: PathLike, *more: PathLike, **options: Unpack[DeckOptions]) -> Path:
    """Write the scenes one after another in each file, and return the first one's path.

    Args:
        scenes: The scenes, in order.
        path: The .pptx, .html, .pdf, .tex or .mp4 file to write.
        more: Further files of the same scenes.

    Example:
        gdviz.save_deck([gdviz.animate(run), gdviz.lesson("momentum")], "course.pptx", "course.pdf")
    """
    scenes = list(scenes) if isinstance(scenes, Iterable) else []
    require(scenes and all(isinstance(scene, Scene) for scene in scenes), "save_deck takes a list of scenes.")
    sources = [source for scene in scenes for source in scene._sources]
    return saving.save([scene._named_plan() for scene in scenes], [path, *more], sources, course=True, **options)


def labels_shown(scene: Scene) -> dict[str, str]:
    """Return the labels that the scene has shown so far, as when it was saved."""
    clip_of(scene._named_plan())
    return dict(scene._plan.say.used)


def require_set_is_used(scenes: Sequence[Scene]) -> None:
    """Raise a GdvizError if `set` names a panel that none of these scenes has."""
    shown = dict.fromkeys(panel.name for scene in scenes for panel, _ in scene._plan.cells)
    for name in (name for scene in scenes for name in scene._set_panels):
        require(
            name in shown, f"set names {name}, but the panels are {', '.join(shown)}. Add it to {spelled('panels')}."
        )


def _as_run(entry: Any, *, named: bool) -> Run:
    if isinstance(entry, Run):
        return entry
    if not isinstance(entry, str | os.PathLike):
        run = hooks.run_from_keras(entry)
        hint = "Pass its .run." if hasattr(type(entry), "run") else "Get one from gdviz.fit, a recorder or Keras's fit."
        require(run is not None, f"animate takes runs or run files, not a {type(entry).__name__}. {hint}")
        return run
    require(
        is_run_file(entry) or not expanded(entry).exists(),
        f"{entry} is not a run file. Read a log with gdviz.read_log, or train on a table with gdviz.fit, "
        "and give the result to animate.",
    )
    run = load(entry)
    return replace(run, name=Path(entry).stem) if named and not run.name and not run.settings.optimizer else run
