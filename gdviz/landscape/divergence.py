"""Whether a run blew up, which part of it is worth seeing, and the rate that would have been stable."""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array
from gdviz.landscape.memo import per_run
from gdviz.landscape.objective import objective_of
from gdviz.run import Run

HUGE = 1e100
"""Past this a value counts as overflowed, so that nothing later squares it into infinity."""


@dataclass(frozen=True)
class Course:
    watched: int
    """How many snapshots, from the first, the view should frame."""
    followed: int
    """How many are still worth a place on the cost curve and time in the clip."""
    diverged: int | None
    """The snapshot from which the cost stayed above its start until it had blown up."""


@per_run
def course_of(run: Run) -> Course:
    cost = run.cost
    sound = (np.abs(cost) < HUGE) & _sound_rows(run)
    if not sound.any():
        return Course(1, 1, 0)
    first = int(sound.argmax())
    start = cost[first]
    # A cost that starts at zero, or falls through it, is measured by how far it fell.
    size = max(abs(start), start - cost[sound].min()) or 1.0
    if run.data is not None and run.loss is not None:
        # A start on a perfect fit costs only rounding error, and rising above that is no blow-up.
        size = max(size, 1e-9 * run.loss.mean(np.zeros((1, 1, 1)), run.scale.y_in(run.data.y))[0])
    with np.errstate(all="ignore"):
        rise = np.where(sound, np.minimum((cost - start) / size, HUGE), HUGE)
    rise[:first] = 0
    if sound[-1] and not _still_growing(rise):
        return Course(len(run), len(run), None)
    # A run that stays finite may swing back now and then. What counts is when it first blew up.
    blown = int((rise >= min(1e4, rise.max())).argmax()) if sound[-1] else len(rise)
    below = np.flatnonzero(rise[:blown] <= 0)
    diverged = int(below[-1]) + 1
    # Show the growth until the cost is some 30 times what it was, and the first wild step if it lands nearby.
    watched = diverged + int(np.append(rise[diverged:] > 30, True).argmax())
    if watched == diverged and rise[diverged] < 300:
        watched += 1
    followed = diverged + int(np.append(rise[diverged:] > 1e8, True).argmax())
    return Course(watched, followed, diverged)


def _still_growing(rise: Array) -> bool:
    """Far above the start, or above it and climbing ever faster. Noise round a level is neither."""
    if rise[-1] > 1e4:
        return True
    # With momentum or small batches, a blow-up swings on its way up: look at the peaks.
    peaks = [part.max() for part in np.array_split(rise, 4)] if len(rise) >= 8 else [0, 0, 0, 0]
    if peaks[3] > max(10, 2 * peaks[2]) and peaks[2] > max(0, 2 * peaks[1]) and rise[-1] > 0:
        return True
    tail = rise[-min(len(rise), 6) :]
    climbing = len(rise) > 1 and (np.diff(tail) > 0).all() and (np.diff(tail, 2) >= 0).all()
    return bool(rise[-1] > 0 and rise[-1] == rise.max() and (climbing and (len(rise) > 3 or rise[-1] > 9)))


@per_run
def _sound_rows(run: Run) -> Array:
    thetas = run.thetas
    if thetas.min(initial=0) > -HUGE and thetas.max(initial=0) < HUGE:
        return np.ones(len(run), dtype=bool)
    return np.asarray(((thetas > -HUGE) & (thetas < HUGE)).all(axis=1))


def watched_thetas(run: Run) -> Array:
    watched = course_of(run).watched
    thetas, sound = run.thetas[:watched], _sound_rows(run)[:watched]
    return thetas if sound.all() else thetas[sound]


def curvatures(run: Run) -> Array | None:
    """The Hessian's eigenvalues, smallest first, where the cost is quadratic."""
    objective = objective_of(run)
    if objective is not None and objective.quadratic:
        return np.linalg.eigvalsh(objective.curvature(run.thetas[0]))
    if run.function is None:
        return None
    # A function is quadratic if its second differences are the same everywhere.
    units = np.eye(run.size)
    corners = np.array([[[a + b, a, b, 0 * a] for b in units] for a in units]).reshape(-1, run.size)
    signs = np.array([1, -1, -1, 1])
    places = np.random.default_rng(0).normal(scale=3, size=(6, run.size))
    hessians = np.array([run.function(place + corners).reshape(run.size, run.size, 4) @ signs for place in places])
    constant = np.isfinite(hessians).all() and np.allclose(hessians, hessians[0], rtol=1e-7, atol=1e-9)
    return np.linalg.eigvalsh(hessians[0]) if constant else None


def stability_limit(run: Run) -> float | None:
    """The rate below which full-batch descent, with the run's momentum if any, converges on a quadratic cost."""
    values, optimizer = curvatures(run), run.settings.optimizer
    if values is None or values[-1] <= 0 or values[0] < -1e-9 * values[-1]:
        return None
    momentum = run.settings.config.get("momentum", 0.0)
    gains = {None: 1, "sgd": 1, "momentum": 1 + momentum, "nesterov": (1 + momentum) / (1 + 2 * momentum)}
    return float(2 * gains[optimizer] / values[-1]) if optimizer in gains else None
