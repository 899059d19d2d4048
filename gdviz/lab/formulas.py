"""The page's formulas in the teacher's notation, with a slot wherever a number goes."""

import re
from typing import Any

from gdviz.base.numbers import MINUS, RAISED
from gdviz.drawing.text.markup import live, math, unmarked
from gdviz.lab.typeset import Part, typeset
from gdviz.maths.models.base import Model
from gdviz.maths.optimizers import Optimizer
from gdviz.maths.penalties import Penalty
from gdviz.panels.shared.sloped import sloped_tex
from gdviz.panels.update.rule import NEVER_NUMBERS, Place, RuleSymbols, tex_of
from gdviz.run.run import Run
from gdviz.stage.wording import Wording


def equation(model: Model, say: Wording, *, is_shifted: bool = False) -> list[Part]:
    """Return the fitted equation. The second term's slot includes its sign. A shift of the data makes that term."""
    x = say.notation.symbol("x")
    if not (model.bias or is_shifted):
        total = rf"{live('W FIRST')}\,{x}"
    elif say.notation.intercept_first:
        total = rf"{live('b FIRST')}{live('W ADDED')}\,{x}"
    else:
        total = rf"{live('W FIRST')}\,{x}{live('b ADDED')}"
    predicted = say.notation.symbol("p" if model.needs_classes else "y")
    return typeset(math(f"{predicted} = " + model.equation.replace("{}", total)))


def function_formula(run: Run, say: Wording) -> str:
    """Return the function as it was typed, with its powers raised where they are plain numbers."""
    assert run.function is not None
    text = re.sub(r"\s*(?:\*\*|\^)\s*(\d+)(?![\d.e])", lambda power: power[1].translate(RAISED), run.function.formula)
    text = re.sub(r"\d*\.\d+", lambda number: say.number(number[0]), text)
    text = re.sub(r"\s*\*\s*", "·", text.replace("**", "^")).replace("-", MINUS)
    return f"{say.symbol('cost')} = {unmarked(text)}"


def arithmetic(rule: Optimizer, run: Run, say: Wording, *, shrinks: bool) -> dict[str, Any]:
    """Return one parameter's update. The slots `parameter` and `sloped` take symbols, and the others numbers."""
    symbols = RuleSymbols(
        rule,
        shrinks,
        say,
        parameter=live("parameter"),
        sloped=live("sloped"),
        constants={name: live(f"{name} FIRST") for name in [*rule.constants, "strength"]},
        taken=say.parameters(run),
    )

    def slot(term: str, place: Place) -> str:
        return symbols.symbol(term) if term in NEVER_NUMBERS else live(f"{term} {place.name}")

    lines = []
    for line in symbols.lines:
        worked = tex_of(line.value, slot, r" \times ")
        in_numbers = math(rf"=\,{worked} = {slot(line.name, Place.FIRST)}")
        lines.append({"symbols": typeset(symbols.in_symbols(line)), "numbers": typeset(in_numbers)})
    return {"lines": lines, "definitions": [typeset(definition) for definition in symbols.definitions()]}


def sloped(say: Wording) -> dict[str, dict[str, list[Part]]]:
    """Return the cost that a gradient is taken of, for each kind of step and of batch."""
    return {
        step: {
            "full": typeset(math(sloped_tex(say, penalty, in_batches=False))),
            "batch": typeset(math(sloped_tex(say, penalty, in_batches=True))),
        }
        for step, penalty in (("plain", None), ("shrunk", Penalty(l1=1)), ("shrunkWithL2", Penalty(l1=1, l2=1)))
    }
