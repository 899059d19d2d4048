"""Plain matplotlib scripts for the same scenes. Everything static is drawn once, and no frame does layout work.

Usage: stock.py SCENE ROUTE OUTPUT. Prints the seconds from the arrays to the file.
"""

import sys
import time

import imageio.v3 as iio
import imageio_ffmpeg
import matplotlib
import numpy as np
from matplotlib import animation, pyplot

import scenes

matplotlib.use("agg")
matplotlib.rcParams.update({"animation.ffmpeg_path": imageio_ffmpeg.get_ffmpeg_exe(), "font.size": 13})


def new_figure():
    figure = pyplot.figure(figsize=(12.8, 7.2), dpi=100)
    figure.subplots_adjust(0.06, 0.1, 0.98, 0.87, 0.27)
    return figure


def cost_grid(x, y, count):
    W, b = np.meshgrid(np.linspace(-1.5, 4.5, count), np.linspace(-2.5, 3, count))
    return W, b, scenes.mse(x, y, np.stack([W, b], axis=-1))


def cost_axes(ax, costs):
    ax.set(xlim=(0, len(costs[0])), ylim=(np.min(costs) * 0.9, np.max(costs) * 1.1), xlabel="step", ylabel="cost")
    ax.set(title="Cost", yscale="log")
    # Minor ticks and mathtext labels would slow every frame for nothing.
    ax.minorticks_off()
    ax.yaxis.set_major_formatter("{x:g}")
    return [ax.plot([], [], lw=3)[0] for _ in costs]


def step_at(frame, cost):
    return round(frame / (scenes.FRAMES - 1) * (len(cost) - 1))


def lines(x, y, runs):
    figure = new_figure()
    fit, surface, curve = figure.subplots(1, 3)
    fit.plot(x, y, "o", color="slategrey")
    fit.set(xlabel="x", ylabel="y", title="Fit", xlim=(0, 4), ylim=(-6, 12))
    W, b, cost = cost_grid(x, y, 100)
    levels = cost.min() + np.geomspace(0.05, np.ptp(cost), 11)
    surface.contourf(W, b, cost, levels, cmap="Blues_r", extend="min")
    surface.set(xlabel="W", ylabel="b", title="Cost surface")
    fitted = [fit.plot([], [], lw=3, label=f"run {number}")[0] for number in range(len(runs))]
    paths = [surface.plot([], [], "o-", lw=2.5, markevery=[-1])[0] for _ in runs]
    curves = cost_axes(curve, [cost for _, cost in runs])
    readout = fit.text(0, 1.1, "", transform=fit.transAxes, size=18)
    if len(runs) > 1:
        fit.legend(loc="upper left")

    def update(frame):
        step = step_at(frame, runs[0][1])
        for (path, cost), line, trail, growing in zip(runs, fitted, paths, curves, strict=True):
            line.set_data([0, 4], path[step, 0] * np.array([0, 4]) + path[step, 1])
            trail.set_data(*path[: step + 1].T)
            growing.set_data(np.arange(step + 1), cost[: step + 1])
        readout.set_text(f"step {step}   W = {path[step, 0]:.3f}   b = {path[step, 1]:.3f}   cost = {cost[step]:.3f}")

    return figure, update


def surface(x, y, run, orbit=False):
    (path, cost), figure = run, new_figure()
    ax = figure.add_subplot(projection="3d", computed_zorder=False)
    W, b, heights = cost_grid(x, y, 41)
    ax.plot_surface(W, b, heights, cmap="Blues_r")
    ax.contour(W, b, heights, 10, offset=-40)
    ax.set(xlabel="W", ylabel="b", zlim=(-40, heights.max()))
    trail, shadow = (ax.plot([], [], [], lw=width)[0] for width in (3, 2))
    readout = ax.text2D(-0.3, 1.05, "", transform=ax.transAxes, size=18)

    def update(frame):
        step = step_at(frame, cost)
        trail.set_data_3d(*path[: step + 1].T, cost[: step + 1])
        shadow.set_data_3d(*path[: step + 1].T, np.full(step + 1, -40))
        readout.set_text(f"step {step}   W = {path[step, 0]:.3f}   b = {path[step, 1]:.3f}   cost = {cost[step]:.3f}")
        if orbit:
            ax.view_init(30, -60 + 120 * frame / scenes.FRAMES)

    return figure, update


def regions(x, y, run):
    (weights, cost), figure = run, new_figure()
    ax, curve = figure.subplots(1, 2)
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 90)] * 2), axis=-1)
    shading = ax.imshow(
        np.zeros((90, 90)), cmap="RdBu", vmin=0, vmax=1, extent=(-3, 3, -3, 3), origin="lower", aspect="auto"
    )
    ax.scatter(*x.T, c=y, cmap="RdBu", edgecolors="white")
    ax.set(xlabel="x1", ylabel="x2", title="Decision regions")
    (growing,), boundary = cost_axes(curve, [cost]), []
    readout = ax.text(0, 1.1, "", transform=ax.transAxes, size=18)

    def update(frame):
        step = step_at(frame, cost)
        logits = np.tanh(grid @ weights["W1"][step] + weights["b1"][step]) @ weights["W2"][step] + weights["b2"][step]
        shading.set_data(1 / (1 + np.exp(-logits[..., 0])))
        if boundary:
            boundary.pop().remove()
        boundary.append(ax.contour(grid[..., 0], grid[..., 1], logits[..., 0], [0], linewidths=3))
        growing.set_data(np.arange(step + 1), cost[: step + 1])
        readout.set_text(f"step {step}   cost = {cost[step]:.3f}")

    return figure, update


def save(figure, update, route, output):
    if route == "imageio":
        frames = []
        for frame in range(scenes.FRAMES):
            update(frame)
            figure.canvas.draw()
            frames.append(np.asarray(figure.canvas.buffer_rgba())[..., :3].copy())
        iio.imwrite(output, frames, duration=1000 / scenes.FPS, loop=0)
    else:
        writer = {"pillow": animation.PillowWriter, "ffmpeg": animation.FFMpegWriter}[route](fps=scenes.FPS)
        animation.FuncAnimation(figure, update, frames=scenes.FRAMES).save(output, writer=writer)


def main(scene, route, output):
    x, y = scenes.classes() if scene == "regions" else scenes.points()
    train = {"race": scenes.race, "regions": scenes.network_descent}.get(scene, scenes.descent)
    run = train(x, y)
    draw = {
        "standard": lambda: lines(x, y, [run]),
        "race": lambda: lines(x, y, run),
        "surface": lambda: surface(x, y, run),
        "orbit": lambda: surface(x, y, run, orbit=True),
        "regions": lambda: regions(x, y, run),
    }[scene]
    began = time.perf_counter()
    save(*draw(), route, output)
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
