"""An optimizer's formula for one parameter of a run, in symbols and with a step's numbers."""

from collections.abc import Callable
from functools import cache

import numpy as np

from gdviz.analysis.divergence import useful_span
from gdviz.analysis.update_terms import UpdateTerms, update_terms_of
from gdviz.base.arrays import Array
from gdviz.base.numbers import MINUS, short
from gdviz.run.run import Run
from gdviz.scene.drawing.steady import SteadyFormat
from gdviz.scene.markup import OPEN, as_tex, live, math
from gdviz.scene.panels.rule import Place, sides, tex_of
from gdviz.scene.wording import Wording


class Arithmetic:
    def __init__(self, run: Run, say: Wording, column: int) -> None:
        updates = update_terms_of(run)
        assert updates is not None
        self.updates: UpdateTerms = updates
        self._run, self._say, self._column = run, say, column
        self._parameter = as_tex(say.parameter(run, column))
        self._number_writer = cache(self._new_number_writer)

    @property
    def known_updates(self) -> int:
        return len(self._history("theta"))

    @property
    def lines(self) -> tuple[str, ...]:
        return self.updates.lines(self._column)

    @property
    def is_one_line(self) -> bool:
        return len(self.lines) == 1

    def in_symbols(self, line: str) -> str:
        name, expression = sides(line)
        # Side by side, symbols are a product. Words are not.
        has_word = not self._say.symbol("rate").startswith(OPEN) and ("lr" in line or "alpha" in line)
        times = r" \times " if has_word else r"\,"
        arrow = "=" if name == "alpha" else r"\leftarrow"
        return math(f"{self._symbol(name, Place.FIRST)} {arrow} {tex_of(expression, self._symbol, times)}")

    def in_numbers(self, line: str, index: int) -> str:
        name, expression = sides(line)

        def number(term: str, place: Place) -> str:
            return self._number_writer(term)(index, place)

        worked = tex_of(expression, number, r" \times ")
        return math(f"= {worked} = {number(name, Place.FIRST)}")

    def definitions(self) -> list[str]:
        """Of the symbols that the lines leave unexplained."""
        found = []
        if not self.is_one_line:
            found.append(math(f"{self._symbol('g', Place.FIRST)} = {self._derivative()}"))
        if self.updates.rule.rate_formula is not None:
            found.append(self.in_symbols(self.updates.rule.rate_formula))
        if self.updates.shrinks(self._column):
            shrink, comma = self._symbol("shrink", Place.FIRST), self._symbol("comma", Place.FIRST)
            found.append(math(rf"{shrink}(z{comma}\tau) = \mathrm{{sign}}(z)\,\max(|z| - \tau{comma}0)"))
        return found

    def _symbol(self, term: str, _: Place) -> str:
        rate = as_tex(self._say.symbol("rate"))
        if term in ("theta", "theta1"):
            return self._parameter
        if term == "g" and self.is_one_line:
            return self._derivative()
        if term == "shrink":
            return as_tex(self._say("shrink"))
        if term == "comma":
            return r",\;" if self._say.decimal_mark == "." else r";\;"
        if term == "lr":
            return rate
        if term == "alpha":
            return f"{{{rate}}}_t"
        if term == "epsilon" or not isinstance(self.updates.terms.get(term), float):
            return self._letter(term.removesuffix("1"))
        return self._constant(float(self.updates.terms[term]), Place.FIRST)

    def _letter(self, name: str) -> str:
        """A capital where a parameter has taken the letter, as m may be in y = mx + c."""
        if name == "epsilon":
            return r"\varepsilon"
        if name == "tau":
            return r"\tau"
        taken = self._run.size <= 2 and math(name) in self._say.parameters(self._run)
        return name.upper() if taken else name

    def _derivative(self) -> str:
        cost, run = as_tex(self._say.symbol("cost")), self._run
        if run.penalty is not None and self.updates.shrinks(self._column):
            # The L1 penalty has a step of its own, so this is the slope of the rest.
            cost = as_tex(self._say("(loss + L2)" if run.penalty.l2 else "loss"))
        if run.data is not None and (run.settings.batch_size or np.inf) < len(run.data.y):
            # This is not the slope of the whole cost, which other panels show.
            cost = f"{{{cost}}}_{{{as_tex(self._say('batch'))}}}"
        return rf"\dfrac{{∂{cost}}}{{∂{self._parameter}}}"

    def _constant(self, value: float, place: Place) -> str:
        number, _, exponent = short(value, 6).partition("e")
        tex = live(self._say.number(number)) + (rf"{{×}}10^{{{live(exponent)}}}" if exponent else "")
        return _bracketed(tex, place, signed=value < 0, has_power=bool(exponent))

    def _new_number_writer(self, term: str) -> Callable[[int, Place], str]:
        if term in ("epsilon", "shrink", "comma"):
            return lambda _, place: self._symbol(term, place)
        values = self._history(term)
        if term == "t":
            return lambda index, _: live(str(values[index]))
        if (values == values[0]).all():
            return lambda _, place: self._constant(values[0], place)
        # A term and its new value share a format, so that one step's result is the next step's start.
        twin = term.removesuffix("1") if term.endswith("1") else f"{term}1"
        watched = max(1, useful_span(self._run).in_view - 1)
        seen = np.append(values[:watched], self._history(twin)[:watched] if twin in self.updates.terms else [])
        is_parameter = term.startswith("theta")
        ending = seen if is_parameter else seen[np.argsort(np.abs(seen))]
        form, changes_sign = SteadyFormat.of(ending, fades=not is_parameter), bool((seen < 0).any())

        def write(index: int, place: Place) -> str:
            value = values[index]
            sign = MINUS if form.is_negative(value) else ""
            if changes_sign and place is not Place.FIRST:
                # With a plus as wide as the minus, nothing moves when a gradient flips.
                sign = sign or "+"
            tex = form.tex(value, self._say, sign)
            return _bracketed(tex, place, signed=bool(sign), has_power="×" in tex)

        return write

    def _history(self, term: str) -> Array:
        values = np.atleast_2d(self.updates.terms[term])
        return values[:, min(self._column, values.shape[1] - 1)]


def _bracketed(tex: str, place: Place, *, signed: bool, has_power: bool) -> str:
    needed = (signed and place is not Place.FIRST) or (has_power and place is Place.BASE)
    return f"({tex})" if needed else tex
