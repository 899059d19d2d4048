"""Numbers as they are shown."""

import math
import re
from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array

MINUS = "−"
DIGIT_SPACE = "\u2007"
SIGN_SPACE = "\u2002"
"""Drawn exactly as wide as a minus sign."""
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


@dataclass(frozen=True)
class FixedWidth:
    """One format for a whole series, padded so that no digit moves between frames."""

    whole: int
    decimals: int
    signed: bool
    smallest: float

    @classmethod
    def of(cls, values: Array, digits: int = 4, *, follow_to_zero: bool = False) -> "FixedWidth":
        """Show the last value to `digits` digits. `follow_to_zero` turns to exponents where those would run out."""
        values = values[np.isfinite(values)]
        largest = float(np.abs(values).max(initial=0))
        if largest == 0:
            return cls(1, digits - 1, False, 0)
        last, movement = abs(float(values[-1])), float(values.max()) / 2 - float(values.min()) / 2
        reference = max(last, largest * 1e-2) if last > largest * 1e-4 or follow_to_zero else largest
        if movement > 0:
            reference = min(reference, max(movement * 200, largest * 1e-5))
        whole = max(1, _exponent(largest * 1.0005) + 1) if largest < 1e9 else 1
        decimals = max(0, digits - 1 - _exponent(reference))
        if largest >= 1e9 or decimals > 8:
            return cls(1, digits - 1, bool(values.min() < 0), math.inf)
        return cls(whole, decimals, bool(values.min() < 0), 10.0 ** (1 - decimals) if follow_to_zero else 0)

    def __call__(self, value: float) -> str:
        size = self.size(value)
        if value < 0 and size.strip(DIGIT_SPACE + "0."):
            digits = size.lstrip(DIGIT_SPACE)
            return size[: len(size) - len(digits)] + MINUS + digits
        return SIGN_SPACE + size if self.signed else size

    def error(self, value: float) -> float:
        """How far the text is from the value."""
        return abs(float(self.size(value).replace(MINUS, "-")) - abs(value)) if math.isfinite(value) else 0.0

    def size(self, value: float) -> str:
        """The value without its sign."""
        size = abs(value)
        if not math.isfinite(size):
            return short(size)
        text = f"{size:.{self.decimals}f}"
        whole = len(text.partition(".")[0])
        if whole > self.whole + 2 or 0 < size < self.smallest:
            mantissa, exponent = f"{size:.2e}".split("e")
            return f"{mantissa}e{int(exponent)}".replace("-", MINUS)
        return DIGIT_SPACE * (self.whole - whole) + text


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))
