"""What gdviz says on the terminal or in a notebook: choices made, rows skipped, progress."""

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TextIO

from gdviz.base import jupyter

_SECONDS_BEFORE_A_NOTEBOOKS_BAR = 1.5


def _stream(level: int) -> TextIO:
    """Standard output is a command's own, but a notebook shows standard error in red, which suits only a warning."""
    return sys.stdout if level < logging.WARNING and jupyter.is_running() else sys.stderr


class _Printer(logging.Handler):
    """Looks up the stream at each message, since notebooks and test runners replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=_stream(record.levelno))


_log = logging.getLogger("gdviz")
_log.addHandler(_Printer())
_log.propagate = False
if _log.level == logging.NOTSET:
    _log.setLevel(logging.INFO)


_least_level = ContextVar("gdviz_least_level", default=logging.INFO)


def is_telling() -> bool:
    return _log.isEnabledFor(logging.INFO) and _least_level.get() <= logging.INFO


def tell(text: str) -> None:
    if is_telling():
        _log.info(text)


@contextmanager
def quietly(*, warnings_too: bool = False) -> Iterator[None]:
    """Silence `tell`, for work that is only a means to an end."""
    token = _least_level.set(max(_least_level.get(), logging.ERROR if warnings_too else logging.WARNING))
    try:
        yield
    finally:
        _least_level.reset(token)


def warn(text: str) -> None:
    if _least_level.get() <= logging.WARNING:
        _log.warning(text)


class _NoBar:
    n = 0

    def update(self, count: int = 1) -> None:
        pass


def progress(total: int | None, what: str, unit: str) -> AbstractContextManager[Any]:
    """Show a progress bar on a terminal, or in a notebook once the work has taken a moment."""
    terminal = sys.stderr is not None and sys.stderr.isatty()
    if not ((terminal or jupyter.is_running()) and is_telling()):
        return nullcontext(_NoBar())
    from tqdm import tqdm

    delay = 0 if terminal else _SECONDS_BEFORE_A_NOTEBOOKS_BAR
    return tqdm(total=total, desc=what, unit=unit, leave=False, delay=delay, file=_stream(logging.INFO))
