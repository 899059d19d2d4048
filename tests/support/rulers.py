"""Reading a plot's ticks as a viewer does: by what the labels say, and where they stand."""

from fractions import Fraction

import numpy as np

LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")


def value_of(label):
    """Exactly, from a label such as −1,200.5 or 2.5×10⁻⁷."""
    digits = label.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
    if digits == label:
        return Fraction(label.translate(LOWERED).replace(",", ""))
    factor = digits.removesuffix("10").removesuffix("×").translate(LOWERED)
    return Fraction({"": "1", "-": "-1"}.get(factor, factor)) * Fraction(10) ** int(
        label[len(digits) :].translate(LOWERED)
    )


def tick_labels(ax, side):
    """Each visible label beside the x (0) or the y (1) axis, with its place along that axis in pixels."""
    figure, found = ax.figure, []
    em = 18.5 * figure.dpi / 72
    low, high = ax.bbox.get_points()[:, side]
    for text in figure.axes[0].texts:
        place = text.get_transform().transform(text.get_position()) + np.array([0, 0.36 * em])
        gap = ax.bbox.get_points()[0, 1 - side] - place[1 - side]
        is_beside = 0 < gap < 1.2 * em and text.get_ha() == ("center", "right")[side]
        if text.get_visible() and is_beside and low - 1 < place[side] < high + 1:
            found.append((text.get_text(), place[side]))
    for text in (ax.xaxis, ax.yaxis)[side].get_ticklabels():
        place = text.get_transform().transform(text.get_position())[side]
        if text.get_text() and low - 1 < place < high + 1:
            found.append((text.get_text(), place))
    return sorted(found, key=lambda label: label[1])


def texts(ax, side):
    return [text for text, _ in tick_labels(ax, side)]


def assert_true(ax, side):
    """There are labels, and each stands where the axes would plot its number."""
    labels = tick_labels(ax, side)
    assert len(labels) >= 2
    for text, place in labels:
        point = ax.viewLim.get_points().mean(axis=0)
        point[side] = value_of(text)
        assert abs(ax.transData.transform(point)[side] - place) < 0.5, text
