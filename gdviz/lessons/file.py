"""A lesson's file, a built-in one or a teacher's: finding it, reading it, and copying it to edit."""

import ast
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike, check_output, expanded, replacing
from gdviz.lessons.course import LESSONS, UNITS

_PREFACE = """\
# Edit this lesson, and play it with: gdviz lesson {name} -o slides.pptx
# The names that it can use are in gdviz's docs/reference/lessons.md.
"""
_ENDING = """

if __name__ == "__main__":
    gdviz.lesson(__file__).show()
"""
_WORD = re.compile(r"[^\W\d_]{3}")


@dataclass(frozen=True)
class LessonFile:
    name: str
    path: Path
    unit: str | None = None
    """Set where a whole unit was asked for."""

    @cached_property
    def source(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            advice = f"To start one, run: gdviz lesson descent -o {self.name}"
            raise GdvizError(f"Cannot read {self.name}: {error.strerror or error}. {advice}") from error

    @cached_property
    def _tree(self) -> ast.Module:
        try:
            return ast.parse(self.source, self.path)
        except (SyntaxError, ValueError) as error:
            place = f"{self.name}, line {line}" if (line := getattr(error, "lineno", None)) else self.name
            raise GdvizError(f"{place}: {getattr(error, 'msg', error)}") from error

    @property
    def summary(self) -> str:
        return (ast.get_docstring(self._tree) or "").partition("\n")[0].removesuffix(".")

    @cached_property
    def names(self) -> dict[str, Any]:
        """All that the file defines. It is not imported, since Python's cache can miss an edit of the same length."""
        # Python looks a class's module up by its name, as when it makes a dataclass.
        module = sys.modules["gdviz_lesson"] = ModuleType("gdviz_lesson")
        module.__file__, names = str(self.path), vars(module)
        code = compile(self._tree, self.path, "exec")
        try:
            with self.blamed():
                exec(code, names)
        finally:
            # No other process could import it, so its classes must be sent to them whole.
            del sys.modules["gdviz_lesson"]
        if not callable(names.get("lesson")):
            raise GdvizError(f"{self.name} has no function lesson(data). Start from: gdviz lesson descent -o mine.py")
        return names

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give a mistake in a teacher's file as one line, with its place."""
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
            if self.name in LESSONS or not lines:
                raise
            problem = error if isinstance(error, GdvizError) else f"{type(error).__name__}: {error}"
            raise GdvizError(f"{self.name}, line {lines[-1]}: {problem}") from error

    def texts(self) -> list[str]:
        """Return every caption, title and note that the file could show, on any data.

        They are its literal texts that start with a capital or have a space, but for docstrings, errors and settings.
        """
        others = {inner for node in ast.walk(self._tree) for part in _unshown(node) for inner in ast.walk(part)}
        constants = [node for node in ast.walk(self._tree) if isinstance(node, ast.Constant) and node not in others]
        in_order = [node.value for node in sorted(constants, key=lambda node: (node.lineno, node.col_offset))]
        return [text for text in in_order if isinstance(text, str) and _reads_as_words(text)]

    def copy_to(self, path: PathLike) -> Path:
        """Write the file for a teacher to edit. One that is there already may hold their work, so it stays."""
        target, text = check_output(path, [self.path]), self.source
        if self.name in LESSONS:
            text = _PREFACE.format(name=target.name).encode() + text + _ENDING.encode()
        if target.exists() and target.read_bytes() != text:
            raise GdvizError(f"{target} exists, and may hold your changes. Remove it, or give the copy another name.")
        with replacing(target) as draft:
            draft.write_bytes(text)
        return target


def _unshown(node: ast.AST) -> list[ast.AST]:
    """Return the node, or the part of it, whose texts are not for the class to read."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Raise() | ast.JoinedStr() | ast.Subscript():
            return [node]
        case ast.keyword("show" | "hide") | ast.Assign([ast.Name("TAKES" | "DATA")]):
            return [node]
        case ast.Call(ast.Name("Beat") | ast.Attribute(attr="Beat"), [_, show, *_]):
            return [show]
    return []


def _reads_as_words(text: str) -> bool:
    return bool(_WORD.search(text)) and (" " in text.strip() or text[0].isupper() or not text.isascii())


def files_named(names: PathLike) -> list[LessonFile]:
    """Return the lessons in a list such as "descent,mine.py,networks", in which a unit stands for its lessons."""
    whole = str(names)
    is_one_file = whole.lower().endswith(".py") and expanded(whole).is_file()
    listed = [whole] if is_one_file else [name.strip() for name in whole.split(",") if name.strip()]
    return [file for name in listed or [whole] for file in _files_named(name)]


def _files_named(name: str) -> list[LessonFile]:
    key = name.lower()
    if key.endswith(".py"):
        return [LessonFile(name, expanded(name))]
    if key in LESSONS:
        return [_built_in(key)]
    if key != "all" and key not in UNITS:
        choices = f"{', '.join(LESSONS)}; a unit: {', '.join(UNITS)} or all; or a .py file"
        raise GdvizError(f"Unknown lesson {name!r}. Choose from: {choices}.")
    return [_built_in(lesson, unit) for unit, lessons in UNITS.items() if key in (unit, "all") for lesson in lessons]


def _built_in(name: str, unit: str | None = None) -> LessonFile:
    return LessonFile(name, Path(__file__).parent / "course" / f"{name.replace('-', '_')}.py", unit)
