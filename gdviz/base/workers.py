"""Sharing jobs between this process and a worker process for each spare core.

Workers only ever save time. This process works through the jobs too, and does any that a worker could not. So nobody
waits for a worker to start, and an error is raised here, just as it would be without them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

Advance = Callable[[int], object]
"""Moves a progress bar on."""

_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.1


@dataclass(frozen=True, eq=False)
class Job:
    run: Callable[[Advance], Any]
    size: int
    """How far it advances the progress in all."""


@contextmanager
def shared_out(
    jobs: Sequence[Job], most_workers: int, prepare: Callable[[], object], advance: Advance
) -> Iterator[Callable[[Job], Any]]:
    """Yield a function that returns a job's result. The workers end when the block does.

    Jobs are begun in order, so ask for them in order. A worker calls `prepare` as it starts, and before each job.
    """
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

    with ExitStack() as stack:
        if (wanted := min(most_workers, len(jobs) - 1)) > 0:
            from gdviz.base.worker_processes import started  # It loads loky.

            if submit := stack.enter_context(started(wanted, prepare)):
                offers.update({job: submit(job.run) for job in jobs})
        yield result_of
