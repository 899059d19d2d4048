"""Work that several panels need from one run is done once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from gdviz.run.run import Run

T = TypeVar("T")


def per_run(compute: Callable[[Run], T]) -> Callable[[Run], T]:
    """Remember a result for as long as its run lives. The result must not refer to the run."""
    results: WeakKeyDictionary[Run, T] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(run: Run) -> T:
        if run not in results:
            results[run] = compute(run)
        return results[run]

    return remembered
