"""One file for each format. Writers take frames and know no panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError, choose
from gdviz.base.files import PathLike, check_output

FORMATS: dict[str, tuple[str, ...]] = {
    ".gif": ("loop", "max_size"),
    ".mp4": (),
    ".webp": ("loop",),
    ".html": ("loop",),
    ".pptx": ("loop", "embed", "deck"),
    ".tex": ("loop",),
    ".png": ("step", "strip"),
    ".pdf": ("step", "strip"),
    ".svg": ("step", "strip"),
}
"""Each suffix, and the options that it takes."""


def writer(name: str) -> Any:
    """A format's module, imported only when it is wanted: FFmpeg and python-pptx are slow to load."""
    return import_module(f"{__name__}.{name}")


@dataclass(frozen=True)
class SaveOptions:
    loop: bool = True
    step: float | None = None
    strip: int | None = None
    max_size: str | int | None = None
    embed: str | None = None
    deck: PathLike | None = None
    snippet: str | None = None

    def check(self, paths: Sequence[PathLike], inputs: Sequence[PathLike] = ()) -> list[Path]:
        """Find every mistake that can be found before any work is done."""
        targets = [check_output(path, [*inputs, *filter(None, [self.deck])]) for path in paths]
        for target in targets:
            if target.suffix.lower() not in FORMATS:
                raise GdvizError(f"Cannot tell the format of {target}. End its name in one of: {', '.join(FORMATS)}.")
            if target.suffix.lower() == ".tex":
                writer("beamer").check_beamer(target)
        for name in ("step", "strip", "max_size", "embed", "deck"):
            takers = [suffix for suffix, names in FORMATS.items() if name in names]
            used = getattr(self, name) is None or any(target.suffix.lower() in takers for target in targets)
            require(
                used,
                f"{name.replace('_', '-')} applies to {', '.join(takers)} only. Add such an output, or leave it out.",
            )
        require(self.step is None or self.strip is None, "Give step for one moment or strip for several, not both.")
        require(self.strip is None or self.strip in range(2, 13), "strip is the number of moments, from 2 to 12.")
        require(self.deck is None or Path(self.deck).is_file(), f"There is no deck {self.deck}. Check the name.")
        if self.max_size is not None:
            writer("budget").parse_size(self.max_size)
        if self.embed is not None:
            choose("embed", self.embed, writer("pptx").EMBEDS)
        self.embeddable(targets)
        return targets

    def embeddable(self, targets: Sequence[Path]) -> list[Path]:
        """The outputs that get a snippet. It is a mistake only if none can."""
        able, refusals = [], []
        for target in targets if self.snippet else ():
            try:
                writer("snippets").check_snippet(self.snippet, target)
                able.append(target)
            except GdvizError as refusal:
                refusals.append(refusal)
        if refusals and not able:
            raise refusals[0]
        return able
