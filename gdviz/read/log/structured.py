"""The series in JSON and JSON Lines: lists of records, and dictionaries of lists, however deep they lie."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from gdviz.base.errors import GdvizError
from gdviz.base.messages import warn
from gdviz.read.cells import Exact
from gdviz.read.log.names import GROUPS, is_loss, is_phase, kind_of, label_in
from gdviz.read.log.series import Series, counted
from gdviz.read.log.table import sheet_of, table_series
from gdviz.read.log.values import unwrap
from gdviz.read.source import require_few_cells, some_lines

_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_PYTHON_OPENING = re.compile(r"\[?\{'")
_NUMBERED = re.compile(r"(?:(epoch|step|iteration|iter)[ _]?)?(\d+)", re.IGNORECASE)
_UNIX_TIME = 1e9  # No count or cost is as large as a time since 2001.


class _Table(NamedTuple):
    path: tuple[str, ...]  # The keys that lead to it.
    columns: dict[str, list[Any]]


def parse_json(lines: list[str], name: str) -> Any:
    """The file's JSON value, or a list of its values for JSON Lines. None if the file is not JSON."""
    text = "\n".join(lines).strip()
    try:
        if _PYTHON_OPENING.match(text) and "}\n{" not in text:
            return json.loads(_as_json(text))
        return json.loads(text) if text.startswith(("[", "{")) else _json_lines(lines, name)
    except (ValueError, RecursionError) as error:
        records = _json_lines(lines, name)
        if records is None and _OPENING.match(text) and not getattr(error, "msg", "").startswith("Extra data"):
            raise GdvizError(f"{name} is JSON that is cut off or damaged ({error}). Save it again.") from error
        return records


def _as_json(printed: str) -> str:
    """What `print(history)` shows differs from JSON only in its quotes and a few words."""
    words = {"nan": "NaN", "inf": "Infinity", "None": "null", "True": "true", "False": "false", "'": '"'}
    return re.sub(r"\b(?:nan|inf|None|True|False)\b|'", lambda word: words[word[0]], unwrap(printed))


def _json_lines(lines: list[str], name: str) -> list[Any] | None:
    """The objects that start at the margin, if they make up most of the file. A running job cuts the last one off."""
    starts = [row for row, line in enumerate(lines) if line.startswith("{")]
    if not starts:
        return None
    decode = json.JSONDecoder().raw_decode
    records, other_rows = [], list(range(starts[0]))
    for start, end in pairwise([*starts, len(lines)]):
        text = "\n".join(lines[start:end])
        try:
            record, length = decode(text)
        except (ValueError, RecursionError):
            other_rows += range(start, end)
            continue
        records.append(record)
        if length < len(text):
            rest = text[length:].split("\n")
            other_rows += range(end - len(rest) + (not rest[0].strip(", ]")), end)
    unread = [row + 1 for row in other_rows if lines[row].strip("[], \t")]
    if not records or len(unread) >= max(2, len(records)):
        return None
    if unread:
        warn(f"{name}: left out {counted(len(unread), 'line')} cut off or not in JSON ({some_lines(unread)}).")
    return records


def json_series(document: Any, name: str) -> list[Series]:
    found, records = [], 0
    try:
        # JSON Lines with only one line is a lone record.
        tables = list(_tables(document, (), name)) or list(_tables([document], (), name))
    except RecursionError as error:
        raise GdvizError(f"{name} is nested too deeply for a log. Give a list of records.") from error
    for path, columns in tables:
        count = len(next(iter(columns.values())))
        cells = {key: list(map(_cell, values)) for key, values in columns.items()}
        sheet = sheet_of(cells, range(records + 1, records + count + 1), name)
        found += [_filed_under(path, series) for series in table_series(sheet)]
        records += count
    return found


def _tables(node: Any, path: tuple[str, ...], name: str) -> Iterator[_Table]:
    if _is_numbered(node):
        node = [_numbered_record(key, item) for key, item in node.items()]
    elif isinstance(node, dict) and _is_split_frame(node):
        node = [dict(zip(map(str, node["columns"]), row, strict=False)) for row in node["data"]]
    if isinstance(node, dict):
        yield from _tables_in_dictionary(node, path, name)
    elif not isinstance(node, list) or not node:
        return
    elif not any(isinstance(item, dict) for item in node):
        yield from _bare_list(node, path)
    elif all(isinstance(item, dict) and any(map(_is_history, item.items())) for item in node):
        for number, item in enumerate(node, 1):
            title = next((value for value in item.values() if isinstance(value, str)), "")
            yield from _tables(item, (*path, f"run {number} {title}".strip()), name)
    elif columns := _columns([item for item in node if isinstance(item, dict)], name):
        yield _Table(path, columns)


def _tables_in_dictionary(node: dict[str, Any], path: tuple[str, ...], name: str) -> Iterator[_Table]:
    """Lists of one length are the columns of one table."""
    by_length: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    has_counter = any(kind_of(key) == "counter" and _is_numbered(item) for key, item in node.items())
    for key, item in _ungrouped(node):
        # pandas writes each column as a dictionary by row, and then the rows' numbers are not the steps.
        item = list(item.values()) if has_counter and _is_numbered(item) else item
        if not isinstance(item, list) or not item or any(isinstance(value, dict) for value in item):
            yield from _tables(item, (*path, key), name)
        elif is_loss(key) and all(map(_is_point, item)):
            yield from _tables([{"step": step, "value": value} for step, value in item], (*path, key), name)
        else:
            by_length[len(item)][key] = item
    yield from (_Table(path, columns) for columns in by_length.values())


def _is_point(row: Any) -> bool:
    return isinstance(row, list) and len(row) == 2 and isinstance(row[0], int)


def _ungrouped(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A dictionary's items, with {"val": {"loss": ...}} as "val/loss". Any other dictionary may be a run."""
    for key, item in node.items():
        if isinstance(item, dict) and not _is_numbered(item) and (_is_part_of_a_name(key) or key in GROUPS):
            has_own_steps = any(kind_of(inner) == "counter" for inner in item)
            yield from [(prefix + key, item)] if has_own_steps else _ungrouped(item, f"{prefix}{key}/")
        else:
            yield prefix + key, item


def _bare_list(items: list[Any], path: tuple[str, ...]) -> Iterator[_Table]:
    """A list of costs, or TensorBoard's download of [wall time, step, value]."""
    if not any(isinstance(item, list) for item in items):
        yield _Table(path, {"cost": items})
    elif all(map(_is_timed_row, items)):
        yield _Table(path, {"step": [row[1] for row in items], "value": [row[2] for row in items]})


def _is_timed_row(row: Any) -> bool:
    return isinstance(row, list) and len(row) == 3 and isinstance(row[0], int | float) and row[0] > _UNIX_TIME


def _is_numbered(node: Any) -> bool:
    """True for a dictionary by step, with keys such as "10" or "epoch_10"."""
    return isinstance(node, dict) and bool(node) and all(map(_NUMBERED.fullmatch, node))


def _numbered_record(key: str, item: Any) -> dict[str, Any]:
    unit, count = _NUMBERED.findall(key)[0]
    return {unit or "step": count} | (item if isinstance(item, dict) else {"value": item})


def _is_split_frame(node: dict[str, Any]) -> bool:
    """True for a header and rows, as pandas and Weights & Biases write a table."""
    header, rows = node.get("columns"), node.get("data")
    return isinstance(header, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows)


def _is_history(entry: tuple[str, Any]) -> bool:
    """True for an entry that holds a whole training, so that what holds it is a run and not a record."""
    key, item = entry
    if isinstance(item, dict):
        return any(map(_is_history, item.items()))
    if not isinstance(item, list) or len(item) < 2:
        return False
    return any(map(is_loss, item[0])) if isinstance(item[0], dict) else is_loss(key)


def _is_part_of_a_name(key: str) -> bool:
    return is_phase(key) or is_loss(key)


def _columns(records: list[dict[str, Any]], name: str) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}

    def fill(row: int, record: dict[str, Any], prefix: str) -> None:
        for key, value in record.items():
            if isinstance(value, dict):
                fill(row, value, f"{prefix}{key}/")
                continue
            if prefix + key not in columns:
                require_few_cells((len(columns) + 1) * len(records), name)
                columns[prefix + key] = [None] * len(records)
            columns[prefix + key][row] = value

    for row, record in enumerate(records):
        fill(row, record, "")
    return columns


def _cell(value: Any) -> str:
    if type(value) in (int, float):  # Not true and false.
        return Exact(value)
    return "" if value is None else str(value)


def _filed_under(path: tuple[str, ...], series: Series) -> Series:
    """Of the keys above a table, those such as "val" belong to its series' names, and the others name its run."""
    if series.name == "value" and path:
        path, series = path[:-1], replace(series, name=path[-1])
    name = "/".join([*filter(_is_part_of_a_name, path), series.name])
    run = "/".join(filter(None, [*(key for key in path if not _is_part_of_a_name(key)), series.run]))
    return replace(series, name=name, label=label_in(name), run=run, place_name="record")
