"""The cost surface from above, with the growing paths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from gdviz.base.arrays import Array, early_indices
from gdviz.base.numbers import distinct
from gdviz.landscape.levels import contour_levels
from gdviz.landscape.terrain import Terrain
from gdviz.maths.boxes import inside
from gdviz.run.run import Run
from gdviz.scene.drawing.axes import to_points
from gdviz.scene.drawing.placement import Placer
from gdviz.scene.drawing.stage import MOVING, Box, Drawing, Key, Stage, add_line, together
from gdviz.scene.panels import arrows, landscapes, marks, paths
from gdviz.scene.panels.builtin import Contour
from gdviz.scene.panels.contour_frame import caveat, framed
from gdviz.scene.theme import Theme, blend

_ROOM_FOR_A_NOTE = np.array([[-70, -45], [70, -45], [-70, 0], [70, 0], [-70, 45], [70, 45]])


def keys(panel: Contour, runs: Sequence[Run], stage: Stage) -> list[Key]:
    cut_off = []
    if panel.has_limits:
        routes = landscapes.shared_terrain(runs, stage, panel.plane).paths
        cut_off = [run for run, path in zip(runs, routes, strict=True) if marks.is_cut_off(panel, path)]
    return arrows.keys(panel, stage) + marks.exit_keys(runs, stage, cut_off)


def draw(panel: Contour, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    terrain = landscapes.shared_terrain(runs, stage, panel.plane)
    window, box, equal = framed(panel, ax, stage, terrain, runs[0])
    if panel.has_limits:
        # Levels are spaced from the lowest cost in view, or a window far from the minimum would get none.
        terrain = replace(terrain, minima=terrain.minima[inside(window, terrain.minima)])
    landscapes.surface_heading(stage, terrain, caveat(panel, terrain, window, equal), box.left)
    placer, drawings, routes, shown_paths = Placer(box), [], [], []
    for run, path in zip(runs, terrain.paths, strict=True):
        shares = (path - window[0]) / (window[1] - window[0])
        shown = marks.last_shown(run, shares) + 1
        routes.append(to_points(box, window, path[early_indices(shown, 400)]))
        placer.avoid(routes[-1])
        drawings.append(marks.exit_mark(ax, stage, run, shares))
        shown_paths.append(path[:shown])
    drawings.append(paths.draw(ax, stage, runs, shown_paths, terrain.minima))
    for note in stage.options.annotations:
        if note.panel == panel.name:
            placer.avoid(to_points(box, window, np.array(note.point)) + _ROOM_FOR_A_NOTE)
    opening = stage.timeline.opening_index
    starts = np.unique([path[opening(run)] for run, path in zip(runs, terrain.paths, strict=True)], axis=0)
    _landmarks(ax, stage, placer, box, window, {"start": starts, "minimum": terrain.minima})
    _bands(ax, stage, placer, box, window, terrain)
    return together(*drawings, arrows.draw(panel, ax, runs[0], stage, terrain, window, box, equal))


def _landmarks(ax: Axes, stage: Stage, placer: Placer, box: Box, window: Array, places: dict[str, Array]) -> None:
    styles = {"start": marks.start_style(stage), "minimum": marks.minimum_style(stage)}
    shown = {name: to_points(box, window, points[inside(window, points)]) for name, points in places.items()}
    for name, points in places.items():
        add_line(ax, *points[inside(window, points)].T, zorder=4 if name == "start" else MOVING + 7, **styles[name])
        for point in shown[name]:
            placer.avoid(point + 9 * np.array([[-1, -1], [1, 1], [1, -1], [-1, 1]]))
    for name, points in shown.items():
        text = stage.timeline.opening_name(stage.say) if name == "start" else stage.say(name)
        small = stage.theme.small
        named = name == "minimum" and any(note.panel == Contour.name for note in stage.options.annotations)
        centre = (
            placer.beside(points[0], stage.typeface.width(text, small), small) if len(points) and not named else None
        )
        if centre is not None:
            _note(ax, stage, centre, text, stage.theme.ink)


def _note(ax: Axes, stage: Stage, centre: Array, text: str, color: str, ground: str | None = None) -> None:
    """Text on the surface and under the paths, on a patch of `ground` that breaks the contour line."""
    small, points = stage.theme.small, stage.overlay.transData
    if ground is not None:
        half = stage.typeface.width(text, small) / 2 - 0.25 * small
        add_line(
            ax,
            centre[0] + np.array([-half, half]),
            [centre[1]] * 2,
            color=ground,
            linewidth=1.05 * small,
            transform=points,
            zorder=3,
        )
    stage.label(centre[0], centre[1] - 0.36 * small, text, ha="center", color=color, under=ax)


def _band_colors(theme: Theme, count: int) -> list[str]:
    return [theme.mix(theme.valley, share) for share in np.linspace(1, 0.1, count)]


def _bands(ax: Axes, stage: Stage, placer: Placer, box: Box, window: Array, terrain: Terrain) -> None:
    theme, (axes, values) = stage.theme, terrain.grid(window, 220)
    floor = terrain.floor(values)
    levels = contour_levels(values, floor, int(inside(window, terrain.minima).sum()))
    if not len(levels):
        return
    colors, span = _band_colors(theme, len(levels) + 1), np.nanmax(values) - floor
    edges = [floor - span, *levels, max(floor + 2 * span, levels[-1] + span)]
    bands = ax.contourf(*axes, values.T, levels=edges, colors=colors, antialiased=True, algorithm="serial", zorder=1)
    bands.set(edgecolor=[blend(color, theme.ink, 0.2) for color in colors], linewidth=1.2)
    texts, labelled = distinct(levels), 0
    # A band's outline holds its own level and the one below. Label every other one, from the outside in.
    for index in range(len(levels) - 1, -1, -1 if len(levels) < 7 else -2):
        vertices = np.asarray(bands.get_paths()[index].vertices)
        if index:
            vertices = vertices[
                ~np.isin(vertices @ [1, 1j], np.asarray(bands.get_paths()[index - 1].vertices) @ [1, 1j])
            ]
        points, width = to_points(box, window, vertices), stage.typeface.width(texts[index], theme.small)
        if len(points) and np.ptp(points, axis=0).max() > 1.6 * width and labelled < box.width * box.height / 30_000:
            centre = placer.take(points, width + 10, theme.small + 4, enough=70)
            if centre is not None:
                _note(
                    ax,
                    stage,
                    centre,
                    texts[index],
                    theme.mix(theme.ink, 0.85),
                    blend(colors[index], colors[index + 1], 0.5),
                )
                labelled += 1
