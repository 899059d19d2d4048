"""Writing each repeated part of some JSON only once. `page/settings.js` puts them back."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

_SHORTEST_WORTH_IT = 16
"""In characters. A reference takes about half as many."""


def without_repeats(value: Any) -> list[Any]:
    """Return the repeated lists, and last the value itself. In each, `{"": 3}` stands for the list at place 3."""
    counts = Counter(map(json.dumps, _lists_in(value)))
    places: dict[str, int] = {}
    written: list[Any] = []

    def shortened(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: shortened(inner) for name, inner in part.items()}
        if not isinstance(part, list):
            return part
        text = json.dumps(part)
        if counts[text] < 2 or len(text) < _SHORTEST_WORTH_IT:
            return list(map(shortened, part))
        if text not in places:
            written.append(list(map(shortened, part)))
            places[text] = len(written) - 1
        return {"": places[text]}

    whole = shortened(value)
    return [*written, whole]


def _lists_in(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _lists_in(inner)
