"""`gdviz.explore`, and the page that it gives."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Unpack

from gdviz.base import jupyter
from gdviz.base.arrays import require
from gdviz.base.declared import declared, spell_out, with_defaults
from gdviz.base.files import PathLike, check_output, replacing
from gdviz.base.messages import quietly, tell
from gdviz.drawing.text.markup import plain
from gdviz.export.pages import in_notebook
from gdviz.export.snippets import check_snippet, print_snippet
from gdviz.lab import settings
from gdviz.lab.arguments import ExploreOptions, LabFileOptions
from gdviz.lab.command import command_of
from gdviz.lab.controls import offered, parse_controls, parse_hidden
from gdviz.lab.document import document
from gdviz.lab.labels import LABELS
from gdviz.lab.opening import Opening
from gdviz.lab.report import opening_text
from gdviz.lab.sources import source_of
from gdviz.lab.typeset import typeset
from gdviz.lab.views import views_of
from gdviz.panels.shared.options import checked_switch
from gdviz.read.arguments import TableLike, TableOptions
from gdviz.run.run import Run
from gdviz.scene.arguments import LookOptions
from gdviz.stage.look import Look, parsed_look
from gdviz.stage.theme import make_theme
from gdviz.stage.wording import Wording
from gdviz.train.arguments import FitOptions

_NOTEBOOK_WIDTH = 960
_BELOW_THE_STILL = 100


@spell_out(ExploreOptions)
def explore(
    source: Run | TableLike | None = None,
    *,
    data: TableLike | None = None,
    function: str | None = None,
    **options: Unpack[ExploreOptions],
) -> "Lab":
    """One offline page on which students try gradient descent themselves, from a line to a network.

    The page contains the data. For a table or a function, the options of `fit` set the run that it opens with.

    Args:
        source: A run, a run file, a table file or a data frame.
        data: A table file or a data frame, by the name that `fit` and `lesson` use.
        function: In its place, a name such as "rosenbrock" or a formula such as "x**2 + 10*y**2".

    Example:
        gdviz.explore(run, controls=["lr", "start"]).save("lab.html")
    """
    require(source is None or data is None, "Give the table once: as the first argument, or as data=.")
    given = {name: value for name, value in options.items() if value is not None}
    return Lab(data if source is None else source, function, given)


class Lab:
    """An interactive page, ready to save. A notebook shows it inline."""

    def __init__(self, given: Run | TableLike | None, function: str | None, options: Mapping[str, Any]) -> None:
        wanted, look = parse_controls(options.get("controls")), _checked_look(options)
        task, hidden = options.get("task", ""), parse_hidden(options.get("hide"))
        require(isinstance(task, str), f"task takes text, not {task!r}.")
        theme, say, columns = make_theme(look), Wording(look), _among(options, TableOptions)
        title = say.own(str(options["title"])) if options.get("title") else ""
        source = source_of(given, function, columns, _among(options, FitOptions))
        look.notation.check_names([source.run])
        opening = Opening(source)
        views, own_view = views_of(opening)
        self._inputs = [given] if isinstance(given, str | os.PathLike) else []
        self._run, self._say, self._theme, self._options = source.run, say, theme, options
        self._title = plain(title) or say(LABELS["course"])
        self._settings = {
            "title": typeset(title),
            "task": task.strip(),
            "hidden": hidden,
            "font": theme.font,
            "controls": offered(wanted, opening, views),
            "rows": source.rows,
            "command": command_of(source, opening, columns, options),
            **settings.training(opening, views, own_view, say),
            **settings.words(opening, say),
        }
        tell(opening_text(opening, views[own_view], source.rows))

    @spell_out(LabFileOptions, others="; give others to explore")
    def save(self, path: PathLike, **options: Unpack[LabFileOptions]) -> Path:
        """Write the page, and return its path.

        Args:
            path: The file to write, which ends in .html.

        Example:
            gdviz.explore(run).save("lab.html", snippet="revealjs")
        """
        snippet = options.get("snippet")
        target = check_target(path, self._inputs, snippet)
        with replacing(target) as scratch:
            scratch.write_text(self._page(for_notebook=False), encoding="utf-8")
        if snippet is not None:
            print_snippet(snippet, target, self._title)
        return target

    def show(self) -> None:
        """Show the page in a notebook, from anywhere in a cell."""
        require(
            jupyter.is_running(), 'A page shows inline in a notebook. Elsewhere, use .save("lab.html") and open it.'
        )
        jupyter.display(self)

    def labels(self) -> dict[str, str]:
        """Every label of this page, and its wording. Edit the values and pass them as `labels=`.

        Example:
            gdviz.explore(run, labels=page.labels() | {"Play": "Abspielen"})
        """
        return dict(self._say.used)

    def _page(self, *, for_notebook: bool) -> str:
        return document(self._settings | {"inNotebook": for_notebook}, self._theme, self._title)

    def _repr_html_(self) -> str:
        from gdviz.scene.notebook import blank_png, last_frame_png

        if self._settings["task"] or self._settings["hidden"]:
            # The run's last frame and its description would give the answers away.
            still, description, hint = blank_png(), self._settings["task"] or self._title, "untrusted_task"
        else:
            with quietly():
                still, description = last_frame_png(self._run, _among(self._options, LookOptions) | {"font": None})
            hint = "untrusted"
        return in_notebook(
            self._page(for_notebook=True),
            width=_NOTEBOOK_WIDTH,
            title=self._title,
            description=description,
            still=still,
            hint=self._say(LABELS[hint]),
            below_still=_BELOW_THE_STILL,
        )

    def __repr__(self) -> str:
        return f"<Page to explore, with {', '.join(self._settings['controls']) or 'no controls'}>"


def check_target(path: PathLike, inputs: list[Any], snippet: str | None) -> Path:
    target = check_output(path, inputs)
    require(target.suffix.lower() == ".html", f"{target} cannot hold a page. End its name in .html.")
    if snippet is not None:
        check_snippet(snippet, target)
    return target


def _among(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in declared(kind)}


def _checked_look(options: Mapping[str, Any]) -> Look:
    values = with_defaults(dict(options), ExploreOptions)
    values |= parsed_look(values) | {"math": checked_switch("math", values["math"])}
    return Look(**{field.name: values[field.name] for field in fields(Look)})
