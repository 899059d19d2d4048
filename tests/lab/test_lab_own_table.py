"""A student's own table: the page reads what `read_table` reads, or says that it cannot and names the command."""

import json
import re
import shlex
from itertools import permutations

import numpy as np
import pytest
from browsers import BROWSERS
from page_runs import assert_same, copied_run
from reference import noisy_line
from selenium.webdriver import Keys

import gdviz

pytestmark = pytest.mark.slow

RENTS = (
    "Nr;Fläche;Miete <b>;Datum;Lage\n1;45,5;1.520,00;2021-01-03;Stadt\n2;60;1.710,50;2021-02-03;Land\n"
    "3;72,25;1.905,00;2021-03-03;stadt\n4;90;;2021-03-05;Land\n5;110,5;2.400,00;2021-04-03;Dorf\n"
    "6;30;1.100,00;2021-04-03;Dorf\n"
)
READ = [
    RENTS.encode("cp1252"),
    RENTS.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    f"sep=;\n\n{RENTS};;;;\n".encode("utf-8-sig"),
    b"1.5,2\r2.5,NA\r-3e2,.5\r4,inf\r5.,7\r",
    b'"","a","b"\n"1","1,200.5",3\n"2",950, 4\n"3","12,000",#N/A\n"4",7,8\n',
    b'"58,141.96",1031,1340\n"17,528.16",1549,1659\n',
    b",a,b\n,1.234,2.345\n,3.456,4.567\n",
    "a;b;c\n1.234;−0,5;1 200\n2.345;1,5e2;950\n7;3;4\n".encode(),
    b'x,class\n1,none\n2,"a, b"\n3,NA\n4,None\n',
]
REFUSED = [
    b"",
    b"PK\x03\x04\x00,\x01\n\x00,\x02",
    b"a;b\n1.234;2.345\n3.456;4.567\n",
    b"a,b\n950,1\n1.200,2\n",
    b"1,5 200,5\n2,5 300,5\n",
    b"a,b\n1,2\n3,4,5\n",
    b'a,b,c\n1,2,"x\n3,4,y\n5,6,z"\n',
    b"name,a,b\nx,1,2\ny,3,4\nTotal,4,6\n",
    b"name,a,b\nx,1,2\ny,3,4\n,4,6\n",
    b"2019,2020\n1,2\n3,4\n",
    b"size,2020\n1,2\n3,4\n",
    b"a,b\n1 kg,2\n3 kg,4\n",
    b"a,b\n1,2\n#3,4\n5,6\n",
    b"a,b\n" + b"1,2\n" * 2001,
]


@pytest.fixture
def page(student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = noisy_line()
    student.open(gdviz.explore({"x": x, "y": y}, epochs=30).save(tmp_path / "lab.html"))


def drop(student, content, name="mine.csv"):
    """No driver can drag a file in from outside, so the event is made here."""
    student.value(
        f"""{{
        document.querySelector("#table-name").textContent = "";
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from({list(content)})], {json.dumps(name)}));
        document.body.dispatchEvent(new DragEvent("drop", {{dataTransfer, bubbles: true, cancelable: true}}));
        }}"""
    )
    student.wait("document.querySelector('#table-name').textContent")


def choose(student, y, *toggled):
    student.find(f"#y-column [value='{y}']").click()
    for position in toggled:
        student.click(f"#x-columns [value='{position}']")


def use_and_copy(student):
    student.click("#use-table")
    student.wait("shown().descent.isFinished")
    student.click("#copy-command")


@pytest.mark.usefixtures("page")
def test_the_points_are_those_of_read_table(student, tmp_path):
    for content in READ:
        (tmp_path / "mine.csv").write_bytes(content)
        drop(student, content)
        kinds = student.value("csv.columns.map(({kind, position}) => [kind, position])")
        pairs = [(x, y) for x, y in permutations(range(len(kinds)), 2) if kinds[x][0] == "numbers"]
        for x, y in (pair for pair in pairs if kinds[pair[1]][0] != "unread"):
            table = student.value(f"tableFrom([csv.columns[{x}]], csv.columns[{y}], false)")
            expected = gdviz.read_table("mine.csv", x=str(kinds[x][1]), y=str(kinds[y][1]), labels=True)
            xs, ys = zip(*table["points"], strict=True)
            assert list(xs) == expected.x[:, 0].tolist()
            assert [table["classes"][y] if table["classes"] else y for y in ys] == expected.y.tolist()
            assert (table["xNames"], table["yName"]) == (list(expected.x_names), expected.y_name)
        assert pairs


@pytest.mark.usefixtures("page")
def test_what_the_page_cannot_read_is_sent_to_the_command_line(student):
    before, name = student.numbers(), "-it's <i>$HOME.csv"
    for content in REFUSED:
        drop(student, content, name)
        assert not student.sees("#use-table"), content
        assert student.text("#table-note").startswith(("The page cannot read", "The page takes at most"))
        assert shlex.split(student.text("#table-note code"))[:3] == ["gdviz", "explore", f"./{name}"]
    student.click("#cancel-table")
    assert (student.sees("#chooser"), student.count("#chooser i"), student.numbers()) == (False, 0, before)


@pytest.mark.usefixtures("page")
@pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)
def test_the_copied_command_makes_the_run_from_the_students_file(student, tmp_path, monkeypatch):
    file = tmp_path / "it's `my` $5.csv"
    file.write_bytes(RENTS.encode("cp1252"))
    student.click("#more")
    student.click("#own-table")
    student.find("#table-file").send_keys(str(file))
    student.wait("csv !== null")
    choose(student, 3)
    assert student.text("#choice-note").startswith("5 of 6 rows")
    assert "Datum (“2021-01-03”)" in student.text("#table-note")
    use_and_copy(student)
    assert student.text("#fit .y-name") == "Miete <b>"
    again = copied_run(student, monkeypatch)
    assert_same(student.run(), again)
    assert again.data.x[:, 0].tolist() == [45.5, 60, 72.25, 110.5, 30]
    # The address would open the teacher's table, so the run goes into a link that only this table accepts.
    student.type_into("#rate-value", "0.2", Keys.ENTER)
    assert re.fullmatch(r"lab.html#page=\w+&lr=0.2", student.value("link()"))

    student.click("#own-table")
    choose(student, 5, 2)
    assert student.text("#choice-note").startswith("Choose from 1 to")
    choose(student, 5, 1, 2)
    use_and_copy(student)
    again = copied_run(student, monkeypatch)
    assert_same(student.run(), again)
    assert again.data.classes == ("Dorf", "Land", "Stadt")


@pytest.mark.usefixtures("page")
def test_pasted_cells_with_numbered_classes_are_downloaded_for_the_command(student, monkeypatch):
    student.click("#more")
    student.click("#own-table")
    cells = "hours\tpassed\n1,5\t1\n2\t2\n3\t1\n4,5\t2\n5\t2\n"
    student.value(f"document.querySelector('#table-text').value = {json.dumps(cells)}")
    student.shortcut("#table-text", Keys.CONTROL, "a")
    student.shortcut("#table-text", Keys.CONTROL, "x")
    student.shortcut("#table-text", Keys.CONTROL, "v")
    student.wait("csv !== null")
    for model, ys in (("logistic", [0, 1, 0, 1, 1]), ("linear", [1, 2, 1, 2, 2])):
        use_and_copy(student)
        student.download()
        again = copied_run(student, monkeypatch)
        assert_same(student.run(), again)
        np.testing.assert_array_equal(again.data.y, ys)
        assert again.model == model
        student.click("#own-table")
        student.click("#y-classes")


def test_only_a_page_with_the_control_has_the_parser_and_its_licence(tmp_path):
    x, y = noisy_line()
    for controls in (["table"], ["lr"]):
        text = gdviz.explore({"x": x, "y": y}, controls=controls).save(tmp_path / "lab.html").read_text("utf-8")
        assert ("Mike Bostock" in text) == ("Permission to use, copy" in text) == (controls == ["table"])
