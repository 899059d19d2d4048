"""Records in a program's printed output: labelled values among other lines, and Keras's progress bars."""

import re
from collections import Counter
from dataclasses import dataclass, field

from gdviz.read.log_labels import TEST_WORDS, Meaning, meaning
from gdviz.read.log_values import VALUE, spell

# Each label's values, one for each record: numbers with spaces between, or empty where the record has none.
Series = dict[str, list[str]]

_PAIR = re.compile(
    r"(?<![\w/.])(?P<label>[^\W\d][\w/.]*+(?:\[\d+\]|\([^()\s]{1,12}\))?+)['\"]?"
    rf"(?P<link>\s*+(?:[:=]++|is\b:?|->)\s*+|\s++#?\s*+)['\"]?(?P<value>{VALUE})"
)
_VALUES = re.compile(rf"(?<![\w.]){VALUE}")
_COUNTER = r"(?:epoch|step|iteration|iter|batch)"
_COST_AT_STEP = re.compile(rf"\b(loss|cost|error) (?:at|after|on|for|in) ({_COUNTER} #?\d+)\s*(?:[:=]|is\b)", re.I)
_COST_AFTER_STEPS = re.compile(rf"\bafter (\d+) ({_COUNTER})s?\b", re.I)
_COUNT_OF_TOTAL = re.compile(rf"\b({_COUNTER})[\s:=]*+[\[(]?\s*+(\d+)\s*/\s*\d+", re.I)
_PROGRESS = re.compile(r"[\s\x08]*(\d+)/(\d+|Unknown) +(?:[-━\[]|\d+m?s)")
_LEADING_COUNT = re.compile(r"\s*[\[#(]?\s*(\d+)[\]):,]?\s")
_SUMMARY = re.compile(r"final|finish|\bdone|complete|converged|\bbest|optim|result|learned|\btrue|actual|target", re.I)
_TEST = re.compile(rf"\b(?:{TEST_WORDS})\b(?!.*\btrain)", re.I)
_ANOTHER_QUANTITY = re.compile(r"\b(?:best|min|lowest|grad|gradient|delta|true|reg|previous)(?: of)?\s+$", re.I)


@dataclass
class _Line:
    counters: dict[Meaning, str]
    values: dict[Meaning, str]
    form: str  # The line without its numbers. The lines of one loop share it.
    is_summary: bool
    is_heading: bool  # "Epoch 3/100"
    is_progress: bool
    is_final: bool  # A progress bar that will not be drawn again.
    leading: str  # The bare count that `print(step, "loss:", loss)` starts with.


@dataclass
class _Record:
    first: _Line
    counters: dict[Meaning, str]
    values: dict[Meaning, str] = field(default_factory=dict)
    leading: str = ""
    closed: bool = False
    test_in_loop: bool = False


def labelled_series(text: str, name: str) -> Series:
    labels: dict[Meaning, str] = {}
    lines = [line for raw in text.split("\n") if (line := _read_line(raw, labels, name))]
    forms = Counter(line.form for line in lines)
    commonest = max(forms.values(), default=0)
    # Words such as "done" mark a summary only if the loop does not print them too.
    lines = [
        line for line in lines if not (line.is_summary and len(lines) > 1 and _is_rare(forms[line.form], commonest))
    ]
    records = _without_summaries([record for record in _group(lines) if record.values])
    series: Series = {}
    for known, label in labels.items():
        values = [record.counters.get(known) or record.values.get(known, "") for record in records]
        # A value given once is a setting or a closing result.
        given = sum(map(bool, values))
        validated = known.kind == "test" and any(record.test_in_loop for record in records)
        if given > 1 or (given == 1 and (len(records) == 1 or validated)):
            series[label] = values
    leading = [record.leading for record in records]
    if series and not any(record.counters for record in records) and all(leading) and len(set(leading)) > 1:
        series["step"] = leading
    return series


def positional_values(text: str, count: int, name: str) -> list[list[str]]:
    """The commonest kind of line with `count` values, for output that is not a plain table."""
    found: dict[str, list[list[str]]] = {}
    for line in text.split("\n"):
        values = _VALUES.findall(line)
        if len(values) == count and not re.search(r";|\d,[-\d]", line):
            found.setdefault(_form(line), []).append(values)
    form = max(found, key=lambda form: len(found[form]), default="")
    rows = found.get(form, [])
    numbered = sum(bool(re.match(r"\s*[-+.\d]+[\s,;|]+[-+.\d]", line)) for line in text.split("\n"))
    if not any("[" in value for row in rows for value in row) and (not re.search(r"\w", form) or numbered > len(rows)):
        return []
    return [[spell(value, name) for value in row] for row in rows]


def _is_rare(count: int, commonest: int) -> bool:
    return count == 1 or 3 * count <= commonest


def _form(line: str) -> str:
    return "".join(_VALUES.sub("", line).split())


def _read_line(text: str, labels: dict[Meaning, str], name: str) -> _Line | None:
    text = _COST_AFTER_STEPS.sub(r"\2 \1 ", _COST_AT_STEP.sub(r"\2 \1:", text))
    text, headings = _COUNT_OF_TOTAL.subn(r"\1 \2 ", text)
    counters: dict[Meaning, str] = {}
    values: dict[Meaning, str] = {}
    form, end = "", 0
    for pair in _PAIR.finditer(text):
        before, label, end = text[end : pair.start()], pair["label"], pair.end()
        known = meaning(label)
        if known is None or _ANOTHER_QUANTITY.search(before[-30:]):
            continue
        if known.kind == "counter":
            # "epochs=100" is a setting, and "it 5" or "I 0000" is prose or a log level.
            if label.lower().endswith("s") or (len(label) < 3 and pair["link"].isspace()):
                continue
            counters.setdefault(known, spell(pair["value"], name, whole=True))
        elif pair["link"].isspace() and not counters and (len(label) == 1 or known.key in ("error", "err")):
            continue
        else:
            if known.kind == "cost" and _TEST.search(before[-60:]):
                known, label = Meaning("test", known.key), f"test_{known.key}"
            values.setdefault(known, spell(pair["value"], name))
        labels.setdefault(known, label)
        form += "".join(filter(str.isalpha, before)) + label
    if not counters and not values:
        return None
    bar, leading = _PROGRESS.match(text), _LEADING_COUNT.match(text)
    final = bar is not None and bar[1] == bar[2] and not text.endswith("\b") and "ETA" not in text
    summary = not bar and _SUMMARY.search(text) is not None
    return _Line(counters, values, form, summary, headings > 0, bar is not None, final, leading[1] if leading else "")


def _group(lines: list[_Line]) -> list[_Record]:
    """Gather lines into records: one record may be printed over several lines, or redrawn many times."""
    records: list[_Record] = []
    for line in lines:
        last = records[-1] if records else None
        if last is None:
            starts = True
        elif line.is_progress:
            # After an epoch's last bar, only its validation may follow. Any other bar is from `evaluate`.
            starts = last.closed and not any(k.kind == "test" and k not in last.values for k in line.values)
        else:
            moved_on = any(last.counters.get(known) != count for known, count in line.counters.items())
            restarted = line.is_heading and not line.values and bool(last.values)
            starts = moved_on or restarted or not last.values.keys().isdisjoint(line.values)
        if last is None or starts:
            # A batch belongs to the epoch announced above it.
            epoch = {k: v for k, v in last.counters.items() if k.key == "epoch"} if last and line.counters else {}
            last = _Record(line, epoch | line.counters)
            records.append(last)
        last.values |= line.values
        last.leading = last.leading or line.leading
        last.closed |= line.is_final
        if any(known.kind == "test" for known in line.values):
            last.test_in_loop = bool(line.counters) or line.is_progress
    return records


def _without_summaries(records: list[_Record]) -> list[_Record]:
    """What is printed before and after the loop has no step number, or has a form of its own."""
    numbered = [record for record in records if record.counters]
    if len(numbered) > 1 or 2 * len(numbered) >= len(records):
        records = numbered
    forms = Counter(record.first.form for record in records)
    if len(records) > 2 and forms[records[-1].first.form] == 1 and forms[records[-2].first.form] > 1:
        *_, before, last = records
        counts = [
            (float(c), float(before.counters.get(k) or "-inf")) for k, c in last.counters.items() if c.isdecimal()
        ]
        if not any(now > earlier for now, earlier in counts):
            return records[:-1]
    return records
