"""Adding the user's annotations to a panel that has been drawn."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from gdviz.drawing.placement import Placer, box_of
from gdviz.panels.contour import Contour
from gdviz.panels.cost import Cost
from gdviz.panels.fit import Fit
from gdviz.panels.shared import notes
from gdviz.panels.slice import Slice
from gdviz.panels.slice.draw import routes_of
from gdviz.run.run import Run
from gdviz.stage.options import Annotation
from gdviz.stage.panel import Panel
from gdviz.stage.stage import Drawing, Stage, together


def annotated(drawing: Drawing, panel: Panel, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    wanted = notes.in_view(ax, stage, panel.name)
    # The contour panel sets its own, before the labels that must keep clear of them.
    if not wanted or isinstance(panel, Contour):
        return drawing
    placer = Placer(box_of(ax, stage))
    if isinstance(panel, Cost):
        # A curve's name rides beside its dot, which may be in the ring when the note comes.
        for note in wanted:
            step = min(max(note.point[0], stage.timeline.start), stage.timeline.end)
            drawing.update(stage.timeline.position_at(step))
            _avoid_texts(placer, drawing, stage)
    for cue, frames in zip(stage.options.cues, stage.timeline.beats, strict=False):
        if not cue.notes.isdisjoint(wanted):
            drawing.update(stage.timeline.positions[frames[-1]])
            placer.avoid_lines(ax, stage)
            _avoid_texts(placer, drawing, stage)
    # The clip rests longest on its last frame.
    drawing.update(stage.timeline.position_at(stage.timeline.end))
    placer.avoid_lines(ax, stage)
    timed = [(note, _since(note, panel, ax, runs, stage)) for note in wanted]
    return together(drawing, notes.draw(ax, stage, placer, timed, "data" if isinstance(panel, Fit) else None))


def _avoid_texts(placer: Placer, drawing: Drawing, stage: Stage) -> None:
    for artist in drawing.artists:
        if isinstance(artist, Text) and artist.get_visible() and artist.get_text():
            low, high = np.array(artist.get_window_extent()) * 72 / stage.typeface.dpi
            # Nor may the line to a note cross it.
            high[0] = max(high[0], placer.box.right)
            placer.add_text((low + high) / 2, (high - low) / 2)


def _since(note: Annotation, panel: Panel, ax: Axes, runs: Sequence[Run], stage: Stage) -> notes.Since | None:
    if isinstance(panel, Cost):
        return notes.on_time(stage, note)
    if isinstance(panel, Slice):
        return notes.on_arrival(ax, stage, note, routes_of(panel, runs))
    return None
