"""What a panel provides. A user's own panel needs only `draw`."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from gdviz.run.run import Run
from gdviz.scene.drawing.stage import Drawing, Key, Stage


class Panel:
    weight = 1.0
    """Its share of a row's width."""

    def draw(self, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
        """Draw the static part once, and return the moving artists with their `update`."""
        raise NotImplementedError

    def why_not(self, run: Run) -> str | None:
        """The reason why this panel cannot show a run."""
        return None

    def shares(self, first: Run, other: Run) -> bool:
        """Whether two runs belong on the same axes. Those that do not stand side by side."""
        return True

    def keys(self, runs: Sequence[Run], stage: Stage) -> list[Key]:
        return []

    def band(self, runs: Sequence[Run], stage: Stage) -> float | None:
        """The height of a panel that is a strip across the frame rather than a plot."""
        return None
