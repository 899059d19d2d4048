"""A panel is drawn once for each arrangement and window in which the clip shows it, and once for each zoom."""

from typing import NamedTuple

from gdviz.stage.options import Arrangement, Window


class PanelView(NamedTuple):
    """The name of one drawing of a panel."""

    arrangement: Arrangement
    cell: int
    panel: str
    window: Window
    glides_from: Window | None = None
    """Set for the drawing that is seen on the way to `window`. It covers both windows, and its limits move."""
