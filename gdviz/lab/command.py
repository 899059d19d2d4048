"""The words of "Copy command" that no control changes. `page/command.js` adds the rest."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from gdviz.base.files import PathLike
from gdviz.export.plaintext import one_line
from gdviz.lab.opening import Opening
from gdviz.lab.sources import Source
from gdviz.maths.data import Data
from gdviz.maths.functions import FUNCTIONS

_LOOK = ("title", "theme", "colors", "background", "font", "notation", "line_width", "text_size", "decimal_mark")
_BARE = re.compile(r"[\w.,:/+=-]+")
_SAFE_IN_DOUBLE_QUOTES = re.compile(r"[^\"\\$`!%]*")


def command_of(
    source: Source, opening: Opening, columns: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    run, words = opening.run, _flags({name: options.get(name) for name in _LOOK})
    if options.get("math"):
        words.append("--math")
    if opening.schedule != "constant":
        words = ["--schedule", opening.schedule, *words]
    if run.function is not None:
        name = next((name for name, each in FUNCTIONS.items() if each == run.function), run.function.formula)
        return {"source": _flags({"function": name}), "fixed": words}
    rows = len((source.points or opening.data).y)
    # The loss is enough for a table's default classifier, and naming one could make a text column y.
    is_default_classifier = source.table is not None and opening.data.classes and "model" not in options
    # A pipe cannot be read again.
    is_whole_table = source.table is not None and Path(source.table).expanduser().is_file() and source.rows == rows
    return {
        "source": [_quoted(_shown(source.table)), *_flags(columns)] if source.table and is_whole_table else None,
        "fixed": words,
        "namesModel": not is_default_classifier,
        "seed": str(run.settings.seed or 0),
        "header": _header(opening.data),
    }


def _shown(table: PathLike) -> str:
    """Return the table's path without any folder outside the current one, since a page is published."""
    path = PurePath(os.path.normpath(table))
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    is_outside = path.is_absolute() or path.parts[0] in ("..", "~")
    text = path.name if is_outside else path.as_posix()
    return f"./{text}" if text.startswith("-") else text


def _flags(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if isinstance(value, Mapping):
            value = [f"{key}={entry}" for key, entry in value.items()]
        if isinstance(value, list | tuple):
            value = ",".join(map(str, value))
        if value is not None:
            words += [f"--{name.replace('_', '-')}", _quoted(str(value))]
    return words


def _quoted(word: str) -> str:
    """Quote a word for a shell, in double quotes where they are safe, since Windows's shell knows no others."""
    word = one_line(word)
    if _BARE.fullmatch(word):
        return word
    return f'"{word}"' if _SAFE_IN_DOUBLE_QUOTES.fullmatch(word) else shlex.quote(word)


def _header(data: Data) -> list[str]:
    names = list(data.x_names)
    for scale in data.time_scales:
        names[scale.column] += f" ({scale.in_words})"
    return list(map(one_line, [*names, data.y_name]))
