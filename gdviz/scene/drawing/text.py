"""Text that changes in every frame, drawn from cached glyphs, and fitting text into a space."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from gdviz.base.arrays import Array
from gdviz.base.numbers import DIGIT_SPACE, MINUS, SIGN_SPACE

BRACKET_SPACE = "\u2004"
_AS_WIDE_AS = {DIGIT_SPACE: "0", SIGN_SPACE: MINUS, BRACKET_SPACE: "("}
_SINGLE = rf"0-9.,+(){MINUS}{''.join(_AS_WIDE_AS)} "
_PIECES = re.compile(f"[{_SINGLE}]|[^{_SINGLE}]+")
_DIGITS = tuple("0123456789")
_ASCENT, _DESCENT = 1.05, 0.32
_UNCLIPPED = GraphicsContextBase()


class Typeface(NamedTuple):
    """A tuple, since it is a key of the glyph caches, and a tuple is the quickest to look up."""

    families: tuple[str, ...]
    dpi: float

    def properties(self, size: float, bold: bool) -> FontProperties:
        return FontProperties(family=list(self.families), size=size, weight="bold" if bold else "normal")

    def glyphs(self, text: str, size: float, bold: bool) -> list[Array]:
        return [_glyphs(self, piece, size, bold) for piece in _pieces(text)]

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """In points."""
        return sum(piece.shape[1] for piece in self.glyphs(text, size, bold)) * 72 / self.dpi

    def clipped(self, text: str, room: float, size: float, bold: bool = False) -> str:
        """The text on one line, cut short if it does not fit."""
        text = one_line(text)[: int(4 * room / size) + 8]
        while len(text) > 1 and (width := self.width(text, size, bold)) > room:
            text = text[: min(len(text) - 2, int(len(text) * room / width))].rstrip() + "…"
        return text

    def largest(self, text: str, room: float, size: float, smallest: float, bold: bool = False) -> float:
        """The size, up to `size`, at which the text fits."""
        while size > smallest and (width := self.width(text, size, bold)) > room:
            size = max(smallest, min(size - 1, math.floor(size * room / width)))
        return size

    def wrapped(self, text: str, room: float, size: float, most: int, bold: bool = False) -> list[str]:
        lines = [""]
        for word in one_line(text).split(" "):
            longer = f"{lines[-1]} {word}".strip()
            if lines[-1] and len(lines) < most and self.width(longer, size, bold) > room:
                lines.append(word)
            else:
                lines[-1] = longer
        return [self.clipped(line, room, size, bold) for line in lines]


def one_line(text: str) -> str:
    return "".join(
        " " if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter for letter in text[:2000]
    )


@lru_cache(maxsize=4096)
def _pieces(text: str) -> tuple[str, ...]:
    """Words whole, so that scripts keep their shaping; right-to-left text whole, so that it keeps its order."""
    text = text if text.isprintable() else one_line(text)
    backwards = not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in set(text))
    return (text,) if backwards else tuple(_PIECES.findall(text))


@lru_cache(maxsize=2048)
def _glyphs(typeface: Typeface, piece: str, size: float, bold: bool) -> Array:
    """A piece's coverage, bottom row first, in the alpha byte of RGBA pixels. Its width is its advance."""
    if piece in _AS_WIDE_AS:
        return np.zeros_like(_glyphs(typeface, _AS_WIDE_AS[piece], size, bold))
    if piece in _DIGITS:
        return _digits(typeface, size, bold)[piece]
    coverage, advance = _drawn(typeface, piece, size, bold), _advance(typeface, piece, size, bold)
    inked = np.flatnonzero(coverage.any(axis=0))
    return coverage[:, : max(advance, inked[-1] + 1 if len(inked) and piece not in ".,()" else 0)].copy()


@lru_cache(maxsize=64)
def _digits(typeface: Typeface, size: float, bold: bool) -> dict[str, Array]:
    """All at the width of the widest, so that numbers do not jitter even in a font whose digits differ."""
    coverage = _drawn(typeface, "   ".join(_DIGITS), size, bold)
    inked = np.flatnonzero(coverage.any(axis=0))
    # The nine widest gaps in the ink lie between the digits.
    gaps = np.sort(np.argsort(np.diff(inked))[-9:])
    spans = list(zip(inked[np.append(0, gaps + 1)], inked[np.append(gaps, -1)] + 1, strict=False))
    width = max(_advance(typeface, "0", size, bold), *(end - start for start, end in spans))
    cells = {digit: np.zeros((len(coverage), width), "<u4") for digit in _DIGITS}
    for cell, (start, end) in zip(cells.values(), spans, strict=False):
        cell[:, (width - end + start) // 2 :][:, : end - start] = coverage[:, start:end]
    return cells


def _drawn(typeface: Typeface, text: str, size: float, bold: bool) -> Array:
    em = size * typeface.dpi / 72
    baseline = math.ceil(em * _ASCENT)
    renderer = RendererAgg(math.ceil(em * (1.5 * len(text) + 3)), baseline + math.ceil(em * _DESCENT), typeface.dpi)
    renderer.draw_text(renderer.new_gc(), 0, baseline, text, typeface.properties(size, bold), 0)
    return np.asarray(renderer.buffer_rgba()).view("<u4")[::-1, :, 0] & np.uint32(0xFF000000)


@lru_cache(maxsize=2048)
def _advance(typeface: Typeface, piece: str, size: float, bold: bool) -> int:
    """How far the pen moves, which ink alone does not show: measured between two bars."""
    measure = RendererAgg(1, 1, typeface.dpi).get_text_width_height_descent
    bars = 0 if piece == "" else _advance(typeface, "", size, bold)
    return max(1, round(measure(f"|{piece}|", typeface.properties(size, bold), False)[0] - bars))


class Label(Text):
    """One line of text on a baseline. A changing `Text` costs milliseconds a frame; this costs microseconds."""

    def __init__(
        self, typeface: Typeface, x: float, y: float, text: str, size: float, bold: bool, **style: Any
    ) -> None:
        super().__init__(x, y, text, fontproperties=typeface.properties(size, bold), parse_math=False, **style)
        self._typeface, self._size, self._bold = typeface, size, bold
        self._picture: tuple[tuple[str, Any], Array] | None = None

    def draw(self, renderer: Any) -> None:
        if not isinstance(renderer, RendererAgg):
            super().draw(renderer)
        elif self.get_visible() and self.get_text():
            picture = self._pixels(Typeface(self._typeface.families, renderer.dpi))
            x, y = self.get_transform().transform(self.get_unitless_position())
            x -= {"left": 0, "center": 0.5, "right": 1}[self.get_horizontalalignment()] * picture.shape[1]
            y -= math.ceil(self._size * renderer.dpi / 72 * _DESCENT)
            renderer.draw_image(_UNCLIPPED, round(x), round(y), picture)

    def _pixels(self, typeface: Typeface) -> Array:
        key = self.get_text(), (self.get_color(), typeface.dpi)
        if self._picture is None or self._picture[0] != key:
            pixels = np.concatenate(typeface.glyphs(key[0], self._size, self._bold), axis=1)
            pixels |= _packed(self.get_color())
            self._picture = key, pixels.view(np.uint8).reshape(len(pixels), -1, 4)
        return self._picture[1]


@lru_cache(maxsize=64)
def _packed(color: Any) -> int:
    return sum(round(255 * channel) << (8 * place) for place, channel in enumerate(to_rgb(color)))
