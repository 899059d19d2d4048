"""A small 3D view drawn on ordinary axes, so that the drawing order is ours and moving parts can be blitted."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from gdviz.base.arrays import Array
from gdviz.scene.drawing.axes import below_heading, place
from gdviz.scene.drawing.stage import Box, Drawing, Stage, add_line
from gdviz.scene.drawing.ticks import round_ticks
from gdviz.scene.timeline import Position

_ORBIT = np.radians(120)
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], dtype=float)


@dataclass(frozen=True)
class Camera:
    """Looks at the unit cube from above and aside, without perspective, and gives points on the frame."""

    azimuth: float
    centre: tuple[float, float]
    side: float
    """The floor's side, in points."""
    tilt: float
    height: float
    """Of the cube on screen, in points."""

    def turned(self, position: Position) -> "Camera":
        return Camera(self.azimuth + _ORBIT * position.turn, self.centre, self.side, self.tilt, self.height)

    def depth(self, points: Array) -> Array:
        """Larger is further away."""
        return (points[..., 0] - 0.5) * np.sin(self.azimuth) + (points[..., 1] - 0.5) * np.cos(self.azimuth)

    def project(self, points: Array) -> Array:
        across = (points[..., 0] - 0.5) * np.cos(self.azimuth) - (points[..., 1] - 0.5) * np.sin(self.azimuth)
        up = self.depth(points) * self.side * self.tilt + (points[..., 2] * self.height if points.shape[-1] == 3 else 0)
        return np.stack([across * self.side + self.centre[0], up + self.centre[1]], axis=-1)

    def quads(self, grid: Array) -> tuple[Array, Array]:
        """A grid's cells on screen, far ones first, and the order that they were put in."""
        flat = self.project(grid)
        cells = np.stack([flat[:-1, :-1], flat[1:, :-1], flat[1:, 1:], flat[:-1, 1:]], axis=2).reshape(-1, 4, 2)
        order = np.argsort(-self.depth(grid[:-1, :-1] + grid[1:, 1:] - 0.5).ravel(), kind="stable")
        return cells[order], order


def set_up_camera(ax: Axes, stage: Stage, azimuth: float, tops: Array, *, orbit: bool) -> Camera:
    """Fill the cell with the floor and the points in `tops`, from every angle that the camera will take."""
    room, small = below_heading(stage), stage.theme.small
    place(ax, stage, room)
    ax.set(xlim=(room.left, room.right), ylim=(room.bottom, room.top), autoscale_on=False)
    ax.set_axis_off()
    inner = Box(room.left + 2.6 * small, room.bottom + 1.9 * small, room.width - 5.2 * small, room.height - 2.3 * small)
    angles = azimuth + np.linspace(0, _ORBIT if orbit else 0, 13)
    reach = float((np.abs(np.sin(angles)) + np.abs(np.cos(angles))).max())
    side = max(min(inner.width / reach, inner.height * 0.85), 10)
    tilt = float(np.clip(0.5 * inner.height / (side * reach), 0.36, 0.58))
    base = inner.bottom + side * reach * tilt / 2
    floors = np.array([Camera(angle, (0, base), side, tilt, 0).project(tops)[:, 1] for angle in angles])
    height = np.clip(((inner.top - floors) / np.maximum(tops[:, 2], 1e-3)).min(), 10, 1.15 * side)
    spare = max(0, inner.top - (floors + tops[:, 2] * height).max())
    return Camera(azimuth, (inner.left + inner.width / 2, base + spare / 2), side, tilt, float(height))


def lit(colors: Array, grid: Array, shadow: str) -> Array:
    """Shade a grid's cells by their slope, so that its shape shows."""
    across, along = np.diff(grid, axis=0)[:, :-1], np.diff(grid, axis=1)[:-1]
    normals = np.cross(across, along).reshape(-1, 3)
    facing = np.nan_to_num(normals @ np.array([-0.45, -0.35, 0.82]) / np.linalg.norm(normals, axis=1))
    return colors + (0.3 * (1 - facing.clip(0, 1)))[:, None] * (np.array(to_rgb(shadow)) - colors)


def floor_frame(ax: Axes, stage: Stage, camera: Camera, window: Array, names: list[str]) -> Drawing:
    """The floor's outline, with ticks and names on its two nearest edges."""
    theme, small = stage.theme, stage.theme.small
    outline = add_line(ax, color=theme.rule, linewidth=1.5, zorder=2)
    marks = []
    for axis, name in enumerate(names):
        ticks, texts = round_ticks(window[:, axis], 4)
        shares = (ticks - window[0, axis]) / np.ptp(window[:, axis])
        keep = (shares > 0.07) & (shares < 0.93)
        labels = [stage.label(0, 0, text, ha="center", color=theme.muted) for text in np.array(texts)[keep]]
        title = stage.label(
            0, 0, stage.typeface.clipped(name, stage.cell.width * 0.3, small + 1), small + 1, ha="center"
        )
        marks.append((shares[keep], labels, title))

    def update(position: Position) -> None:
        view = camera.turned(position)
        outline.set_data(*view.project(_CORNERS[[0, 1, 2, 3, 0]]).T)
        for axis, (shares, labels, title) in enumerate(marks):
            edges = np.array([[0.5, 0.0], [0.5, 1.0]])[:, :: 1 if axis == 0 else -1]
            middle = edges[view.depth(edges).argmin()]
            along = view.project(middle + np.eye(2)[axis]) - view.project(middle)
            outward = np.array([along[1], -along[0]]) * np.sign(along[0] or 1) / np.hypot(*along)
            widest = max((stage.typeface.width(label.get_text(), small) for label in labels), default=0)
            for label, share in [*zip(labels, shares, strict=True), (title, 0.5)]:
                width = stage.typeface.width(label.get_text(), small)
                reach = 7 + (abs(outward[0]) * width + abs(outward[1]) * small) / 2
                if label is title:
                    reach += abs(outward[0]) * widest + abs(outward[1]) * small + 3
                x, y = view.project(middle) + (share - 0.5) * along + outward * reach
                x = np.clip(x, stage.cell.left + width / 2, stage.cell.right - width / 2)
                label.set_position((x, max(y - 0.36 * small, stage.cell.bottom + 4)))
                # Seen end on, an edge has no room for its ticks.
                label.set_visible(label is title or abs(along[0]) > 0.3 * view.side)

    return Drawing([outline, *(label for _, labels, title in marks for label in (*labels, title))], update)
