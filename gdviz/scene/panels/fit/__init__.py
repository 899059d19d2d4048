"""The model on its data. What that looks like depends on the number of features, and on whether y is a class."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Key, Stage
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.fit import against, curve, regions, sheet
from gdviz.scene.panels.fit.points import keys_for


class Fit(Panel):
    weight = 1.1

    def why_not(self, run: Run) -> str | None:
        if run.data is None:
            return "it has no data (give data=(x, y), or --data with a log)"
        if run.model is None and run.predictions is None:
            return "its predictions are not known (give predict= to the recorder)"
        if run.data.classes and run.data.features > 2:
            return "classes over more than two features have no flat picture"
        return None

    def shares(self, first: Run, other: Run) -> bool:
        return first.known_data.same_points(other.known_data) and first.known_data.classes == other.known_data.classes

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        return keys_for(runs, stage)

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        data = runs[0].known_data
        view = curve if data.features == 1 else against if data.features > 2 else regions if data.classes else sheet
        return view.draw(ax, runs, stage)
