"""Records in a program's printed output: labelled values among other lines, and Keras's progress bars."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from gdviz.base.log_labels import HELD_OUT, Meaning, meaning
from gdviz.read.log_values import VALUE, spell

# Each label's values, one for each record, and empty where the record has none.
Series = dict[str, list[str]]

_PAIR = re.compile(
    r"(?<![\w/.])(?P<label>[^\W\d][\w/.]*+(?:\[\d+\]|\([^()\s]{1,12}\))?+)['\"]?"
    rf"(?P<link>\s*+(?:[:=]++|is\b:?|->)\s*+|\s++#?\s*+)['\"]?(?P<value>{VALUE})"
)
_VALUES = re.compile(rf"(?<![\w.]){VALUE}")
_NOT_A_NUMBER = re.compile(r"[^-+\d.,;e\s]")
_COUNTER = r"(?:epoch|step|iteration|iter|batch)"
_COST_AT_STEP = re.compile(rf"\b(loss|cost|error) (?:at|after|on|for|in) ({_COUNTER} #?\d+)\s*(?:[:=]|is\b)", re.I)
_COST_AFTER_STEPS = re.compile(rf"\bafter (\d+) ({_COUNTER})s?\b", re.I)
_COUNT_OF_TOTAL = re.compile(rf"\b({_COUNTER})[\s:=]*+[\[(]?\s*+(\d+)\s*/\s*\d+", re.I)
_PROGRESS = re.compile(r"[\s\x08]*(\d+)/(\d+|Unknown) +(?:[-━\[]|\d+m?s)")
_LEADING_COUNT = re.compile(r"\s*[\[#(]?\s*(\d+)[\]):,]?\s")
_SUMMARY = re.compile(r"final|finish|\bdone|complete|converged|\bbest|optim|result|learned|\btrue|actual|target", re.I)
# "val" as a word of its own, but not in val_acc or test.py.
_PHASE = re.compile(rf"(?<![\w/.])(?:({HELD_OUT})(?![/.]?\w)|train)", re.I)
_PHASE_TAG = re.compile(rf"(?:[\[(<](?=\w+[\])>]\D*$)|\b(?:phase|split|mode|stage|set)\W+)({HELD_OUT})\b", re.I)
_PHASE_HEADING = re.compile(rf"^([^\w\n]*{HELD_OUT}[^\w\n]*)\n", re.I | re.M)
_ANOTHER_QUANTITY = re.compile(r"\b(?:best|min|lowest|grad|gradient|delta|true|reg|previous)(?: of)?\s+$", re.I)


@dataclass
class _Line:
    """A line with labelled values. With those of the lines that continue it, it is a record."""

    counters: dict[Meaning, str]
    values: dict[Meaning, str]
    form: str  # The line without its numbers. The lines of one loop share it.
    is_summary: bool
    is_heading: bool  # "Epoch 3/100"
    is_progress: bool
    is_final: bool  # A progress bar that will not be drawn again.
    leading: str  # The bare count that `print(step, "loss:", loss)` starts with.


def labelled_series(text: str) -> Series:
    labels: dict[Meaning, str] = {}
    worded = filter(_NOT_A_NUMBER.search, _PHASE_HEADING.sub(r"\1 ", text).split("\n"))
    lines = [line for raw in worded if (line := _read_line(raw, labels))]
    forms = Counter(line.form for line in lines)
    rare = max(1, max(forms.values(), default=0) / 3)
    # Words such as "done" mark a summary only if the loop does not print them too.
    lines = [line for line in lines if not (line.is_summary and len(lines) > 1 and forms[line.form] <= rare)]
    records = _without_summaries([record for record in _group(lines) if record.values])
    series: Series = {}
    for known, label in labels.items():
        values = [record.counters.get(known) or record.values.get(known, "") for record in records]
        # A value given once is a setting or a closing result, but the loop may well validate just once.
        in_loop = any(known in line.values for line in lines if line.counters or line.is_progress)
        if sum(map(bool, values)) > 1 or len(records) == 1 or (known.kind in ("validation", "test") and in_loop):
            series[label] = values
    leading = [record.leading for record in records]
    if series and not any(record.counters for record in records) and all(leading) and len(set(leading)) > 1:
        series["step"] = leading
    return series


def positional_series(text: str, names: list[str]) -> Series:
    """The commonest kind of line with a value for each name, for output that is not a plain table."""
    found: dict[str, list[list[str]]] = {}
    for line in text.split("\n"):
        values = _VALUES.findall(line)
        # A closing _ skips the rest of a line, unless a date or a time leaves it unclear what counts as one value.
        has_rest = names[-1] == "_" and len(values) > len(names) and not re.search(r"\d[-:]\d", line)
        if (len(values) == len(names) or has_rest) and not re.search(r";|\d,[-\d]", line):
            found.setdefault("".join(_VALUES.sub("", line).split()), []).append(values)
    form = max(found, key=lambda form: len(found[form]), default="")
    rows = found.get(form, [])
    numbered = sum(bool(re.match(r"\s*[-+.\d]+[\s,;|]+[-+.\d]", line)) for line in text.split("\n"))
    is_table = not form.strip(',|"') or numbered > len(rows)
    if is_table and not any("[" in value for row in rows for value in row):
        return {}
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def _read_line(text: str, labels: dict[Meaning, str]) -> _Line | None:
    text = _COST_AFTER_STEPS.sub(r"\2 \1 ", _COST_AT_STEP.sub(r"\2 \1:", text))
    text, headings = _COUNT_OF_TOTAL.subn(r"\1 \2 ", text)
    counters: dict[Meaning, str] = {}
    values: dict[Meaning, str] = {}
    form, end = "", 0
    # A word such as "Val" or "Train" holds until the next one. A closing tag holds from the start.
    phases = ["", *_PHASE_TAG.findall(text)]
    for pair in _PAIR.finditer(text):
        before, label, end = text[end : pair.start()], pair["label"], pair.end()
        phases += _PHASE.findall(before + label)
        known = meaning(label)
        if known is None or known.key == "value" or _ANOTHER_QUANTITY.search(before[-30:]):
            continue
        if known.kind == "counter":
            # "epochs=100" is a setting, and "it 5" or "I 0000" is prose or a log level.
            if label.lower().endswith("s") or (len(label) < 3 and pair["link"].isspace()):
                continue
            counters.setdefault(known, spell(pair["value"], "", "."))
        elif pair["link"].isspace() and not counters and (len(label) == 1 or known.key in ("error", "err")):
            continue
        else:
            held_out = meaning(f"{phases[-1]}_{known.key}") if phases[-1] and known.kind == "cost" else None
            if held_out and held_out not in values:  # In "val loss: 3, loss: 2", the word is used up.
                known, label = held_out, f"{phases[-1]}_{known.key}"
            values.setdefault(known, pair["value"])
        labels.setdefault(known, label)
        form += "".join(filter(str.isalpha, before)) + label
    if not counters and not values:
        return None
    bar, leading = _PROGRESS.match(text), _LEADING_COUNT.match(text)
    final = bar is not None and bar[1] == bar[2] and not text.endswith("\b") and "ETA" not in text
    summary = not bar and _SUMMARY.search(text) is not None
    return _Line(counters, values, form, summary, headings > 0, bar is not None, final, leading[1] if leading else "")


def _group(lines: list[_Line]) -> list[_Line]:
    """Gather lines into records: one record may be printed over several lines, or redrawn many times."""
    records: list[_Line] = []
    for line in lines:
        last = records[-1] if records else None
        if last is None:
            starts = True
        elif line.is_progress:
            # After an epoch's last bar, only its validation may follow. Any other bar is from `evaluate`.
            starts = last.is_final and not any(k.kind == "validation" and k not in last.values for k in line.values)
        else:
            moved_on = any(last.counters.get(known) != count for known, count in line.counters.items())
            restarted = line.is_heading and not line.values and bool(last.values)
            starts = moved_on or restarted or not last.values.keys().isdisjoint(line.values)
        if last is None or starts:
            # A batch belongs to the epoch announced above it.
            epoch = {k: v for k, v in last.counters.items() if k.key == "epoch"} if last and line.counters else {}
            last = replace(line, counters=epoch | line.counters, values={})
            records.append(last)
        last.values |= line.values
        last.leading = last.leading or line.leading
        last.is_final |= line.is_final
    return records


def _without_summaries(records: list[_Line]) -> list[_Line]:
    """What is printed before and after the loop has no step number, or has a form of its own."""
    numbered = [record for record in records if record.counters]
    if len(numbered) > 1 or 2 * len(numbered) >= len(records):
        records = numbered
    forms = Counter(record.form for record in records)
    if len(records) > 2 and forms[records[-1].form] == 1 and forms[records[-2].form] > 1:
        last, before = records[-1].counters, records[-2].counters
        if not any(count.isdecimal() and float(count) > float(before.get(k) or -1) for k, count in last.items()):
            return records[:-1]
    return records
