"""The same scenes through gdviz.

Usage: ours.py SCENE OUTPUT [SECONDS]. Prints the seconds from the run to the file.
"""

import sys
import time

import gdviz

import scenes


def line_run(x, y, path, cost, **options):
    return gdviz.from_history({"W": path[:, 0], "b": path[:, 1]}, cost, data=(x, y), **options)


def run_and_options(scene):
    if scene == "regions":
        x, y = scenes.classes()
        weights, _ = scenes.network_descent(x, y)
        return gdviz.from_history(weights, data=(x, y), model="mlp:8", loss="logistic"), {"panels": "fit,cost"}
    x, y = scenes.points(1_000_000 if scene.startswith("many-points") else 200)
    if scene.endswith("Huber loss"):
        W, b = scenes.descent(x, y)[0].T
        return gdviz.from_history({"W": W, "b": b}, data=(x, y), loss="huber"), {}
    if scene == "race":
        return [line_run(x, y, *run, name=f"run {number}") for number, run in enumerate(scenes.race(x, y))], {}
    run = line_run(
        x, y, *(scenes.noisy_descent(x, y, 1_000_000) if scene == "many-snapshots" else scenes.descent(x, y))
    )
    return run, {"panels": "surface", "orbit": scene == "orbit"} if scene in ("surface", "orbit") else {}


def main(scene, output, seconds=scenes.FRAMES / scenes.FPS):
    run, options = run_and_options(scene)
    if output.endswith(".npz"):
        run.save(output)
        return
    # As for the stock scripts, the clock starts once the libraries are loaded.
    animate = gdviz.animate
    if output.endswith(".mp4"):
        import av  # noqa: F401
    began = time.perf_counter()
    animate(run, size=scenes.SIZE, fps=scenes.FPS, duration=float(seconds), **options).save(output)
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
