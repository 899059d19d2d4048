"""gdviz beside the stock routes, in turn and in separate processes. Prints a Markdown table of medians and ratios.

Usage: python tests/benchmarks/run.py [--repeats N] [ROWS...]. Run it on an idle Linux or macOS machine.
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROUTES = {"ffmpeg": "FFMpegWriter", "pillow": "PillowWriter", "imageio": "imageio"}


class Result(NamedTuple):
    inside: float
    """Seconds, as the script timed itself."""
    whole: float
    megabytes: float


def once(*arguments):
    """Run Python on the arguments, and return what it printed, its seconds and its peak memory."""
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
    return printed, time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def medians(repeats, **jobs):
    """The jobs take turns, so that a change in the machine's speed falls on all of them."""
    results = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, arguments in jobs.items():
            printed, whole, megabytes = once(*arguments)
            results[name].append(Result(float(printed or "nan"), whole, megabytes))
    return {name: Result(*map(statistics.median, zip(*rounds, strict=True))) for name, rounds in results.items()}


def row(measure, ours, other, result, target, met):
    print(f"| {measure} | {ours} | {other} | {result} | {target} | {'yes' if met else '**no**'} |", flush=True)


def speedup(measure, ours, other, name, target):
    row(
        measure,
        f"{ours:.2f} s",
        f"{other:.2f} s, {name}",
        f"{other / ours:.1f}x faster",
        f"{target}x",
        other >= target * ours,
    )


def gif_race(scene, measure, target, repeats, **more):
    stock = {route: ("stock.py", scene, route, "stock.gif") for route in ROUTES}
    found = medians(repeats, ours=("ours.py", scene, "ours.gif"), **stock, **more)
    fastest = min(ROUTES, key=lambda route: found[route].inside)
    speedup(measure, found["ours"].inside, found[fastest].inside, ROUTES[fastest], target)
    return found


def standard(repeats):
    once("ours.py", "standard", "run.npz")
    command = ("-m", "gdviz", "render", "run.npz", "-o", "command.gif")
    found = gif_race("standard", "Standard scene to GIF", 25, repeats, command=command)
    fastest = min(ROUTES, key=lambda route: found[route].whole)
    speedup("`gdviz render`, whole process", found["command"].whole, found[fastest].whole, ROUTES[fastest], 12)


def video(repeats):
    found = medians(
        repeats, ours=("ours.py", "standard", "ours.mp4"), stock=("stock.py", "standard", "ffmpeg", "stock.mp4")
    )
    speedup("Standard scene to MP4", found["ours"].inside, found["stock"].inside, "FFMpegWriter", 15)


def fidelity(_):
    worst, flickered, own, stock = map(float, once("fidelity.py", ".")[0].split())
    row(
        "GIF size",
        f"{own / 1e3:.0f} kB",
        f"{stock / 1e3:.0f} kB, FFMpegWriter",
        f"{own / stock:.2f} of it",
        "at most 1",
        own <= stock,
    )
    row(
        "GIF fidelity, worst frame",
        f"{worst:.1f} dB",
        "",
        f"{flickered:.0f} static pixels changed",
        "45 dB, none",
        worst >= 45 and not flickered,
    )


def memory(repeats):
    for suffix in ("gif", "mp4"):
        found = medians(
            repeats, short=("ours.py", "standard", f"a.{suffix}"), long=("ours.py", "standard", f"a.{suffix}", "60")
        )
        short, long = found["short"].megabytes, found["long"].megabytes
        growth, met = f"{long / short - 1:+.0%}", short < 250 and long <= 1.2 * short
        row(
            f"Memory, {suffix.upper()}",
            f"{short:.0f} MB",
            f"{long:.0f} MB at 10x the frames",
            growth,
            "250 MB, +20%",
            met,
        )


def imports(_):
    script = "import sys, gdviz.cli; gdviz.cli.main(['--help']); print({'tensorflow', 'matplotlib'} & set(sys.modules))"
    printed, seconds, _ = once("-c", script)
    clean = printed.strip().endswith("set()")
    row(
        "`import gdviz`, `gdviz --help`",
        f"{seconds:.2f} s",
        "",
        "loads neither" if clean else "loads one",
        "no TensorFlow or matplotlib",
        clean,
    )


def training(repeats):
    found = {
        name: result.inside
        for name, result in medians(
            repeats, **{job: ("training.py", job) for job in ("by-hand", "recorder", "session", "trainer")}
        ).items()
    }
    ratio = found["recorder"] / found["by-hand"]
    row(
        "Recorder",
        f"{found['recorder']:.2f} s",
        f"{found['by-hand']:.2f} s, lists",
        f"{ratio:.2f}x the time",
        "1.25x",
        ratio <= 1.25,
    )
    speedup("Trainer, 17,000 updates", found["trainer"], found["session"], "Session loop", 10)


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
        met = ratio <= 3 and result.megabytes < 1000
        row(
            scene.replace("many-", "1,000,000 "),
            ours,
            f"{usual:.2f} s, standard scene",
            f"{ratio:.1f}x the time",
            "3x, 1 GB",
            met,
        )


ROWS = {
    "standard": standard,
    "video": video,
    "surface": lambda repeats: gif_race("surface", "3D surface, still camera", 15, repeats),
    "race": lambda repeats: gif_race("race", "Race of five", 15, repeats),
    "regions": lambda repeats: gif_race("regions", "Decision regions", 4, repeats),
    "orbit": lambda repeats: gif_race("orbit", "Orbiting camera", 4, repeats),
    "fidelity": fidelity,
    "memory": memory,
    "imports": imports,
    "training": training,
    "scale": scale,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure | gdviz | Compared with | Result | Target | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.rows or ROWS:
            ROWS[name](arguments.repeats)


if __name__ == "__main__":
    main()
