"""Running an encoder beside the drawing, and reporting its failures."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from gdviz.errors import GdvizError

T = TypeVar("T")

# Enough to ride out a slow frame, and few enough that whole frames in the queue take little memory.
_WAITING = 4


def encode_in_background(items: Iterable[T], encode: Callable[[T], object], path: Path) -> None:
    """Produce items on this thread while another encodes them in order. That thread ends before this returns."""

    def guarded(item: T) -> None:
        with reporting_failure(path):
            encode(item)

    waiting: deque[Future[None]] = deque()
    worker = ThreadPoolExecutor(1, thread_name_prefix="gdviz-encoder")
    try:
        for item in items:
            waiting.append(worker.submit(guarded, item))
            if len(waiting) > _WAITING:
                waiting.popleft().result()
        for job in waiting:
            job.result()
    finally:
        worker.shutdown(cancel_futures=True)


@contextmanager
def reporting_failure(path: Path) -> Iterator[None]:
    """Turn a disk's or an encoder's error into one line. Keep drawing outside it: those errors are not the file's."""
    try:
        yield
    except OSError as error:
        raise GdvizError(f"Cannot write {path.name}: {error.strerror or error}. Choose another place.") from error
    except Exception as error:
        raise GdvizError(f"Cannot encode {path.name}: {error}. Try a smaller size or another format.") from error


def check_sides(size: tuple[int, int], longest: int, kind: str) -> None:
    if max(size) > longest:
        raise GdvizError(f"{kind} allows at most {longest} pixels a side, not {size[0]}x{size[1]}. Use a smaller size.")
