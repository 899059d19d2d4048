"""How true and how large the standard scene's GIF is.

Usage: fidelity.py FOLDER. Prints the worst frame's PSNR, the static pixels that changed, and two sizes in bytes:
gdviz's GIF, and FFMpegWriter's of the same frames.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import gdviz

import ours
import scenes


def main(folder):
    scene = gdviz.animate(ours.run_and_options("standard")[0])
    own, stock = scene.save(Path(folder, "own.gif")), Path(folder, "stock.gif")
    scene.func_animation().save(stock, writer="ffmpeg")
    worst, flickered, before = np.inf, 0, None
    for source, shown in zip(scene.frames(), frames_of(own), strict=True):
        worst = min(worst, 10 * np.log10(255**2 / np.mean((source.astype(float) - shown) ** 2)))
        if before is not None:
            flickered += int(((source == before[0]).all(axis=2) & (shown != before[1]).any(axis=2)).sum())
        before = source, shown
    print(worst, flickered, own.stat().st_size, stock.stat().st_size)


def frames_of(path):
    with Image.open(path) as gif:
        for frame in ImageSequence.Iterator(gif):
            yield from [np.asarray(frame.convert("RGB"))] * round(frame.info["duration"] * scenes.FPS / 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
