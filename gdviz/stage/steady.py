"""Numbers that change from frame to frame, in formats that keep them, and all round them, still."""

import math
from dataclasses import dataclass

import numpy as np

from gdviz.base.arrays import Array
from gdviz.base.numbers import MINUS, short
from gdviz.drawing.text.markup import PAD, live
from gdviz.stage.wording import Wording

_MOST_DIGITS = 9
_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e7
"""Beyond these two, a number is written as a power of ten, as `short` writes it."""
_GROUPED_FROM = 1e4
_ROUNDING = 1e-12
_STILL = 3e-7
"""A series that moves by less than this share of its size moves only by single precision's rounding."""


@dataclass(frozen=True)
class SteadyFormat:
    """Gives every value as many digits, as in 128.4, 12.84 and 0.128, so that no padding tears a formula apart."""

    digits: int
    """The digits of each value, or 0 for a series that is written in powers of ten throughout."""
    significant: int
    punctuation: int
    """The most points and commas that a value has."""
    fades: bool
    """True if a value that nears 0 turns to powers of ten, where its digits would run out."""
    negligible: float = 0
    """Anything smaller is the rounding error of a value that is 0."""

    @classmethod
    def of(cls, values: Array, significant: int = 4, *, fades: bool = False) -> "SteadyFormat":
        """Return a format that shows the last value to that many significant digits."""
        values = _finite(values)
        largest = float(np.abs(values).max(initial=0))
        if largest == 0:
            return cls(significant, significant, 1, fades)
        last = abs(float(values[-1]))
        ends_at_zero = last <= largest * 1e-4 and not fades
        reference = largest if ends_at_zero else max(last, largest * 1e-2)
        needed = _whole_digits(reference) + max(0, significant - 1 - _exponent(reference))
        # Digits that only show a small movement are not worth turning to powers of ten for.
        wanted = min(needed + _extra_digits(values, reference), _MOST_DIGITS)
        digits = max(_whole_digits(largest * 1.0005), needed, wanted)
        if digits > _MOST_DIGITS or largest >= _LARGEST_PLAIN or largest < _SMALLEST_PLAIN:
            # The early values of a series that blows up are small beside its last, but are no rounding errors.
            negligible = _ROUNDING * (largest if ends_at_zero else float(np.quantile(np.abs(values), 0.1)))
            return cls(0, significant + _extra_digits(values, reference), 1, fades, negligible)
        commas = (_whole_digits(largest) - 1) // 3 if largest >= _GROUPED_FROM else 0
        return cls(digits, significant, commas + (_whole_digits(reference) < digits or not commas), fades)

    def size(self, value: float) -> str:
        """Write the value without its sign."""
        size = abs(value)
        if not math.isfinite(size):
            return short(size)
        if size <= self.negligible and self.digits == 0:
            return "0"
        too_small = self.fades and 0 < size < 10.0 ** (2 - self.digits)
        if self.digits == 0 or size >= _LARGEST_PLAIN or too_small:
            return _in_powers(size, self.significant if self.digits == 0 else 3)
        rounded = round(size, max(0, self.digits - _whole_digits(size)))
        return _with_decimals(size, self.digits - _whole_digits(rounded))

    def is_negative(self, value: float) -> bool:
        """True if the value is written with a minus. One that rounds to 0 is not."""
        return value < 0 and bool(self.size(value).strip("0."))

    def text(self, value: float, say: Wording) -> str:
        return say.number(MINUS + self.size(value) if self.is_negative(value) else self.size(value))

    def tex(self, value: float, say: Wording, sign: str | None = None) -> str:
        """Write the value for a formula. By default, its sign is a minus or nothing."""
        if sign is None:
            sign = MINUS if self.is_negative(value) else ""
        if not math.isfinite(value):
            return r"\mathrm{NaN}" if math.isnan(value) else rf"{{{sign}\infty}}"
        number, _, exponent = self.size(value).partition("e")
        if exponent:
            return rf"{live(sign + say.number(number))}{{×}}10^{{{live(exponent)}}}"
        missing = self.punctuation - number.count(".") - number.count(",")
        return live(PAD * missing + sign + say.number(number))

    def error(self, value: float) -> float:
        """Return how far the written value is from the true one."""
        if not math.isfinite(value):
            return 0.0
        return abs(float(self.size(value).replace(MINUS, "-").replace(",", "")) - abs(value))


def significant_digits(values: Array) -> int:
    """Return the digits for `to_significant`: four, or more for a series that changes only in later ones."""
    values = _finite(values)
    largest = float(np.abs(values).max(initial=0))
    return 4 + (_extra_digits(values, largest) if largest else 0)


def to_significant(value: float, digits: int) -> str:
    """Write a value with its trailing zeros, so that its length changes only with its order of magnitude."""
    if not math.isfinite(value) or value == 0:
        return short(value)
    size, sign = abs(value), MINUS if value < 0 else ""
    if not _SMALLEST_PLAIN <= size < _LARGEST_PLAIN:
        return sign + _in_powers(size, digits - 1)
    return sign + _with_decimals(size, digits - 1 - _exponent(float(f"{size:.{digits - 1}e}")))


def _finite(values: Array) -> Array:
    """Return the finite values, clipped so that multiplying them does not overflow."""
    return values[np.isfinite(values)].clip(-1e300, 1e300)


def _extra_digits(values: Array, size: float) -> int:
    """Return the further digits needed to see a series move, if it moves by under a hundredth of its size."""
    movement = float(values.max()) / 2 - float(values.min()) / 2
    if movement <= _STILL * size:
        return 0
    return max(0, _exponent(size) - _exponent(movement * 200))


def _with_decimals(size: float, decimals: int) -> str:
    grouping = "," if round(size, max(decimals, 0)) >= _GROUPED_FROM else ""
    return f"{size:{grouping}.{max(decimals, 0)}f}"


def _in_powers(size: float, digits: int) -> str:
    mantissa, exponent = f"{size:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}".replace("-", MINUS)


def _whole_digits(size: float) -> int:
    return 1 if size < 10 else _exponent(size) + 1


def _exponent(size: float) -> int:
    return math.floor(math.log10(size))
