"""Turn gradient descent into animations. Names load on first use, so that importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdviz.errors import GdvizError

if TYPE_CHECKING:
    from gdviz.describe import info as info
    from gdviz.history import from_history as from_history
    from gdviz.history import read_log as read_log
    from gdviz.lessons import lesson as lesson
    from gdviz.read.table import read_table as read_table
    from gdviz.record.callback import KerasRecorder as KerasRecorder
    from gdviz.record.descent import descend as descend
    from gdviz.record.recorder import Recorder as Recorder
    from gdviz.record.trainer import fit as fit
    from gdviz.run import Run as Run
    from gdviz.runfile import load as load
    from gdviz.scene import Scene as Scene
    from gdviz.scene import animate as animate
    from gdviz.scene import save_deck as save_deck

__version__ = "0.1.0"

_HOMES = {
    "KerasRecorder": "record.callback",
    "Recorder": "record.recorder",
    "Run": "run",
    "Scene": "scene",
    "animate": "scene",
    "descend": "record.descent",
    "fit": "record.trainer",
    "from_history": "history",
    "info": "describe",
    "lesson": "lessons",
    "load": "runfile",
    "read_log": "history",
    "read_table": "read.table",
    "save_deck": "scene",
}
__all__ = ["GdvizError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gdviz' has no attribute {name!r}")
    return getattr(import_module(f"gdviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
