"""What a panel draws with, and what it hands back."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gdviz.drawing.canvas import MOVING, Canvas
from gdviz.drawing.line import add_line
from gdviz.drawing.parts import Parts
from gdviz.run.run import Run
from gdviz.stage.options import Options, hidden_after
from gdviz.stage.timeline import Position, Timeline
from gdviz.stage.wording import Wording


class Drawing(NamedTuple):
    artists: Sequence[Artist]
    """The artists that move."""
    update: Callable[[Position], None]
    """This sets the artists for a position, whatever the position before it was."""


def together(*drawings: Drawing) -> Drawing:
    def update(position: Position) -> None:
        for drawing in drawings:
            drawing.update(position)

    return Drawing([artist for drawing in drawings for artist in drawing.artists], update)


class Key(NamedTuple):
    """An entry in the legend at the foot of the frame. `style` is that of a `Line2D`."""

    text: str
    style: Mapping[str, Any] = {}
    since: Callable[[Position], bool] | None = None
    """For a mark that comes later, this says whether it has come, so that its key does not give the story away."""
    parts: tuple[Hashable, ...] = ()
    """The key shows only once the beats have revealed these parts, such as "line"."""


class Outline(Protocol):
    """The part of a `Stage` that is known before there is a figure, and so also where a scene is put into words."""

    @property
    def options(self) -> Options: ...

    @property
    def say(self) -> Wording: ...

    @property
    def timeline(self) -> Timeline: ...


@dataclass(frozen=True, kw_only=True)
class Stage(Canvas):
    """A canvas for one panel, with the scene's options, runs and timeline."""

    say: Wording
    options: Options
    timeline: Timeline
    names: Mapping[Run, str]
    parts: Parts
    tagged: bool = False
    """True if this panel names a race's runs beside their dots, in place of a legend."""
    exits: list[tuple[Run, float]] = field(default_factory=list)
    """For each cross that any panel has drawn, its run and the place after which it shows. Their key waits for one."""

    def shows(self, part: str) -> bool:
        """True unless `hide=` names this part."""
        return part not in self.options.hide

    def hidden_at(self, position: Position) -> frozenset[Hashable]:
        """Return the parts that the beats keep out of view. One that is fading in or out is not among them."""
        return frozenset.intersection(*(hidden_after(self.options.cues, beat) for beat in position.revealed_beats))

    def in_order_shown(self, runs: Sequence[Run]) -> list[Run]:
        """Sort the runs so that those that beats reveal come last, in the order of their beats."""
        states = [hidden_after(self.options.cues, beat) for beat in range(-1, len(self.options.cues))]
        return sorted(runs, key=lambda run: [*(run in hidden for hidden in states), False].index(False))

    def color(self, run: Run) -> str:
        return self.theme.runs[self.timeline.runs.index(run) % len(self.theme.runs)]

    def stroke(self, run: Run, weight: float = 1.0) -> dict[str, Any]:
        """Return a run's line style. Once the colours run out, dashes tell runs apart."""
        theme, number = self.theme, self.timeline.runs.index(run)
        dashes = theme.dashes[number % len(theme.dashes)]
        if number >= len(theme.runs) and len(theme.dashes) == 1:
            dashes = (0, (8, 2))  # Long, since short dashes mean a test curve.
        return {
            "color": self.color(run),
            "linewidth": theme.line * weight,
            "linestyle": dashes,
            "zorder": self.zorder(run),
        }

    def zorder(self, run: Run) -> float:
        """Return the z-order of a run's line. The first run lies on top."""
        return MOVING + 1 - self.timeline.runs.index(run) / 100

    def dot(self, ax: Axes, run: Run, size: float = 3.9) -> Line2D:
        edge = {"markeredgecolor": self.theme.background, "markeredgewidth": 2, "zorder": self.zorder(run) + 5}
        # A dot must stand out from its own line, however thick.
        diameter = size * max(self.theme.marker, 0.7 * self.theme.line)
        return add_line(ax, marker="o", markersize=diameter, color=self.color(run), linestyle="none", **edge)
