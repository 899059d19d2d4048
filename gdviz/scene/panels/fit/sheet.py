"""Two features: the points in 3D, and the model as a moving plane or sheet."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from gdviz.base.arrays import Array
from gdviz.landscape.probes import input_window
from gdviz.maths.boxes import bounds, padded
from gdviz.maths.data import Data
from gdviz.run.run import Run
from gdviz.scene.drawing.camera import Camera, floor_frame, set_up_camera
from gdviz.scene.drawing.stage import MOVING, Drawing, Stage, add_line, together
from gdviz.scene.drawing.ticks import round_ticks
from gdviz.scene.panels.fit.equation import equation_heading
from gdviz.scene.panels.fit.features import elapsed_in_words, feature_names
from gdviz.scene.panels.fit.points import point_groups
from gdviz.scene.panels.fit.predictor import predictor
from gdviz.scene.timeline import Position

_CUBE_TOP = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]], dtype=float)


def draw(ax: Axes, runs: Sequence[Run], stage: Stage) -> Drawing:
    data, theme = runs[0].known_data, stage.theme
    window = np.column_stack([input_window(data), padded(bounds(*(y[:, None] for _, y in data.sets())), 0.15)])

    def in_cube(x: Array, y: Array) -> Array:
        return (np.column_stack([x, y]) - window[0]) / (window[1] - window[0])

    # Look along the slope and a little from its low side, so that the plane is neither edge on nor face on.
    trend = np.linalg.lstsq(np.column_stack([in_cube(data.x, data.y)[:, :2], np.ones(len(data.y))]), data.y)[0][:2]
    angles = np.radians([angle + turn for turn in (0, 90, 180, 270) for angle in (-30, 30)])
    azimuth = min(angles, key=lambda angle: abs(np.cos(angle - np.arctan2(*trend)) - 0.15))
    stage = _above_time_notes(stage, data)
    camera = set_up_camera(ax, stage, azimuth, _CUBE_TOP, orbit=False)
    floor_frame(ax, stage, camera, window[:, :2], feature_names(runs, stage)).update(Position(0, {}))
    _upright_axis(ax, stage, camera, window[:, 2], stage.say(data.y_name))
    for x, y, style in point_groups(stage, data):
        points = in_cube(x, y)
        shadow = {"marker": "o", "markersize": style["markersize"] * 0.55, "markeredgewidth": 0, "linestyle": "none"}
        add_line(ax, *camera.project(points[:, :2]).T, color=theme.mix(theme.points, 0.25), zorder=1, **shadow)
        add_line(ax, *camera.project(points[np.argsort(-camera.depth(points))]).T, **style)

    def sheet(run: Run) -> Drawing:
        inputs, predict = predictor(run)
        side, style = math.isqrt(len(inputs)), stage.stroke(run, 0.7)
        fill = ax.add_artist(Polygon(np.zeros((3, 2)), color=style["color"], alpha=0.16, linewidth=0, zorder=MOVING))
        wires, rim = add_line(ax, **style | {"linewidth": 1.2, "alpha": 0.6}), add_line(ax, **style)

        def update(position: Position) -> None:
            grid = camera.project(in_cube(inputs, predict(position.places[run])).clip(-50, 50)).reshape(side, side, 2)
            edge = np.vstack([grid[0], grid[:, -1], grid[-1, ::-1], grid[::-1, 0]])
            lines = np.concatenate([grid[::2], grid.transpose(1, 0, 2)[::2]])
            wires.set_data(*np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T)
            rim.set_data(*edge.T)
            fill.set(xy=np.nan_to_num(edge))

        return Drawing([fill, wires, rim], update)

    return together(equation_heading(runs, stage, None, "Fit"), *map(sheet, runs))


def _above_time_notes(stage: Stage, data: Data) -> Stage:
    """Say what the numbers on an edge of dates count, and return the room that is left. An edge's name is too short."""
    for scale in reversed(data.time_scales):
        cell, line = stage.cell, 1.3 * stage.theme.small
        note = f"{stage.say(data.x_names[scale.column])}: {elapsed_in_words(stage, scale)}"
        note = stage.typeface.clipped(note, cell.width, stage.theme.small)
        stage.label(cell.left + cell.width / 2, cell.bottom + 4, note, ha="center")
        stage = replace(stage, cell=cell._replace(bottom=cell.bottom + line, height=cell.height - line))
    return stage


def _upright_axis(ax: Axes, stage: Stage, camera: Camera, ends: Array, name: str) -> None:
    theme, small = stage.theme, stage.theme.small
    x, base = min(camera.project(_CUBE_TOP[:, :2]), key=lambda corner: corner[0])
    add_line(ax, [x, x], [base, base + camera.height], color=theme.rule, linewidth=1.5)
    for tick, text in zip(*round_ticks(ends, 4), strict=True):
        share = (tick - ends[0]) / np.ptp(ends)
        if share > 0.08:
            right = max(x - 6, stage.cell.left + stage.typeface.width(text, small))
            stage.label(right, base + share * camera.height - 0.36 * small, text, ha="right", color=theme.muted)
    name = stage.typeface.clipped(name, stage.cell.width / 2, small + 1)
    left = max(stage.cell.left, x - 8 - stage.typeface.width(name, small + 1))
    stage.label(left, base + camera.height + 0.8 * small, name, small + 1, under=ax)
