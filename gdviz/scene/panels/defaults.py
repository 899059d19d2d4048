"""Which panels a run gets when none are asked for."""

from collections.abc import Sequence

from gdviz.analysis.describe import why_no_terrain
from gdviz.run.run import Run
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.builtin import Contour, Cost, Fit, Slice, Surface, Weights


def default_panels(runs: Sequence[Run], *, orbit: bool) -> list[Panel]:
    """The panels that suit the first run. Any that can show none of the runs is left out later."""
    first = runs[0]
    if first.data is None and first.size == 2 and not why_no_terrain(first):
        if len(runs) > 1 or orbit:
            return [Contour(), Surface()]
        return [Contour(), Surface(), Cost()]
    landscape: Panel = Surface() if orbit else Contour()
    if first.size == 1:
        landscape = Slice()
    if first.data is not None and first.data.features > 2:
        return [Fit(), Weights(), landscape, Cost()]
    return [Fit(), landscape, Cost()]
