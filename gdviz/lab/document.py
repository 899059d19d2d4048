"""The page as one file: its markup, styles, data and scripts."""

import posixpath
import re
from html import escape
from itertools import cycle, islice
from string import Template
from typing import Any

from gdviz.base import limits
from gdviz.drawing.theme import Theme
from gdviz.export.pages import as_script, asset, script_json
from gdviz.export.plaintext import one_line
from gdviz.lab.labels import LABELS
from gdviz.lab.repeats import without_repeats
from gdviz.stage.theme import is_dark

_STYLES = ("page", "plots", "controls", "formulas", "models", "chooser")
_IMPORTED = re.compile(r'^import [^;]*"([^"]+)";', re.MULTILINE)
_COMMENTS_AND_INDENTS = re.compile(r"^\s*(?:/\*.*?\*/\s*|//[^\n]*\s*)*|/\*\*.*?\*/", re.MULTILINE | re.DOTALL)
"""These are a quarter of the scripts, and of no use to a browser."""
_PLAIN_LINE = re.compile(r"^[^'`/\\\n]*\n", re.MULTILINE)
"""It has no template, escape or regular expression, so space round punctuation counts only in its strings."""
_STRING_OR_SPACED_PUNCTUATION = re.compile(r'("[^"]*")|([,;{(\[])\n| ?([=,;:?{}()|&*<>])(?!\n) ?')


def document(settings: dict[str, Any], theme: Theme, title: str) -> str:
    labels = settings["labels"]
    modules: dict[str, str] = {}
    _gather("lab/page/main.js", modules)
    return Template(asset("lab/page/page.html")).substitute(
        {name: escape(label) for name, label in labels.items()},
        # Replaced labels are in a language that we cannot name.
        language="en" if LABELS.items() <= labels.items() else "",
        title=escape(one_line(title)),
        variables=escape("; ".join(f"--{name}: {value}" for name, value in _variables(theme).items())),
        scheme="dark" if is_dark(theme.background) else "light",
        style=_COMMENTS_AND_INDENTS.sub("", "\n".join(asset(f"lab/page/{name}.css") for name in _STYLES)),
        # The optimizers' formulas are much alike, and would be a tenth of the file.
        settings=script_json(settings | {"optimizers": without_repeats(settings["optimizers"])}),
        parser=_csv_parser() if "table" in settings["controls"] else "",
        script=_compact("\n".join(map(as_script, modules.values()))),
    )


def _compact(script: str) -> str:
    """Take out only what is surely idle. rjsmin would also take the spaces out of nested template literals."""
    bare = _COMMENTS_AND_INDENTS.sub("", script)
    return _PLAIN_LINE.sub(lambda line: _STRING_OR_SPACED_PUNCTUATION.sub(r"\1\2\3", line[0]), bare)


def _csv_parser() -> str:
    """Return d3-dsv under its licence. That replaces its own first line, since the page names no address."""
    code = asset("lab/page/d3-dsv/d3-dsv.min.js").split("\n", 1)[1]
    return f"/* d3-dsv\n{asset('lab/page/d3-dsv/LICENSE')}*/\n{code}"


def _variables(theme: Theme) -> dict[str, Any]:
    """Return the values of the style sheets' variables."""
    colors = {name: getattr(theme, name) for name in ("background", "ink", "points", "valley", "alert", "test")}
    classes = islice(cycle(theme.classes), limits.CLASSES)
    colors |= {f"run-{number}": color for number, color in enumerate(theme.runs[:4])}
    colors |= {f"class-{number}": color for number, color in enumerate(classes)}
    return colors | {"line": theme.line / Theme.line, "text": round(theme.small / Theme.small, 3)}


def _gather(path: str, modules: dict[str, str]) -> None:
    """Add a module's text after that of the modules which it imports."""
    text = asset(path)
    for relative in _IMPORTED.findall(text):
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        if imported not in modules:
            _gather(imported, modules)
    modules[path] = text
