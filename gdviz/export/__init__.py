"""One file for each format. Writers take frames and know no panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError
from gdviz.base.files import PathLike, check_output
from gdviz.export.formats import FORMATS, format_of


def writer(name: str) -> Any:
    """A file of this folder, imported only when it is wanted: FFmpeg and python-pptx are slow to load."""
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
        formats = [format_of(target) for target in targets]
        for name in ("step", "strip", "max_size", "embed", "deck"):
            takers = [suffix for suffix, entry in FORMATS.items() if name in entry.options]
            used = getattr(self, name) is None or any(name in entry.options for entry in formats)
            require(
                used,
                f"{name.replace('_', '-')} applies to {', '.join(takers)} only. Add such an output, or leave it out.",
            )
        require(self.step is None or self.strip is None, "Give step for one moment or strip for several, not both.")
        require(self.strip is None or self.strip in range(2, 13), "strip is the number of moments, from 2 to 12.")
        for target, entry in zip(targets, formats, strict=True):
            if check := getattr(entry.load(), "check", None):
                check(target, self)
        self.embeddable(targets)
        return targets

    def check_course(self, paths: Sequence[PathLike], inputs: Sequence[PathLike] = ()) -> list[Path]:
        """As `check`, for files that each hold several scenes."""
        *others, last = suffixes = [suffix for suffix, entry in FORMATS.items() if entry.course]
        for path in paths:
            require(
                Path(path).suffix.lower() in suffixes,
                f"{path} cannot hold several scenes. End its name in {', '.join(others)} or {last}, or choose one.",
            )
        for name in ("step", "strip", "max_size", "snippet"):
            require(
                getattr(self, name) is None,
                f"{name.replace('_', '-')} is for a file of one scene. Leave it out, or choose one.",
            )
        return self.check(paths, inputs)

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
