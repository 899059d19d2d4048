"""Comparing runs exactly."""

import dataclasses
from collections.abc import Mapping

import numpy as np


def assert_identical(first, second):
    if dataclasses.is_dataclass(first):
        for field in dataclasses.fields(first):
            assert_identical(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, np.ndarray):
        assert (first.dtype, first.shape, first.tobytes()) == (second.dtype, second.shape, second.tobytes())
    elif isinstance(first, Mapping):
        assert_identical(tuple(first.items()), tuple(second.items()))
    elif isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_identical(*pair)
    else:
        assert first == second
