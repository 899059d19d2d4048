"""Every label goes through `Words`, so that a teacher can replace any of them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from gdviz.base.arrays import require

STANDARDIZED = "{name}, standardized"
"""The name of a column that a lesson has standardized."""
_FIELD = re.compile(r"\{(\w+)\}")


class Words:
    """Call it with an English template and its values. It remembers each template that it was asked for."""

    decimal_mark = "."

    def __init__(self, replacements: Mapping[str, str] | None = None) -> None:
        replacements = replacements or {}
        texts = isinstance(replacements, Mapping) and all(isinstance(text, str) for text in replacements.values())
        require(texts, 'labels must map text to text, as in {"step": "Schritt"}.')
        for english, wording in replacements.items():
            unknown = set(_FIELD.findall(wording)) - set(_FIELD.findall(english))
            require(not unknown, f"The label {wording!r} has a field that {english!r} does not. Keep the field names.")
        self._replacements = dict(replacements)
        self.used: dict[str, str] = {}

    def __call__(self, template: str, /, **values: object) -> str:
        self.used[template] = wording = self._replacements.get(template, template)
        return filled(wording, values)

    # A scene's own words do more with these than the terminal's.

    def number(self, text: str) -> str:
        """Return a number from `base.numbers` as the reader writes it."""
        return text

    def symbol(self, name: str) -> str:
        """Return what the reader calls the cost or the rate."""
        return self(name)

    def has_symbol(self, name: str) -> bool:
        return False

    def any_weight(self) -> str:
        """Return the letter for a weight in a sum over all of them."""
        return "w"

    def parameters(self, run: Any, names: Sequence[str] | None = None) -> list[str]:
        """Return what the reader calls a run's parameters. `names` are theirs in other units."""
        return list(names or run.names)


def before_standardizing(name: str) -> str:
    """Return a column's own name, whether or not a lesson has standardized it."""
    return name.removesuffix(STANDARDIZED.format(name=""))


def filled(template: str, values: Mapping[str, object]) -> str:
    """Fill in a template's fields. Braces that name no value stay as they are."""
    return _FIELD.sub(lambda field: str(values.get(field[1], field[0])), template) if values else template
