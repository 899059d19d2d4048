"""The worker processes: starting them, sending them functions, and making sure that they end.

loky starts a new Python on every platform, and does not run the user's script again in it. cloudpickle sends the
classes and lambdas that a script or a notebook defines.
"""

import gc
import io
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from logging.handlers import BufferingHandler
from multiprocessing import Pipe, resource_tracker
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import loky
import psutil
from loky.backend import get_context

from gdviz.base.messages import warn

_MOST_WORKERS = 7
"""With more, the time would go to the work that cannot be shared."""
_BYTES_FOR_A_WORKER = 500_000_000
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_SECONDS_FOR_A_THREAD_TO_END = 5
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


class WorkerPool:
    def __init__(self, count: int) -> None:
        # loky replaces a worker that has grown by 300 MB. That bounds memory, and is no news to the user.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while some jobs", module="loky")
        self._lifeline = Pipe(duplex=False)
        self._processes = loky.ProcessPoolExecutor(
            count, context=get_context("loky"), initializer=_begin, initargs=(self._lifeline[0],), env=_ENVIRONMENT
        )
        # loky takes on more work than it has workers, and keeps it. So a thread for each worker hands the work over.
        self._couriers = ThreadPoolExecutor(count, "gdviz-courier", _block_ctrl_c)
        self._count = count

    def start(self, modules: Sequence[str]) -> None:
        """Each courier's first errand keeps it from taking work until a worker has loaded these."""
        for _ in range(self._count):
            self._couriers.submit(self._call, _load, modules)

    def submit(self, function: _Function) -> Future[Outcome]:
        """Queue a function. It can be cancelled until a worker is free for it."""
        return self._couriers.submit(lambda: self._call(_run, _pickled(function)))

    def stop(self) -> None:
        self._couriers.shutdown(wait=False, cancel_futures=True)
        queue: Any = getattr(self._processes, "_call_queue", None)
        self._processes.shutdown(kill_workers=True)
        # loky leaves its queue's thread behind. That may be stuck sending to a killed worker, or be cut off as Python
        # exits, which prints a warning of leaked semaphores. These names are private, so they may be missing.
        with suppress(AttributeError):
            queue._reader.close()
            queue._thread.join(_SECONDS_FOR_A_THREAD_TO_END)
        self._couriers.shutdown()
        for end in self._lifeline:
            end.close()

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        return self._processes.submit(function, argument).result()


def new_pool(wanted: int) -> WorkerPool | None:
    """Return as many workers as there are spare cores and memory for, or None."""
    count = min(wanted, _MOST_WORKERS, loky.cpu_count() - 1, psutil.virtual_memory().available // _BYTES_FOR_A_WORKER)
    # A frozen application has no Python to start, and a sandbox may have no semaphores.
    if count > 0 and not getattr(sys, "frozen", False):
        with suppress(OSError, NotImplementedError):
            return WorkerPool(count)
    return None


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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _load(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)
    gc.freeze()  # The libraries hold no garbage, and searching them for it takes time.


def _run(pickled: bytes) -> Outcome:
    gc.collect()  # Free the last job's runs.
    log = BufferingHandler(capacity=sys.maxsize)
    logging.getLogger("gdviz").handlers = [log]
    with warnings.catch_warnings(record=True) as caught:
        result = pickle.loads(pickled)(lambda count: None)
    python_warnings = [(str(each.message), each.category, each.filename, each.lineno) for each in caught]
    return Outcome(result, [record.getMessage() for record in log.buffer], python_warnings)
