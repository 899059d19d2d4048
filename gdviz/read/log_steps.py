"""A strictly increasing count for a log's records, whose own numbers may repeat or start again."""

import numpy as np

from gdviz.errors import GdvizError
from gdviz.messages import tell, warn


def choose_counter(counters: dict[str, list[str]]) -> str | None:
    """The coarsest counter that tells the records apart, or else the coarsest of all."""
    counts = {unit: [text for text in texts if text] for unit, texts in counters.items()}
    most = max(map(len, counts.values()), default=0)
    usable = [unit for unit, texts in counts.items() if texts and 2 * len(texts) >= most]
    distinct = (unit for unit in usable if len(set(counts[unit])) == len(counts[unit]))
    return next(distinct, usable[0] if usable else None)


def count_steps(logged: np.ndarray, values: list[np.ndarray], unit: str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The records to keep, and their steps."""
    wrong = ~((logged >= 0) & (logged < 2**53) & (logged == np.round(logged))).reshape(len(logged), -1).all(axis=1)
    if logged.ndim > 1 or wrong.any():
        example = logged[wrong.argmax()].ravel()[0] if logged.ndim > 1 else logged[wrong.argmax()]
        raise GdvizError(
            f"{name}: {example:g} is no {unit} number. Log whole counts, or name the columns with --columns."
        )
    steps = logged.astype(np.int64)
    repeated = np.diff(steps) == 0
    copied = repeated.copy()
    for series in values:
        flat = series.reshape(len(series), -1)
        copied &= ((flat[1:] == flat[:-1]) | (np.isnan(flat[1:]) & np.isnan(flat[:-1]))).all(axis=1)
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
