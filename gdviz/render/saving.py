"""From a figure's plan to files, by suffix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gdviz.export import FORMATS, SaveOptions, writer
from gdviz.export.clip import Clip, Pixels
from gdviz.files import replacing
from gdviz.messages import progress
from gdviz.render import stills
from gdviz.render.figure import Plan
from gdviz.render.style import styled

MakeClip = Callable[[Plan], Clip]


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


def save_all(plan: Plan, make_clip: MakeClip, targets: Sequence[Path], options: SaveOptions) -> None:
    for target in targets:
        suffix = target.suffix.lower()
        if suffix == ".pptx":
            write_deck([(plan, make_clip)], target, options)
        elif "step" in FORMATS[suffix]:
            _write_still(plan, target, options)
        elif suffix == ".tex":
            with _watched(plan, make_clip, target) as clip:
                writer("beamer").write_beamer(clip, target, loop=options.loop)
        else:
            with replacing(target) as scratch, _watched(plan, make_clip, target) as clip:
                _WRITERS[suffix](clip, scratch, options)


def write_deck(scenes: Sequence[tuple[Plan, MakeClip]], target: Path, options: SaveOptions) -> None:
    def clips() -> Iterator[Clip]:
        for plan, make_clip in scenes:
            with _watched(plan, make_clip, target) as clip:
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
def _watched(plan: Plan, make_clip: MakeClip, target: Path) -> Iterator[Clip]:
    """The clip, with gdviz's style in force and a progress bar that counts its frames."""
    with styled(plan.settings):
        clip = make_clip(plan)
        total = len(clip.held) - sum(clip.held)
        with progress(total, target.name, " frames") as bar:

            def draw(frame: int) -> Pixels:
                # A writer may draw a few frames twice, for a palette or a poster.
                bar.update(bar.n < total)
                return clip.draw(frame)

            yield replace(clip, draw=draw)
