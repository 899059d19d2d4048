"""The cost in 3D. Paths are drawn over it, so that a bowl's wall never hides them, with their shadows below."""

from collections.abc import Callable, Sequence

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

from gdviz.base.arrays import Array
from gdviz.landscape.levels import contour_levels
from gdviz.maths.boxes import exit_point, inside, mesh
from gdviz.run.run import Run
from gdviz.scene.drawing.camera import Camera, floor_frame, lit, set_up_camera
from gdviz.scene.drawing.stage import MOVING, Drawing, Stage, add_line, together
from gdviz.scene.drawing.track import Track
from gdviz.scene.panels import landscapes, marks
from gdviz.scene.panels.builtin import Surface
from gdviz.scene.theme import blend
from gdviz.scene.timeline import Position

_CELLS = 40
_LIFT = 0.42
"""The share of the cube's height between the floor and the lowest cost."""


def draw(panel: Surface, ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    terrain = landscapes.shared_terrain(runs, stage, panel.plane)
    window, size = terrain.window, np.ptp(terrain.window, axis=0)
    cost, (_, values) = terrain.within(window), terrain.grid(window, 3 * _CELLS + 1)
    floor = terrain.floor(values)
    height, compressed = _height(values, floor)
    landscapes.surface_heading(stage, terrain, "log height" if compressed else "")

    def raised(shares: Array) -> Array:
        return np.column_stack([shares, height(cost(window[0] + shares * size))])

    grid = raised(mesh([np.linspace(0, 1, _CELLS + 1)] * 2)).reshape(_CELLS + 1, _CELLS + 1, 3)
    paths = [_within_floor((path - window[0]) / size) for path in terrain.paths]
    tops = np.nan_to_num(grid.reshape(-1, 3))
    camera = set_up_camera(ax, stage, _azimuth(paths[0][0], grid), tops, orbit=panel.turns_camera)
    minima = raised((terrain.minima[inside(window, terrain.minima)] - window[0]) / size)
    starts = raised(np.array([path[0] for path, _ in paths]))
    scenery = together(
        floor_frame(ax, stage, camera, window, landscapes.axis_names(terrain, runs[0], stage, brief=True)),
        _scenery(ax, stage, camera, grid, _floor_lines(values, floor, len(minima)), starts, minima),
    )
    scenery.update(Position(0, {}))
    routes = [
        _route(ax, stage, camera, run, raised(path), leaves=left, orbit=panel.turns_camera)
        for run, (path, left) in zip(runs, paths, strict=True)
    ]
    return together(*routes, scenery) if panel.turns_camera else together(*routes)


def _height(values: Array, floor: float) -> tuple[Callable[[Array], Array], bool]:
    """Linear, unless a few steep corners would flatten everything else."""
    excess = values[np.isfinite(values)] - floor
    top, middle = (float(excess.max()), float(np.median(excess))) if len(excess) else (0.0, 0.0)
    compressed = 0 < middle < 0.09 * top
    knee = middle / 3 if compressed else (top or 1.0) * 1e9

    def height(cost: Array) -> Array:
        share = np.log1p(np.clip(cost - floor, 0, top) / knee) / np.log1p((top or 1.0) / knee)
        return _LIFT + (1 - _LIFT) * share

    return height, compressed


def _within_floor(shares: Array) -> tuple[Array, bool]:
    """The path up to the edge, if it leaves for good, and whether it does."""
    leaving = exit_point(marks.UNIT_WINDOW, shares)
    if leaving is not None:
        shares = np.vstack([shares[: leaving[0]], leaving[1].clip(0, 1)])
    return np.where(inside(marks.UNIT_WINDOW, shares)[:, None], shares, np.nan), leaving is not None


def _azimuth(path: Array, grid: Array) -> float:
    """Look in over the low side, with the path crossing the view and coming nearer."""
    known, heights = path[np.isfinite(path).all(axis=1)], np.nan_to_num(grid[..., 2], nan=_LIFT)

    def merit(azimuth: float) -> float:
        camera = Camera(azimuth, (0, 0), 1, 0.5, 0)
        open_side = float((camera.depth(grid) * (heights - heights.mean())).mean())
        # Other things equal, the first parameter runs left to right, as it does on the contour panel.
        open_side += 0.012 * np.cos(azimuth)
        if not len(known):
            return open_side
        return (
            25 * open_side
            + 0.6 * np.ptp(camera.project(known[:: 1 + len(known) // 500])[:, 0])
            + 0.3 * camera.depth(known[0])
        )

    return max(np.radians([angle + turn for turn in (0, 90, 180, 270) for angle in (28, -28)]), key=merit)


def _floor_lines(values: Array, floor: float, minima: int) -> Array:
    axis = np.linspace(0, 1, len(values))
    generator = contour_generator(axis, axis, np.ma.masked_invalid(values.T), line_type="ChunkCombinedNan")
    lines = [generator.lines(level)[0][0] for level in contour_levels(values, floor, minima)]
    return np.vstack(
        [part for line in lines if line is not None for part in (line, [[np.nan] * 2])] or [np.empty((0, 2))]
    )


def _scenery(
    ax: Axes, stage: Stage, camera: Camera, grid: Array, floor: Array, starts: Array, minima: Array
) -> Drawing:
    theme = stage.theme
    heights = ((grid[:-1, :-1, 2] + grid[1:, 1:, 2]).ravel() / 2 - _LIFT) / (1 - _LIFT)
    low, high = np.array(to_rgb(blend(theme.valley, theme.test, 0.18))), np.array(to_rgb(theme.mix(theme.valley, 0.3)))
    colors = lit(
        low + np.sqrt(np.nan_to_num(heights).clip(0, 1))[:, None] * (high - low),
        grid,
        blend(blend(theme.valley, theme.test, 0.6), "#000000", 0.3),
    )
    edges = colors + 0.1 * (np.array(to_rgb(theme.ink)) - colors)
    sheet = PolyCollection([], linewidths=0.7, zorder=3)
    ax.add_collection(sheet, autolim=False)
    rings = add_line(ax, color=theme.mix(blend(theme.valley, theme.ink, 0.3), 0.8), linewidth=1.3, zorder=1)
    points = [
        (add_line(ax, zorder=4, **style), places)
        for style, places in ((marks.start_style(stage), starts), (marks.minimum_style(stage), minima))
    ]

    def update(position: Position) -> None:
        view = camera.turned(position)
        cells, order = view.quads(grid)
        drawn = np.isfinite(cells).all(axis=(1, 2))
        # Where the near wall turns its underside to the camera, it is see-through, so that the inside shows.
        (x1, y1), (x2, y2) = (cells[:, 2] - cells[:, 0]).T, (cells[:, 3] - cells[:, 1]).T
        solid = np.where(x1 * y2 > x2 * y1, 1, 0.3)[drawn]
        faces, lines = (np.column_stack([each[order[drawn]], solid]) for each in (colors, edges))
        sheet.set(verts=cells[drawn], facecolor=faces, edgecolor=lines)
        rings.set_data(*view.project(floor).T)
        for line, places in points:
            line.set_data(*view.project(places).T)

    return Drawing([rings, sheet, *(line for line, _ in points)], update)


def _route(ax: Axes, stage: Stage, camera: Camera, run: Run, path: Array, *, leaves: bool, orbit: bool) -> Drawing:
    style = stage.stroke(run, 0.8)
    faint = {"color": stage.theme.mix(stage.color(run), 0.6), "linewidth": 2.6, "zorder": MOVING}
    shadow = Track(ax, camera.project(path[:, :2]), layered=not orbit, **style | faint)
    track, dot = Track(ax, camera.project(path), layered=not orbit, **style), stage.dot(ax, run)
    plumb = add_line(
        ax, **faint | {"linewidth": 1.5, "linestyle": (0, (2, 2)), "marker": "o", "markevery": [0], "markersize": 7}
    )

    def update(position: Position) -> None:
        if orbit:
            shadow.move(camera.turned(position).project(path[:, :2]))
            track.move(camera.turned(position).project(path))
        place = min(position.places[run], len(path) - 1)
        foot, tip = shadow.grow(place), track.grow(place)
        gone = leaves and place == len(path) - 1
        dot.set(data=tip.T, marker="X" if gone else "o", markersize=20 if gone else stage.theme.line * 3.9)
        plumb.set(data=np.vstack([foot, tip]).T, visible=len(foot) > 0)

    return Drawing([shadow, plumb, track, dot], update)
