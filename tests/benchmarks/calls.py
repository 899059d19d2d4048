"""The other ways out of the standard scene, each timed with its libraries loaded.

Usage: calls.py CALL. Prints the seconds, and then the frames that `Scene.save` drew, or the seconds that are gdviz's.
"""

import sys
import time

import av  # noqa: F401
import matplotlib
import pptx  # noqa: F401
from matplotlib import animation, pyplot

import gdviz
from gdviz.scene.render.frames import Painter

import ours
import scenes

matplotlib.use("agg")


def frames(scene):
    for _ in scene.frames():
        pass


CALLS = {
    "gif": lambda scene: scene.save("a.gif"),
    "mp4": lambda scene: scene.save("a.mp4"),
    "html": lambda scene: scene.save("a.html"),
    "pptx": lambda scene: scene.save("a.pptx"),
    "four": lambda scene: scene.save("a.gif", "a.mp4", "a.html", "a.pptx"),
    "beamer": lambda scene: scene.save("a.tex"),
    "frames": frames,
    "animation-gif": lambda scene: scene.func_animation().save("a.gif"),
    "animation-mp4": lambda scene: scene.func_animation().save("a.mp4"),
}
MATPLOTLIBS_WRITERS = {
    "pillow": lambda movie: movie.save("a.gif", writer="pillow"),
    "ffmpeg": lambda movie: movie.save("a.mp4", writer="ffmpeg"),
    "jshtml": lambda movie: movie.to_jshtml(),
}


def timed(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def through_matplotlib(scene, save):
    """The seconds in all, and those of them in which gdviz builds the figure, moves its artists or draws them."""
    began = time.perf_counter()
    movie = scene.func_animation()
    own = [time.perf_counter() - began]
    for owner, name in [(type(pyplot.gcf()), "draw"), (animation.FuncAnimation, "_draw_frame")]:
        method = getattr(owner, name)
        setattr(owner, name, lambda *arguments, method=method: own.append(timed(method, *arguments)))
    save(movie)
    return time.perf_counter() - began, sum(own)


def main(name):
    run, animate = ours.run_and_options("standard")[0], gdviz.animate
    options = {"size": scenes.SIZE, "fps": scenes.FPS, "duration": scenes.FRAMES / scenes.FPS}
    if name in CALLS:
        paint, painted = Painter.paint, []
        Painter.paint = lambda painter, position: painted.append(position) or paint(painter, position)
        print(timed(lambda: CALLS[name](animate(run, **options))), len(painted))
    else:
        print(*through_matplotlib(animate(run, **options), MATPLOTLIBS_WRITERS[name]))


if __name__ == "__main__":
    main(*sys.argv[1:])
