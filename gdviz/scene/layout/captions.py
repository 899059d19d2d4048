"""The band at the foot of the frame that holds one caption at a time."""

from gdviz.drawing.line import add_line
from gdviz.drawing.text.typeface import Typeface
from gdviz.stage.stage import Drawing, Stage, together
from gdviz.stage.timeline import Position

_LARGEST_TYPE = 1.38
_SMALLEST_TYPE = 1.18
"""These two are factors of the theme's smallest type."""
_MOST_LINES = 3
_NARROWER = (0.6, 0.7, 0.8, 0.9)
_BETWEEN_LINES = 0.3
"""In sizes of type."""
_PADDING = 10
_GAP = 8


def draw_captions(stage: Stage) -> tuple[Drawing, float]:
    """Draw from the bottom of `stage.cell` up, and return the height that the band takes."""
    cell, theme, typeface = stage.cell, stage.theme, stage.typeface
    texts = [stage.say.caption(caption) for caption in stage.options.captions]
    if not any(texts):
        return together(), 0
    room = cell.width - 2 * _PADDING
    size = min(
        typeface.largest(text, room, _LARGEST_TYPE * theme.small, _SMALLEST_TYPE * theme.small) for text in texts
    )
    wrapped = [_even_lines(typeface, text, room, size) for text in texts]
    # Every line gets the room of the tallest, which may hold a fraction.
    reaches = [typeface.reach(line, size) for lines in wrapped for line in lines]
    above, below = map(max, zip(*reaches, strict=True))
    pitch, count = above + below + _BETWEEN_LINES * size, max(map(len, wrapped))
    height = count * pitch + _PADDING
    middle = cell.bottom + height / 2
    ground = {"color": theme.mix(theme.valley, 0.25), "linewidth": height, "solid_capstyle": "butt", "zorder": 1}
    add_line(stage.overlay, [cell.left, cell.right], [middle] * 2, **ground)
    labels = [stage.label(cell.left + cell.width / 2, 0, "", size, ha="center") for _ in range(count)]

    def update(position: Position) -> None:
        lines = wrapped[position.caption] if position.caption >= 0 else []
        for row, label in enumerate(labels):
            label.set_text(lines[row] if row < len(lines) else "")
            label.set_y(middle + ((len(lines) - 1) / 2 - row) * pitch - (above - below) / 2 - 0.06 * size)

    return Drawing(labels, update), height + _GAP


def _even_lines(typeface: Typeface, text: str, room: float, size: float) -> list[str]:
    """Wrap in the fewest lines, and in the least room that holds the same words, so that none stands alone."""
    lines = typeface.wrapped(text, room, size, _MOST_LINES)
    for share in _NARROWER if len(lines) > 1 else ():
        narrower = typeface.wrapped(text, share * room, size, len(lines))
        if "".join(narrower).replace(" ", "") == "".join(lines).replace(" ", ""):
            return narrower
    return lines
