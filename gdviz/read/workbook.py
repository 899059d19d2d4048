"""The cells of an .xlsx workbook."""

import io
import warnings
import zipfile
from typing import Any

from gdviz import limits
from gdviz.errors import GdvizError
from gdviz.messages import tell
from gdviz.read.cells import Exact, read_cell
from gdviz.read.grid import SAMPLE, Grid, Row
from gdviz.read.source import quote, require_few_cells

_FIX = "Copy the columns that you need to a new workbook."


def split_workbook(data: bytes, name: str) -> Grid:
    try:
        _check_archive(data, name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions that we never use.
            rows = _first_table(data, name)
    except GdvizError:
        raise
    except Exception as error:  # A damaged file raises whatever zipfile, zlib or the XML parser happens to.
        raise GdvizError(f"{name} is a damaged workbook or archive. Save it again as .xlsx or CSV.") from error
    return Grid(rows, range(1, len(rows) + 1), "")


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    names = [member.filename for member in members]
    if any(member.endswith(".npy") for member in names):
        raise GdvizError(f"{name} is a run file or another .npz archive, not a table or a log. Give a CSV or .xlsx.")
    if not any(member.startswith("xl/") and member.endswith(".xml") for member in names):
        raise GdvizError(f"{name} is a zip archive, but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
    # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
    unpacked = sum(member.file_size for member in members)
    limits.require_within(unpacked, limits.UNPACKED_BYTES, f"bytes in {name} once unpacked", _FIX)


def _first_table(data: bytes, name: str) -> list[Row]:
    """The first visible sheet with a table on it, which passes over a cover sheet."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    fallback: list[Row] = []
    for sheet in sheets:
        rows = _rows(sheet, name)
        numbers = [sum(read_cell(cell) is not None for cell in row) for row in rows[:SAMPLE]]
        if sum(count >= 2 for count in numbers) >= 2 or sum(map(bool, numbers)) >= 4:
            if len(sheets) > 1:
                tell(f"{name} has {len(sheets)} sheets. Reading {quote(sheet.title)}, the first with a table.")
            return rows
        fallback = fallback if any(fallback) else rows
    return fallback


def _rows(sheet: Any, name: str) -> list[Row]:
    sheet.reset_dimensions()  # Some writers declare a wrong size, which would cut rows off.
    rows: list[Row] = []
    cells = 0
    for values in sheet.iter_rows(values_only=True):
        cells += len(values)
        limits.require_within(len(rows), limits.ROWS, f"rows in {name}", _FIX)
        require_few_cells(cells, name)
        row = [_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        rows.append(tuple(row))
    width = max(map(len, rows[:SAMPLE]), default=0)
    require_few_cells(width * len(rows), name)
    return [row and row + ("",) * (width - len(row)) for row in rows]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Exact(value)
    return "" if value is None else str(value)
