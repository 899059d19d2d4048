"""A data frame is read as the same table in a file would be."""

import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gdviz
from gdviz import GdvizError, read_table

KINDS = {
    "pandas": pd.DataFrame,
    "pandas-nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas-objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "polars-lazy": pl.LazyFrame,
    "arrow": pa.table,
    "dict": dict,
}
AREA, ROOMS, PRICE = [50.5, 80.0, 120.25, 65.0, 99.0], [2, 3, 5, 2, 4], [110.0, 170.0, 260.0, 140.5, 215.0]
HOUSES = {"area": AREA, "rooms": ROOMS, "price": PRICE}
# Summer time starts at the third of these.
HOURS = [(datetime(2021, 3, 27, 23, tzinfo=UTC) + timedelta(hours=n)).astimezone(ZoneInfo("CET")) for n in range(5)]


@pytest.fixture(params=KINDS)
def frame(request):
    return KINDS[request.param]


def test_every_way_to_call_fit_gives_one_run(frame, tmp_path):
    pd.DataFrame(HOUSES).to_csv(path := tmp_path / "houses.csv")
    x, names = np.column_stack([AREA, ROOMS]), {"x": ["area", "rooms"], "y": "price"}
    expected = gdviz.fit(x, PRICE, epochs=3)
    named = [gdviz.fit(frame(HOUSES), **names, epochs=3), gdviz.fit(data=frame(HOUSES), **names, epochs=3)]
    named += [gdviz.fit(path, **names, epochs=3)]
    named += [gdviz.fit(pd.DataFrame(HOUSES)[["area", "rooms"]], y=pd.DataFrame(HOUSES)["price"], epochs=3)]
    assert {(run.data.x_names, run.data.y_name) for run in named} == {(("area", "rooms"), "price")}
    for run in [*named, gdviz.fit(x=x, y=PRICE, epochs=3)]:
        assert np.array_equal(run.thetas, expected.thetas)


def test_a_page_and_a_lesson_take_a_frame():
    frame = pl.DataFrame(HOUSES)
    for page in (gdviz.explore(frame, x="area", y="price"), gdviz.explore(data=frame, x="area", y="price")):
        assert "120.25" in page._repr_html_()
    labels = gdviz.lesson("descent", data=frame, x="area", y="price").labels()
    assert {"area", "{name}, standardized", "price"} <= labels.keys()


def test_no_digit_is_lost_and_no_point_is_taken_for_a_thousands_mark(frame):
    x, y = [0.1 + 0.2, 1 / 3, 1e-300, 2.0**53 - 1], [1.234, 950.0, 1.201, 7.0]
    table = read_table(frame({"x": x, "y": y}))
    assert (table.x[:, 0].tolist(), table.y.tolist()) == (x, y)
    assert read_table(frame({"x": [1, 2], "y": [Decimal("1.200"), Decimal("950.000")]})).y.tolist() == [1.2, 950]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1.5, None, 3.0, 4.0], [1.5, 3, 4]),
        ([1.5, float("nan"), 3.0, 4.0], [1.5, 3, 4]),
        ([1, None, 3, 4], [1, 3, 4]),
        ([True, None, False, True], [1, 0, 1]),
        (["$1,200", None, "$950.50", "($30)"], [1200, 950.5, -30]),
        ([date(2021, 1, 1), None, date(2021, 3, 1), date(2021, 4, 1)], [0, 2, 3]),
        (["25/03/2021", "", "26/03/2021", "28/03/2021"], [0, 1, 3]),
        ([HOURS[0], None, HOURS[2], HOURS[3]], [0, 2, 3]),
    ],
    ids=["null", "nan", "whole", "flags", "money", "dates", "written-dates", "zones"],
)
def test_each_kind_of_x_is_read_and_its_gaps_are_counted_once(frame, column, expected, capsys):
    run = gdviz.fit(frame({"a": column, "b": [5.5, 6.0, 7.0, 8.0]}), x="a", y="b", epochs=1)
    assert (run.data.x[:, 0].tolist(), run.data.y.tolist()) == (expected, [5.5, 7, 8])
    assert capsys.readouterr().err.lower().count("skipped") == 1


def test_a_test_frame_is_matched_by_name_and_put_on_the_same_clock(frame):
    train = frame({"at": HOURS[:3], "area": AREA[:3], "price": PRICE[:3]})
    test = frame({"price": PRICE[3:], "area": AREA[3:], "at": [each.astimezone(UTC) for each in HOURS[3:]]})
    run = gdviz.fit(train, x=["at", "area"], y="price", test=test, epochs=1)
    assert gdviz.info(run)["x_units"] == {"at": "hours since 28 Mar 2021"}
    assert (run.data.test_x.tolist(), run.data.test_y.tolist()) == ([[3, 65], [4, 99]], PRICE[3:])


def test_a_test_tables_classes_match_in_any_letter_case():
    train, test = {"a": [1, 2, 3], "b": [True, False, True]}, {"a": [4, 5], "b": ["FALSE", "TRUE"]}
    data = gdviz.fit(train, test=test, epochs=1).data
    assert (data.classes, data.test_y.tolist()) == (("False", "True"), [0, 1])


def test_a_test_frame_goes_with_values_too():
    houses = pd.DataFrame(HOUSES)
    run = gdviz.fit(houses[["rooms", "area"]], houses["price"], test=houses[:1], epochs=1)
    assert run.data.test_x.tolist() == [[2, 50.5]]


@pytest.mark.parametrize(
    "make", [pd.Categorical, pd.array, lambda names: pl.Series(names, dtype=pl.Categorical)], ids=range(3)
)
def test_classes_are_named_as_in_a_file(make, capsys):
    names = make(["Yes", "no", None, "yes ", "no"])
    frame = (pl if isinstance(names, pl.Series) else pd).DataFrame({"area": AREA, "sold": names})
    run = gdviz.fit(frame, y="sold", epochs=1)
    assert (run.data.classes, run.data.y.tolist()) == (("Yes", "no"), [0, 1, 0, 1])
    assert "skipped 1 of 5 rows for a missing value (row 2)" in capsys.readouterr().err


def test_columns_are_chosen_as_in_a_file(frame):
    table = read_table(frame({"id": [7, 3, 9, 1, 4], "town": list("abcde"), "area": AREA, "price": PRICE}))
    assert (table.x_names, table.y_name) == (("area",), "price")
    with pytest.raises(GdvizError, match=r"area \(1\), rooms \(2\), price \(3\). Choose with x= and y="):
        gdviz.fit(frame(HOUSES))


def test_labels_that_are_numbers_are_never_positions():
    frame = pd.DataFrame(np.column_stack([AREA, ROOMS, PRICE]))
    table = read_table(frame, x=[0, 2], y=1)
    assert (table.x.T.tolist(), table.y.tolist()) == ([AREA, PRICE], ROOMS)
    with pytest.raises(GdvizError, match=r"no column 3.*0, 1, 2"):
        read_table(frame, x=0, y=3)


def test_names_with_commas_repeats_and_levels():
    frame = pd.DataFrame(HOUSES)
    assert read_table(frame.set_axis(["a, b", "a", "b"], axis=1), x=["a, b", "a"], y="b").x.T.tolist() == [AREA, ROOMS]
    repeated = frame.set_axis(["a", "a", "b"], axis=1)
    assert read_table(repeated, x=2, y="b").x[:, 0].tolist() == ROOMS
    with pytest.raises(GdvizError, match="several columns named so"):
        read_table(repeated, x="a", y="b")
    levels = pd.MultiIndex.from_tuples([("area", "mean"), ("area", "max"), ("price", "")])
    for x in (("area", "max"), [("area", "max")], "area max"):
        assert read_table(frame.set_axis(levels, axis=1), x=x, y="price").x[:, 0].tolist() == ROOMS


def test_an_index_can_be_x():
    frame = pd.DataFrame(HOUSES)
    assert read_table(frame.set_index(["area", "rooms"]), x="rooms", y="price").x[:, 0].tolist() == ROOMS
    for x in ("index", frame.index):
        assert read_table(frame, x=x, y="price").x[:, 0].tolist() == [0, 1, 2, 3, 4]
    monthly = frame[["price"]].set_axis(pd.date_range("2021-01", periods=5, freq="MS"))
    assert gdviz.info(gdviz.fit(monthly, epochs=1))["x_units"] == {"index": "months since Jan 2021"}


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda frame: gdviz.fit(frame, x="size", y="price"), r"no column 'size'. Give x= one of: area"),
        (lambda frame: gdviz.fit(frame, x=frame["rooms"], y="price"), "x= names columns"),
        (lambda frame: gdviz.fit(frame[:0], x="area", y="price"), "no rows"),
        (lambda frame: gdviz.fit(x="area", y="price"), "Give a table and its columns"),
        (lambda frame: gdviz.fit(AREA), "Give the values of x and y"),
        (lambda frame: gdviz.fit(AREA, PRICE, sheet=2), "is for reading a table"),
        (lambda frame: gdviz.fit(frame["area"]), "Expected a data frame or a file name, not Series"),
        (lambda frame: gdviz.fit({"a": AREA, "b": PRICE[1:]}), "different lengths"),
        (lambda frame: gdviz.fit({"a": 1, "b": 2}), "must be a list"),
    ],
)
def test_a_mistake_gets_advice(call, advice):
    with pytest.raises(GdvizError, match=advice):
        call(pd.DataFrame(HOUSES))


def test_values_need_no_narwhals():
    code = "import sys, gdviz; gdviz.fit([1, 2, 4], [3, 5, 8]); assert 'narwhals' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_frames_total_row_is_left_out_as_a_files_is(capsys):
    frame = pd.DataFrame({"x": [1.0, 2, 4], "y": [3.0, 5, 8]})
    frame.loc["Total"] = frame.sum()
    assert gdviz.read_table(frame).y.tolist() == [3, 5, 8]
    assert "row 3 is the sum of the rows above it, and is ignored" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("names", "column"),
    [
        (["Mild", "None", "Severe"], list),
        (["1st", "2nd", "3rd"], list),
        (["AS", "EU", "NA"], pd.Categorical),
        (["2", "3", "4+"], pd.Categorical),
    ],
)
def test_a_class_that_looks_like_a_gap_or_a_number_is_kept(names, column):
    frame = pd.DataFrame({"x": range(7), "kind": column([*names, *names, None])})
    data = gdviz.fit(frame, x="x", y="kind", epochs=1).data
    assert (list(data.classes), data.y.tolist()) == (names, [0, 1, 2, 0, 1, 2])
