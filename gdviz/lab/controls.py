"""Which controls a page offers, and which answers it hides."""

import re
from collections.abc import Iterable
from typing import Any

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.lab.arguments import ANSWERS, CONTROLS
from gdviz.lab.opening import Opening
from gdviz.lab.views import SurfaceView
from gdviz.maths.optimizers import OPTIMIZERS

_OTHER_NAMES = {"rate": "lr", "init": "start", "batch": "batch_size", "steps": "epochs", "standardize": "scale"}
_OTHER_NAMES |= {"units": "layers", "l1": "penalty", "l2": "penalty"}
_FOR_DATA = ("batch_size", "scale", "layers", "activation", "degree", "loss", "penalty", "test", "points", "table")


def parse_controls(controls: Any) -> list[str] | None:
    return None if controls is None else _names_in(controls, "controls", "control", CONTROLS)


def parse_hidden(hide: Any) -> list[str]:
    return [] if hide is None else _names_in(hide, "hide", "answer", ANSWERS)


def _names_in(given: Any, option: str, kind: str, known: tuple[str, ...]) -> list[str]:
    require(isinstance(given, Iterable), f"{option} takes names, as in {list(known[:2])}, not {given!r}.")
    typed = given.split(",") if isinstance(given, str) else given
    names = [re.sub("[ -]", "_", str(name).strip().lower()) for name in typed]
    choices = {name: name for name in known}
    return [choose(kind, _OTHER_NAMES.get(name, name), choices) for name in names if name not in ("", "none")]


def offered(wanted: list[str] | None, opening: Opening, views: list[SurfaceView]) -> list[str]:
    """By default, all. The page itself hides those that do not suit its table, since that can be replaced."""
    if wanted is None:
        return [name for name in CONTROLS if opening.run.data is not None or name not in _FOR_DATA]
    reasons = _reasons_against(opening, views)
    if "layers" not in wanted and not opening.hidden:
        reasons["activation"] = "the model has no hidden layer"
    if "layers" not in wanted and opening.hidden:
        reasons["degree"] = "a network takes x as it is"
    if "optimizer" not in wanted and with_momentum(opening.optimizer) is None:
        reasons["momentum"] = f"{opening.optimizer} has none"
    for name in wanted:
        require(name not in reasons, f"This page can have no control for {name}: {reasons.get(name)}. Leave it out.")
    return wanted


def _reasons_against(opening: Opening, views: list[SurfaceView]) -> dict[str, str]:
    if opening.run.data is None:
        return dict.fromkeys(_FOR_DATA, "a function has no data")
    data, model, reasons = opening.data, opening.plain_model, {}
    if len(views) == 1:
        reasons["scale"] = "standardizing x would give the model an intercept"
    if data.features > 2:
        reasons["degree"] = "powers take one or two x columns"
    if model.spec not in ("linear", "logistic", "softmax"):
        reasons |= dict.fromkeys(("layers", "activation", "degree"), f"{model.spec} cannot be extended")
    if data.classes:
        reasons["loss"] = "classes have only the logistic loss"
    if data.features > (2 if data.classes else 1):
        reasons["points"] = "these points have no flat picture"
    return reasons


def with_momentum(optimizer: str) -> str | None:
    """Return what the momentum slider makes of an optimizer, or None. As in `fit`, plain descent becomes Momentum."""
    name = "momentum" if optimizer == "sgd" else optimizer
    return name if "momentum" in OPTIMIZERS[name]().config else None
