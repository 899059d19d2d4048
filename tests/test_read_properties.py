"""A table written in any form reads back the same, and no input raises anything but GdvizError."""

import contextlib
import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz.errors import GdvizError
from gdviz.read import read_log, read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
cents = st.integers(-(10**9), 10**9)
PIECES = [
    *'\n\n\n\n,,,;\t |"#[]=:$(-.\r\b',
    *["1", "2", "0.5", "1,234", "1e999", "nan", "NA", "x", "Total", "loss", "W", "b", "epoch", "val_loss", "1/1 - "],
    *["\nstep 1 loss=2", "\nstep,cost\n", "\n1,2", "\n3,4,5", " W=[1 2]", "sep=", "²", "٣"],
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("forms") / "data.csv"


@st.composite
def saved(draw, points):
    """The points as a file, and the names of its x and y."""

    def pick(*options):
        return draw(st.sampled_from(options))

    separator = pick(",", ";", "\t", " ", "xlsx")
    mark = pick(".", ",")
    group = pick("", "," if mark == "." else ".", "\u00a0")
    money = pick("{}", "${}", "{}\u00a0€")

    def spell(value, template):
        if separator == "xlsx":
            return value
        return template.format(f"{value:,.2f}".translate({ord(","): group, ord("."): mark}))

    rows = [[spell(x, "{}"), spell(y, money)] for x, y in points]
    header = pick(None, ["size", "price"], ["Größe", "Preis €"], ["price_$", "floor area"])
    names = tuple(header or ("x", "y"))
    if pick(False, True):
        place = pick(0, 1, 2)
        rows = [[*row[:place], pick("Zoë", "St. Ives, UK", "a;b", "Room 101"), *row[place:]] for row in rows]
        header = header and [*header[:place], "name", *header[place:]]
    if pick(False, True):
        start = pick(0, 1)
        rows = [[start + i, *row] for i, row in enumerate(rows)]
        header = header and [pick("id", "Unnamed: 0", "id" if separator == " " else ""), *header]
    if pick(False, True):
        rows.insert(draw(st.integers(0, len(rows))), [])
    if header:
        rows = [*pick([], [["Survey of 2024"]], [["House prices, by size"], []]), header, *rows]

    if separator == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(data := io.BytesIO())
        return data.getvalue(), names
    quoting, ending = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), pick("\n", "\r\n", "\r", "\r\r\n")
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252")), names


@seeded
@given(st.data(), st.lists(st.tuples(cents, cents), min_size=2, max_size=8))
def test_any_form_reads_back_the_same(path, data, pairs):
    points = [(x / 100, y / 100) for x, y in pairs]
    content, names = data.draw(saved(points))
    path.write_bytes(content)
    table = read_table(path)
    assert list(zip(table.x[:, 0], table.y, strict=True)) == points
    assert (*table.x_names, table.y_name, table.skipped) == (*names, 0)


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "".join(parts).encode()) | st.binary())
def test_anything_is_read_or_refused(path, content):
    path.write_bytes(content)
    for reader, options in [
        (read_table, {}),
        (read_table, {"labels": True}),
        (read_log, {}),
        (read_log, {"columns": "step,cost"}),
    ]:
        with contextlib.suppress(GdvizError):
            reader(path, **options)
