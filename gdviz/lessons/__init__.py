"""A course of short lectures, told in beats. Each lesson is one file, written with the public API alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike

import gdviz
from gdviz.base.declared import declared, spell_out
from gdviz.base.errors import GdvizError, choose
from gdviz.base.messages import quietly, tell, warn
from gdviz.lessons.adapting import adapted, replaces_beats
from gdviz.lessons.points import Points, read_images, read_points
from gdviz.read.arguments import ReadingOptions, TableLike
from gdviz.scene.arguments import AnimateOptions

_SECONDS_FOR_OWN_CAPTIONS = 14
"""The time to read about four captions."""
_NEEDS = {
    "numbers": "it needs a y of numbers.",
    "classes": "it needs a y of classes.",
    "images": "it needs images.",
    "nothing": "it takes no table.",
}
_FPS = 20
"""Lessons are long, so they have fewer frames a second than other clips."""


@dataclass(frozen=True)
class Lesson:
    summary: str
    takes: Literal["numbers", "classes", "images", "nothing"] = "numbers"
    """What y must be in the user's own data."""
    columns: int = 1
    """The most x columns that it takes."""
    rows: int | None = None
    """The most rows that it takes. A longer table is sampled, mostly so that single points can be seen."""
    rows_of_classes: int | None = None
    """Set for a lesson on numbers that also takes classes over two x columns: the most rows of those."""

    def can_take(self, points: Points) -> bool:
        if points.x.ndim > 2:
            return self.takes == "images"
        if points.has_classes:
            return self.takes == "classes" or self.rows_of_classes is not None
        return self.takes == "numbers"


LESSONS = {
    "cost": Lesson("Move W and then b by hand, and watch the mean of the squared residuals", rows=12),
    "descent": Lesson("A line is a point on the cost surface"),
    "one-step": Lesson("The tangent, the gradient and the update's arithmetic"),
    "gradient": Lesson("Where the gradient comes from: the chain rule, and a mean over the examples"),
    "learning-rate": Lesson("Four rates: slow, good, oscillating and diverging"),
    "feature-scaling": Lesson("The raw ravine beside the standardized bowl", columns=2),
    "debugging": Lesson("A loop with a bug: the class finds the cause from the steps, and sees the cure"),
    "batch-size": Lesson("Full batch, mini-batch and per sample, against examples seen", rows=60),
    "schedules": Lesson("Noisy descent settles only as the rate falls", rows=40),
    "momentum": Lesson("Velocity carries the path along the valley, and past the minimum"),
    "optimizers": Lesson("Five optimizers race in 2D and 3D"),
    "adam": Lesson("Adam sizes each parameter's step for itself, with the arithmetic"),
    "local-minima": Lesson("The start decides the basin, and a saddle can stall", "nothing"),
    "outliers": Lesson("Squared, absolute and Huber loss with one bad point", rows=20),
    "polynomial": Lesson("A parabola recovers a thrown ball's acceleration"),
    "model-choice": Lesson("A straight line against an exponential"),
    "overfitting": Lesson("The test cost turns up while the training cost falls", rows=50, rows_of_classes=200),
    "regularization": Lesson("A penalty calms an overfitted polynomial, up to a point", rows=50, rows_of_classes=200),
    "lasso": Lesson("Ridge's circle beside lasso's diamond, where a weight reaches zero", columns=2),
    "logistic": Lesson("A classifier learns its boundary", "classes", 2),
    "log-loss": Lesson(
        "The sigmoid's and the loss's formulas, and each point on the curve of its loss", "classes", 2, rows=300
    ),
    "threshold": Lesson("One kind of mistake is traded for the other, and accuracy misleads", "classes", 2, rows=2000),
    "softmax": Lesson("A score for each of three classes, and the regions where each wins", "classes", 2),
    "digits": Lesson("Templates of handwritten digits emerge from noise", "images", rows=2000),
    "xor": Lesson("One neuron fails, and two succeed by moving the points", "classes", 2, rows=300),
    "network": Lesson("A small network learns two spirals, unit by unit", "classes", 2, rows=1000),
    "backprop": Lesson("One pass forward and back through a small network, in numbers", columns=2),
    "activations": Lesson("Bends add up to a curve; sigmoids' gradients vanish; ReLUs can die", rows=200),
}


class LessonOptions(AnimateOptions, ReadingOptions, total=False):
    pass


@spell_out(LessonOptions, defaults=False)
def lesson(
    name: str,
    data: TableLike | tuple[ArrayLike, ArrayLike] | None = None,
    *,
    x: str | int | Sequence[str | int] | None = None,
    y: str | int | None = None,
    **options: Unpack[LessonOptions],
) -> "gdviz.Scene":
    """A scene whose beats build up one idea. It takes the options of `animate`, and chooses those that you leave out.

    Args:
        name: The lesson, such as "descent" or "learning-rate". The command `gdviz lesson` lists them.
        data: A data frame, a table file or an (x, y) pair. By default, the lesson's own data.
        x: The table's x columns, by name or by number from 1. For a pair, the name of x.
        y: The same for y.

    Example:
        gdviz.lesson("momentum", data=(x, y), theme="dark").save("momentum.gif")
    """
    entry = choose("lesson", name, LESSONS)
    if data is not None and entry.takes == "nothing":
        raise GdvizError(f"{name} needs a cost with several minima, and a line's has one. Leave the data out.")
    reading, drawing = _parted(options, x, y)
    points = None if data is None else _read(data, reading, [entry])
    return _checked([_scene(name, points, drawing)])[0]


def lessons_for(
    data: Any = None,
    x: Any = None,
    y: Any = None,
    names: Sequence[str] | None = None,
    **options: Unpack[LessonOptions],
) -> list["gdviz.Scene"]:
    """Return these lessons, or all: on the user's data where it can take that data, and otherwise on its own."""
    chosen = [(name.strip(), choose("lesson", name, LESSONS)) for name in names or LESSONS]
    reading, drawing = _parted(options, x, y)
    points = None if data is None else _read(data, reading, [entry for _, entry in chosen])
    scenes = []
    for name, entry in chosen:
        reason = None
        if points is not None and entry.can_take(points):
            try:
                scenes.append(_scene(name, points, drawing))
                continue
            except GdvizError as error:
                reason = str(error)
        elif points is not None and names:
            reason = _NEEDS[entry.takes]
        # A mistake in the options raises here, before the data is blamed for it.
        scenes.append(_scene(name, None, drawing))
        if reason:
            warn(f"The {name} lesson uses its own data: {reason}")
    return _checked(scenes)


def _read(data: Any, reading: dict[str, Any], entries: Sequence[Lesson]) -> Points:
    """Read the table one way for all these lessons: with a y of classes only if none of them needs numbers."""
    if all(entry.takes == "images" for entry in entries):
        return read_images(data, reading)
    on_numbers = [entry for entry in entries if entry.takes == "numbers"]
    if not on_numbers:
        columns = min((entry.columns for entry in entries if entry.takes == "classes"), default=2)
        return read_points(data, reading, columns, classes=True)
    if all(entry.rows_of_classes for entry in on_numbers):
        return read_points(data, reading, 2, classes=None)
    return read_points(data, reading, min(entry.columns for entry in on_numbers), classes=False)


def _checked(scenes: list["gdviz.Scene"]) -> list["gdviz.Scene"]:
    from gdviz.scene.scene import require_set_is_used  # It loads matplotlib.

    require_set_is_used(scenes)
    return scenes


def _parted(options: Mapping[str, Any], x: Any, y: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options for `read_table`, and those for `animate`."""
    reading = {name: value for name, value in options.items() if name in declared(ReadingOptions)}
    return reading | {"x": x, "y": y}, {name: value for name, value in options.items() if name not in reading}


def _scene(name: str, points: Points | None, options: Mapping[str, Any]) -> "gdviz.Scene":
    from gdviz.scene.request import checked_request  # It loads matplotlib.

    name, entry = name.strip().lower(), choose("lesson", name, LESSONS)
    rows = (entry.rows_of_classes or entry.rows) if points and points.has_classes else entry.rows
    sample = points.at_most(rows) if points and rows else points
    # A lesson's trial runs are not news, and its captions report the real ones.
    with quietly():
        script = import_module(f"{__name__}.{name.replace('-', '_')}").script(sample)
    if points and rows and len(points.y) > rows:
        tell(f"The {name} lesson uses a fixed sample: {rows:,} of {len(points.y):,} rows.")
    runs = script.pop("runs")
    given = {name: value for name, value in options.items() if value is not None}
    script["beats"] = None if replaces_beats(given) else adapted(script["beats"], given)
    if "captions" in given and "pause" not in given:
        script["duration"] = _SECONDS_FOR_OWN_CAPTIONS
    # `animate` would also warn of a run that diverges, which here is the lesson's point or in its captions.
    with quietly():
        scene = gdviz.Scene(runs, checked_request({"fps": _FPS} | script | given))
    scene._name = name
    return scene
