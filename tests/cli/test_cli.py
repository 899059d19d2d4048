"""The command line."""

import functools
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from reference import descend, noisy_line

import gdviz
from gdviz.cli import main
from gdviz.lessons.course import LESSONS
from gdviz.train import loop

X, Y = noisy_line()
QUICK = ["--size", "320x180", "--duration", "0.4"]


@pytest.fixture(autouse=True)
def _tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("".join(f"{x},{y}\r\n" for x, y in zip(X, Y, strict=True)))
    rows = [
        f'"{row + 1}",{x},{x * x % 3},{y},{"high" if y + row % 3 > 6 else "low"}'
        for row, (x, y) in enumerate(zip(X, Y, strict=True))
    ]
    Path("wide.csv").write_text("\n".join(['"","TV","Radio","Sales","Level"', *rows, '"31",,1,1,low']))


def facts(capsys, *arguments):
    capsys.readouterr()
    main(["info", *arguments, "--json"])
    return json.loads(capsys.readouterr().out)


def test_the_main_job_in_a_fresh_process_prints_only_its_own_lines():
    clean = {key: value for key, value in os.environ.items() if not key.startswith("TF_")}
    command = [
        sys.executable,
        "-m",
        "gdviz",
        "render",
        "data.csv",
        "-o",
        "fit.gif",
        "--lr",
        "0.01,0.02,0.03,0.04,0.05,0.06",
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=clean)
    assert (done.returncode, done.stdout) == (0, "")
    assert {line.split()[0] for line in done.stderr.splitlines()} == {"Trained:", "step", "To", "Wrote"}
    assert Image.open("fit.gif").size == (1280, 720)


def test_fit_then_info_then_render(capsys):
    main(["fit", "wide.csv", "--x", "tv,3", "--y", "SALES", "-o", "run.npz"])
    best = np.linalg.lstsq(np.column_stack([X, X * X % 3, np.ones(30)]), Y)[0]
    run, table = facts(capsys, "run.npz"), facts(capsys, "wide.csv", "--x", "TV,Radio", "--y", "Sales")
    assert [*run["fit"]["W"], run["fit"]["b"]] == pytest.approx(best, rel=1e-3)
    assert [*table["optimum"]["W"], table["optimum"]["b"]] == pytest.approx(best)
    assert (run["diverged"], run["snapshots"] > 30, run["cost"]) == (False, True, pytest.approx(table["mse"]))
    assert [table[key] for key in ("rows", "skipped", "x", "y")] == [30, 1, ["TV", "Radio"], "Sales"]
    main(["render", "run.npz", "run.npz", "-o", "a.gif", "-o", "b.PNG", "--snippet", "markdown", *QUICK])
    assert "](a.gif)" in capsys.readouterr().out
    assert Image.open("b.PNG").size == (320, 180)


def test_text_labels_make_a_classifier(capsys):
    main(["fit", "wide.csv", "--x", "TV", "--y", "level", "-o", "run.npz"])
    assert facts(capsys, "run.npz")["model"] == "logistic"


def test_standard_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a;b\n1;3,5\n2;5,5\n3;7,5\n")))
    assert facts(capsys, "-")["optimum"] == {"W": [pytest.approx(2)], "b": pytest.approx(1.5)}


def test_divergence_is_a_clip_not_an_error(capsys):
    Path("steep.csv").write_text("10,21\n20,41\n30,61\n")
    training = ["steep.csv", "--scale", "none", "--lr", "0.01", "--epochs", "500"]
    main(["render", *training, "-o", "a.gif", *QUICK])
    assert "diverged at step 1; stable below rate 0.00213" in capsys.readouterr().err
    main(["fit", *training, "-o", "run.npz"])
    assert facts(capsys, "run.npz")["diverged"]
    assert np.isfinite(facts(capsys, "run.npz")["cost"])


def test_a_log_with_its_data(capsys):
    np.savetxt("log.txt", np.column_stack([np.arange(61), *descend(X, Y, factor=0.5)]))
    log = ["--log", "log.txt", "--data", "data.csv", "--columns", "step,W,b,cost"]
    main(["render", *log, "-o", "a.mp4", *QUICK])
    assert [facts(capsys, *log)[key] for key in ("loss", "snapshots", "lr")] == ["SSE/2n", 61, 0.05]


def test_a_function_from_several_starts_in_another_language(capsys):
    command = ["render", "--function", "x**2 + 10*y**2", "--init", "-3,1", "--init", "2,2", "--epochs", "5"]
    main([*command, "--list-labels"])
    Path("de.json").write_text(json.dumps(json.loads(capsys.readouterr().out) | {"from {start}": "ab {start}"}))
    main([*command, "--labels", "de.json", "-o", "a.svg"])
    assert "ab (−3, 1)" in Path("a.svg").read_text()


def test_help_version_and_the_list_of_lessons(capsys):
    for command in ([], ["--help"], *([name, "--help"] for name in ("render", "fit", "info", "lesson"))):
        main(command)
        assert re.search(r"Examples:\n +gdviz", capsys.readouterr().out)
    main(["--version"])
    assert capsys.readouterr().out.startswith("gdviz 0.")
    main(["lesson"])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "] == list(LESSONS)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("render absent.csv -o a.gif", "absent.csv"),
        ("render absent.npz -o a.gif", "absent.npz"),
        ("render data.csv", "-o fit.gif"),
        ("render -o a.gif", "Give one of"),
        ("render wide.csv -o a.gif", "from: TV (2), Radio (3), Sales (4)."),
        ("render wide.csv --x tele --y Sales -o a.gif", "tele"),
        ("render data.csv -o a.avi", ".gif"),
        ("render data.csv -o nowhere/a.gif", "does not exist"),
        ("render data.csv -o a.gif --size 12", "1280x720"),
        ("render data.csv -o a.gif --fps fast", "--fps"),
        ("render data.csv -o a.gif --theme neon", "dark"),
        ("render data.csv -o a.gif --panels fit,3d", "surface"),
        ("render data.csv -o a.gif --optimizer sgd,adm", "adam"),
        ("render data.csv -o a.gif --lr 0.1,-1", "above 0"),
        ("render data.csv -o a.gif --lr 1e200", "below 1e30"),
        ("render data.csv -o a.gif --max-size lots", "5MB"),
        ("render data.csv -o a.gif --labels data.csv", "JSON"),
        ("render data.csv -o a.gif --trail often", "--trail"),
        ("render data.csv -o a.gif --lerning-rate 3", "No such option"),
        ("render --function bowl --model linear -o a.gif", "--model"),
        ("render --function x+ -o a.gif", "formula"),
        ("render --log data.csv -o a.gif", "--columns"),
        ("fit data.csv -o data.csv", "also an input"),
        ("fit data.csv -o run.gif", ".npz"),
        ("fit data.csv --lr 0.1,0.2 -o run.npz", "one run"),
        ("lesson nope -o a.gif", "learning-rate"),
        ("lesson all -o a.gif", ".pptx"),
        ("lesson descent,momentum -o a.pptx -o a.gif", "a.gif cannot hold several scenes"),
        ("lesson descent,nope -o a.pptx", "Unknown lesson 'nope'"),
        ("lesson , -o a.pptx", "Unknown lesson"),
        ("lesson descent,momentum -o a.pdf --step 3", "step is for a file of one scene"),
        ("lesson all -o a.pdf --strip 3", "strip is for a file of one scene"),
        ("lesson all -o a.mp4 --snippet marp", "snippet is for a file of one scene"),
        ("lesson all -o a.pdf --embed gif", "applies to .pptx"),
        ("lesson local-minima --data data.csv -o a.gif", "takes no table"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_mistake_gets_one_line_before_any_training(command, cause, capsys, monkeypatch):
    monkeypatch.setattr(loop, "train", lambda job: pytest.fail("training started"))
    with pytest.raises(SystemExit) as stopped:
        main(command.split())
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Skipped")]
    assert stopped.value.code != 0
    assert cause in line
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "wide.csv"]


def test_an_output_never_overwrites_an_input_through_a_link():
    Path("alias.gif").symlink_to("data.csv")
    before = Path("data.csv").read_bytes()
    with pytest.raises(SystemExit):
        main(["render", "data.csv", "-o", "alias.gif"])
    assert Path("data.csv").read_bytes() == before


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["render", str(Path(__file__).parents[1] / "fixtures/v1-line.npz"), "-o", "a.gif", *QUICK])
    assert "a.gif:   0%|" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_export_leaves_nothing(stop):
    run = Path(__file__).parents[1] / "fixtures/v1-line.npz"
    command = [sys.executable, "-m", "gdviz", "render", run, "-o", "a.gif", "--duration", "700", "--orbit"]
    # A test runner in the background passes on a Ctrl-C that is ignored.
    heeding = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as process:
        while not list(Path().glob(".gdviz-*/a.gif")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "wide.csv"]


def test_an_interruption_that_a_library_turns_into_its_own_error_is_still_an_interruption():
    program = """
import signal, gdviz.cli
def library():
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        raise ValueError("Invalid bounding box") from None
gdviz.cli.main = library
gdviz.cli.console()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "gdviz: Interrupted. No partial file was left.\n")


@pytest.mark.parametrize(
    "work",
    [
        "exec('signal.raise_signal(signal.SIGINT)')",
        "with contextlib.suppress(KeyboardInterrupt): signal.raise_signal(signal.SIGINT)",
        "type('Gone', (), {'__del__': lambda _: signal.raise_signal(signal.SIGINT)})()",
    ],
    ids=["in exec", "dropped", "in a finalizer"],
)
def test_an_interruption_ends_the_command_wherever_it_lands(work):
    Path("program.py").write_text(f"""
import click, contextlib, signal, time, gdviz.cli
signal.signal(signal.SIGINT, signal.SIG_DFL)
@click.command()
def work():
    {work}
    for _ in range(500):
        time.sleep(0.02)
gdviz.cli.gdviz = work
gdviz.cli.console()
""")
    done = subprocess.run([sys.executable, "-m", "program"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "gdviz: Interrupted. No partial file was left.")


@pytest.mark.parametrize(
    ("table", "x", "said"), [("a,b,\n5,1,1\n7,2,2\n6,4,3\n", "a", ""), (",b\n0,1\n1,3\n2,4\n", "x", "like an index")]
)
def test_an_unnamed_counting_column_is_an_index_or_is_pointed_out(table, x, said, capsys):
    Path("indexed.csv").write_text(table)
    main(["info", "indexed.csv", "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["x"] == [x]
    assert said in printed.err


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--optimizer momentum --loss huber",
        "--batch-size 8 --seed 3",
        "--model poly:2 --init 1,-1,0",
        "--optimizer adamw --schedule cosine",
    ],
)
def test_the_options_that_are_printed_repeat_the_run(options, capsys):
    main(["fit", "data.csv", "-o", "first.npz", *options.split()])
    printed = capsys.readouterr().err.partition("To repeat it: ")[2].splitlines()[0]
    assert "--lr" in printed
    main(["fit", "data.csv", "-o", "again.npz", *printed.split()])
    assert np.array_equal(gdviz.load("again.npz").thetas, gdviz.load("first.npz").thetas)


def test_several_lessons_come_in_the_order_given_and_take_the_table_where_they_can(capsys):
    names = ["momentum", "local-minima", "descent"]
    main(["lesson", ", ".join(names), "--data", "data.csv", "-o", "a.pdf", "-o", "a.mp4", *QUICK])
    told = capsys.readouterr().err
    assert re.findall(r"^  (\S+): It", told, re.MULTILINE) == ["local-minima"]
    assert re.findall(r"Wrote (\S+)", told) == ["a.pdf", "a.mp4"]
    titles = [entry.title for entry in PdfReader("a.pdf").outline if not isinstance(entry, list)]
    assert titles == ["Momentum", "Local minima and saddles", "A line is a point"]


def test_a_lesson_takes_a_table_of_dates_with_decimal_commas(capsys):
    Path("sales.csv").write_text(
        ";Tag;Umsatz\n" + "".join(f"{n};2021-03-0{n + 1};1,{n}{n * n % 7}0\n" for n in range(8))
    )
    main(["lesson", "outliers", "--data", "sales.csv", "--decimal", "comma", "--list-labels"])
    assert "Tag (days since 1 Mar 2021)" in capsys.readouterr().out
