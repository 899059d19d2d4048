"""Arithmetic in x and y, read from text. The text is parsed into a tree and never run."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from gdviz.base.errors import GdvizError

LONGEST = 300
FUNCTIONS = ("sin", "cos", "tan", "tanh", "sinh", "cosh", "atan", "exp", "log", "sqrt", "abs")
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: lambda value: value,
}
_AS_TYPED = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*", "²": "**2", "³": "**3", "π": "pi"})
_ALLOWED = f"Use numbers, one or two variables, + - * / ** and {', '.join(FUNCTIONS)}, as in x**2 + 10*y**2."


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    variables: tuple[str, ...]

    def __call__(self, values: list[Any], xp: Any, number: Callable[[float], Any]) -> Any:
        """Evaluate with `xp`'s functions. `number` makes constants floats, so 9**9**9 overflows and ends."""
        names = {name: number(value) for name, value in _CONSTANTS.items()}
        return _evaluate(self.tree, names | dict(zip(self.variables, values, strict=True)), xp, number)


def parse_formula(text: str) -> Formula:
    if len(text) > LONGEST:
        raise GdvizError(f"The formula has {len(text)} characters, and the limit is {LONGEST}. Shorten it.")
    try:
        tree = ast.parse(text.strip().translate(_AS_TYPED), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        raise GdvizError(f"Cannot read the formula {text!r}. Is a * missing? {_ALLOWED}") from error
    variables = sorted(_variables(tree))
    if not 1 <= len(variables) <= 2:
        raise GdvizError(f"The formula {text!r} has {len(variables)} variables. {_ALLOWED}")
    return Formula(tree, tuple(variables))


def _variables(node: ast.expr) -> set[str]:
    """Collect the variables, and refuse every kind of node that is not arithmetic."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return set()
        case ast.Name(id=name) if name in _CONSTANTS:
            return set()
        case ast.Name(id=name) if name[0].isalpha() and (name[1:].isdecimal() or len(name) == 1):
            return {name}
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return _variables(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _variables(left) | _variables(right)
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in FUNCTIONS:
            return _variables(argument)
    raise GdvizError(f"{ast.unparse(node)!r} is not allowed in a formula. {_ALLOWED}")


def _evaluate(node: ast.expr, names: Mapping[str, Any], xp: Any, number: Callable[[float], Any]) -> Any:
    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as value):
                return number(float(value))
            case ast.Name(id=name):
                return names[name]
            case ast.UnaryOp(op=op, operand=operand):
                return _OPERATORS[type(op)](value_of(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return _OPERATORS[type(op)](value_of(left), value_of(right))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                return getattr(xp, name)(value_of(argument))
        raise AssertionError("parse_formula admits no other node")

    return value_of(node)
