"""`gdviz.explore` and `gdviz explore`: what they take, what they refuse, and the file that they write."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from reference import descend, line_run, noisy_line

import gdviz
from gdviz.cli import main
from gdviz.lab.tracing import Tape

X, Y = noisy_line()
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("data.csv", X, Y)


def write_table(name, *columns):
    header = ",".join("abcd"[: len(columns)])
    np.savetxt(name, np.column_stack(columns), delimiter=",", header=header, comments="")
    return name


def settings_in(path):
    return json.loads(re.search(r'"application/json">(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])


def settings_of(*source, **options):
    return settings_in(gdviz.explore(*source, **options).save("lab.html"))


def test_the_command_takes_a_table_a_run_file_or_a_function(capsys):
    main(["explore", "data.csv", "--lr", "0.02", "--init", "0.7,0", "--controls", "lr, batch-size", "-o", "a.html"])
    settings = settings_in("a.html")
    assert settings["data"]["points"] == np.column_stack([X, Y]).tolist()
    assert settings["controls"] == ["lr", "batch_size"]
    assert (settings["opening"]["lr"], settings["opening"]["start"]) == (0.02, [0.7, 0])
    assert "rate 0.02 on standardized x" in capsys.readouterr().err
    main(["explore", str(FIXTURES / "v1-line.npz"), "-o", "b.html", "--snippet", "revealjs"])
    assert '<iframe data-src="b.html"' in capsys.readouterr().out
    assert len(settings_in("b.html")["data"]["points"]) == len(gdviz.load(FIXTURES / "v1-line.npz").data.y)
    main(["explore", "--function", "himmelblau", "-o", "c.html"])
    assert [3, 2] in settings_in("c.html")["function"]["minima"]


def test_the_listed_labels_translate_every_word(capsys):
    main(["explore", "data.csv", "--list-labels"])
    labels = json.loads(capsys.readouterr().out)
    Path("de.json").write_text(json.dumps({english: f"«{english}»" for english in labels}))
    main(["explore", "data.csv", "--labels", "de.json", "-o", "lab.html"])
    body = re.search("<body>(.*?)<script", Path("lab.html").read_text(encoding="utf-8"), re.DOTALL)[1]
    texts = re.findall(r'>\s*([^<]*\w[^<]*)<|(?:title|label)="([^"]*)"', body)
    assert len(texts) > 25
    assert all("".join(text).startswith("«") for text in texts)
    assert all(label.startswith("«") for label in settings_in("lab.html")["labels"].values())


@pytest.mark.parametrize(("features", "model", "points"), [(1, "linear", 200), (12, "mlp:16,16,16", 115)])
def test_the_largest_page_is_under_300_kb_and_names_no_address(features, model, points):
    x = np.random.default_rng(0).normal(size=(1000, features)) * 1e-7
    run = gdviz.fit(x, x[:, 0] ** 2, model=model, loss="logcosh", l1=0.1, l2=0.1, schedule="warmup", epochs=5)
    path = gdviz.explore(run, notation="theta").save("lab.html")
    assert len(settings_in(path)["data"]["points"]) == points
    assert path.stat().st_size < 300_000
    assert re.findall(r"(?:http|ws)s?://[^\"]*", path.read_text(encoding="utf-8")) == ["http://www.w3.org/2000/svg"]


def test_safari_selects_no_text_during_a_drag():
    page = gdviz.explore("data.csv").save("lab.html").read_text(encoding="utf-8")
    assert page.count("-webkit-user-select: none") == page.count("\nuser-select: none") > 0


def test_a_sample_stands_for_the_table_and_keeps_a_rare_class():
    random = np.random.default_rng(0)
    x = random.exponential(size=20_000)
    settings = settings_of(write_table("large.csv", x, 3 * x + random.normal(size=len(x))))
    sample = np.array(settings["data"]["points"])
    assert (len(sample), settings["rows"], settings["command"]["source"]) == (200, 20_000, None)
    assert np.isin(sample[:, 0], x).all()
    assert np.polyfit(*sample.T, 1) == pytest.approx([3, 0], abs=0.2)
    rare = settings_of(write_table("rare.csv", x, np.arange(len(x)) == 7), model="logistic")
    assert sorted(y for _, y in rare["data"]["points"]) == [0] * 199 + [1]


def test_a_sum_over_a_sample_gets_a_rate_of_its_own():
    x, y = noisy_line(1000)
    assert settings_of(gdviz.fit(x, y, lr=0.03, epochs=5))["opening"]["lr"] == 0.03
    assert settings_of(gdviz.fit(x, y, lr=3e-5, epochs=5, loss="sum-squared"))["opening"]["lr"] is None


def test_a_run_that_diverged_opens_with_room_to_arrive():
    opening = settings_of(gdviz.fit(X, Y, lr=5))["opening"]
    assert (opening["lr"], opening["steps"]) == (5, 100)


def test_the_page_names_no_folder_of_the_teachers(tmp_path, monkeypatch):
    (tmp_path / "private" / "week").mkdir(parents=True)
    write_table("private/week/t.csv", X, Y)
    assert settings_of(tmp_path / "private/week/t.csv")["command"]["source"] == ["private/week/t.csv"]
    monkeypatch.chdir("private/week")
    for outside in (tmp_path / "data.csv", "../../data.csv", "./../week/../../data.csv"):
        assert settings_of(outside)["command"]["source"] == ["data.csv"]


@pytest.mark.parametrize(
    ("function", "minima"),
    [
        ("x**4 - 3*x**2 + x", np.sort(np.roots([4, 0, -6, 1]))[[0, 2], None]),
        ("(x**2 - 1)**2 + y**2", [[-1, 0], [1, 0]]),
        ("(1 - x)**2 + 100*(y - x**2)**2", [[1, 1]]),
        ("tan(x)", []),
        ("1/x", []),
        ("log(abs(x))", []),
    ],
)
def test_a_typed_function_shows_its_valleys_and_no_pole_among_them(function, minima):
    settings = settings_of(function=function, epochs=20)
    found, (low, high) = sorted(settings["function"]["minima"]), settings["views"][0]["window"][0]
    np.testing.assert_allclose(found, minima, atol=2e-3)
    assert all(low < minimum[0] < high for minimum in found)


def test_a_ring_of_minima_is_not_strewn_with_stars():
    assert len(settings_of(function="(x**2 + y**2 - 1)**2")["function"]["minima"]) == 1


def test_dates_count_from_their_origin():
    Path("months.csv").write_text(
        "month,sales\n" + "".join(f"2021-{month:02}-01,{month**2}\n" for month in range(1, 9))
    )
    data = settings_of("months.csv")["data"]
    assert data["xNames"] == [["month (months since Jan 2021)"]]
    assert [x for x, _ in data["points"]] == list(range(8))


def unknown_cost():
    W, b, _ = descend(X, Y)
    return gdviz.from_history({"W": W, "b": b}, np.exp(-np.arange(len(W)) / 9), data=(X, Y))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: gdviz.explore("data.csv", model="mlp:16,16,16,16"), "parameters for a page"),
        (lambda: gdviz.explore("data.csv", model="mlp:32"), "room for 6 layers of 16 units"),
        (lambda: gdviz.explore("data.csv", model="mlp:4,4:relu+tanh"), "cannot train mlp:4,4:relu+tanh"),
        (lambda: gdviz.explore(gdviz.fit(np.eye(13), np.arange(13), epochs=1)), "x columns for a page"),
        (lambda: gdviz.explore("data.csv", test="data.csv"), "a share of its own rows"),
        (lambda: gdviz.explore("data.csv", test=1.5), "between 0 and 1"),
        (lambda: gdviz.explore(line_run(), test=0.2), "already trained"),
        (lambda: gdviz.explore("data.csv", controls="activation"), "no hidden layer"),
        (lambda: gdviz.explore("data.csv", model="mlp:2", controls="degree"), "takes x as it is"),
        (lambda: gdviz.explore("data.csv", model="exponential", controls="layers"), "cannot be extended"),
        (lambda: gdviz.explore(write_table("two.csv", X, Y > 5), controls="loss"), "only the logistic loss"),
        (lambda: gdviz.explore(unknown_cost()), "matches no known one"),
        (lambda: gdviz.explore(gdviz.from_history({"W": [1, 2]}, [2, 1])), "without data"),
        (lambda: gdviz.explore(gdviz.descend(lambda x: x * x)), "only samples"),
        (lambda: gdviz.explore(function=lambda x: x * x), "as text"),
        (lambda: gdviz.explore(function="__import__('os').getcwd()"), "not allowed"),
        (lambda: gdviz.explore(function="bowl", batch_size=4), "batch_size= needs data"),
        (lambda: gdviz.explore(function="bowl", init=[(0, 1), (1, 0)]), "one start"),
        (lambda: gdviz.explore(function="bowl", controls="points"), "a function has no data"),
        (lambda: gdviz.explore("data.csv", optimizer="adam", controls="momentum"), "adam has none"),
        (lambda: gdviz.explore("data.csv", controls="lr,colour"), "Unknown control 'colour'"),
        (lambda: gdviz.explore("data.csv", lr=[0.1, 0.2]), "one run"),
        (lambda: gdviz.explore("data.csv", loss="squared*2"), "Unknown loss"),
        (lambda: gdviz.explore([line_run(), line_run()]), "not a list"),
        (lambda: gdviz.explore(line_run(), lr=0.1), "already trained"),
        (lambda: gdviz.explore(), "Give one of"),
        (lambda: gdviz.explore(line_run()).save("lab.gif"), "End its name in .html"),
        (lambda: gdviz.explore(line_run()).save("lab.html", snippet="beamer"), "cannot embed"),
        (lambda: gdviz.explore(write_table("table.html", X, Y)).save("table.html"), "also an input"),
        (lambda: gdviz.explore(line_run()).show(), "in a notebook"),
    ],
)
def test_what_can_have_no_page_gets_one_line(call, reason):
    with pytest.raises(gdviz.GdvizError, match=re.escape(reason)) as raised:
        call()
    assert "\n" not in str(raised.value)
    assert not Path("lab.html").exists()


def test_a_definition_that_the_page_cannot_evaluate_says_what_to_add():
    with pytest.raises(NotImplementedError, match="no arcsinh"):
        np.arcsinh(Tape().input("x"))


def test_the_command_loads_no_slow_library():
    script = "import sys, gdviz.cli; gdviz.cli.main(['explore', 'data.csv', '-o', 'a.html']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"matplotlib.figure", "tensorflow", "av", "scipy"} & set(loaded)


def test_the_page_says_what_a_clip_says_of_scaling(tmp_path):
    def phrases(run):
        return {view["phrase"] for view in settings_in(gdviz.explore(run).save(tmp_path / "a.html"))["views"]}

    x = np.linspace(1, 9, 20)
    y = 3 * x + np.sin(x)
    assert phrases(gdviz.fit(x, y, scale="none")) == {"on x as given", "on standardized x"}
    assert phrases(gdviz.fit((x - x.mean()) / x.std(), y, scale="none")) == {"on standardized x"}
    run = gdviz.fit(x, y, scale="standard")
    both = replace(run, scaling=replace(run.scaling, y_shift=y.mean(), y_scale=y.std()))
    assert phrases(both) == {"on x as given", "on standardized x and y"}
    assert "(raw " not in (tmp_path / "a.html").read_text("utf-8")
