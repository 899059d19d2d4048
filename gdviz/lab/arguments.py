"""The options of `explore`. Its signature, its docstring and the command line all come from here."""

from collections.abc import Iterable
from typing import Annotated, Never, TypedDict

from gdviz.base.declared import Option
from gdviz.read.arguments import TableOptions
from gdviz.scene.arguments import LookOptions
from gdviz.train.arguments import TrainingOptions

CONTROLS = (
    *("lr", "start", "optimizer", "momentum", "batch_size", "epochs", "scale"),
    *("layers", "activation", "degree", "loss", "penalty", "test"),
    *("points", "table", "ghost", "command"),
)

ANSWERS = ("limit", "minimum")


class PageOptions(TypedDict, total=False):
    controls: Annotated[
        str | Iterable[str] | None,
        Option(f"Offer only these of {', '.join(CONTROLS)}; or none. By default, all that apply.", metavar="NAMES"),
    ]
    test: Annotated[float | None, Option("A share of the rows to hold back, such as 0.2.", metavar="SHARE")]
    task: Annotated[
        str | None, Option("Your instructions, as plain text. The page then opens at step 0.", metavar="TEXT")
    ]
    hide: Annotated[
        str | Iterable[str] | None,
        Option(f"Answers to keep off the page: {', '.join(ANSWERS)}, or both.", metavar="NAMES"),
    ]
    title: Annotated[str | None, Option("A title above the plots.")]
    math: Annotated[bool, Option("Typeset $...$ in your title.", False)]


class ExploreOptions(PageOptions, TableOptions, TrainingOptions[Never], LookOptions, total=False):
    pass


class LabFileOptions(TypedDict, total=False):
    snippet: Annotated[
        str | None,
        Option("Print the lines that embed the page in markdown, revealjs, quarto or marp.", metavar="WHERE"),
    ]
