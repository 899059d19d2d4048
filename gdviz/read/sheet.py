"""From a file's rows to its columns of data, leaving out totals, footnotes and repeated headers."""

import re
from collections.abc import Sequence

from gdviz.errors import GdvizError
from gdviz.messages import warn
from gdviz.read.cells import is_missing, read_cell
from gdviz.read.column import Column, Sheet
from gdviz.read.grid import Row, split_text
from gdviz.read.header import RULE, Shape, find_shape, find_start
from gdviz.read.source import quote, require_few_cells, some_lines

_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub)[- ]?totals?|totals?|totale|totaal|gesamt|summe|合计|合計|итого)\W*(?:\(.*\))?", re.IGNORECASE
)
# These are also class labels and first names, so they count only at the foot of a table.
_STATISTIC = re.compile(r"\W*(?:sum|mean|average|avg|median|std|stdev|sd|overall|totals? .*)\W*", re.IGNORECASE)
_EXTREME = re.compile(r"\W*(?:min|max|minimum|maximum|count)\W*", re.IGNORECASE)
_NOT_IN_A_NUMBER = re.compile(r"[^-+0-9.,eE \n]")
_BARE_NUMBER = re.compile(r" *[-+]?\d[\d.,]*(?:[eE][-+]?\d+)? *")


def read_sheet(content: list[str] | bytes, name: str) -> Sheet:
    if isinstance(content, bytes):
        from gdviz.read.workbook import split_workbook

        grid = split_workbook(content, name)
    else:
        grid = split_text(content, name)
    shape = find_shape(grid, name)
    start = find_start(grid, shape)
    rows, lines = grid.rows[start.first_row :], grid.lines[start.first_row :]
    names = _fit_names(start.names, shape, rows, name)
    width = max(shape.width, len(names))
    require_few_cells(width * len(rows), name)

    silent, notes = _not_data(rows, lines, shape, start.names, grid.separator, name)
    ignored = {grid.lines[i]: grid.rows[i] for i in start.ignored} | {lines[i]: rows[i] for i in notes}
    # A row that was commented out may instead start with a tag, such as #17.
    ignored |= {n: row for n, row in grid.comments.items() if len(row) == shape.width and shape.count(row)[0] > 1}
    if ignored:
        first = quote(" ".join(ignored[min(ignored)]))
        warn(f"{name}: ignored {some_lines(sorted(ignored))}, which is not data: {first}.")
    if dropped := silent | notes:
        rows = [row for i, row in enumerate(rows) if i not in dropped]
        lines = [line for i, line in enumerate(lines) if i not in dropped]
    if not rows:
        raise GdvizError(f"{name} has no rows of numbers. Add them below the header.")

    if set(map(len, rows)) != {width}:
        rows = [_fit_row(row, width, grid.separator, name, line) for row, line in zip(rows, lines, strict=True)]
    names += [""] * (width - len(names))
    cells = [[row[i] for row in rows] for i in range(width)]
    used = [i for i in range(width) if names[i] or any(map(str.strip, cells[i]))] or [0]
    columns = [Column(names[i], i - used[0] + 1, cells[i]) for i in range(used[0], used[-1] + 1)]
    return Sheet(name, columns, lines, start.names is not None, grid.separator)


def _fit_names(header: Row | None, shape: Shape, rows: list[Row], name: str) -> list[str]:
    names = [" ".join(cell.split()) for cell in header or ()]
    if not names or len(names) >= shape.width:
        return names
    sample = [row for row in rows[:100] if len(row) == shape.width]
    if not any(cell.strip() for row in sample for cell in row[len(names) :]):
        return names  # Only the rows end with a separator.
    firsts = [row[0].strip() for row in sample]
    counts = any(firsts == [str(i + start) for i in range(len(firsts))] for start in (0, 1))
    if len(names) == shape.width - 1 and (counts or 0 not in shape.units):
        return ["", *names]  # R and pandas leave out the name of the index.
    raise GdvizError(
        f"{name}: the header has {len(names)} names, but the rows have {shape.width} cells. "
        "Name every column, and put quotes round numbers that hold a comma."
    )


def _fit_row(row: Row, width: int, separator: str, name: str, line: int) -> Row:
    if any(map(str.strip, row[width:])):
        raise GdvizError(
            f"{name}, line {line}: {len(row)} cells where the table has {width}. "
            "Put quotes round a cell that holds the separator, or remove the extra cells."
        )
    if len(row) < width and separator == " ":
        return ("",) * width  # Nothing tells which of its cells is the missing one.
    return row[:width] + ("",) * (width - len(row))


def _not_data(
    rows: list[Row], lines: Sequence[int], shape: Shape, header: Row | None, separator: str, name: str
) -> tuple[set[int], set[int]]:
    """The rows to drop without a word (blanks, rules, the header again), and those to mention."""
    silent, notes = set(), _summaries(rows, shape)
    names = [cell.strip().casefold() for cell in header or ()]
    backwards = range(len(rows) - 1, -1, -1)
    last = next((i for i in backwards if i not in notes and _is_solid(rows[i], shape)), -1)
    for i in sorted(_unusual(rows, shape) - notes):
        row = rows[i]
        cells = [cell.strip().casefold() for cell in row]
        numbers, words = shape.count(row)
        if not any(cells) or cells == names or RULE.fullmatch("".join(cells)):
            silent.add(i)
        elif not numbers and words == len(shape.units) > 1 and len(row) >= shape.width and 0 < i < last:
            if len(set(cells) & set(names) - {""}) > (separator == " ") or (
                len(row) == shape.width and not any(rows[i - 1])
            ):
                raise GdvizError(f"{name}, line {lines[i]}: a second table starts here. Keep one table in a file.")
            notes.add(i)
        elif separator == " " and i < last and len(row) > shape.width and read_cell(row[-1]) and 0 not in shape.units:
            continue  # A row of data with a space in its name, which is refused later.
        elif words and (not numbers or (len(row) != shape.width and (i > last or separator == " "))):
            notes.add(i)
        elif not numbers and not any(cells[1:]) and not is_missing(cells[0]) and (i > last or len(row) == 1):
            notes.add(i)  # A footnote, under a column of text.
    return silent, notes


def _is_solid(row: Row, shape: Shape) -> bool:
    numbers, words = shape.count(row)
    return numbers > 0 and not words


def _unusual(rows: list[Row], shape: Shape) -> set[int]:
    """Rows that need a closer look. A clean column is cleared by one search."""
    found = {i for i, row in enumerate(rows) if len(row) != shape.width}
    for column in shape.units:
        cells = [row[column] if len(row) > column else "0" for row in rows]
        if "" in cells or "---" in (joined := "\n".join(cells)) or _NOT_IN_A_NUMBER.search(joined):
            found.update(i for i, cell in enumerate(cells) if not _BARE_NUMBER.fullmatch(cell))
    return found


def _is_subtotal(cell: str, groups: set[str]) -> bool:
    """As in "North Total" below rows of "North", but not "Total Recall" among films."""
    group, found = re.subn(r"(?i)^(?:sub)?total | (?:sub)?total$", "", cell)
    return found > 0 and group in groups


def _summaries(rows: list[Row], shape: Shape) -> set[int]:
    """Rows labelled as a total or a statistic."""

    def label(row: Row) -> str:
        return next((cell for cell in row if cell.strip()), "")

    found: set[int] = set()
    for column in range(shape.width):
        if column == 0 or column not in shape.units:
            cells = [row[column] if len(row) > column else "" for row in rows]
            if _NOT_IN_A_NUMBER.search("".join(cells)):
                distinct = set(cells)
                totals = {cell for cell in distinct if _TOTAL.fullmatch(cell) or _is_subtotal(cell, distinct)}
                found.update(i for i, cell in enumerate(cells) if cell in totals)
    if 2 * len(found) > len(rows):
        found.clear()  # A category, as in "sex: Total".
    foot: list[int] = []
    for i in range(len(rows) - 1, -1, -1):
        text = label(rows[i])
        if _STATISTIC.fullmatch(text) or _EXTREME.fullmatch(text):
            foot.append(i)
        elif i not in found and _is_solid(rows[i], shape):
            break
    if foot:
        in_data = {label(row) for row in rows[: min(foot)]}
        foot = [i for i in foot if label(rows[i]) not in in_data]
        if len(foot) > 1 or 0 in shape.units or any(_STATISTIC.fullmatch(label(rows[i])) for i in foot):
            found.update(foot)
    return found
