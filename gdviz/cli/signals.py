"""Being told to stop is like Ctrl-C, which removes a half-written file."""

import signal
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

_SECONDS_TO_REPEAT = 0.05
"""Time to leave the code that lost a stop."""


class _Stop(KeyboardInterrupt):
    """Once a plain one has passed through `exec`, as in an import, Python dies by the signal whatever our status."""


@contextmanager
def stopped_by_signals(report: Callable[[], NoReturn]) -> Iterator[None]:
    """`report` ends the program where a stop arrives as another error."""
    watches = []

    def watched_stop(number: int) -> _Stop:
        """A library may drop an exception, as matplotlib's search for a font can. The signal then comes again."""
        error = _Stop()
        repeat = threading.Timer(_SECONDS_TO_REPEAT, signal.raise_signal, [number])
        repeat.daemon = True
        watches.append((weakref.finalize(error, repeat.start), repeat))
        return error

    def stop(number: int, _: object) -> NoReturn:
        raise watched_stop(number)

    def on_unraisable(ignored: "sys.UnraisableHookArgs") -> None:
        """Python itself drops one that lands in a finalizer, and would print its traceback."""
        if ignored.exc_type is not _Stop:
            sys.__unraisablehook__(ignored)

    sys.unraisablehook = on_unraisable
    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, stop)
    try:
        yield
    except Exception:
        # Compiled code, such as matplotlib's, turns an interruption into an error of its own.
        if watches:
            report()
        raise
    finally:
        for watch, repeat in watches:
            watch.detach()
            repeat.cancel()
