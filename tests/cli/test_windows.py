"""What Windows and its shells do differently, as far as it can be staged elsewhere."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from pptx import Presentation
from reference import line_run

from gdviz.cli import main


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line_run().save("run.npz")


def test_a_formula_is_no_wildcard_and_a_dollar_sign_no_variable(monkeypatch):
    Path("x.py").touch()
    monkeypatch.setenv("price", "replaced")
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("sys.argv", ["gdviz", "render", "--function", "x*y", "--title", "In $price", "-o", "a.svg"])
    main()
    assert "$price" in Path("a.svg").read_text("utf-8")


def test_a_tilde_is_the_home_folder_without_a_shell_to_say_so(tmp_path, monkeypatch, capsys):
    home = tmp_path / "home"
    home.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    (home / "data.csv").write_text("x,y\n1,3\n2,5\n3,8")
    (home / "labels.json").write_text('{"Gradient descent": "Abstieg"}')
    Presentation().save(home / "mine.pptx")
    main(["fit", "~/data.csv", "-o", "~/run.npz"])
    small = ["--size", "160x90", "--duration", "0.2"]
    main(["render", "~/run.npz", "--labels", "~/labels.json", "--deck", "~/mine.pptx", "-o", "~/a.pptx", *small])
    assert Presentation(home / "a.pptx").slides[0].shapes.title.text == "Abstieg"
    with pytest.raises(SystemExit):
        main(["render", "~/run.npz", "--deck", "~/mine.pptx", "-o", "~/mine.pptx"])
    assert "also an input" in capsys.readouterr().err


def test_redirected_labels_survive_powershell(capsysbinary):
    command = ["render", "run.npz", "--title", "Größe − θ", "--list-labels"]
    main(command)
    # PowerShell 5.1 reads a program's output in the console's code page, and writes UTF-16.
    Path("labels.json").write_text(capsysbinary.readouterr().out.decode("cp437"), "utf-16")
    main([*command, "--labels", "labels.json"])
    assert json.loads(Path("labels.json").read_bytes())["Größe − θ"] == "Größe − θ"
    assert json.loads(capsysbinary.readouterr().out)["Größe − θ"] == "Größe − θ"
