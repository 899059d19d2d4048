"""The cost surface from above, with the growing paths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array
from gdviz.drawing.canvas import MOVING
from gdviz.drawing.line import add_line
from gdviz.drawing.placement import Placer, baseline, half_size, on_frame, pinned
from gdviz.landscape.terrain import Terrain
from gdviz.maths.boxes import inside
from gdviz.panels.contour import Contour, arrows, penalty_shape, riders
from gdviz.panels.contour import lines as contour_lines
from gdviz.panels.contour.frame import caveat, framed
from gdviz.panels.shared import exits, landscapes, limits, marks, notes, paths
from gdviz.panels.shared.marks import STAR_RADIUS
from gdviz.panels.shared.overlaps import nest_radius
from gdviz.run.run import Run
from gdviz.stage.panel import Extra
from gdviz.stage.stage import Drawing, Key, Stage, together

_DOT_RADIUS = 9


def _terrain(panel: Contour, runs: Sequence[Run], stage: Stage) -> Terrain:
    if panel.penalty:
        return penalty_shape.loss_terrain(runs, stage)
    return landscapes.shared_terrain(runs, stage, panel.plane)


def keys(panel: Contour, runs: Sequence[Run], stage: Stage) -> list[Key]:
    if panel.has_limits:
        routes = _terrain(panel, runs, stage).paths
        cut_off = [run for run, path in zip(runs, routes, strict=True) if limits.is_cut_off(panel, path)]
    else:
        cut_off = landscapes.rolling_off(runs, stage)
    pointing = [key._replace(parts=(runs[0],)) for key in arrows.keys(panel, stage)]
    shapes = penalty_shape.keys(runs, stage) if panel.penalty else []
    return pointing + shapes + exits.keys(exits.blowing_up(runs, stage) + cut_off, stage)


def draw(panel: Contour, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    terrain = _terrain(panel, runs, stage)
    window, box, equal = framed(panel, ax, stage, terrain, runs[0])
    if panel.has_limits:
        # Levels are spaced from the lowest cost in view, or a window far from the minimum would get none.
        terrain = replace(terrain, minima=terrain.minima[inside(window, terrain.minima)])
    if panel.penalty:
        penalty_shape.loss_heading(stage, runs[0], caveat(panel, terrain, window, equal), box.left)
    else:
        landscapes.surface_heading(stage, terrain, caveat(panel, terrain, window, equal), box.left)
    stars = terrain.minima[inside(window, terrain.minima) & stage.shows("minimum")]
    routes, in_view, crosses = {}, {}, []
    for run, path in zip(runs, terrain.paths, strict=True):
        shares = exits.in_shares(window, path)
        routes[run] = path[: exits.last_shown(run, shares) + 1]
        in_view[run] = window[0] + _up_to_exit(run, shares) * (window[1] - window[0])
        crosses.append(exits.draw(ax, stage, run, shares))
    growing = paths.draw(ax, stage, routes, stars)
    shapes = penalty_shape.draw(ax, runs, stage, terrain, window) if panel.penalty else together()
    # From here on, each part keeps clear of those before it.
    placer = Placer(box)
    placer.avoid_lines(ax, stage)
    with stage.parts.drawing(runs[0]):
        pointing = arrows.draw(panel, ax, runs[0], stage, terrain, window, placer, equal)
    firsts = np.array([path[stage.timeline.opening_index(run)] for run, path in zip(runs, terrain.paths, strict=True)])
    words = _landmarks_and_notes(ax, stage, placer, window, routes, firsts, stars, names_star=not panel.penalty)
    names = riders.draw(ax, stage, placer, in_view) if stage.tagged else together()
    for run in runs:
        if panel.penalty and run.penalty:
            placer.avoid(on_frame(ax, stage, penalty_shape.outline(run.penalty, run.thetas[0, :2])))
    contour_lines.draw(ax, stage, placer, window, terrain)
    if panel.field:
        arrows.draw_field(ax, stage, terrain, window, placer)
    return together(growing, shapes, *crosses, pointing, words, names)


def _up_to_exit(run: Run, shares: Array) -> Array:
    """Return a path that ends at its cross, if it leaves for good."""
    leaving = exits.exit_of(run, shares)
    return shares if leaving is None else np.vstack([shares[: leaving[0]], leaving[1]])


def _landmarks_and_notes(
    ax: Axes,
    stage: Stage,
    placer: Placer,
    window: Array,
    routes: dict[Run, Array],
    firsts: Array,
    stars: Array,
    *,
    names_star: bool,
) -> Drawing:
    lasts = np.array([route[-1] for route in routes.values()])
    starts = np.unique(firsts[inside(window, firsts)], axis=0)
    # A start that runs share belongs to none of them.
    owners: list[Run | None] = [None] * len(starts)
    if len(starts) == len(routes):
        owners, starts = list(routes), firsts
    # Only the first of the starts is named, and runs' records may begin at different steps.
    named = list(routes)[int(np.argmax([np.array_equal(starts[:1], [first]) for first in firsts]))]
    for owner, start in zip(owners, starts, strict=True):
        with stage.parts.drawing(owner):
            add_line(ax, *start[:, None], zorder=4, **marks.start_style(stage))
    with stage.parts.drawing("minimum"):
        add_line(ax, *stars.T, zorder=MOVING + 7, **marks.minimum_style(stage))
    starts, stars, firsts, lasts = (on_frame(ax, stage, points) for points in (starts, stars, firsts, lasts))
    start_radii = [nest_radius(_DOT_RADIUS, start, firsts) for start in starts]
    star_radii = [nest_radius(STAR_RADIUS + 1, star, lasts) for star in stars]
    for point, radius in zip([*starts, *stars], [*start_radii, *star_radii], strict=True):
        placer.reserve(point, 0.85 * radius)
    for point in lasts[np.isfinite(lasts).all(axis=1)]:
        placer.reserve(point, _DOT_RADIUS)
    wanted = notes.in_view(ax, stage, Contour.name)
    drawing = notes.draw(ax, stage, placer, [(note, notes.on_arrival(ax, stage, note, routes)) for note in wanted])
    ringed = on_frame(ax, stage, np.reshape([note.point for note in wanted if not note.of_a_beat], (-1, 2)))
    opening = stage.timeline.opening_name(named, stage.say)
    landmarks = [
        (stage.say("minimum"), stars if names_star else stars[:0], star_radii, "minimum"),
        (opening, starts, start_radii, next(iter(owners), None)),
    ]
    for text, points, radii, part in landmarks:
        # The user's own name for a place replaces ours, unless it is there only for a beat.
        if len(points) and not (np.hypot(*(ringed - points[0]).T) < notes.RING_RADIUS).any():
            with stage.parts.drawing(part):
                _name(ax, stage, placer, text, points[0], radii[0])
    return drawing


def _name(ax: Axes, stage: Stage, placer: Placer, text: str, point: Array, radius: float) -> None:
    centre = placer.beside(point, radius, half_size(stage, text))
    if centre is not None:
        pinned(ax, stage, text, point, baseline(stage, centre))


def has_room_for(panel: Contour, extra: Extra, runs: Sequence[Run], stage: Stage) -> bool:
    return extra == "names" and riders.have_room(runs, stage)
