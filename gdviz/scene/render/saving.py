"""From a figure's plan to files, by suffix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from gdviz.base.files import replacing
from gdviz.base.messages import progress
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, ClipBeat, Pixels, Still, play
from gdviz.export.formats import format_of
from gdviz.scene.markup import plain
from gdviz.scene.render import description, stills
from gdviz.scene.render.figure import Plan
from gdviz.scene.render.frames import Painter
from gdviz.scene.render.style import styled
from gdviz.scene.timeline import Position, Timeline


@dataclass(frozen=True)
class Exported:
    """A scene, as far as files need it."""

    plan: Plan

    def words(self) -> tuple[str, str, list[ClipBeat]]:
        """The description, the notes and the beats."""
        plan, beats = self.plan, []
        positions = plan.timeline.positions
        for frames, caption in zip(
            plan.timeline.beats if plan.options.pauses else (), plan.options.captions, strict=False
        ):
            resting = positions[frames[-1]]
            rest = next(frame for frame in frames if positions[frame] == resting)
            texts = description.beat_description(plan, resting), description.beat_notes(plan, resting)
            beats.append(ClipBeat(frames, rest, plain(plan.say.caption(caption)), *texts))
        return description.description(plan), description.notes(plan), beats

    def clip(self, paint: Callable[[Position], Pixels] | None = None) -> Clip:
        """Use inside `styled`. By default, a new figure paints the frames."""
        plan = self.plan
        paint = paint or Painter(plan).paint
        timeline, say = plan.timeline, plan.say
        positions = timeline.positions

        def remake(size: tuple[int, int], fps: float) -> Clip:
            options = replace(plan.options, size=size, fps=fps)
            return replace(self, plan=replace(plan, options=options, timeline=Timeline(timeline.runs, options))).clip()

        def bare(size: tuple[int, int]) -> Clip:
            captions = () if plan.options.pauses else plan.options.captions
            options = replace(plan.options, size=size, title=None, captions=captions)
            painter = Painter(replace(plan, options=options, part_of=plan.options.size))
            return replace(self.clip(painter.paint), size=size)

        alt_text, notes, beats = self.words()
        return Clip(
            size=plan.options.size,
            duration=plan.options.duration,
            held=[frame > 0 and position == positions[frame - 1] for frame, position in enumerate(positions)],
            draw=lambda frame: paint(positions[frame]),
            steps=[f"{say(timeline.unit)} {timeline.reached(position)}" for position in positions],
            stops=timeline.stops,
            title=plain(say.own(str(plan.options.title or "Gradient descent"))),
            description=alt_text,
            notes=notes,
            remake=remake,
            say=say,
            beats=beats,
            bare=bare,
        )


def notebook_html(scene: Exported) -> str:
    from gdviz.export import html

    with styled(scene.plan.settings):
        return html.notebook_html(scene.clip())


def save_all(scene: Exported, targets: Sequence[Path], options: SaveOptions) -> None:
    # A file that is named twice is written once.
    distinct = {target.resolve(): target for target in targets}.values()
    pictures = [target for target in distinct if format_of(target).still]
    clips = [target for target in distinct if not format_of(target).still]
    with styled(scene.plan.settings):
        if pictures:
            _write_stills(scene.plan, pictures, options)
        if clips:
            write_clips(scene.clip(), clips, options)


def write_clips(
    clip: Clip, targets: Sequence[Path], options: SaveOptions, after_shot: AddShot = lambda shot: None
) -> None:
    """All the files from one drawing of the frames."""
    with ExitStack() as stack:
        clip = stack.enter_context(_shared(clip, ", ".join(target.name for target in targets)))
        writers = []
        for target in targets:
            entry = format_of(target)
            path = target if entry.several_files else stack.enter_context(replacing(target))
            writers.append(entry.load().writer(clip, path, options))
        play(clip, *writers, nullcontext(after_shot))


def write_deck(scenes: Sequence[Exported], target: Path, options: SaveOptions) -> None:
    from gdviz.export.pptx import deck_writer

    def clips() -> Iterator[Clip]:
        for scene in scenes:
            with styled(scene.plan.settings):
                clip = scene.clip()
            yield clip

    upcoming = clips()
    with replacing(target) as scratch, deck_writer(scratch, options) as slide_writer:
        clip = next(upcoming)
        for scene in scenes:
            with styled(scene.plan.settings), _shared(clip, target.name) as shared, slide_writer(shared) as add:
                for shot in shared.shots:
                    add(shot)
                # The next figure is built while the other core encodes this clip's closing hold.
                clip = next(upcoming, clip)


def _write_stills(plan: Plan, targets: Sequence[Path], options: SaveOptions) -> None:
    figure = stills.strip(plan, options.strip) if options.strip else stills.still(plan, options.step)
    still = Still(lambda: stills.pixels_of(figure), figure.savefig)
    for target in targets:
        with replacing(target) as scratch:
            format_of(target).load().write_still(still, scratch)


@contextmanager
def _shared(clip: Clip, name: str) -> Iterator[Clip]:
    """The clip, drawing a frame once however many writers ask for it in turn, with a progress bar."""
    total = len(clip.shots)
    with progress(total, name, " frames") as bar:

        @lru_cache(maxsize=1)
        def draw(frame: int) -> Pixels:
            # A writer may draw a few frames ahead of their turn, for a palette.
            if bar.n < total:
                bar.update()
            return clip.draw(frame)

        yield replace(clip, draw=draw)
