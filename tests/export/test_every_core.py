"""A course's scenes are shared among processes. Each test runs a script with no `__main__` guard, as a user's is."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile

import loky
import psutil
import pytest
from pptx import Presentation

pytestmark = pytest.mark.skipif(loky.cpu_count() < 2, reason="needs a second core")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

COURSE = """
import json, logging, os, time, warnings
from pathlib import Path
import gdviz
from gdviz.base.messages import warn
from gdviz.scene.render import tasks
from gdviz.scene.scene import labels_shown

with open("started.txt", "a") as file:
    file.write("once")
tasks._FRAMES_FOR_A_WORKER = 1  # The course is short, to keep the test quick.
logging.getLogger("gdviz").setLevel("WARNING")
SCRIPT = os.getpid()

class Mine(gdviz.Panel):
    def __init__(self, in_a_worker=lambda: None):
        self._in_a_worker = in_a_worker

    def draw(self, ax, runs, stage):
        if os.getpid() != SCRIPT:
            Path("worker.txt").write_text(stage.say("drawn by a worker"))
            self._in_a_worker()
        # Leave the next scene to a worker, however slowly that starts.
        deadline = time.monotonic() + 60
        while "LOKY_MAX_CPU_COUNT" not in os.environ and not Path("worker.txt").exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)
        (line,) = ax.plot(runs[0].steps, runs[0].cost)
        shown = lambda position: slice(position.index(runs[0]) + 1)
        return [line], lambda position: line.set_data(runs[0].steps[shown(position)], runs[0].cost[shown(position)])

run = gdviz.fit([1, 2, 3, 4], [2, 4, 5, 9], epochs=5)

def scene(*panels, **options):
    beats = [gdviz.Beat("Before"), gdviz.Beat("After", to="end")]
    return gdviz.animate(run, panels=["fit", *panels], size=(320, 180), fps=4, beats=beats, **options)
"""


def start(folder, script, **environment):
    folder.mkdir(exist_ok=True)
    (folder / "script.py").write_text(COURSE + script, encoding="utf-8")
    inherited = {name: value for name, value in os.environ.items() if name != "LOKY_MAX_CPU_COUNT"}
    return subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=folder,
        env=inherited | environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def finish(process):
    """Return the output. It ends only when every process that shares the pipes has."""
    with process:
        try:
            return process.communicate(timeout=120)
        finally:
            process.kill()


def files_in(folder):
    return {path.name for path in folder.iterdir()} - {"script.py", "started.txt", "worker.txt", "__pycache__"}


def contents(path):
    """A deck's date and its sections' ids are new each time."""
    if path.suffix != ".pptx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as deck:
        return {
            name: deck.read(name) for name in deck.namelist() if not name.endswith(("core.xml", "presentation.xml"))
        }


def test_an_unguarded_script_gets_the_files_that_one_process_writes(tmp_path):
    names = ["c.pptx", "c.html", "c.mp4", "c.pdf", "c.tex"]
    script = f"""
class Tinted(gdviz.Panel):
    color: str = "grey"

    def draw(self, ax, runs, stage):
        ax.set_facecolor(self.color)
        return Mine().draw(ax, runs, stage)

gdviz.save_deck([scene(Mine()), scene(Tinted(), set={{"tinted.color": "teal"}}), scene("contour")], *{names})
"""
    shared, alone = tmp_path / "shared", tmp_path / "alone"
    processes = [start(shared, script), start(alone, script, LOKY_MAX_CPU_COUNT="1")]
    assert [finish(process) for process in processes] == [("", "")] * 2
    assert (shared / "worker.txt").exists()
    assert not (alone / "worker.txt").exists()
    assert (shared / "started.txt").read_text() == "once"
    assert files_in(shared) == {*names, "c-frames"}
    for name in [*names, *(frame.relative_to(alone) for frame in (alone / "c-frames").iterdir())]:
        assert contents(shared / name) == contents(alone / name), name


@pytest.mark.slow
def test_a_workers_warnings_and_labels_come_back(tmp_path):
    script = """
def complain():
    warn("Little room.")
    warnings.warn("Deprecated by me.")

scenes = [scene(Mine()), scene(Mine(complain))]
with warnings.catch_warnings(record=True) as caught:
    gdviz.save_deck(scenes, "c.mp4")
print(json.dumps([[str(each.message) for each in caught], "drawn by a worker" in labels_shown(scenes[1])]))
"""
    printed, errors = finish(start(tmp_path, script))
    assert json.loads(printed) == [["Deprecated by me."], True]
    assert errors == "Little room.\n"


@pytest.mark.slow
def test_a_font_that_the_script_added_reaches_the_workers(tmp_path):
    script = """
from dataclasses import replace
from matplotlib.font_manager import fontManager
fontManager.ttflist += [replace(font, name="Campus") for font in fontManager.ttflist if font.name == "DejaVu Serif"]
gdviz.save_deck([scene(Mine()), scene(Mine(), font="Campus")], "c.pdf")
"""
    assert finish(start(tmp_path, script)) == ("", "")
    assert b"DejaVuSerif" in (tmp_path / "c.pdf").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    "trouble",
    ["lambda lock=threading.Lock(): None", "lambda: os._exit(1)", "lambda: 1 / 0", "my_module.do_nothing"],
    ids=["cannot be sent", "worker dies", "fails only there", "from the user's module"],
)
def test_a_scene_that_no_worker_can_draw_is_saved_all_the_same(tmp_path, trouble):
    (tmp_path / "my_module.py").write_text("print('imported', flush=True)\ndef do_nothing(): pass")
    scenes = f"[scene(Mine()), scene(Mine({trouble})), scene(Mine())]"
    script = f"import threading, my_module\ngdviz.save_deck({scenes}, 'c.pptx')"
    assert finish(start(tmp_path, script)) == ("imported\n", "")
    assert len(Presentation(tmp_path / "c.pptx").slides) == 6
    assert files_in(tmp_path) == {"c.pptx", "my_module.py"}


@pytest.mark.slow
def test_a_mistake_in_a_workers_scene_is_the_usual_error(tmp_path):
    script = """
class Wrong(Mine):
    def draw(self, ax, runs, stage):
        super().draw(ax, runs, stage)
        raise gdviz.GdvizError("Give it two runs.")

try:
    gdviz.save_deck([scene(Mine()), scene(Wrong())], "c.pptx", "c.html")
except gdviz.GdvizError as error:
    print(error)
"""
    assert finish(start(tmp_path, script)) == ("Give it two runs.\n", "")
    assert files_in(tmp_path) == set()


@pytest.mark.slow
def test_a_notebook_shares_its_own_panels(tmp_path):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    cells = [new_code_cell(COURSE), new_code_cell("gdviz.save_deck([scene(Mine()), scene(Mine())], 'c.pptx');")]
    NotebookClient(new_notebook(cells=cells), resources={"metadata": {"path": str(tmp_path)}}).execute()
    assert (tmp_path / "worker.txt").exists()
    assert len(Presentation(tmp_path / "c.pptx").slides) == 4


@pytest.mark.slow
def test_the_command_writes_the_same_lessons_on_one_core_and_runs_a_teachers_file_once(tmp_path):
    script = """
import sys, gdviz.cli
gdviz.cli.main(["lesson", "descent", "-o", "mine.py"])
with open("mine.py", "a") as file:
    file.write("print('run', flush=True)")
sys.argv[1:] = "lesson cost,overfitting,mine.py,xor,one-step,lasso --size 640x360 --fps 4 -o c.pptx".split()
gdviz.cli.console()
"""
    processes = [start(tmp_path / "shared", script), start(tmp_path / "alone", script, LOKY_MAX_CPU_COUNT="1")]
    assert [finish(process)[0].splitlines().count("run") for process in processes] == [1, 1]
    assert contents(tmp_path / "shared/c.pptx") == contents(tmp_path / "alone/c.pptx")


@pytest.mark.slow
def test_a_worker_that_grows_is_replaced_without_a_word(tmp_path):
    script = """
def hoard():
    os.hoard = b"x" * 400_000_000
    time.sleep(1.1)  # loky looks at a worker's memory once a second.
    Path(f"{os.getpid()}.pid").touch()

class Patient(Mine):
    def draw(self, ax, runs, stage):
        while len(list(Path().glob("*.pid"))) < 2:
            time.sleep(0.02)
        return super().draw(ax, runs, stage)

gdviz.save_deck([scene(Patient()), scene(Mine(hoard)), scene(Mine(hoard))], "c.pptx")
"""
    assert finish(start(tmp_path, script, LOKY_MAX_CPU_COUNT="2")) == ("", "")
    assert len(Presentation(tmp_path / "c.pptx").slides) == 6


def wait_until(has_happened, process):
    while not has_happened():
        assert process.poll() is None
        time.sleep(0.005)


def has_a_worker(process):
    try:
        return any("popen_loky" in " ".join(child.cmdline()) for child in psutil.Process(process.pid).children())
    except psutil.Error:
        return False


@posix
@pytest.mark.slow
@pytest.mark.parametrize("moment", ["as a worker starts", "as it draws"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_course_leaves_no_file_process_or_traceback(tmp_path, stop, moment):
    script = """
import signal, sys, gdviz.cli
signal.signal(signal.SIGINT, signal.SIG_DFL)  # A test runner in the background passes on a Ctrl-C that is ignored.
sys.argv[1:] = ["lesson", "regression", "-o", "c.pptx", "-o", "c.mp4"]
gdviz.cli.console()
"""
    process = start(tmp_path, script)
    wait_until(lambda: has_a_worker(process), process)
    if moment == "as it draws":
        wait_until(lambda: sum(len(folders) for _, folders, _ in os.walk(tmp_path)) >= 4, process)
    os.killpg(process.pid, stop)  # As a terminal does, to the workers too.
    assert finish(process)[1].strip() == "gdviz: Interrupted. No partial file was left."
    assert process.returncode == 130
    assert files_in(tmp_path) == set()


@pytest.mark.slow
def test_workers_end_when_the_script_is_killed(tmp_path):
    process = start(tmp_path, "gdviz.save_deck([scene(Mine()), scene(Mine(lambda: time.sleep(600)))], 'c.mp4')")
    wait_until((tmp_path / "worker.txt").exists, process)
    children = psutil.Process(process.pid).children()
    process.kill()
    finish(process)
    _, alive = psutil.wait_procs(children, timeout=1)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
