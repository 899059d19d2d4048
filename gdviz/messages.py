"""What gdviz says on the terminal: choices made, rows skipped, progress."""

import logging
import sys
from typing import Any


class _ToStderr(logging.Handler):
    """Looks up `sys.stderr` at each message, since notebooks and test runners replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


_log = logging.getLogger("gdviz")
_log.addHandler(_ToStderr())
_log.propagate = False
if _log.level == logging.NOTSET:
    _log.setLevel(logging.INFO)


def tell(text: str) -> None:
    _log.info(text)


def warn(text: str) -> None:
    _log.warning(text)


def progress(total: int | None, what: str, unit: str) -> Any:
    """A tqdm bar, to use in `with`. It shows on a terminal or in a notebook, once the work has taken a moment."""
    from tqdm import tqdm

    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    shown = watched and _log.isEnabledFor(logging.INFO)
    delay = 0 if sys.stderr.isatty() else 1.5
    return tqdm(total=total, desc=what, unit=unit, leave=False, delay=delay, disable=not shown)
