"""From a figure's plan to files, by suffix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from gdviz.base.files import replacing
from gdviz.base.messages import progress
from gdviz.export import FORMATS, SaveOptions, writer
from gdviz.export.clip import Clip, Pixels
from gdviz.scene.render import stills
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter
from gdviz.scene.render.style import styled
from gdviz.scene.timeline import Timeline


@dataclass(frozen=True)
class Exported:
    """A scene, as far as files need it."""

    plan: Plan
    description: str
    notes: str

    def clip(self) -> Clip:
        """Use inside `styled`."""
        plan = self.plan
        timeline, say, painter = plan.timeline, plan.say, Painter(plan)
        positions = timeline.positions

        def remake(size: tuple[int, int], fps: float) -> Clip:
            options = replace(plan.options, size=size, fps=fps)
            return replace(self, plan=replace(plan, options=options, timeline=Timeline(timeline.runs, options))).clip()

        return Clip(
            size=plan.options.size,
            duration=plan.options.duration,
            held=[frame > 0 and position == positions[frame - 1] for frame, position in enumerate(positions)],
            draw=lambda frame: painter.paint(positions[frame]),
            steps=[f"{say(timeline.unit)} {timeline.reached(position)}" for position in positions],
            stops=timeline.stops,
            title=say(plan.options.title or "Gradient descent"),
            description=self.description,
            notes=self.notes,
            remake=remake,
            say=say,
        )


def notebook_html(scene: Exported) -> str:
    with styled(scene.plan.settings):
        return str(writer("html").notebook_html(scene.clip()))


def _gif(clip: Clip, path: Path, options: SaveOptions) -> None:
    if options.max_size is None:
        writer("gif").write_gif(clip, path, loop=options.loop)
    else:
        budget = writer("budget")
        budget.write_gif_within(clip, path, budget.parse_size(options.max_size), loop=options.loop)


_WRITERS: dict[str, Callable[[Clip, Path, SaveOptions], None]] = {
    ".gif": _gif,
    ".mp4": lambda clip, path, _: writer("mp4").write_mp4(clip, path),
    ".webp": lambda clip, path, options: writer("webp").write_webp(clip, path, loop=options.loop),
    ".html": lambda clip, path, options: writer("html").write_html(clip, path, loop=options.loop),
}


def save_all(scene: Exported, targets: Sequence[Path], options: SaveOptions) -> None:
    for target in targets:
        suffix = target.suffix.lower()
        if suffix == ".pptx":
            write_deck([scene], target, options)
        elif "step" in FORMATS[suffix]:
            _write_still(scene.plan, target, options)
        elif suffix == ".tex":
            with _watched(scene, target) as clip:
                writer("beamer").write_beamer(clip, target, loop=options.loop)
        else:
            with replacing(target) as scratch, _watched(scene, target) as clip:
                _WRITERS[suffix](clip, scratch, options)


def write_deck(scenes: Sequence[Exported], target: Path, options: SaveOptions) -> None:
    def clips() -> Iterator[Clip]:
        for scene in scenes:
            with _watched(scene, target) as clip:
                yield clip

    deck, each = None if options.deck is None else Path(options.deck), clips()
    try:
        with replacing(target) as scratch:
            writer("pptx").write_pptx(each, scratch, embed=options.embed or "mp4", deck=deck, loop=options.loop)
    finally:
        # After a failure, this is what gives the user's matplotlib settings back.
        each.close()  # type: ignore[attr-defined]


def _write_still(plan: Plan, target: Path, options: SaveOptions) -> None:
    with replacing(target) as scratch, styled(plan.settings):
        figure = stills.strip(plan, options.strip) if options.strip else stills.still(plan, options.step)
        if target.suffix.lower() == ".png":
            writer("png").write_png(stills.pixels_of(figure), scratch)
        else:
            stills.save_vector(figure, scratch)


@contextmanager
def _watched(scene: Exported, target: Path) -> Iterator[Clip]:
    """The clip, with gdviz's style in force and a progress bar that counts its frames."""
    with styled(scene.plan.settings):
        clip = scene.clip()
        total = len(clip.held) - sum(clip.held)
        with progress(total, target.name, " frames") as bar:

            def draw(frame: int) -> Pixels:
                # A writer may draw a few frames twice, for a palette or a poster.
                bar.update(bar.n < total)
                return clip.draw(frame)

            yield replace(clip, draw=draw)
