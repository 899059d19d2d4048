"""How the data's points are drawn, and the keys to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdviz.analysis.labels import class_data, cutoff
from gdviz.base.arrays import Array
from gdviz.base.numbers import short
from gdviz.drawing.text.markup import math
from gdviz.maths.data import Data
from gdviz.panels.fit.stacks import Group, Stacks
from gdviz.panels.shared.marks import ring_style
from gdviz.run.run import Run
from gdviz.stage.stage import Key, Stage

_MOST_POINTS = 3000
_BY_CHANCE = 3
"""So few training and test points at one place say nothing about a fit, and are not worth a pie."""
_MARKERS = "o^sDvP"
_TEST_KEY = {"markersize": 9, "markeredgewidth": 2}


def shown_rows(count: int) -> Array:
    """Return all the rows, or a fixed random sample of a cloud too large to draw."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, _MOST_POINTS, replace=False))


def point_style(stage: Stage, data: Data, *, test: bool = False, label: int | None = None) -> dict[str, Any]:
    theme, count = stage.theme, len(data.y)
    size = float(np.interp(np.log10(count), [0.6, 1.3, 2.3, 3.5], [15, 12, 8.5, 4])) * theme.marker / 4
    if label is not None:
        color, marker = theme.classes[label % len(theme.classes)], _MARKERS[label % len(_MARKERS)]
        # A triangle looks smaller than a circle of its size.
        size *= 1.45 if marker in "^v" else 1.15
    elif test:
        color, marker = theme.test, "D"
    else:
        color, marker = theme.points, "o"
    style = {"linestyle": "none", "marker": marker, "color": color, "zorder": 3}
    if test:
        # A training point must show through. A class's marker is filled, to stand out from its region's shade.
        face = "none" if label is None else theme.background
        return style | {"markersize": size * 0.8, "markerfacecolor": face, "markeredgewidth": size / 5}
    return style | {"markersize": size, "markeredgecolor": theme.background, "markeredgewidth": size / 14}


def point_groups(stage: Stage, data: Data) -> list[Group]:
    """Return the points to draw, in order."""
    stacks = _mixed_stacks(stage, data)
    return _sets_and_classes(stage, data) if stacks is None else stacks.groups()


def _mixed_stacks(stage: Stage, data: Data) -> Stacks | None:
    """Return the points by place, if any would be hidden by one of another class or set."""
    groups = _sets_and_classes(stage, data)
    if len(groups) == 1 or data.features > 2:
        return None
    stacks = Stacks(groups, y_is_height=not (data.classes and data.features == 2))
    return stacks if stacks.largest_mixed > (0 if data.classes else _BY_CHANCE) else None


def _sets_and_classes(stage: Stage, data: Data) -> list[Group]:
    groups = []
    for test, (x, y) in enumerate(data.sets()):
        rows = shown_rows(len(y))
        for label in range(len(data.classes)) or [None]:
            chosen = rows if label is None else rows[y[rows] == label]
            groups.append((x[chosen], y[chosen], point_style(stage, data, test=bool(test), label=label)))
    return groups


def has_batches(run: Run) -> bool:
    return run.updates is not None and run.updates.batches is not None


def batch_style(stage: Stage, run: Run, color: str) -> dict[str, Any]:
    size = point_style(stage, run.known_data)["markersize"] + 8 + 7 * stage.timeline.runs.index(run)
    return ring_style(color, size, 2.6)


def keys_for(runs: Sequence[Run], stage: Stage, *, batch: bool) -> list[Key]:
    data, say, keys = class_data(runs[0]) or runs[0].known_data, stage.say, []
    scores = any(run.predictions and not run.predictions.calibrated for run in runs)
    # With one feature the y axis names the classes, unless it has numbers in the place of their words.
    if data.classes and (data.features == 2 or (data.features == 1 and runs[0].known_data.label_names)):
        keys += class_keys(stage, data)
        if len(runs) == 1 and not scores and cutoff(runs[0]) is None:
            keys += [Key(text, parts=("line",)) for text in _about_shades(runs[0], stage)]
    keys += cutoff_keys(runs, stage, is_drawn=data.features != 2)
    if scores:
        keys.append(Key(say("scores, not probabilities"), parts=("line",)))
    if data.test_y is not None and data.features <= 2:
        if data.classes:
            keys.append(hollow_key(stage, data))
        else:
            keys.append(Key(say("training data"), point_style(stage, data) | {"markersize": 11}))
            keys.append(Key(say("test data"), point_style(stage, data, test=True) | _TEST_KEY))
    if _mixed_stacks(stage, data) is not None:
        keys.append(Key(say("pies: points at one place")))
    batched = [run for run in runs if batch and has_batches(run)]
    if batched and data.features == 1:
        color = stage.color(batched[0]) if len(batched) == 1 else stage.theme.muted
        style = batch_style(stage, batched[0], color) | {"markersize": 15}
        keys.append(Key(say("current batch"), style, parts=("line", stage.in_order_shown(batched)[0])))
    return keys + (sample_keys(stage, data) if data.features <= 2 else [])


def cutoff_style(stage: Stage) -> dict[str, Any]:
    return {"color": stage.theme.muted, "linewidth": 2, "linestyle": (0, (1, 2)), "dash_capstyle": "round"}


def cutoffs_of(runs: Sequence[Run]) -> list[float]:
    return sorted({level for level in map(cutoff, runs) if level is not None})


def cutoff_keys(runs: Sequence[Run], stage: Stage, *, is_drawn: bool) -> list[Key]:
    """Return the key that says where a model of numbers passes from one label to the other."""
    say, style = stage.say, cutoff_style(stage) if is_drawn else {}
    texts = [say("boundary: a prediction of {level}", level=say.number(short(level))) for level in cutoffs_of(runs)]
    return [Key(text, style, parts=("line",)) for text in texts]


def _about_shades(run: Run, stage: Stage) -> list[str]:
    say, classes = stage.say, run.known_data.classes
    if len(classes) != 2:
        return [say("deeper shades: surer")]
    shades = say("shades: 50%, 65%, 80%, 95% sure")
    if run.model and run.known_model.equation and stage.shows("equation"):
        return [say("{p}: probability of {name}", p=math(say.notation.symbol("p")), name=say(classes[1])), shades]
    return [shades]


def class_keys(stage: Stage, data: Data) -> list[Key]:
    return [
        Key(stage.say(name), point_style(stage, data, label=label) | {"markersize": 12})
        for label, name in enumerate(data.classes)
    ]


def hollow_key(stage: Stage, data: Data) -> Key:
    """Return the key to test points that have their class's colour and shape."""
    style = point_style(stage, data, test=True) | _TEST_KEY | {"color": stage.theme.muted, "marker": "o"}
    return Key(stage.say("test data"), style)


def sample_keys(stage: Stage, data: Data) -> list[Key]:
    if len(data.y) <= _MOST_POINTS:
        return []
    say = stage.say
    return [Key(say("{shown} of {all} points shown", shown=say.count(_MOST_POINTS), all=say.count(data.training_rows)))]
