"""The user's own words beside ringed points of a panel. Each waits for its beat, or for the run that it tells of."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.drawing.canvas import MOVING
from gdviz.drawing.line import add_line
from gdviz.drawing.placement import Placer, baseline, half_size, in_data, on_frame, pinned
from gdviz.panels.shared.marks import ring_style
from gdviz.run.run import Run
from gdviz.stage.options import Annotation
from gdviz.stage.stage import Drawing, Stage, together
from gdviz.stage.timeline import Position

Since = Callable[[Position], bool]
RING_RADIUS = 19
_LONGEST_WITHOUT_LEADER = 16


def in_view(ax: Axes, stage: Stage, panel: str) -> list[Annotation]:
    return [note for note in stage.options.annotations if note.panel == panel and ax.viewLim.contains(*note.point)]


def on_arrival(ax: Axes, stage: Stage, note: Annotation, routes: Mapping[Run, Array]) -> Since | None:
    """Return a test of whether a path has entered the note's ring, or None if none ever does."""
    centre, arrivals = on_frame(ax, stage, np.array(note.point)), {}
    for run, points in routes.items():
        near = np.hypot(*(on_frame(ax, stage, points) - centre).T) < RING_RADIUS
        if near.any():
            arrivals[run] = int(near.argmax())
    if not arrivals:
        return None

    def since(position: Position) -> bool:
        hidden = stage.hidden_at(position)
        return any(position.places[run] >= index for run, index in arrivals.items() if run not in hidden)

    return since


def on_time(stage: Stage, note: Annotation) -> Since:
    """Return a test of whether the clock has reached the note's x."""
    return lambda position: position.clock >= min(note.point[0], stage.timeline.end)


def draw(
    ax: Axes, stage: Stage, placer: Placer, notes: list[tuple[Annotation, Since | None]], part: str | None = None
) -> Drawing:
    """Draw each note, to wait for its test and for `part`. One that a beat brings waits for that beat alone."""
    for note, _ in notes:
        placer.reserve(on_frame(ax, stage, np.array(note.point)), 0.85 * RING_RADIUS)
    drawings = []
    for note, since in notes:
        with stage.parts.drawing(note if note.of_a_beat else part):
            drawings.append(_note(ax, stage, placer, note, None if note.of_a_beat else since))
    return together(*drawings)


def _note(ax: Axes, stage: Stage, placer: Placer, note: Annotation, since: Since | None) -> Drawing:
    theme, point = stage.theme, on_frame(ax, stage, np.array(note.point))
    # Only what changes has to lie among the moving parts.
    style: dict[str, Any] = {"color": theme.ink, "zorder": 4 if since is None else MOVING + 2}
    text = stage.typeface.clipped(stage.say.caption(note), placer.box.width - 10, theme.small)
    half = half_size(stage, text)
    centre = placer.beside(point, RING_RADIUS, half, needed=True)
    assert centre is not None
    artists = [
        add_line(ax, [note.point[0]], [note.point[1]], **ring_style(theme.ink, 2 * RING_RADIUS, 2) | style),
        pinned(ax, stage, text, point, baseline(stage, centre), **style),
    ]
    reach = point.clip(centre - half - 2, centre + half + 2) - point
    if (length := np.hypot(*reach)) > RING_RADIUS + _LONGEST_WITHOUT_LEADER:
        leader = point + np.outer([RING_RADIUS / length, 1], reach)
        placer.avoid(leader)
        artists.append(add_line(ax, *in_data(ax, stage, leader).T, linewidth=1.3, **style))
    if since is None:
        return together()

    def update(position: Position) -> None:
        for artist in artists:
            artist.set_visible(since(position))

    return Drawing(artists, update)
