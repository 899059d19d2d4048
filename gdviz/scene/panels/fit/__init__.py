"""The model on its data. What that looks like depends on the number of features, and on whether y is a class."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Key, Stage
from gdviz.scene.panels.builtin import Fit
from gdviz.scene.panels.fit import against, curve, regions, sheet
from gdviz.scene.panels.fit.points import keys_for


def keys(panel: Fit, runs: Sequence[Run], stage: Stage) -> list[Key]:
    return keys_for(runs, stage, batch=bool(panel.batch))


def draw(panel: Fit, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    data = runs[0].known_data
    if data.features == 1:
        return curve.draw(panel, ax, runs, stage)
    if data.features > 2:
        return against.draw(panel, ax, runs, stage)
    if data.classes:
        return regions.draw(panel, ax, runs, stage)
    return sheet.draw(ax, runs, stage)
