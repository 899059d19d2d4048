"""One file for each panel, and the choice of panels for a run."""

from collections.abc import Sequence
from typing import Any

from gdviz.analysis.describe import why_no_terrain
from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError, choose
from gdviz.landscape.plane import parameter_index, parameter_pair
from gdviz.run.run import Run
from gdviz.scene.options import Options
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.contour import Contour
from gdviz.scene.panels.cost import Cost
from gdviz.scene.panels.custom import Custom
from gdviz.scene.panels.fit import Fit
from gdviz.scene.panels.slice import Slice
from gdviz.scene.panels.surface import Surface
from gdviz.scene.panels.update import Update
from gdviz.scene.panels.weights import Weights

PANELS: dict[str, Panel] = {
    "fit": Fit(),
    "weights": Weights(),
    "contour": Contour(),
    "surface": Surface(),
    "slice": Slice(),
    "cost": Cost(),
    "update": Update(),
}
_MOST_PLOTS = 12

Cell = tuple[Panel, list[Run]]


def parse_panels(panels: Any) -> list[Panel]:
    entries = panels.split(",") if isinstance(panels, str) else panels if isinstance(panels, Sequence) else [panels]
    require(len(entries), f"Give at least one panel: {', '.join(PANELS)}.")
    return [choose("panel", entry, PANELS) if isinstance(entry, str) else Custom(entry) for entry in entries]


def cells_for(runs: Sequence[Run], options: Options) -> list[Cell]:
    """Each panel, once for each group of runs that can share it."""
    # A wrong name is a mistake even where no panel would have used it.
    names = runs[0].names if options.plane or options.parameter else []
    if options.plane:
        parameter_pair(options.plane, names)
    if options.parameter:
        parameter_index(options.parameter, names)
    if options.panels is None:
        return _default_cells(runs, options)
    cells: list[Cell] = []
    for panel in parse_panels(options.panels):
        reasons = [panel.why_not(run) for run in runs]
        if reason := next(filter(None, reasons), None):
            name = next(name for name, known in PANELS.items() if known is panel)
            raise GdvizError(f"The {name} panel cannot show this run: {reason}. Choose other panels.")
        cells += _grouped(panel, runs, options)
    require(len(cells) <= _MOST_PLOTS, f"These runs would need {len(cells)} plots side by side. Choose fewer panels.")
    return cells


def _grouped(panel: Panel, runs: Sequence[Run], options: Options) -> list[Cell]:
    groups: list[list[Run]] = []
    for run in runs:
        group = next((group for group in groups if panel.shares(group[0], run)), None)
        if group is None or (options.apart and not isinstance(panel, Cost)):
            groups.append([run])
        else:
            group.append(run)
    return [(panel, group) for group in groups]


def _default_cells(runs: Sequence[Run], options: Options) -> list[Cell]:
    first, orbit = runs[0], options.orbit
    land = "slice" if first.size == 1 else "surface" if orbit else "contour"
    if first.data is None and first.size == 2 and not why_no_terrain(first):
        names = ["contour", "surface"] if len(runs) > 1 or orbit else ["contour", "surface", "cost"]
    elif first.data is not None and first.data.features > 2:
        names = ["fit", "weights", land, "cost"]
    else:
        names = ["fit", land, "cost"]
    able = {name: [run for run in runs if PANELS[name].why_not(run) is None] for name in names}
    cells = {name: _grouped(PANELS[name], shown, options) for name, shown in able.items() if shown}
    # Side by side, plots get small. The landscapes go first, unless they are all there is.
    for name in ("weights", "surface", land, "cost"):
        if sum(map(len, cells.values())) > 6 and len(cells) > 1:
            cells.pop(name, None)
    return [cell for group in cells.values() for cell in group]
