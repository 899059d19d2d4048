"""Under the plots: the keys to their marks, word of a divergence, and the training's settings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gdviz.analysis.describe import divergence_text, exceeded_limit
from gdviz.analysis.divergence import useful_span
from gdviz.drawing.line import add_line
from gdviz.run.run import Run
from gdviz.stage.stage import Drawing, Key, Stage, together
from gdviz.stage.timeline import Position

_MARK = 1.9
_GAP = 1.2
_LINE = 1.35
"""These three are in sizes of type."""


class _Entry(NamedTuple):
    key: Key
    is_alert: bool = False


def footer_height(stage: Stage, keys: Sequence[Key], settings: Sequence[Key]) -> float:
    return len(_rows(stage, keys, settings)) * _LINE * stage.theme.small


def rows_of(stage: Stage, settings: Sequence[Key]) -> int:
    """Return the number of rows that hold these settings."""
    return sum(bool(at_right) for _, at_right in _rows(stage, [], settings))


def draw_footer(stage: Stage, keys: Sequence[Key], settings: Sequence[Key]) -> Drawing:
    """From the bottom of `stage.cell` up. The keys start at the left, and the settings end at the right."""
    bottom, small, drawings = stage.cell.bottom, stage.theme.small, []
    for at_left, at_right in reversed(_rows(stage, keys, settings)):
        for left, entries in ((stage.cell.left, at_left), (stage.cell.right - _width(stage, at_right), at_right)):
            for entry in entries:
                with stage.parts.drawing(*entry.key.parts):
                    drawings.append(_draw_entry(stage, entry, left, bottom + 0.28 * small))
                left += _width(stage, [entry]) + _GAP * small
        bottom += _LINE * small
    return together(*drawings)


def _rows(stage: Stage, keys: Sequence[Key], settings: Sequence[Key]) -> list[tuple[list[_Entry], list[_Entry]]]:
    def fitted(key: Key) -> _Entry:
        room = stage.cell.width - _mark_width(stage, key)
        return _Entry(key._replace(text=stage.typeface.clipped(key.text, room, stage.theme.small)))

    sides = [*map(fitted, _distinct(keys)), *_alerts(stage)], [fitted(key) for key in settings]
    rows: list[tuple[list[_Entry], list[_Entry]]] = []
    for side, entries in enumerate(sides):
        for entry in entries:
            if not rows or _width(stage, [*rows[-1][0], *rows[-1][1], entry]) > stage.cell.width:
                rows.append(([], []))
            rows[-1][side].append(entry)
    return rows


def _distinct(keys: Sequence[Key]) -> list[Key]:
    """A key that several panels give comes when the first of their marks does."""

    def merged(alike: list[Key]) -> Key:
        tests = [key.since for key in alike if key.since is not None]
        if len(tests) < len(alike):
            return alike[0]._replace(since=None)
        return alike[0]._replace(since=lambda position: any(test(position) for test in tests))

    return [merged([key for key in keys if key.text == text]) for text in dict.fromkeys(key.text for key in keys)]


def _alerts(stage: Stage) -> list[_Entry]:
    runs, entries, said = stage.timeline.runs, [], set()
    for run in runs:
        if useful_span(run).diverged_from is None:
            continue
        # Runs that share a limit need it said once.
        limit = exceeded_limit(run)
        text = divergence_text(run, stage.say, with_limit=limit not in said) or ""
        said.add(limit)
        text = f"{stage.names[run]}: {text}" if len(runs) > 1 else text[0].upper() + text[1:]
        lines = stage.typeface.wrapped(text, stage.cell.width, stage.theme.small, 2, bold=True)
        entries += [_Entry(Key(line, since=_has_blown_up(run), parts=(run,)), is_alert=True) for line in lines]
    return entries


def _has_blown_up(run: Run) -> Callable[[Position], bool]:
    """The step at which a divergence began is known only later, when the cost has shot up or the run has ended."""
    seen_at = min(useful_span(run).in_view, len(run) - 1)
    return lambda position: position.index(run) >= seen_at


def _mark_width(stage: Stage, key: Key) -> float:
    return _MARK * stage.theme.small if key.style else 0


def _width(stage: Stage, entries: Sequence[_Entry]) -> float:
    small = stage.theme.small
    widths = [stage.typeface.width(key.text, small, bold=bold) + _mark_width(stage, key) for key, bold in entries]
    return sum(widths) + _GAP * small * (len(widths) - 1)


def _draw_entry(stage: Stage, entry: _Entry, left: float, baseline: float) -> Drawing:
    (text, style, since, _), theme, small = entry.key, stage.theme, stage.theme.small
    color = theme.alert if entry.is_alert else theme.muted
    parts = [stage.label(left + _mark_width(stage, entry.key), baseline, text, bold=entry.is_alert, color=color)]
    marks = []
    if style:
        places = [0.8] if style.get("linestyle") == "none" else [0.1, 0.75, 1.35]
        across, up = [left + place * small for place in places], [baseline + 0.34 * small] * len(places)
        marks.append(add_line(stage.overlay, across, up, **{**style, "zorder": 1}))
    if since is None:
        return together()

    def update(position: Position) -> None:
        for part in (*parts, *marks):
            part.set_visible(since(position))

    return Drawing([*parts, *marks], update)
