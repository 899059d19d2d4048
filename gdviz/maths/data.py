"""The points that a model is fitted to."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array, freeze_fields, require
from gdviz.base.images import is_image
from gdviz.maths.dates import TimeScale

_FLAGS = ("false", "true")
_MOST_KEPT_ROWS = 5000
_MOST_KEPT_VALUES = 400_000


@dataclass(frozen=True, eq=False)
class Data:
    """Points in their own units. With `classes`, y holds positions in that tuple."""

    x: Array
    y: Array
    x_names: tuple[str, ...]
    y_name: str
    test_x: Array | None = None
    test_y: Array | None = None
    classes: tuple[str, ...] = ()
    time_scales: tuple[TimeScale, ...] = ()
    """How each x column that was given as dates became numbers."""
    sample_of: tuple[int, ...] = ()
    """Where only some of the rows are kept: how many each of `sets` had."""
    image: tuple[int, ...] = ()
    """Where the rows of x were given as images, the shape of one."""
    skipped: int = 0
    """How many of the training rows that were given are left out, for a value that is missing or not finite."""
    label_names: tuple[str, ...] = ()
    """Where y's numbers stand for words: the word for each of `label_values`."""

    def __post_init__(self) -> None:
        freeze_fields(self, x=float, y=float, test_x=float, test_y=float)
        require((self.test_x is None) == (self.test_y is None), "Test data needs both x and y.")
        dated = {scale.column for scale in self.time_scales}
        require(dated <= set(range(self.features)), "The dates are not among the x columns.")
        kept = [len(y) for _, y in self.sets()]
        is_sample = len(self.sample_of) == len(kept) and np.less_equal(kept, self.sample_of).all()
        require(is_sample or not self.sample_of, "A sample must be some of the rows.")
        is_whole_image = is_image(self.image) and math.prod(self.image) == self.features
        require(is_whole_image or not self.image, "An image must have a pixel for each x column.")
        for x, y in self.sets():
            require(y.ndim == 1 and len(y) > 0, "The data has no complete rows.")
            require(
                x.shape == (len(y), len(self.x_names)) and x.size, "x needs a row for each y, and the same columns."
            )
            require(np.isfinite(x).all() and np.isfinite(y).all(), "The data must be finite.")
            require(max(np.abs(x).max(), np.abs(y).max()) < 1e75, "The data has values past 1e75. Rescale it.")
            require(not self.classes or np.isin(y, range(len(self.classes))).all(), "y holds an unknown class.")
        require(not self.label_names or len(self.label_names) == len(self.label_values()), "Each label needs a name.")

    @property
    def features(self) -> int:
        return len(self.x_names)

    @property
    def training_rows(self) -> int:
        """How many rows training had, whether or not all are kept."""
        return self.sample_of[0] if self.sample_of else len(self.y)

    def time_scale(self, column: int) -> TimeScale | None:
        return next((scale for scale in self.time_scales if scale.column == column), None)

    def sets(self) -> list[tuple[Array, Array]]:
        """Return the training set, then the test set if there is one."""
        if self.test_x is None or self.test_y is None:
            return [(self.x, self.y)]
        return [(self.x, self.y), (self.test_x, self.test_y)]

    def same_points(self, other: "Data") -> bool:
        return self is other or (
            self.x.shape == other.x.shape
            and self.time_scales == other.time_scales
            and np.allclose(self.x, other.x, rtol=1e-6, atol=0)
            and np.allclose(self.y, other.y, rtol=1e-6, atol=0)
        )

    def label_values(self) -> Array:
        """Return the distinct values of y, in the training and the test set together."""
        return np.unique(np.concatenate([y for _, y in self.sets()]))

    @cached_property
    def has_two_labels(self) -> bool:
        return len(self.label_values()) == 2

    @cached_property
    def is_yes_or_no(self) -> bool:
        """True if y is just 0 and 1, -1 and 1, or False and True."""
        if self.classes:
            return tuple(sorted(name.lower() for name in self.classes)) == _FLAGS
        return self.label_values().tolist() in ([0, 1], [-1, 1])

    def sample(self, count: int) -> "Data":
        """Return at most this many training points, and always the same ones."""
        if len(self.y) <= count:
            return self
        rows = np.random.default_rng(0).choice(len(self.y), count, replace=False)
        return replace(self, x=self.x[rows], y=self.y[rows], test_x=None, test_y=None, sample_of=(), label_names=())

    def thinned(self) -> "Data":
        """Return only the `rows_to_keep` of each set, and a record of how many there were."""
        counts = tuple(len(y) for _, y in self.sets())
        rows = [rows_to_keep(y, self.features) for _, y in self.sets()]
        if tuple(map(len, rows)) == counts:
            return self
        (x, y), *test = ((x[own], y[own]) for (x, y), own in zip(self.sets(), rows, strict=True))
        test_x, test_y = test[0] if test else (None, None)
        return replace(self, x=x, y=y, test_x=test_x, test_y=test_y, sample_of=self.sample_of or counts)

    def with_columns(self, columns: list[int]) -> "Data":
        """Return the same points, with only these columns of x."""
        return replace(
            self,
            x=self.x[:, columns],
            image=(),
            x_names=tuple(self.x_names[column] for column in columns),
            test_x=None if self.test_x is None else self.test_x[:, columns],
            time_scales=tuple(
                replace(scale, column=columns.index(scale.column))
                for scale in self.time_scales
                if scale.column in columns
            ),
        )

    def renumbered(self, new: Array) -> "Data":
        """Return the same points, with each class at its place in `new`."""
        test_y = None if self.test_y is None else new[self.test_y.astype(int)]
        classes = tuple(self.classes[old] for old in new.argsort())
        return replace(self, y=new[self.y.astype(int)], test_y=test_y, classes=classes)

    def as_classes(self, most: int = limits.CLASSES) -> "Data":
        """Read numeric y, such as 0/1 or -1/1, as class labels."""
        if self.classes:
            return self
        values = self.label_values()
        require(
            len(values) <= most,
            f"{self.y_name!r} has {len(values)} different values, too many for class labels. Choose another y.",
        )
        numbers = tuple(str(int(value)) if value.is_integer() else f"{value:g}" for value in values)
        return replace(
            self,
            y=np.searchsorted(values, self.y),
            test_y=None if self.test_y is None else np.searchsorted(values, self.test_y),
            classes=self.label_names or numbers,
            label_names=(),
        )

    def labels(self) -> Array:
        """Return the classes as y had them: as numbers, as False and True, or as text."""
        if self.is_yes_or_no:
            return np.array([name.lower() == "true" for name in self.classes])
        for kind in (int, float):
            with suppress(ValueError):
                return np.array([kind(name) for name in self.classes])
        return np.array(self.classes)

    def as_numbers(self) -> "Data":
        """Read the classes False and True as 0 and 1. Any other y stays as it is."""
        if not (self.classes and self.is_yes_or_no):
            return self
        true = [name.lower() for name in self.classes].index("true")
        return replace(self, y=self.y == true, test_y=None if self.test_y is None else self.test_y == true, classes=())

    def with_words(self, words: Mapping[str, str]) -> "Data":
        """Return the same points, with a word for each label. A y of numbers stays one, for a model that fits them."""
        names = tuple(words.get(name, name) for name in self.as_classes(limits.SCORED_CLASSES).classes)
        return replace(self, classes=names) if self.classes else replace(self, label_names=names)


def rows_to_keep(y: Array, features: int) -> Array:
    """Return the rows that stand for a set which is too large to keep: always the same ones, in their own order."""
    most = max(1, min(_MOST_KEPT_ROWS, _MOST_KEPT_VALUES // features))
    rows = np.random.default_rng(0).choice(len(y), min(len(y), most), replace=False)
    labels, firsts = np.unique(y, return_index=True)
    # Without a rare class, the sample would not suit the model's outputs.
    return np.union1d(rows, firsts[~np.isin(labels, y[rows]) & (len(labels) <= limits.CLASSES)])
