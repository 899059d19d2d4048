"""Reading what a scene's figure shows."""

import re
from itertools import combinations

import numpy as np
from matplotlib.contour import ContourSet
from reference import descend, noisy_line

import gdviz
from gdviz.drawing.track import Track
from gdviz.scene.render.figure import build

NUMBER = r"[-+]?[\d.,]+(?: ?× ?10)?[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*"


def as_number(text):
    """From 1,200, 2.5×10⁻⁸ or 10⁸."""
    digits, power = re.fullmatch(r"(.*?)(?: ?×? ?10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?", text.replace("−", "-")).groups()
    exponent = (power or "0").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    return float(f"{digits.replace(',', '') if digits.strip('-') else digits + '1'}e{exponent}")


class Probe(gdviz.Panel):
    """A user's panel that draws nothing, and keeps the stage that it is handed."""

    def __init__(self, turns_camera=False):
        super().__init__()
        self.layout = gdviz.Panel.Layout(turns_camera=turns_camera, places_axes=True)
        self.stages = []

    def draw(self, ax, runs, stage):
        ax.set_axis_off()
        self.stages.append(stage)
        return [], lambda position: None


def stage_of(runs, orbit=False, **options):
    """Return the stage that a panel gets in a scene with these options."""
    probe = Probe(turns_camera=orbit)
    next(gdviz.animate(runs, panels=[probe], size=(160, 90), hide="readout,legend,settings", **options).frames())
    return probe.stages[0]


def jittery_run(count=20_000):
    """Return a long descent on a line, with so much noise that its path fills in solid."""
    x, y = noisy_line()
    W, b = descend(x, y, steps=count - 1, rate=0.002)[:2] + np.random.default_rng(0).normal(0, 0.15, (2, count))
    return gdviz.from_history({"W": W, "b": b}, data=(x, y), loss="squared")


class Picture:
    """A scene's figure, which can be set to any frame or step so that its artists can be read.

    This is the one place that reaches into a scene. The public API gives a step only as pixels or a file, a
    FuncAnimation cannot seek, and a `Probe` would change the layout and cannot join a finished scene such as a lesson.
    scene/test_pictures.py and scene/test_beats.py hold this figure to the pixels of `Scene.frames`.
    """

    def __init__(self, runs, **options):
        self.scene = runs if isinstance(runs, gdviz.Scene) else gdviz.animate(runs, **options)
        plan = self.scene._plan
        self.timeline = plan.timeline
        self.figure, self._drawing = build(plan)
        self.frame(-1)

    def frame(self, number):
        self._drawing.update(self.timeline.positions[number])
        return self

    def step(self, step):
        self._drawing.update(self.timeline.position_at(step))
        return self

    @property
    def panels(self):
        return [ax.get_label() for ax in self.figure.axes[1:]]

    def ax(self, panel, which=0):
        """With beats, a panel has axes for each arrangement and zoom. Those in view come first."""
        named = [ax for ax in self.figure.axes if ax.get_label() == panel]
        return sorted(named, key=lambda ax: not ax.get_visible())[which]

    def texts(self):
        shown = [
            text for ax in self.figure.axes if ax.get_visible() for text in (*ax.texts, ax.xaxis.label, ax.yaxis.label)
        ]
        return [text for text in shown if text.get_visible() and text.get_text().strip()]

    @property
    def text(self):
        """All the text, with plain minus signs and single spaces."""
        return " | ".join(" ".join(text.get_text().replace("−", "-").split()) for text in self.texts())

    def number(self, name):
        return as_number(re.search(rf"(?:^|\| ){name} =? ?({NUMBER})(?: \||$)", self.text)[1])

    def tracks(self, panel, which=0):
        return [line.get_xydata() for line in self.ax(panel, which).lines if isinstance(line, Track)]

    def moving(self, panel):
        return [artist for artist in self._drawing.artists if artist.axes is self.ax(panel)]

    def marked(self, panel, marker):
        lines = [line for line in self.ax(panel).lines if line.get_marker() == marker and line.get_visible()]
        return np.vstack([line.get_xydata() for line in lines] or [np.empty((0, 2))])

    def window(self, panel, which=0):
        return np.array([self.ax(panel, which).get_xlim(), self.ax(panel, which).get_ylim()]).T

    def bands(self):
        return next(each for each in self.ax("contour").collections if isinstance(each, ContourSet))

    def text_faults(self):
        """Text that is too small, off the frame, or on top of other text."""
        width, height = self.figure.canvas.get_width_height()
        boxes = {text: text.get_window_extent().padded(-2.5 * self.figure.dpi / 72) for text in self.texts()}
        faults = [
            f"small: {text}" for text in boxes if text.get_size() * self.figure.dpi / 72 < 0.025 * min(width, height)
        ]
        faults += [
            f"clipped: {text}"
            for text, box in boxes.items()
            if min(box.x0, box.y0, width - box.x1, height - box.y1) < 0
        ]
        return faults + [f"{a} overlaps {b}" for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
