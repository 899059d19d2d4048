"""How pictures reach a file. Its writer has a part for each clip, which is sent the pictures that it needs.

The parts are independent, so they may be made in any order and in other processes. The writer then joins them.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from gdviz.base.files import PathLike
from gdviz.base.pixels import Pixels

Receiver = Generator[None, Pixels, Any]
"""A generator that takes each picture with `yield`, and after the last one returns what it made of them.

A picture is opaque, C-contiguous RGBA. Its array is reused for the next one, so a receiver copies what it keeps.
"""

AddShot = Callable[[range, Pixels], None]
"""A function that gives an encoder the next picture, and the frames that show it."""


@dataclass(frozen=True)
class SaveOptions:
    """The options of saving, as writers read them."""

    loop: bool = True
    step: float | None = None
    strip: int | None = None
    max_size: str | int | None = None
    embed: str | None = None
    deck: PathLike | None = None
    snippet: str | None = None
    course: bool = False
    """True if each file holds a list of scenes, with a section or a table of contents."""
    gif_colors: int = 256
    """The size of a GIF's palette, with its transparent entry. Only `max_size` lowers it."""


class TypesetCaption(NamedTuple):
    """A picture of one beat's caption, for a formula that ordinary characters cannot carry."""

    beat: int
    size: tuple[int, int]
    """The picture's width and height, in pixels."""
    largest_type: float
    """The size, in pixels, from which the type shrinks until the caption fits."""


@dataclass(frozen=True)
class Needs:
    """The pictures that a file needs of one clip. It is sent the captions, then the previews, then the shots."""

    size: tuple[int, int]
    shots: Sequence[range]
    """Some or all of the clip's shots, in order."""
    previews: Sequence[int] = ()
    """Frames that it needs ahead of their turn, for a palette or a poster."""
    captions: Sequence[TypesetCaption] = ()
    bare: bool = False
    """True for frames without the title and the beats' captions, with type as large as in the whole clip."""


class Part(NamedTuple):
    """One clip's share of a file. It and its result can be pickled, so it holds nothing open."""

    needs: Needs
    receive: Callable[[], Receiver]


class Writer(NamedTuple):
    parts: Sequence[Part]
    join: Callable[[Iterable[Any]], object] = list
    """Finishes the file from the parts' results, which may be drawn only as it takes them. A lone part needs none."""


class OpenPart:
    """A part on its way. Use it in a `with` block, send it what it needs, and then take its `result`."""

    def __init__(self, part: Part) -> None:
        self.needs = part.needs
        self.result: Any = None
        self._receiver = part.receive()
        self._is_finished = False

    def __enter__(self) -> Self:
        next(self._receiver)
        return self

    def send(self, pixels: Pixels) -> None:
        assert not self._is_finished, "The file was sent more pictures than it needs."
        try:
            self._receiver.send(pixels)
        except StopIteration as end:
            self.result, self._is_finished = end.value, True

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._receiver.close()
        assert failure or self._is_finished, "The file was sent fewer pictures than it needs."
