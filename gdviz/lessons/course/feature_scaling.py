"""The raw ravine beside the standardized bowl."""

from dataclasses import replace

import numpy as np

import gdviz
from gdviz import Beat

DATA = "study-hours"
TAKES = {"columns": 2}
SCALED = "standardized, {rate}"
RAVINE = 10
"""From this condition number on, the contours are over three times as long as they are wide."""
MOST_ALIKE = 1000
"""Standardized columns with a larger condition number have a correlation over 0.998."""
START = (-1.5, -0.7)
"""Two standardized weights start this far from their best, in y's standard deviations, so both have far to go."""
CALM = 0.2
BOLD = 0.88
"""The rates are these shares of the stability limit. In a ravine, the raw run gets nearly all that it can take."""
STEPS = 40
MOST_STEPS = 100_000
SETTLING = 2.4
"""Settling takes at most this many steps, times the condition number, over the share of the limit."""
FAST_FORWARD = 300
"""More steps than this blur past."""
SWINGS = 10
"""So few steps can each be seen."""
EARLY = 0.25
"""In this many steps, times the condition number, descent covers about a third of the ravine's floor."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    has_two = data.x.ndim == 2
    options: dict[str, object] = {"model": "linear"}
    if has_two:
        # Measured from their means, the columns need no intercept, so the map of the two weights is the whole cost.
        data = replace(data, x=data.x - data.x.mean(axis=0), y=data.y - data.y.mean())
        spreads = data.x.std(axis=0)
        best = np.linalg.lstsq(data.x / spreads, data.y)[0]
        options = {"model": "linear:nobias", "init": (best + data.y.std() * np.array(START)) / spreads}
    limit, condition, _ = bowl_of(data)
    _, scaled_condition, least = bowl_of(data.standardized())
    if scaled_condition > MOST_ALIKE:
        raise gdviz.GdvizError("The two x columns are nearly the same but for their units. Choose others.")
    share = BOLD if condition >= RAVINE else CALM
    rate = float(f"{share * limit:.2g}")
    epochs = int(min(MOST_STEPS, STEPS + SETTLING * condition / share))
    raw = data.fit(**options, scale="none", lr=rate, epochs=epochs, name="raw x, {rate}")
    steps = round(STEPS * scaled_condition)
    scaled = data.fit(**options, scale="standard", lr=CALM, epochs=steps, name=SCALED)
    slow, fast = settling_step(raw, least), settling_step(scaled, least) or steps
    last = slow or epochs

    facts = {"raw": float(f"{condition:.3g}"), "rate": rate, "slow": f"{last:,}", "fast": fast}
    beats = [
        Beat("This raw {x} leaves no ravine: the walls curve only {raw} times as sharply as the floor", values=facts)
    ]
    if condition >= RAVINE:
        beats = in_the_ravine(raw, min(SWINGS, last, int(EARLY * condition)), facts)
    bowl = "Its cost is a round bowl, where downhill points straight at the minimum"
    ending = "Scaling changes the way down, but not the best line"
    if has_two:
        facts |= {"first": spreads[0], "second": spreads[1], "round": float(f"{scaled_condition:.3g}")}
        opening = "Two features, measured from their means. Their standard deviations are {first} and {second}"
        beats.insert(0, Beat(opening, values=facts))
        bowl = "With both deviations at 1, the walls curve {round} times as sharply as the floor"
        ending = "Scaling changes the way down, but not the best fit"
    whole = gdviz.Contour() if any(beat.zoom for beat in beats) else None
    question = "Now start again, beside a run on standardized {x}. Will that save steps?"
    beats += [Beat(question, show=[SCALED], to="start", zoom=whole, values=facts), Beat(bowl, to=fast, values=facts)]
    if slow is not None and slow <= fast:
        beats.append(Beat("The raw run has settled too: here, scaling gains nothing"))
    else:
        onward, outcome = "The raw run needs more steps", "The raw run settles only now, at step {slow}"
        if last > FAST_FORWARD:
            onward = "The ravine's floor is long. Fast-forward: watch the counter"
        if slow is None:
            outcome = "At step {slow}, raw has still not settled"
        beats += [
            Beat("At step {fast} the standardized run has settled, and the raw one has not", values=facts),
            Beat(onward, to=last),
            Beat(outcome, values=facts),
        ]
    beats.append(Beat(ending))
    landscape = gdviz.Contour(plane="W1,W2" if has_two else None)
    return gdviz.animate([raw, scaled], title="Feature scaling", panels=landscape, hide="settings", beats=beats)


def bowl_of(data: gdviz.Points) -> tuple[float, float, float]:
    """Return the stability limit, the condition number and the least cost, for training on x as it stands."""
    inputs = data.x if data.x.ndim == 2 else np.column_stack([data.x, np.ones(len(data.x))])
    directions, (steep, flat), _ = np.linalg.svd(inputs, full_matrices=False)
    gaps = data.y - directions @ (directions.T @ data.y)
    return len(data.x) / steep**2, (steep / max(flat, 1e-100 * steep)) ** 2, np.mean(gaps**2)


def settling_step(run: gdviz.Run, least: float) -> int | None:
    """Return the step from which the cost stays within 1% of the least, or has made 99.99% of its drop."""
    is_near = run.cost <= least + max(0.01 * least, 1e-4 * (run.cost[0] - least))
    return int(run.steps[np.flatnonzero(~is_near).max(initial=-1) + 1]) if is_near[-5:].all() else None


def in_the_ravine(raw: gdviz.Run, steps: int, facts: dict[str, object]) -> list[Beat]:
    path = np.column_stack([values[: max(steps, 2) + 1] for values in raw.params.values()])[:, :2]
    first, second = np.diff(path[:3], axis=0)
    setting_off = Beat("It follows the steepest way down, in short steps", to=steps)
    if first @ second < 0:
        margins = 0.3 * np.ptp(path, axis=0)
        xlim, ylim = zip(path.min(axis=0) - margins, path.max(axis=0) + margins, strict=True)
        # The ticks of a narrower window would need too many digits.
        close = gdviz.Contour(xlim=xlim, ylim=ylim) if (margins > 1e-8 * np.abs(path[0])).all() else None
        setting_off = Beat("It swings from wall to wall, and gains little along the floor", to=steps, zoom=close)
    return [
        Beat("With raw {x}, the cost is a ravine. Will descent head straight for the minimum?", values=facts),
        setting_off,
        Beat("Walls that curve {raw} times as sharply as the floor hold the rate down to {rate}", values=facts),
    ]
