"""Sharing jobs between this process and a worker process for each spare core.

Workers only ever save time. This process works through the jobs too, and does any that a worker could not. So nobody
waits for a worker to start, and an error is raised here, just as it would be without them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdviz.base.worker_pool import WorkerPool

Advance = Callable[[int], object]
"""Moves a progress bar on."""

_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.1
_pool: ContextVar["WorkerPool | None"] = ContextVar("gdviz_worker_pool", default=None)


@dataclass(frozen=True, eq=False)
class Job:
    run: Callable[[Advance], Any]
    size: int = 1
    """How far it advances the progress in all."""


@contextmanager
def standing_by(most_workers: int, modules: Sequence[str]) -> Iterator[None]:
    """Have workers for any jobs that are shared out in the block, unless there are some already.

    They load these modules before they take a job.
    """
    if most_workers < 1 or _pool.get() is not None:
        yield
        return
    from gdviz.base.worker_pool import new_pool  # It loads loky.

    token = _pool.set(pool := new_pool(most_workers))
    try:
        if pool is not None:
            pool.start(modules)
        yield
    finally:
        _pool.reset(token)
        if pool is not None:
            pool.stop()


@contextmanager
def shared_out(jobs: Sequence[Job], advance: Advance = lambda count: None) -> Iterator[Callable[[Job], Any]]:
    """Yield a function that returns a job's result. Jobs are begun in order, so ask in order."""
    pool = _pool.get()
    results: dict[Job, Any] = {}
    offers: dict[Job, Future[Any]] = {}

    def take_one_back() -> Job | None:
        # Cancelling succeeds only if no worker has begun.
        job = next((job for job, offer in offers.items() if offer.cancel()), None)
        if job is not None:
            del offers[job]
        return job

    def result_of(job: Job) -> Any:
        while job not in results:
            offer = offers.get(job)
            if offer is None or (offer.done() and offer.exception()):
                results[job] = job.run(advance)
            elif offer.done():
                results[job] = offer.result().delivered()
                advance(job.size)
            elif free := take_one_back():
                results[free] = free.run(advance)
            else:
                # On Windows, Ctrl-C does not end a wait.
                wait([offer], _SECONDS_BETWEEN_SIGNAL_CHECKS)
        return results[job]

    if pool is None:
        yield result_of
        return
    try:
        # The first is for this process, which has nothing to load. A pool that has been stopped takes none.
        with suppress(RuntimeError):
            offers.update((job, pool.submit(job.run)) for job in jobs[1:])
        yield result_of
    except BaseException:
        # At once, since the caller is about to remove the files that the jobs write.
        pool.stop()
        raise
