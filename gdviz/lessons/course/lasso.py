"""Ridge's circle beside lasso's diamond, where a weight reaches zero."""

from dataclasses import replace

import numpy as np

import gdviz
from gdviz import Beat

DATA = "flats"
TAKES = {"columns": 2}
RIDGE = 0.8
"""On standardized x, this takes away about two fifths of the weights."""
RATE = 0.05
PAST_THE_CORNER = 0.15
"""Lasso's strength is this share of the way from one that leaves one weight to one that leaves none."""
ALIKE = 0.999
UNRELATED = 1e-6
"""These are the correlations of columns that say the same, and of a column that says nothing of y."""
VISIBLE = 0.1
STRETCHED = 4
"""A weight under this share of the first diamond's reach looks like 0. Its axis then zooms to so many times it."""
ROUNDING = 1e-6
"""A weight under this share of y's spread is as good as 0."""


def lesson(data: gdviz.Points) -> gdviz.Scene:
    data = with_two_columns(data)
    tie = np.mean(data.x[:, 0] * data.x[:, 1])
    pulls = data.x.T @ (data.y - data.y.mean()) / len(data.y)
    if abs(tie) > ALIKE or np.abs(pulls).max() < UNRELATED * data.y.std():
        raise gdviz.GdvizError("It needs two columns that differ, and that say something about y.")
    best = np.linalg.solve([[1, tie], [tie, 1]], pulls)
    shared = {"scale": "none", "lr": RATE, "init": (*best, data.y.mean())}
    ridge = data.fit(l2=RIDGE, name="ridge", **shared)
    lasso = data.fit(l1=strength(best, tie), name="lasso", **shared)
    shrunk = ridge.params["W"][-1]
    had, kept = (np.abs(weights) > ROUNDING * data.y.std() for weights in (best, shrunk))
    zeros = np.flatnonzero(lasso.params["W"][-1] == 0)
    faint, close = np.abs(shrunk) < VISIBLE * np.abs(best).sum(), None
    weights = "Ridge's weights are {first} and {second}: neither weight is 0"
    if not kept.all():
        weights = "Here one of ridge's weights is about 0"
    elif faint.any():
        reaches = STRETCHED * np.abs(shrunk)
        xlim, ylim = ((-reach, reach) if is_faint else None for reach, is_faint in zip(reaches, faint, strict=True))
        close = gdviz.Contour(xlim=xlim, ylim=ylim)
    facts = {"first": shrunk[0], "second": shrunk[1], "names": " & ".join(data.x_names[column] for column in zeros)}
    corner = "Here lasso rests on a side of the diamond, so neither weight is 0"
    moral = "These columns matter about equally, so lasso keeps both"
    if len(zeros):
        corner = "Lasso rests on a corner, where the weight of {names} is exactly 0"
        moral = "Corners lie on the axes, so lasso can drop a feature altogether"
        if not had.all():
            moral = "That weight was 0 with no penalty too, so here lasso had nothing to drop"
    beats = [
        Beat("The ellipses map the MSE over two weights. Ridge will start at its lowest point"),
        Beat("Ridge adds a penalty that is equal all round a circle", show="penalty"),
        Beat("Lasso's is equal all round a diamond. Where will each come to rest?", show="lasso"),
        Beat("Descent accepts a higher MSE in return for a smaller penalty", to="end"),
        Beat("Ridge rests where circle and ellipse just touch"),
        Beat(weights, zoom=close, values=facts),
        Beat(corner, zoom=gdviz.Contour() if close else None, values=facts),
        Beat(moral),
    ]
    return gdviz.animate(
        [ridge, lasso],
        title="Ridge and lasso",
        panels=gdviz.Contour(penalty=True),
        apart=True,
        colors="#0072b2,#d55e00",
        # Costs with different penalties cannot be compared.
        hide=["settings", "readout"],
        fps=15,
        beats=beats,
    )


def with_two_columns(data: gdviz.Points) -> gdviz.Points:
    """Return two standardized columns. A lone one is joined by its square, taken about its mean μ."""
    if data.x.ndim == 1:
        if len(np.unique(data.x)) < 3:
            raise gdviz.GdvizError("It needs two x columns, or one with at least three values.")
        x, (name,) = data.standardized().x, data.x_names
        data = replace(data, x=np.column_stack([x, x**2]), x_names=(name, f"({name} − μ)²"))
    return replace(data, x=data.standardized().x)


def strength(best: np.ndarray, tie: float) -> float:
    """Return a strength that leaves a single weight, if that is large enough to be seen. Otherwise it halves both."""
    weak, strong = np.sort(np.abs(best))
    # Lasso takes the same amount off both weights, so it reaches the corner with their difference.
    at_corner = 2 * weak * (1 + tie * np.sign(best.prod()))
    if strong - weak < VISIBLE * (strong + weak):
        return float(f"{at_corner / 2:.2g}")
    return float(f"{at_corner + 2 * PAST_THE_CORNER * (strong - weak):.3g}")
