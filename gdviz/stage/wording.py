"""A scene's words, symbols and numbers, as its teacher wants them written. Its text has `markup`'s spans."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from gdviz.base.numbers import MINUS, for_print
from gdviz.base.words import STANDARDIZED, Words, before_standardizing, filled
from gdviz.drawing.text.markup import as_tex, math, plain, unmarked, with_math
from gdviz.maths.dates import TimeScale
from gdviz.run.run import Run
from gdviz.stage.look import Look
from gdviz.stage.options import Annotation, Caption

_NUMBER = re.compile(rf"[-{MINUS}]?\d[\d,]*(\.\d+)?(e[-{MINUS}]?\d+)?%?")


class Wording(Words):
    def __init__(self, options: Look) -> None:
        super().__init__(options.labels)
        self.notation, self.decimal_mark, self._math = options.notation, options.decimal_mark, options.math

    def __call__(self, template: str, /, **values: object) -> str:
        column = before_standardizing(template)
        if column != template and template != STANDARDIZED and template not in self._replacements:
            # One translation then serves every table.
            return self(STANDARDIZED, name=self(column))
        return filled(unmarked(super().__call__(template)), values)

    def number(self, text: str) -> str:
        return for_print(text, self.decimal_mark)

    def count(self, number: int) -> str:
        return self.number(f"{number:,}")

    def column(self, name: str) -> str:
        """Return a column's header. One that is just x, x with a number, or y becomes the equation's symbol."""
        if self(name) == name and (parts := re.fullmatch(r"(x)([1-9][0-9]*|[₁-₉][₀-₉]*|)|y", name)):
            number = unicodedata.normalize("NFKC", parts[2] or "")
            return math(self.notation.symbol("x", number) if parts[1] else "y")
        return self(name)

    def elapsed(self, scale: TimeScale) -> str:
        """Return what the numbers of a column of dates count."""
        return self("{unit} since {origin}", unit=self(scale.unit), origin=self(scale.origin_in_words))

    def symbol(self, name: str) -> str:
        """Return the teacher's label for a name, or else the notation's symbol for it, or else the name itself."""
        wording = self(name)
        if wording != name:
            return wording
        if name == "test cost" and "cost" in self.notation.symbols:
            return math(f"{{{self.notation.symbol('cost')}}}_{{{as_tex(self('test'))}}}")
        return math(self.notation.symbol(name)) if name in self.notation.symbols or len(name) == 1 else wording

    def has_symbol(self, name: str) -> bool:
        return name in self.notation.symbols

    def any_weight(self) -> str:
        return plain(math(self.notation.stem("W"))) if self.has_symbol("W") else super().any_weight()

    def parameters(self, run: Any, names: Sequence[str] | None = None) -> list[str]:
        return [self._parameter(run, column, name) for column, name in enumerate(names or run.names)]

    def parameter(self, run: Run, column: int) -> str:
        return self._parameter(run, column, run.names[column])

    def _parameter(self, run: Run, column: int, name: str) -> str:
        wording, tex = self(name), self.notation.parameter(run, column, name)
        return wording if wording != name or tex is None else math(tex)

    def own(self, text: str) -> str:
        """Return the teacher's own title, label or annotation, with its mathematics marked if `math` is on."""
        return with_math(self(text)) if self._math else self(text)

    def caption(self, caption: Caption | Annotation) -> str:
        """Return a caption's or an annotation's text. Any values and the notation's symbols fill the fields."""
        text = self.own(caption.text)
        if caption.values is None:
            return text
        quoted = {name: str(value) for name, value in caption.values.items() if f"{{{name}}}" in caption.text}
        values = {name: self.number(each) if _NUMBER.fullmatch(each) else self(each) for name, each in quoted.items()}
        return filled(text, self._symbols() | values)

    def _symbols(self) -> dict[str, str]:
        W, b, x, y = (self.notation.symbol(name) for name in "Wbxy")
        line = rf"{b} + {W}\,{x}" if self.notation.intercept_first else rf"{W}\,{x} + {b}"
        return {"W": math(W), "b": math(b), "x": math(x), "y": math(y), "Wx_b": math(line)}
