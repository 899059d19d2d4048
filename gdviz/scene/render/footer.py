"""The foot of the frame: the keys to its marks, the training's settings, and the captions."""

from gdviz.scene.drawing.stage import Drawing, Key, Stage, add_line, together
from gdviz.scene.timeline import Position

_MARK, _GAP = 36, 24


def draw_footer(stage: Stage, keys: list[Key], settings: str) -> tuple[Drawing, float]:
    """Draw from the bottom of `stage.cell` up, and return the height at which the footer ends."""
    captions, bottom = _captions(stage)
    cell, theme, small = stage.cell, stage.theme, stage.theme.small
    entries = list({key.text: key for key in keys}.values())
    if settings:
        entries.append(Key(settings))
    rows: list[list[tuple[Key, float]]] = []
    for key in entries:
        key = key._replace(text=stage.typeface.clipped(key.text, cell.width - _mark_width(key), small))
        width = stage.typeface.width(key.text, small) + _mark_width(key)
        if not rows or sum(taken + _GAP for _, taken in rows[-1]) + width > cell.width:
            rows.append([])
        rows[-1].append((key, width))
    for row in reversed(rows):
        left = cell.left
        for key, width in row:
            if key.text == settings:
                left = cell.right - width
            if key.style:
                marks = [left + 15] if key.style.get("linestyle") == "none" else [left + 2, left + 14, left + 25]
                add_line(stage.overlay, marks, [bottom + 0.62 * small] * len(marks), **{**key.style, "zorder": 1})
            stage.label(left + _mark_width(key), bottom + 0.28 * small, key.text, color=theme.muted)
            left += width + _GAP
        bottom += small * 1.35
    return captions, bottom


def _mark_width(key: Key) -> float:
    return _MARK if key.style else 0


def _captions(stage: Stage) -> tuple[Drawing, float]:
    cell, theme = stage.cell, stage.theme
    texts = [stage.say(caption.text, **caption.values) for caption in stage.options.captions]
    if not texts:
        return together(), cell.bottom
    room = cell.width - 24
    size = min(stage.typeface.largest(text, room, theme.small + 7, theme.small + 3.5) for text in texts)
    wrapped = [stage.typeface.wrapped(text, room, size, 3) for text in texts]
    count = max(map(len, wrapped))
    height = count * size * 1.3 + 16
    ground = {"color": theme.mix(theme.valley, 0.25), "linewidth": height, "solid_capstyle": "butt", "zorder": 1}
    add_line(stage.overlay, [cell.left, cell.right], [cell.bottom + height / 2] * 2, **ground)
    labels = [stage.label(cell.left + cell.width / 2, 0, "", size, ha="center") for _ in range(count)]

    def update(position: Position) -> None:
        lines = wrapped[position.caption] if position.caption >= 0 else []
        for row, label in enumerate(labels):
            label.set_text(lines[row] if row < len(lines) else "")
            label.set_y(cell.bottom + height / 2 + ((len(lines) - 1) / 2 - row) * size * 1.3 - 0.35 * size)

    return Drawing(labels, update), cell.bottom + height + 8
