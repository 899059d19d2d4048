"""Numbers and arrays as Python, NumPy, TensorFlow and PyTorch print them."""

import re

from gdviz.base.errors import GdvizError
from gdviz.read.cells import ASK_DECIMAL, Reading, read_cell
from gdviz.read.source import quote

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf(?:inity)?)\b)"
_VECTOR = rf"\[\s*+{_NUMBER}(?:(?:[\s,]++|(?=-)){_NUMBER})*+[\s,]*+\]"
_ARRAY = rf"(?:{_VECTOR}|\[(?:[\s,]*+{_VECTOR})++\s*+\])"
_SEPARATED = r"[-+]?\d+(?:(?:,\d{3})+(?!\d)(?:\.\d+)?|,\d+(?![.,]?\d))(?:[eE][-+]?\d+)?"
VALUE = rf"(?:{_ARRAY}|(?>{_SEPARATED}|{_NUMBER})(?![\w%]|\.\d|:\d\d:))"  # Not 5ms, 1.2.3 or a time.

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_INNER = rf"\s*({_ARRAY}|{_NUMBER})\s*"
_WRAPPERS = (
    re.compile(rf"\b(?:[a-z]+\.)?(?:[Tt]ensor|[Aa]rray|float\d*|int\d+)\({_INNER}(?:,(?:[^()\n]|\([^()\n]*\))*)?\)"),
    re.compile(rf"<(?:tf\.|Keras)?(?:Tensor|Variable)\b[^<>\n]*?(?:numpy|value)={_INNER}>"),
)
_PARENTHESISED = re.compile(rf"(?<=[=:])\s*\(({_NUMBER})\)")


def unwrap(text: str) -> str:
    """Leave bare numbers and bracketed arrays, each on one line, where the text has tensors and colours."""
    text = _TERMINAL_CODE.sub("", text).replace("−", "-").replace("\u00a0", " ")
    text = re.sub(_ARRAY, lambda array: array[0].replace("\n", " "), text)
    for wrapper in _WRAPPERS:
        text = wrapper.sub(r"\1", text)
    return _PARENTHESISED.sub(r" \1", text)


def spell_all(values: list[str], name: str, mark: str | None) -> list[str]:
    """The numbers in each printed value, with spaces between. Without a decimal `mark`, 1,234 is refused."""
    if not re.search(r"[\[,]", "".join(values)):
        return values
    return [spell(value, name, mark) for value in values]


def spell(value: str, name: str, mark: str | None) -> str:
    if value.startswith("["):
        return " ".join(re.findall(_NUMBER, value))
    if "," not in value:
        return value
    reading = read_cell(value) or Reading("", "")
    if reading.is_ambiguous and not mark:
        raise GdvizError(f"{name}: the comma in {quote(value)} is ambiguous. {ASK_DECIMAL}")
    return reading.under(mark)
