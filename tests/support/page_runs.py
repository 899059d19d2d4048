"""Holding a run on the interactive page to one in Python."""

import shlex

import numpy as np

import gdviz
from gdviz.cli import main
from gdviz.scene.scene import scene_for


def assert_same(on_page, run):
    thetas, costs = on_page
    np.testing.assert_allclose(thetas, run.thetas, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(costs, run.cost, rtol=1e-9, atol=1e-12)


def copied_run(student, monkeypatch):
    """Run the copied line as a shell would, and return the run that it animates."""
    runs = []
    with monkeypatch.context() as patch:
        patch.setattr(
            "gdviz.scene.scene.scene_for", lambda given, request: runs.extend(given) or scene_for(given, request)
        )
        patch.setattr(gdviz.Scene, "save", lambda scene, path, **_: open(path, "w").close())  # noqa: PTH123
        program, *arguments = shlex.split(student.find("#copied").get_property("value"))
        assert program == "gdviz"
        main(arguments)
    return runs[0]
