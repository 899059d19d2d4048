"""Which columns are x and y."""

import re
import unicodedata
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from gdviz import limits
from gdviz.errors import GdvizError
from gdviz.messages import tell, warn
from gdviz.read.cells import is_missing, is_missing_label, read_cell
from gdviz.read.column import Column, Sheet
from gdviz.read.source import quote

Choice = str | int | Sequence[str | int]

_INDEX_NAME = re.compile(
    r"(?i:unnamed: \d+|index|idx|id|#|no\.?|nr\.?|n°|row(?:[ _.]?(?:names?|number|num|no))?|obs|observation|"
    r"s\.? ?no\.?|serial(?: no\.?| number)?|.*[ _.]id)|.*[a-z]I[dD]"
)
_MAYBE_INDEX_NAME = re.compile(r"|i|n|num|number|sample|case|record|item|point", re.IGNORECASE)


def choose_columns(sheet: Sheet, x: Choice | None, y: Choice | None, labels: bool) -> tuple[list[Column], Column]:
    xs = [] if x is None else _find_all(sheet, x, "--x")
    ys = [] if y is None else _find_all(sheet, y, "--y")
    if len(ys) > 1:
        raise GdvizError(f"--y takes one column, but {len(ys)} were given. Choose one.")
    if len(set(xs + ys)) < len(xs + ys):
        raise GdvizError("The same column is chosen twice. Give --x and --y different columns.")
    for column in xs if labels else xs + ys:
        if not column.is_numeric:
            listing = _listing(sheet, numeric=True)
            raise GdvizError(f"{sheet.name}: {column.title} {_contents(column)}. Choose numbers from: {listing}.")
    if not xs or not ys:
        xs, ys = _complete(sheet, xs, ys, labels)
    return xs, ys[0]


def _complete(sheet: Sheet, xs: list[Column], ys: list[Column], labels: bool) -> tuple[list[Column], list[Column]]:
    """Fill in what was not given, when there is only one way to."""
    rest = [column for column in sheet.columns if column not in xs + ys]
    numeric = [column for column in rest if column.is_numeric]
    classes = [c for c in rest if labels and not ys and not c.is_numeric and _holds_classes(c)]
    wanted = (not xs) + (not ys)
    index = [column for column in numeric if _is_index(sheet, column)]
    # Counting numbers are an index only if the table can do without them.
    if index and len(numeric) - len(index) + (len(classes) == 1 and sheet.has_header) >= wanted:
        numeric = [column for column in numeric if column not in index]
        if not sheet.has_header:
            tell(f"{sheet.name}: column 1 counts the rows and is taken as an index. To use it, give --x and --y.")
    elif index and sheet.has_header and len(numeric) == wanted:
        warn(f"{sheet.name}: {index[0].title} looks like an index, and is used since no other column has numbers.")

    if wanted == 2 and len(numeric) == 2 and [column.name.casefold() for column in numeric] == ["y", "x"]:
        numeric.reverse()
    if len(classes) == 1 and not (len(numeric) == wanted and (xs or _holds_class_numbers(numeric[-1]))):
        if xs and not numeric:
            return xs, classes
        if not xs and len(numeric) in (1, 2):
            return numeric, classes
    if len(numeric) == wanted:
        return xs or numeric[:1], ys or numeric[-1:]
    options = " and ".join(option for option, given in (("--x", xs), ("--y", ys)) if not given)
    if len(numeric) > wanted:
        listing = _listing(sheet, numeric=not labels, without=index)
        log = {"loss", "cost"} & (names := {c.name.lower() for c in numeric}) and {"epoch", "step"} & names
        fix = f"Choose with {options}" + (", or give a training log with --log." if log else ".")
        raise GdvizError(f"{sheet.name} has several columns to choose from: {listing}. {fix}")
    other = next((column for column in reversed(rest) if not column.is_numeric), None)
    cause = f"; {other.title} {_contents(other)}" if other else ""
    raise GdvizError(
        f"{sheet.name} has too few columns of numbers (its columns: {_listing(sheet)}){cause}. "
        "Give a table with numbers for both x and y."
    )


def _is_index(sheet: Sheet, column: Column) -> bool:
    named = _INDEX_NAME.fullmatch(column.name) or (sheet.has_header and not column.name and column.position == 1)
    unnamed = sheet.has_header and not column.name
    if not (named or unnamed or (column.position == 1 and _MAYBE_INDEX_NAME.fullmatch(column.name))):
        return False
    cells = [cell.strip() for cell in column.cells if cell.strip()]
    if not all(cell.removesuffix(".0").isdecimal() for cell in cells):
        return False
    values = np.array(cells, dtype=np.float64)
    # A named index may have been filtered, shuffled or joined to another.
    return bool(named or (values[0] in (0, 1) and (np.diff(values) == 1).all()))


def _holds_classes(column: Column) -> bool:
    distinct = {cell.strip().casefold() for cell in set(column.cells) if not is_missing_label(cell)}
    return 2 <= len(distinct) <= min(limits.CLASSES, len(column.cells) - 1)


def _holds_class_numbers(column: Column) -> bool:
    texts = {cell.strip() for cell in set(column.cells) if not is_missing(cell)}
    small = all(re.fullmatch(r"[-+]?\d(?:[.,]0*(?:e\+00)?)?|nan", text, re.IGNORECASE) for text in texts)
    return small and len(texts) <= max(2, len(column.cells) // 2)


def _find_all(sheet: Sheet, choice: Choice, option: str) -> list[Column]:
    parts = [choice] if isinstance(choice, str) or not hasattr(choice, "__iter__") else list(choice)
    found = []
    for part in parts:
        if isinstance(part, Integral):
            found.append(_at(sheet, int(part), option))
            continue
        pieces = str(part).split(",")
        while pieces:
            # The longest run of pieces that is a name, since a name may hold commas.
            size = next((n for n in range(len(pieces), 1, -1) if _named(sheet, ",".join(pieces[:n]))), 1)
            text, pieces = ",".join(pieces[:size]).strip(), pieces[size:]
            if text:
                found.append(_find(sheet, text, option))
    if not found:
        raise GdvizError(f"{option} names no column. Choose from: {_listing(sheet)}.")
    return found


def _find(sheet: Sheet, text: str, option: str) -> Column:
    matches = _named(sheet, text)
    if len(matches) > 1:
        numbers = " or ".join(str(column.position) for column in matches)
        raise GdvizError(f"{sheet.name} has several columns named {quote(text)}. Give {option} a number: {numbers}.")
    if matches:
        return matches[0]
    if text.isdecimal() and len(text) < 10:
        return _at(sheet, int(text), option)
    if not sheet.has_header:
        raise GdvizError(f"{sheet.name} has no header, so give {option} a number from 1 to {len(sheet.columns)}.")
    raise GdvizError(f"{sheet.name} has no column {quote(text)}. Give {option} one of: {_listing(sheet)}.")


def _named(sheet: Sheet, text: str) -> list[Column]:
    def folded(name: str) -> str:
        return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()

    named = [column for column in sheet.columns if column.name]
    return [c for c in named if c.name == text] or [c for c in named if folded(c.name) == folded(text)]


def _at(sheet: Sheet, number: int, option: str) -> Column:
    if not 1 <= number <= len(sheet.columns):
        raise GdvizError(f"{sheet.name} has no column {number}. {option} counts from 1 to {len(sheet.columns)}.")
    return sheet.columns[number - 1]


def _contents(column: Column) -> str:
    if all(map(is_missing, column.cells)):
        return "has no values"
    words = (cell for cell in column.cells if not is_missing(cell) and not read_cell(cell))
    return f"holds text such as {quote(next(words, column.cells[0]))}"


def _listing(sheet: Sheet, numeric: bool = False, without: Sequence[Column] = ()) -> str:
    columns = [column for column in sheet.columns if (column.is_numeric or not numeric) and column not in without]
    shown = [f"{c.name[:40]} ({c.position})" if c.name else f"column {c.position}" for c in columns[:30]]
    return ", ".join(shown) + (", ..." if len(columns) > 30 else "") or "none"
