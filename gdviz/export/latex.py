"""File names, comments and text that LaTeX reads as they are meant."""

from gdviz.base.errors import GdvizError
from gdviz.export.plaintext import one_line, printable

FIT_ON_SLIDE = r"width=\linewidth,height=0.75\textheight,keepaspectratio"
NEXT_OVERLAY = "<+|handout:+>"
"""Beamer's next overlay, in a handout too, which would otherwise put all the overlays on one page."""

# There is no escape for these that works in a file name, in every engine and inside a Beamer frame.
_SPECIAL = '%#\\{}"$^~'
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "%#{}$&_"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def check_latex_name(name: str) -> None:
    found = [repr(character) for character in _SPECIAL if character in name]
    if name != one_line(name):
        found.append("unusual spacing or control characters")
    if found:
        raise GdvizError(f"LaTeX cannot read the file name {name!r}. Choose one without {' or '.join(found)}.")


def escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def comment(text: str) -> str:
    """Return text as comment lines, where no character has a meaning and none needs a font."""
    return "".join(f"% {line}\n" for line in printable(text).splitlines())
