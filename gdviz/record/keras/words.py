"""Labels that the recorder has as words, and `fit` as numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.base.arguments import Pair
from gdviz.base.arrays import Array, require, to_array
from gdviz.record.arguments import KerasOptions
from gdviz.record.keras.fit_call import FitCall
from gdviz.record.probing.scoring import whole_numbers
from gdviz.run.run import Run

_NOT_IN_STEP = (
    "Where y is words, model.fit must get the same rows as arrays, in the same order, with one number for each word. "
    "Otherwise give KerasRecorder those numbers."
)


def with_words_numbered(given: Pair, options: KerasOptions, fit: FitCall) -> tuple[Pair, KerasOptions, dict[str, str]]:
    """Return x and y, and the options, with `fit`'s target in each word's place. Also return each number's word."""
    words = to_array(given[1]).ravel()
    if not _are_words(words):
        return given, options, {}
    require(fit.y is not None, _NOT_IN_STEP)
    words, targets = words.astype(str), to_array(fit.y)
    if isinstance(held := fit.validation_data, tuple | list) and len(targets) + len(held[1]) == len(words):
        # A validation split takes the last rows, which may be the only ones of their class.
        targets = np.concatenate([targets, to_array(held[1])])
    numbers = whole_numbers(targets)
    require(numbers is not None and len(numbers) <= len(words), _NOT_IN_STEP)
    assert numbers is not None
    known, firsts, places = np.unique(words[: len(numbers)], return_index=True, return_inverse=True)
    require(np.array_equal(numbers[firsts][places], numbers) and len(set(numbers[firsts])) == len(known), _NOT_IN_STEP)

    def numbered(x: Any, y: Any) -> Pair:
        own = to_array(y).ravel().astype(str)
        require(np.isin(own, known).all(), _NOT_IN_STEP)
        return x, targets[firsts][known.searchsorted(own)]

    if isinstance(test := options["test"], tuple | list) and len(test) == 2 and _are_words(to_array(test[1])):
        options = options | {"test": numbered(*test)}
    return numbered(*given), options, dict(zip(map(str, numbers[firsts]), known.tolist(), strict=True))


def _are_words(y: Array) -> bool:
    return bool(y.size) and isinstance(y.flat[0], str) and not all(map(str.isdecimal, np.unique(y.astype(str))))


def with_words(run: Run, words: dict[str, str]) -> Run:
    """Return the run with each class's word in the place of its number."""
    if not words:
        return run
    scores = run.scores and replace(run.scores, classes=tuple(words.get(name, name) for name in run.scores.classes))
    return replace(run, data=run.data and run.data.with_words(words), scores=scores)
