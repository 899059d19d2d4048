"""The cost surface on each side of the switch for standardizing x: its scaling, its window and the rates that suit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz.analysis.divergence import thetas_in_view, useful_span
from gdviz.base.arrays import Array
from gdviz.base.numbers import round_to
from gdviz.lab.opening import Opening
from gdviz.landscape.levels import contour_levels
from gdviz.landscape.terrain import Terrain, terrain_of, with_heights
from gdviz.landscape.valleys import minima_within
from gdviz.landscape.window import window_around
from gdviz.maths.boxes import bounds, inside, padded
from gdviz.maths.objective import Objective
from gdviz.maths.optimizers import OPTIMIZERS
from gdviz.maths.scaling import Scaling
from gdviz.train import choices
from gdviz.train.descend import bowl_from
from gdviz.train.method import Method

_USUAL_ASPECT = 1.25
_OVERSHOOT = 0.7
"""The window has room beyond the minimum for this share of the way there, since students will overshoot."""
_MARGIN = 0.16
_SEARCH_MARGIN = 2.0
_VALLEY_MARGIN = 0.2
_MOST_VALLEYS = 4
"""For a typed function: how far to look for other valleys, the room beyond them, and how many the window must hold."""
_ROUNDING = 1e-14
_NEGLIGIBLE = 1e-6
"""As a share of the largest parameter."""
_GRID = 80
_EVEN_LEVELS = 9


@dataclass(frozen=True)
class SurfaceView:
    kind: str
    """The scaling as `scale=` names it, or "fixed" for a loop's own numbers, which do not follow the points."""
    scaling: Scaling | None
    terrain: Terrain | None = None
    """Only for one or two parameters."""
    bowl: choices.Bowl | None = None
    """Without it, the page works out a rate itself."""

    @property
    def rates(self) -> dict[str, float]:
        return {name: self.bowl.rate(kind()) for name, kind in OPTIMIZERS.items()} if self.bowl else {}

    def as_data(self) -> dict[str, Any]:
        found: dict[str, Any] = {"kind": self.kind, "rates": self.rates, "window": None, "stretch": 1}
        found |= {"rises": None, "heights": None}
        if self.scaling is not None:
            found |= {"shift": self.scaling.x_shift.tolist(), "scale": self.scaling.x_scale.tolist()}
        if self.terrain is None:
            return found
        terrain, window = self.terrain, self.terrain.in_view
        found |= {"window": window.T.tolist(), "heights": None if terrain.heights is None else terrain.heights.tolist()}
        if window.shape[1] == 2:
            values = terrain.without_poles(terrain.grid(terrain.window, _GRID)[1])
            floor = terrain.floor(values)
            levels = contour_levels(values, floor, int(inside(window, terrain.minima).sum()))
            if self.scaling is None and not len(terrain.minima):
                # With no bottom to crowd round, as on a saddle, the slopes matter equally everywhere.
                levels = np.linspace(floor, np.nanmax(values), _EVEN_LEVELS + 2)[1:-1]
            stretch = terrain.curvature.aspect_for(window, _USUAL_ASPECT) / _USUAL_ASPECT
            found |= {"stretch": stretch, "rises": (levels - floor).tolist()}
        return found


def views_of(opening: Opening) -> tuple[list[SurfaceView], int]:
    """Return the views with the switch off and on, or the only one if there is no switch; and the run's own's index."""
    run = opening.run
    if run.function is not None:
        terrain = terrain_of([run])
        if not run.function.corners:
            terrain = _with_other_valleys(terrain, run.thetas[0])
        return [SurfaceView("none", None, terrain, bowl_from(run.function, run.thetas[0]))], 0
    # For powers of x, the page's switch stands for the trainer's usual scaling.
    own = scale_kind_of(opening).replace("range", "standard")
    if opening.plain_model.is_weighted_sum and not opening.plain_model.bias:
        # Standardizing centres x, which would give the line an intercept and so make it another model.
        kinds = [own]
    elif own == "standard" or (own == "fixed" and run.scaling_used.name == "standardized"):
        kinds = ["none", own]
    else:
        kinds = [own, "standard"]
    return [_on_data(opening, kind, is_own=kind == own) for kind in kinds], kinds.index(own)


def network_rate(optimizer: str, *, in_batches: bool) -> float:
    return float(Method(optimizer, None, None, None).completed(None, rows=2, batch=1 if in_batches else 2).lr)


def suitable_rate(opening: Opening, view: SurfaceView) -> float:
    """Return the rate that the page takes where none is set."""
    if opening.hidden:
        return network_rate(opening.optimizer, in_batches=opening.batch_size is not None)
    return view.rates[opening.optimizer]


def start_of(opening: Opening) -> Array:
    """Return the start for unscaled x, so that the same line stays while points move or the switch is flipped."""
    run = opening.run
    if opening.hidden:
        # It is for a student who removes every hidden layer.
        return np.zeros(opening.plain_model.size(opening.data))
    if run.scaling is None:
        return run.thetas[0]
    # A start that was typed as 2,0 comes back from scaled x with rounding error, which would show in the command.
    start = _for_raw_x(opening, _without_stray_powers(opening)[None])[0]
    if run.known_model.bias and abs(start[-1]) < _ROUNDING * abs(run.thetas[0, -1]):
        start[-1] = 0
    return np.array([round_to(value, 14) for value in start])


def _without_stray_powers(opening: Opening) -> Array:
    """Return the first theta, as a line if its higher powers are only rounding error or would be swamped by it."""
    run, scaling = opening.run, opening.run.scaling_used
    theta, degree = run.thetas[0], run.known_model.degree
    linear_weights = int(opening.plain_model.weight_mask(opening.data).sum())
    is_power = run.known_model.weight_mask(opening.data) & (np.arange(len(theta)) >= linear_weights)
    # In the data's units, the terms of an x that is far from 0 are this many times larger, and cancel.
    growth = (1 + 2 * np.abs(scaling.x_shift / scaling.x_scale).max()) ** degree
    size, least = np.abs(theta[is_power]).max(initial=0), _NEGLIGIBLE * np.abs(theta).max()
    return theta if least < size < least / (_ROUNDING * growth) else np.where(is_power, 0, theta)


def scale_kind_of(opening: Opening) -> str:
    """Return the trainer's name for the run's scaling, or "fixed" if it has none."""
    model, scaling = opening.run.known_model, opening.run.scaling_used
    for kind in ("none", "standard", "minmax", *(["range"] if model.degree > 1 else [])):
        usual = model.scaling_for(opening.run.known_data, kind)
        gaps = np.abs([scaling.x_shift - usual.x_shift, scaling.x_scale - usual.x_scale])
        y_gap = max(abs(scaling.y_shift - usual.y_shift), abs(scaling.y_scale - usual.y_scale)) if opening.hidden else 0
        # A loop may have taken its mean in single precision.
        if (gaps <= 1e-5 * np.abs(usual.x_scale)).all() and y_gap <= 1e-5 * usual.y_scale:
            return kind
    return "fixed"


def fixed_y_scaling(opening: Opening) -> dict[str, Any]:
    """Return a loop's own scaling of y. The trainer's, for a network, follows the points as that of x does."""
    own = opening.run.scaling_used
    is_trainers = opening.hidden and scale_kind_of(opening) != "fixed"
    return {"y_shift": 0.0, "y_scale": 1.0} if is_trainers else {"y_shift": own.y_shift, "y_scale": own.y_scale}


def _on_data(opening: Opening, kind: str, *, is_own: bool) -> SurfaceView:
    run, own = opening.run, opening.run.scaling_used
    scaling = own
    if kind != "fixed":
        scaling = replace(opening.plain_model.scaling_for(opening.data, kind), **fixed_y_scaling(opening))
    if kind == "none":
        # Only y can still be scaled, in the run's own way.
        scaling = replace(scaling, name=own.name)
    if run.size > 2:
        objective = Objective(run.known_model, opening.loss, opening.data, own, run.penalty)
        bowl = choices.bowl_of(objective, run.thetas[0]) if is_own and objective.is_solvable else None
        return SurfaceView(kind, scaling, None, bowl)
    objective = Objective(run.known_model, opening.loss, opening.data, scaling, run.penalty)
    thetas = thetas_in_view(run) if useful_span(run).diverged_from is None else run.thetas[:1]
    path = _for_scaled_x(_for_raw_x(opening, thetas), scaling)
    minima = np.empty((0, run.size)) if objective.optimum is None else objective.optimum[None]
    window = bounds(window_around(objective, [path], minima), padded(bounds(path, _beyond(path[0], minima)), _MARGIN))
    terrain = Terrain(objective, [path], window, minima, run.names, work=objective.work)
    return SurfaceView(kind, scaling, terrain, choices.bowl_of(objective, path[0]))


def _with_other_valleys(terrain: Terrain, start: Array) -> Terrain:
    """Widen a clip's window, which frames its run's valley, since a student will want to start in another."""
    window = bounds(terrain.in_view, _beyond(start, terrain.minima))
    # A typed function's features are mostly round the origin, which a short run may never come near.
    region = padded(bounds(window, np.zeros((1, len(start)))), _SEARCH_MARGIN)
    minima = minima_within(terrain.cost, region, terrain.minima)
    others = minima[len(terrain.minima) : _MOST_VALLEYS]
    if len(others):
        window = bounds(window, padded(bounds(start[None], terrain.minima, others), _VALLEY_MARGIN))
    return with_heights(replace(terrain, in_view=window, minima=minima))


def _beyond(start: Array, minima: Array) -> Array:
    return minima + _OVERSHOOT * (minima - start)


def _for_raw_x(opening: Opening, thetas: Array) -> Array:
    x_alone = replace(opening.run.scaling_used, y_shift=0.0, y_scale=1.0)
    return opening.run.known_model.in_data_units(thetas, x_alone)[:, : opening.run.size]


def _for_scaled_x(thetas: Array, scaling: Scaling) -> Array:
    features = len(scaling.x_scale)
    weights, intercepts = thetas[:, :features], thetas[:, features:]
    return np.hstack([weights * scaling.x_scale, intercepts + (weights @ scaling.x_shift)[:, None]])
