"""The worker processes: starting them, sending them functions, and making sure that they end.

loky starts a new Python on every platform, and does not run the user's script again in it. cloudpickle sends the
classes and lambdas that a script or a notebook defines.
"""

import io
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from multiprocessing import Pipe, resource_tracker
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import loky
import psutil

from gdviz.base.messages import warn

_MOST_WORKERS = 7
"""With more, the time would go to the work that cannot be shared."""
_BYTES_FOR_A_WORKER = 500_000_000
_ENVIRONMENT = {
    # A file such as random.py in the current folder must not take the place of Python's own.
    "PYTHONSAFEPATH": "1",
    # NumPy's idle threads would spin on the other workers' cores.
    "OPENBLAS_THREAD_TIMEOUT": "20",
}
_SAFE_TO_IMPORT = {*sys.stdlib_module_names, "cloudpickle", "gdviz", "matplotlib", "numpy", "PIL", "pptx", "scipy"}

_Function = Callable[[Callable[[int], object]], Any]


class Outcome(NamedTuple):
    """What a function returned in a worker, and what it would have said."""

    result: Any
    messages: list[str]
    python_warnings: list[tuple[str, type[Warning], str, int]]

    def delivered(self) -> Any:
        """Say it all here, where the user's settings for logging and warnings hold, and return the result."""
        for message in self.messages:
            warn(message)
        for warning in self.python_warnings:
            warnings.warn_explicit(*warning)
        return self.result


@contextmanager
def started(wanted: int, prepare: Callable[[], object]) -> Iterator[Callable[[_Function], Future[Outcome]] | None]:
    """Yield a function that queues work, or None if there can be no workers. Work can be cancelled until it begins."""
    count = min(wanted, _MOST_WORKERS, loky.cpu_count() - 1, psutil.virtual_memory().available // _BYTES_FOR_A_WORKER)
    lifeline, our_end = Pipe(duplex=False)
    pool = None
    # A frozen application has no Python to start, and a sandbox may have no semaphores.
    if count > 0 and not getattr(sys, "frozen", False):
        with suppress(OSError, NotImplementedError):
            pool = loky.ProcessPoolExecutor(
                count,
                context=loky.backend.get_context("loky"),
                initializer=_begin,
                initargs=(lifeline,),
                env=_ENVIRONMENT,
            )
    if pool is None:
        yield None
        return

    def await_a_worker() -> None:
        with suppress(Exception):  # Each function that is sent then fails too.
            _block_ctrl_c()
            pool.submit(prepare).result()

    def send(function: _Function) -> Outcome:
        return pool.submit(_run, prepare, _pickled(function)).result()

    # loky takes on more work than it has workers, and does not give it back. So a thread for each hands it over.
    couriers = ThreadPoolExecutor(count, "gdviz-courier", await_a_worker)
    with lifeline, our_end:
        try:
            yield lambda function: couriers.submit(send, function)
        finally:
            couriers.shutdown(wait=False, cancel_futures=True)
            pool.shutdown(kill_workers=True)
            couriers.shutdown()


def _block_ctrl_c() -> None:
    """Ctrl-C reaches every process of a terminal. Workers that this thread starts are deaf to it, even as they load."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting it later would undo the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """Refuse what a worker would have to import. A user's module could do anything, and TensorFlow is huge."""
        if isinstance(thing, ModuleType | FunctionType | type):
            home = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
            if home in sys.modules and home != "__main__" and home.partition(".")[0] not in _SAFE_TO_IMPORT:
                raise pickle.PicklingError(f"A worker does not import {home}.")
        return super().reducer_override(thing)


def _pickled(function: _Function) -> bytes:
    pickled = io.BytesIO()
    _Pickler(pickled).dump(function)
    return pickled.getvalue()


# The rest runs in a worker.


def _begin(lifeline: Any) -> None:
    def end_with_the_parent() -> None:
        # Nothing is ever sent. The system closes the other end even if the parent is killed.
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _run(prepare: Callable[[], object], pickled: bytes) -> Outcome:
    prepare()
    log = BufferingHandler(capacity=sys.maxsize)
    logging.getLogger("gdviz").handlers = [log]
    with warnings.catch_warnings(record=True) as caught:
        result = pickle.loads(pickled)(lambda count: None)
    python_warnings = [(str(each.message), each.category, each.filename, each.lineno) for each in caught]
    return Outcome(result, [record.getMessage() for record in log.buffer], python_warnings)
