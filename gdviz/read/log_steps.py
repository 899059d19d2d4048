"""A strictly increasing count for a log's records, whose own numbers may repeat or start again."""

import numpy as np

from gdviz.base.errors import GdvizError
from gdviz.base.messages import tell, warn


def choose_counter(counters: dict[str, list[str]]) -> str | None:
    """The coarsest counter that tells the records apart, or else the coarsest of all."""
    counts = {unit: list(filter(None, texts)) for unit, texts in counters.items()}
    if any(float(text) % 1 for text in counts.get("epoch", ()) if " " not in text):
        del counts["epoch"]  # Hugging Face logs how far the epoch has got, as in 0.25.
    most = max(map(len, counts.values()), default=0)
    usable = [unit for unit, texts in counts.items() if texts and 2 * len(texts) >= most]
    distinct = (unit for unit in usable if len(set(counts[unit])) == len(counts[unit]))
    return next(distinct, usable[0] if usable else None)


def count_steps(logged: np.ndarray, values: np.ndarray, unit: str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The records to keep, and their steps. `values` has a row for each record."""
    wrong = logged[~((logged >= 0) & (logged < 2**53) & (logged == np.round(logged)))]
    if len(wrong):
        raise GdvizError(f"{name}: {wrong[0]:g} is no {unit} number. Log whole counts, or name them with --columns.")
    steps = logged.astype(np.int64)
    repeated = np.diff(steps) == 0
    copied = repeated & np.isclose(values[1:], values[:-1], rtol=0, atol=0, equal_nan=True).all(axis=1)
    # Fits of one epoch each repeat the first number. Any later repeat is several records of one step.
    superseded = repeated if (steps[1:][repeated & ~copied] != steps[0]).any() else copied
    if (superseded & ~copied).any():
        warn(f"{name} has several records for one {unit}. Keeping the last of each.")
    keep = np.flatnonzero(np.append(~superseded, True))
    steps = steps[keep]

    gaps = np.diff(steps)
    restarts = gaps <= 0
    if restarts.any():
        if 2 * (gaps < 0).sum() > len(gaps) > 1:
            raise GdvizError(f"{name}: the {unit} numbers mostly go down. Sort the log with the earliest first.")
        tell(f"{name}: the {unit} count starts again after {steps[restarts.argmax()]}. Counting on from there.")
        stride = gaps[~restarts].min() if not restarts.all() else 1
        again = steps[1:][restarts]
        gaps[restarts] = np.where((again > 0) & (again <= steps[0]), again, stride)
    return keep, np.cumsum(np.append(steps[0], gaps))


def place_tests(tests: np.ndarray, tested: np.ndarray, logged: np.ndarray, kept: np.ndarray, name: str) -> np.ndarray:
    """A test cost for each `kept` record. Those of the records `tested` go to the neighbour with the nearest count."""
    # Neighbours in the file, since counts may start again; but by count if the test costs are listed apart.
    apart = tested[0] > kept[-1] or tested[-1] < kept[0]
    order = logged if apart else np.arange(len(logged))
    following = np.searchsorted(order[kept], order[tested], side="right")
    neighbours = np.clip([following - 1, following], 0, len(kept) - 1)
    gaps = np.nan_to_num(np.abs(logged[kept[neighbours]] - logged[tested]))
    if gaps.min(axis=0).any():
        tell(f"{name} has test costs between its training costs. Each is drawn at the nearest.")
    nearest = gaps.argmin(axis=0).choose(neighbours)
    placed = np.full(len(kept), np.nan)
    for i in np.argsort(-gaps.min(axis=0), kind="stable"):  # Of several for one record, the closest comes last.
        placed[nearest[i]] = tests[i]
    return placed
