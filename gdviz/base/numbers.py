"""Numbers as they are shown."""

import math
import re

import numpy as np

from gdviz.base.arrays import Array

MINUS = "−"
RAISED = str.maketrans(f"0123456789{MINUS}", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_THIN_SPACE = "\u202f"
_WITH_DECIMAL_COMMA = str.maketrans({".": ",", ",": _THIN_SPACE})
_EXPONENT = re.compile(rf"([\d.]+)e({MINUS}?\d+)")


def short(value: float, digits: int = 3) -> str:
    """A number to `digits` significant digits, never dropping digits before the point."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else MINUS + "∞"
    if value == 0:
        return "0"
    if 1e-4 <= abs(value) < 10.0 ** max(7, digits):
        decimals = max(0, digits - 1 - _exponent(value))
        text = f"{value:,.{decimals}f}" if abs(value) >= 1e4 else f"{value:.{decimals}f}"
        return (text.rstrip("0").rstrip(".") if decimals else text).replace("-", MINUS)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return f"{mantissa}e{int(exponent)}".replace("-", MINUS)


def for_print(number: str, decimal_mark: str) -> str:
    """As a book has it: 2×10⁸ for 2e8. Beside a decimal comma, a thin space groups the thousands."""

    def power_of_ten(parts: re.Match[str]) -> str:
        power = f"10{parts[2].translate(RAISED)}"
        return power if parts[1] == "1" else f"{parts[1]}×{power}"

    number = _EXPONENT.sub(power_of_ten, number)
    return number if decimal_mark == "." else number.translate(_WITH_DECIMAL_COMMA)


def distinct(values: Array) -> list[str]:
    """Labels for round values, with as many digits as they need and no more."""
    gap = np.diff(np.sort(values)).min() if len(values) > 1 else np.abs(values).max(initial=0)
    for digits in range(1, 17):
        rounded = np.array([float(f"{value:.{digits - 1}e}") for value in values])
        if np.allclose(rounded, values, rtol=0, atol=gap * 1e-3):
            break
    return [short(value, digits) for value in values]


def tick_labels(values: Array) -> list[str]:
    """As `distinct`, with thousands and millions shortened where that loses nothing."""
    if not (1e5 <= np.abs(values).max(initial=0) < 1e9 and (values[np.abs(values) >= 1000] % 1000 == 0).all()):
        return distinct(values)
    return [_abbreviated(value) for value in values]


def _abbreviated(value: float) -> str:
    for unit, letter in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            return short(value / unit, 6) + letter
    return short(value, 6)


def round_to(value: float, digits: int = 1) -> float:
    return float(f"{value:.{digits - 1}e}")


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))
