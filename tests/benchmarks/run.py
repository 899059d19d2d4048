"""gdviz beside the stock routes, in turn and in separate processes. Prints a Markdown table of medians and ratios.

Usage: python tests/benchmarks/run.py [--repeats N] [ROWS...].
Run it on an idle Linux or macOS machine.
"""

import argparse
import compileall
import importlib.util
import io
import os
import platform
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROUTES = {"ffmpeg": "FFMpegWriter", "pillow": "PillowWriter", "imageio": "imageio"}
EARLIER = "407c038"
"""The commit that a course is compared with. It drew in one process, and had twenty lessons."""
QUICK = 3
"""Jobs of about a second are the noisiest and the cheapest, so they run this many times as often."""


class Result(NamedTuple):
    inside: float
    """Seconds, as the script timed itself."""
    part: float
    """The script's second number, if it printed one."""
    whole: float
    processor: float
    """Seconds of all cores together."""
    megabytes: float


def once(*arguments):
    """Run Python on the arguments, and return what it printed, its seconds and the resources that it used."""
    command = [sys.executable, *(str(HERE / part) if part.endswith(".py") else part for part in arguments)]
    began = time.perf_counter()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        printed = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return printed, time.perf_counter() - began, usage


def medians(repeats, **jobs):
    """The jobs take turns, so that a change in the machine's speed falls on all of them."""
    results = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, arguments in jobs.items():
            printed, whole, usage = once(*arguments)
            inside, part = map(float, [*printed.split(), "nan", "nan"][:2])
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            results[name].append(Result(inside, part, whole, usage.ru_utime + usage.ru_stime, megabytes))
    return {name: Result(*map(statistics.median, zip(*rounds, strict=True))) for name, rounds in results.items()}


def render(*arguments):
    return "-m", "gdviz", "render", *arguments, "-o", "command.gif"


def row(measure, ours, other, result):
    print(f"| {measure} | {ours} | {other} | {result} |", flush=True)


def speedup(measure, ours, other, name):
    row(measure, f"{ours:.2f} s", f"{other:.2f} s, {name}", f"{other / ours:.1f}x faster")


def within(measure, ours, other, name):
    ratio = ours / other
    row(measure, f"{ours:.2f} s", f"{other:.2f} s, {name}", f"{ratio:.2f}x the time")


def gif_race(scene, measure, repeats, **more):
    stock = {route: ("stock.py", scene, route, "stock.gif") for route in ROUTES}
    found = medians(repeats * QUICK, ours=("ours.py", scene, "ours.gif"), **more) | medians(repeats, **stock)
    fastest = min(ROUTES, key=lambda route: found[route].inside)
    speedup(measure, found["ours"].inside, found[fastest].inside, ROUTES[fastest])
    return found


def standard(repeats):
    once("ours.py", "standard", "run.npz")
    found = gif_race("standard", "Standard scene to GIF", repeats, command=render("run.npz"))
    fastest = min(ROUTES, key=lambda route: found[route].whole)
    speedup("`gdviz render`, whole process", found["command"].whole, found[fastest].whole, ROUTES[fastest])


def video(repeats):
    found = medians(
        repeats, ours=("ours.py", "standard", "ours.mp4"), stock=("stock.py", "standard", "ffmpeg", "stock.mp4")
    )
    speedup("Standard scene to MP4", found["ours"].inside, found["stock"].inside, "FFMpegWriter")


def write_tables():
    """In another process, since a child's peak memory is at least this one's."""
    once("scenes.py", "table.csv", "classes.csv")


def table(repeats):
    write_tables()
    found = medians(repeats, ours=render("table.csv"), stock=("by_hand.py", "table.csv", "stock.gif"))
    speedup("Table to GIF, whole process", found["ours"].whole, found["stock"].whole, "a user's script")


def commands(repeats):
    write_tables()
    once("-m", "gdviz", "fit", "table.csv", "-o", "table.npz")
    lines = [
        "table.csv",
        "--function rosenbrock",
        "table.csv --optimizer sgd,momentum,adam",
        "classes.csv --x x1,x2 --y label --model mlp",
    ]
    found = medians(repeats * QUICK, saved=render("table.npz"), **{line: render(*line.split()) for line in lines})
    saved = found.pop("saved").whole
    for line, result in found.items():
        ratio = result.whole / saved
        row(
            f"`gdviz render {line}`, whole process",
            f"{result.whole:.2f} s, {result.megabytes:.0f} MB",
            f"{saved:.2f} s, the table's saved run",
            f"{ratio:.2f}x the time",
        )


def ways_in(repeats):
    ways = {
        "frame": ("A data frame", "rows", 200, 1_000_000),
        "tensorboard": ("TensorBoard's folder", "scalars", 200, 1_000_000),
        "history": ("Keras's history", "epochs", 30, 100_000),
        "pytorch": ("200 steps of PyTorch", "rows", 200, 1_000_000),
    }
    for way, (title, unit, few, many) in ways.items():
        found = medians(repeats, small=("ways_in.py", way, str(few)), large=("ways_in.py", way, str(many)))
        within(f"{title} to GIF, {many:,} {unit}", found["large"].inside, found["small"].inside, f"{few} {unit}")


def calls(repeats):
    names = ("gif", "mp4", "html", "pptx", "four", "beamer", "frames", "animation-gif", "animation-mp4")
    results = medians(repeats * QUICK, **{name: ("calls.py", name) for name in names})
    found = {name: result.inside for name, result in results.items()}
    within("`func_animation().save` to GIF", found["animation-gif"], found["gif"], "`Scene.save`")
    within("`func_animation().save` to MP4", found["animation-mp4"], found["mp4"], "`Scene.save`")
    within("`Scene.frames()`", found["frames"], found["gif"], "GIF")
    within("Beamer frames", found["beamer"], found["gif"], "GIF")
    apart = sum(found[name] for name in ("gif", "mp4", "html", "pptx"))
    drawn, drawn_for_gif = results["four"].part, results["gif"].part
    row(
        "GIF, MP4, HTML and PowerPoint at once",
        f"{found['four']:.2f} s",
        f"{apart:.2f} s, one by one",
        f"{drawn:.0f} frames drawn, against {drawn_for_gif:.0f} for the GIF",
    )


def writers(repeats):
    measures = {"pillow": 'writer="pillow"', "ffmpeg": 'writer="ffmpeg"', "jshtml": "to_jshtml()"}
    for name, result in medians(repeats, **{name: ("calls.py", name) for name in measures}).items():
        theirs, share = result.inside - result.part, result.part / result.inside
        row(
            f"`func_animation()`, `{measures[name]}`",
            f"{result.inside:.2f} s",
            f"{theirs:.2f} s of it in matplotlib's writer",
            f"{share:.0%} is gdviz's drawing",
        )


def course(repeats):
    archive = subprocess.run(["git", "archive", EARLIER, "gdviz"], cwd=HERE.parents[1], capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(EARLIER, filter="data")
    compileall.compile_dir(EARLIER, quiet=1)
    earlier = ("-c", f"import sys; sys.path.insert(0, '{EARLIER}'); import gdviz.__main__", "lesson")
    ours = ("-m", "gdviz", "lesson")
    twenty = ",".join(line.split()[0] for line in once(*earlier)[0].splitlines())
    cases = {
        "Twenty lessons to PowerPoint": (twenty, "pptx"),
        "Two lessons to PowerPoint, HTML and PDF": ("descent,momentum", "pptx", "html", "pdf"),
        "Two lessons to PowerPoint": ("descent,momentum", "pptx"),
        "One lesson to PowerPoint": ("descent", "pptx"),
    }
    for measure, (names, *suffixes) in cases.items():
        jobs = {
            side: (*command, names, *(f"-o{side}.{suffix}" for suffix in suffixes))
            for side, command in (("now", ours), ("then", earlier))
        }
        found = medians(repeats, **jobs)
        now, then = (course_cell(result, f"{side}.pptx") for side, result in found.items())
        row(measure, now, f"{then}, commit {EARLIER}", f"{found['now'].whole / found['then'].whole:.2f}x the time")
    whole = medians(repeats, ours=(*ours, "all", "-o", "course.pptx"))["ours"]
    largest = f"{whole.megabytes:.0f} MB in the largest process"
    row("`gdviz lesson all`, whole process", course_cell(whole, "course.pptx"), "", largest)


def course_cell(result, deck):
    return f"{result.whole:.2f} s, {frames_in(deck):,} frames, {result.processor / result.whole:.1f} cores busy"


def frames_in(deck):
    script = (
        "import sys, zipfile, av; deck = zipfile.ZipFile(sys.argv[1]); "
        "print(sum(av.open(deck.open(name)).streams[0].frames for name in deck.namelist() if name.endswith('.mp4')))"
    )
    return int(once("-c", script, deck)[0])


def fidelity(_):
    worst, flickered, own, stock = map(float, once("fidelity.py", ".")[0].split())
    row("GIF size", f"{own / 1e3:.0f} kB", f"{stock / 1e3:.0f} kB, FFMpegWriter", f"{own / stock:.2f} of it")
    row("GIF fidelity, worst frame", f"{worst:.1f} dB", "", f"{flickered:.0f} static pixels changed")


def memory(repeats):
    for suffix in ("gif", "mp4"):
        found = medians(
            repeats, short=("ours.py", "standard", f"a.{suffix}"), long=("ours.py", "standard", f"a.{suffix}", "60")
        )
        short, long = found["short"].megabytes, found["long"].megabytes
        growth = f"{long / short - 1:+.0%}"
        row(f"Memory, {suffix.upper()}", f"{short:.0f} MB", f"{long:.0f} MB at 10x the frames", growth)


def imports(_):
    script = "import sys, gdviz.cli; gdviz.cli.main(['--help']); print({'tensorflow', 'matplotlib'} & set(sys.modules))"
    printed, seconds, _ = once("-c", script)
    clean = printed.strip().endswith("set()")
    row(
        "`import gdviz`, `gdviz --help`",
        f"{seconds:.2f} s",
        "",
        "loads neither TensorFlow nor matplotlib" if clean else "loads TensorFlow or matplotlib",
    )


def training(repeats):
    found = {
        name: result.inside
        for name, result in medians(
            repeats, **{job: ("training.py", job) for job in ("by-hand", "recorder", "session", "trainer")}
        ).items()
    }
    within("Recorder", found["recorder"], found["by-hand"], "lists")
    speedup("Trainer, 17,000 updates", found["trainer"], found["session"], "Session loop")


def diagnosis(repeats):
    names = ["a healthy line", "a line whose rate is too low", "a healthy network", "a network whose rate is too low"]
    for name, result in medians(QUICK * repeats, **{name: ("diagnosis.py", name) for name in names}).items():
        within(f"Diagnosis of {name}", result.inside, result.part, "its GIF")


def scale(repeats):
    found = medians(
        repeats,
        **{
            scene: ("ours.py", scene, "a.gif")
            for scene in ("standard", "many-points", "many-snapshots", "many-points, Huber loss")
        },
    )
    usual = found.pop("standard").inside
    for scene, result in found.items():
        ours, ratio = f"{result.inside:.2f} s, {result.megabytes:.0f} MB", result.inside / usual
        row(scene.replace("many-", "1,000,000 "), ours, f"{usual:.2f} s, standard scene", f"{ratio:.1f}x the time")


def page(_):
    write_tables()
    written = medians(QUICK, ours=("-m", "gdviz", "explore", "table.csv", "-o", "lab.html"))["ours"].whole
    size = Path("lab.html").stat().st_size / 1e3
    ours = f"{written:.2f} s, {size:.0f} kB"
    row("`gdviz explore table.csv`, whole process", ours, "", "")
    lines = [line.split() for line in once("page.py")[0].splitlines()]
    for browser in dict.fromkeys(line[0] for line in lines):
        times = sorted((float(median), case) for name, case, median, _ in lines if name == browser)
        (least, quickest), (most, slowest) = times[0], times[-1]
        ours = f"{least:.0f} ms ({quickest}) to {most:.0f} ms ({slowest})"
        row(f"A slider's move on the page, {browser.title()}", ours, "", f"{most / 16:.2f} of a frame")
    for browser, epochs, frames in map(str.split, once("page.py", "network")[0].splitlines()):
        ours = f"{float(epochs):.0f} epochs and {float(frames):.0f} frames a second"
        row(f"2-8-8-1 training on the page, {browser.title()}", ours, "", "")


ROWS = {
    "standard": standard,
    "table": table,
    "commands": commands,
    "ways-in": ways_in,
    "video": video,
    "calls": calls,
    "writers": writers,
    "course": course,
    "surface": lambda repeats: gif_race("surface", "3D surface, still camera", repeats),
    "race": lambda repeats: gif_race("race", "Race of five", repeats),
    "regions": lambda repeats: gif_race("regions", "Decision regions", repeats),
    "orbit": lambda repeats: gif_race("orbit", "Orbiting camera", repeats),
    "fidelity": fidelity,
    "memory": memory,
    "imports": imports,
    "training": training,
    "diagnosis": diagnosis,
    "scale": scale,
    "page": page,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    # pip does this as it installs.
    compileall.compile_dir(Path(importlib.util.find_spec("gdviz").origin).parent, quiet=1)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure | gdviz | Compared with | Result |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.rows or ROWS:
            ROWS[name](arguments.repeats)


if __name__ == "__main__":
    main()
