"""Adding the user's annotations to a panel that has been drawn."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from gdviz.run.run import Run
from gdviz.scene.drawing.placement import Placer, box_of
from gdviz.scene.drawing.stage import Drawing, Stage, together
from gdviz.scene.options import Annotation
from gdviz.scene.panels import notes
from gdviz.scene.panels.base import Panel
from gdviz.scene.panels.builtin import Contour, Cost, Fit, Slice


def annotated(drawing: Drawing, panel: Panel, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    wanted = notes.in_view(ax, stage, panel.name)
    # The contour panel sets its own, before the labels that must keep clear of them.
    if not wanted or isinstance(panel, Contour):
        return drawing
    placer = Placer(box_of(ax, stage))
    # The clip rests longest on its last frame.
    drawing.update(stage.timeline.position_at(stage.timeline.end))
    placer.avoid_lines(ax, stage)
    timed = [(note, _since(note, panel, ax, runs, stage)) for note in wanted]
    with stage.parts.drawing("data" if isinstance(panel, Fit) else None):
        return together(drawing, notes.draw(ax, stage, placer, timed))


def _since(note: Annotation, panel: Panel, ax: Axes, runs: Sequence[Run], stage: Stage) -> notes.Since | None:
    if isinstance(panel, Cost):
        return notes.on_time(stage, note)
    if isinstance(panel, Slice):
        from gdviz.scene.panels.slice import routes_of

        return notes.on_arrival(ax, stage, note, routes_of(panel, runs))
    return None
