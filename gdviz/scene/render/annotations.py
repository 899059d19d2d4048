"""The user's own words beside points of a panel."""

import numpy as np
from matplotlib.axes import Axes

from gdviz.scene.drawing.placement import Placer
from gdviz.scene.drawing.stage import Box, Stage, add_line
from gdviz.scene.drawing.track import Track


def annotate(ax: Axes, stage: Stage) -> None:
    """Ring each point, and name it where the panel's paths leave room."""
    wanted = [note for note in stage.options.annotations if note.panel == ax.get_label()]
    if not wanted:
        return
    theme, to_points = stage.theme, ax.transData - stage.overlay.transData
    box = Box(*ax.bbox.transformed(stage.overlay.transData.inverted()).bounds)
    placer = Placer(box)
    for line in ax.lines:
        if isinstance(line, Track):
            placer.avoid(to_points.transform(line.whole))
    for note in wanted:
        if not ax.viewLim.contains(*note.point):
            continue
        ring = {"marker": "o", "markersize": 38, "fillstyle": "none", "markeredgewidth": 2, "color": theme.ink}
        add_line(ax, *np.transpose([note.point]), zorder=4, **ring)
        text, point = (
            stage.typeface.clipped(stage.say(note.text), box.width - 10, theme.small),
            to_points.transform(note.point),
        )
        centre = placer.beside(point, stage.typeface.width(text, theme.small) + 16, theme.small + 16)
        if centre is not None:
            stage.label(centre[0], centre[1] - 0.36 * theme.small, text, ha="center", under=ax)
