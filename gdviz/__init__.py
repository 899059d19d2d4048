"""Turn gradient descent into animations. Names load on first use, so that importing this is instant."""

from importlib import import_module
from typing import Any

from gdviz.base import hooks
from gdviz.base.errors import GdvizError

__version__ = "0.3.0"

_HOMES = {
    "Accuracy": "panels.accuracy",
    "Backprop": "panels.backprop",
    "Beat": "scene.beats",
    "Confusion": "panels.confusion",
    "Contour": "panels.contour",
    "Cost": "panels.cost",
    "Examples": "panels.examples",
    "Fit": "panels.fit",
    "Network": "panels.network",
    "Rate": "panels.rate",
    "Slice": "panels.slice",
    "Surface": "panels.surface",
    "Update": "panels.update",
    "Weights": "panels.weights",
    "Panel": "stage.panel",
    "Points": "lessons.points",
    "KerasRecorder": "record.keras.callback",
    "Recorder": "record.loop.recorder",
    "Run": "run.run",
    "Scene": "scene.scene",
    "animate": "scene.scene",
    "descend": "train.descend",
    "explore": "lab.explore",
    "fit": "train.fit",
    "from_history": "read.history",
    "info": "analysis.info",
    "lesson": "lessons",
    "load": "run.file",
    "read_log": "read.from_log",
    "read_table": "read.table",
    "save_deck": "scene.scene",
}
__all__ = ["GdvizError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gdviz' has no attribute {name!r}")
    return getattr(import_module(f"gdviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


hooks.run_as_html = lambda run: import_module("gdviz.scene.notebook").run_html(run)
hooks.run_from_keras = lambda history: import_module("gdviz.read.from_log").run_from_keras(history)
hooks.diagnosis = lambda run: import_module("gdviz.diagnosis").diagnosis(run)
hooks.diagnosed = lambda runs, request: import_module("gdviz.diagnosis.clip").diagnosed(runs, request)
