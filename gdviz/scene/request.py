"""What the user asks of a scene. Each option is checked here once, as far as it can be without a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gdviz.base.arrays import require
from gdviz.base.declared import checked, declared, require_known
from gdviz.base.errors import GdvizError, choose
from gdviz.drawing.text.fonts import font_families
from gdviz.panels.examples import Examples
from gdviz.panels.shared.options import PanelOptions, checked_switch
from gdviz.panels.table import PANELS
from gdviz.panels.weights import Weights
from gdviz.scene.arguments import AnimateOptions
from gdviz.scene.beats import Beat, annotations_of, hidden_by, parse_beats, parse_pause, shown_by, zooms_of
from gdviz.scene.parsing import parse_annotations, parse_captions, parse_hidden, parse_size, parse_steps
from gdviz.stage.look import parsed_look
from gdviz.stage.options import Annotation, Options
from gdviz.stage.panel import Layout, Panel, changed, is_flat, options_of
from gdviz.stage.theme import make_theme
from gdviz.stage.wording import Wording

_USUAL_SECONDS = 6
_DUCK_TYPED = ("draw", "why_not", "shares", "keys", "band")
"""The methods of the contract that are taken from an object which is no `Panel`."""


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    """The options that panels see, and those that only go into making the plan."""

    panels: Sequence[Panel] | None
    for_panels: Mapping[str, Any]
    """The scene's values for the options that panels leave open."""
    settings: Mapping[str, Mapping[str, Any]]
    """From `set`: by a panel's name, the values that win over its own."""
    beats: Sequence[Beat]
    diagnose: bool
    fixed_duration: bool
    """False if the beats, where there are any, are to take the time that they need."""

    def completed(self, panel: Panel) -> Panel:
        """Return the panel with the scene's value for each option that it leaves open."""
        left_open = [name for name, value in options_of(panel).items() if value is None]
        return changed(panel, {name: value for name, value in self.for_panels.items() if name in left_open})

    def with_settings(self, panel: Panel) -> Panel:
        return changed(panel, self.settings.get(panel.name, {}))

    def mentions(self, panel: str) -> bool:
        """True if a setting, an annotation or a beat names this panel."""
        in_beats = [each for beat in self.beats for each in (*shown_by(beat), *hidden_by(beat), *zooms_of(beat))]
        names = [*self.settings, *(note.panel for note in self._all_annotations()), *in_beats]
        return any(str(getattr(name, "name", name)).strip().lower() == panel for name in names)

    def own_text(self) -> list[str]:
        """Return all that the teacher wrote for this scene."""
        texts = [self.title, *(caption.text for caption in self.captions), *(beat.caption for beat in self.beats)]
        texts += [note.text for note in self._all_annotations()]
        for options in [*map(options_of, self.panels or ()), *self.settings.values()]:
            texts += [options.get(name) for name in ("title", "xlabel", "ylabel")]
        return [str(text) for text in texts if text]

    def _all_annotations(self) -> list[Annotation]:
        return [*self.annotations, *(note for beat in self.beats for note in annotations_of(beat))]


def checked_request(given: Mapping[str, Any]) -> Request:
    """Check the options of `animate`. None stands for the default."""
    values = {name: option.default for name, (_, option) in declared(AnimateOptions).items()}
    values |= {name: value for name, value in given.items() if value is not None}
    values["for_panels"] = checked({name: values.pop(name) for name in declared(PanelOptions)}, PanelOptions)
    if values["panels"] is not None:
        values["panels"] = _parse_panels(values["panels"])
    possible = [*(kind() for kind in PANELS.values()), *(values["panels"] or ())]
    known = {panel.name.lower(): panel for panel in possible}
    values["settings"] = _parse_settings(values.pop("set") or {}, known)
    if values["panels"] is not None:
        values["panels"] = _with_one_image(values["panels"], values["settings"])
    flat_panels = [panel.name for panel in known.values() if is_flat(panel)]
    values["annotations"] = parse_annotations(values["annotations"] or (), flat_panels)
    values["captions"] = parse_captions(values["captions"] or ())
    values["hide"] = parse_hidden(values["hide"] or ())
    values["math"] = checked_switch("math", values["math"])
    values["diagnose"] = checked_switch("diagnose", values["diagnose"])
    values |= parsed_look(values)
    values["steps"] = parse_steps(values["steps"])
    values["beats"], values["pause"] = parse_beats(values["beats"]), parse_pause(values["pause"])
    require(not (values["beats"] and values["captions"]), "Beats have their own captions, so give beats or captions.")
    require(not (values["beats"] and values["pause"]), "This scene's beats set its pauses. pause can only be none.")
    named = {str(name).strip().lower() for beat in values["beats"] for name in (*shown_by(beat), *hidden_by(beat))}
    if "residuals" in named and not values["for_panels"]["residuals"]:
        # A beat that names the residuals also turns them on.
        values["for_panels"]["residuals"] = "bars"
    values["fixed_duration"] = values["duration"] is not None
    values["duration"] = _USUAL_SECONDS if values["duration"] is None else values["duration"]
    values["size"] = parse_size(values["size"])
    values["clock"] = choose("clock", values["clock"], {"steps": "steps", "examples": "examples"})
    request = Request(**values)
    # Each of these raises for a mistake, which the command line should hear of before it trains.
    make_theme(request)
    font_families(request.font, ())
    for text in request.own_text():
        Wording(request).own(text)
    return request


def _parse_panels(panels: Any) -> list[Panel]:
    if isinstance(panels, str):
        panels = panels.split(",")
    elif not isinstance(panels, Sequence):
        panels = [panels]
    require(len(panels), f"Give at least one panel: {', '.join(PANELS)}.")
    return [_as_panel(entry) for entry in panels]


def _with_one_image(panels: list[Panel], settings: Mapping[str, Mapping[str, Any]]) -> list[Panel]:
    """The shape of a flat row is a fact about the data. Given to one panel, it serves those that have no options."""
    options = [*settings.values(), *(options_of(panel) for panel in panels if isinstance(panel, Examples | Weights))]
    shape = next(({"image": each["image"]} for each in options if each.get("image")), {})
    plain = [panel for panel in (Examples(), Weights()) if panel.name not in settings]
    return [changed(panel, shape) if panel in plain else panel for panel in panels]


def _as_panel(entry: Any) -> Panel:
    if isinstance(entry, str):
        return choose("panel", entry, PANELS)()
    if isinstance(entry, type):
        raise GdvizError(f"{entry.__name__} is a class. Give a panel of it, as in {entry.__name__}().")
    draw = getattr(entry, "draw", None)
    has_draw = callable(draw) and getattr(draw, "__func__", None) is not Panel.draw
    require(has_draw, f"A panel is a name, or an object with draw(ax, runs, stage), not {entry!r}.")
    if isinstance(entry, Panel):
        return entry
    # The object's own methods, which stay bound to it, take the place of the defaults.
    panel = Panel()
    vars(panel).update({name: getattr(entry, name) for name in _DUCK_TYPED if hasattr(entry, name)})
    panel.name = type(entry).__name__.lower()
    panel.layout = Layout(weight=getattr(entry, "weight", 1.0))
    return panel


def _parse_settings(given: Any, known: Mapping[str, Panel]) -> dict[str, dict[str, Any]]:
    """From {"contour.xlim": (0, 2)} to {"contour": {"xlim": (0, 2)}}."""
    is_well_formed = isinstance(given, Mapping) and all("." in str(target) for target in given)
    require(is_well_formed, f'Give set as in {{"contour.xlim": (0, 2)}}, not {given!r}.')
    settings: dict[str, dict[str, Any]] = {}
    for target, value in given.items():
        name, _, option = str(target).rpartition(".")
        panel = choose("panel", name, known)
        require_known([option], options_of(panel), f"the {panel.name} panel")
        settings.setdefault(panel.name, {})[option] = value
    for name, changes in settings.items():
        changed(known[name.lower()], changes)  # A wrong value raises.
    return settings
