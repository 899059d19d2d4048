"""A course of short lectures, told in beats. Each lesson is one file, written with documented names alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack, overload

from numpy.typing import ArrayLike

import gdviz
from gdviz.base.declared import spell_out
from gdviz.base.files import PathLike
from gdviz.lessons.file import files_named
from gdviz.read.arguments import ReadingOptions, TableLike
from gdviz.scene.arguments import AnimateOptions, DeckOptions

_Data = TableLike | tuple[ArrayLike, ArrayLike] | None
_Columns = str | int | Sequence[str | int] | None
_Unit = Literal["regression", "tuning", "generalization", "classification", "networks", "all"]


class LessonOptions(AnimateOptions, ReadingOptions, total=False):
    pass


class Course(list["gdviz.Scene"]):
    """The scenes of several lessons, in order."""

    def save(self, path: PathLike, *more: PathLike, **options: Unpack[DeckOptions]) -> Path:
        """Write them as `gdviz.save_deck` does."""
        return gdviz.save_deck(self, path, *more, **options)


@overload
def lesson(  # type: ignore[overload-overlap]
    name: _Unit, data: _Data = None, *, x: _Columns = None, y: str | int | None = None, **options: Unpack[LessonOptions]
) -> Course: ...


@overload
def lesson(
    name: PathLike,
    data: _Data = None,
    *,
    x: _Columns = None,
    y: str | int | None = None,
    **options: Unpack[LessonOptions],
) -> "gdviz.Scene": ...


@spell_out(LessonOptions, defaults=False)
def lesson(
    name: PathLike,
    data: _Data = None,
    *,
    x: _Columns = None,
    y: str | int | None = None,
    **options: Unpack[LessonOptions],
) -> "gdviz.Scene | Course":
    """A scene whose beats build up one idea. It takes the options of `animate`, and chooses those that you leave out.

    Args:
        name: The lesson, such as "descent", or your own .py file, which is run. The command `gdviz lesson` lists them.
            A unit such as "regression", "all", or names with commas give a list of scenes, which also has `save`.
        data: A data frame, a table file or an (x, y) pair. By default, the lesson's own data.
        x: The table's x columns, by name or by number from 1. For a pair, the name of x.
        y: The same for y.

    Example:
        gdviz.lesson("momentum", data=(x, y), theme="dark").save("momentum.gif")
    """
    from gdviz.lessons.making import scenes_for  # It loads matplotlib.

    scenes = scenes_for(files_named(name), data, {**options, "x": x, "y": y})
    return scenes[0] if len(scenes) == 1 else Course(scenes)
