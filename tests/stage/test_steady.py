"""Numbers that change keep their digits."""

import re

import numpy as np
import pytest
from looking import NUMBER, Picture, as_number

import gdviz
from gdviz.stage.steady import SteadyFormat, to_significant


@pytest.mark.parametrize("size", [1e-9, 3e-4, 0.2, 9.9996, 45, 9999.7, 445_282, 8e11])
def test_a_steady_format_is_true_and_has_one_number_of_digits(size):
    values = size * np.linspace(0.02, 1, 200)
    form = SteadyFormat.of(values)
    texts = [form.size(value) for value in values]
    assert len({sum(map(str.isdigit, text.partition("e")[0])) for text in texts}) == 1
    read = [float(text.replace(",", "").replace("−", "-")) for text in texts]
    assert read == pytest.approx(values, abs=size * 6e-4)


def test_a_cost_keeps_its_significant_digits():
    values = [445282.4, 9999.96, 30.2, 0.038484, 7.6e-11, -1.5]
    assert [to_significant(value, 4) for value in values] == [
        "445,282",
        "10,000",
        "30.20",
        "0.03848",
        "7.60e−11",
        "−1.500",
    ]


@pytest.mark.parametrize("slope", [-2.5e-9, 3e-5, 4e11])
def test_the_equation_gives_a_tiny_or_huge_weight_with_its_power_of_ten(slope):
    x = np.arange(5.0)
    run = gdviz.from_history({"W": slope * np.array([0.5, 1]), "b": [0, 0]}, data=(x, slope * x), loss="squared")
    shown = re.search(rf"y = ({NUMBER}) x", Picture(run, panels="fit", duration=1, fps=2).text)[1]
    assert as_number(shown) == pytest.approx(slope, rel=1e-3, abs=0)


def test_the_rounding_error_of_a_weight_that_starts_at_zero_is_written_as_zero():
    form = SteadyFormat.of(np.array([-1.4e-20, *np.linspace(3e-5, -7e-5, 30)]))
    assert (form.size(-1.4e-20), form.is_negative(-1.4e-20)) == ("0", False)
