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


_is_quiet = ContextVar("gdviz_is_quiet", default=False)


def is_quiet() -> bool:
    return _is_quiet.get()


def is_telling() -> bool:
    return _log.isEnabledFor(logging.INFO) and not is_quiet()


def tell(text: str) -> None:
    if is_telling():
        _log.info(text)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence `tell`, for work that is only a means to an end. Warnings still show."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def warn(text: str) -> None:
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
