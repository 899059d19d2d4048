"""Every label goes through `Words`, so that a teacher can replace any of them."""

import re
from collections.abc import Mapping

from gdviz.base.arrays import require

_FIELD = re.compile(r"\{(\w+)\}")


class Words:
    """Called with an English template and its values; remembers each template that it was asked for."""

    def __init__(self, replacements: Mapping[str, str] | None = None) -> None:
        replacements = replacements or {}
        texts = isinstance(replacements, Mapping) and all(isinstance(text, str) for text in replacements.values())
        require(texts, 'labels must map text to text, as in {"step": "Schritt"}.')
        for english, wording in replacements.items():
            unknown = set(_FIELD.findall(wording)) - set(_FIELD.findall(english))
            require(not unknown, f"The label {wording!r} has a field that {english!r} does not. Keep the field names.")
        self._replacements = dict(replacements)
        self.used: dict[str, str] = {}

    def number(self, text: str) -> str:
        """A number from `base.numbers`, as the reader writes it."""
        return text

    def __call__(self, template: str, /, **values: object) -> str:
        self.used[template] = wording = self._replacements.get(template, template)
        return _FIELD.sub(lambda field: str(values.get(field[1], field[0])), wording) if values else wording
