"""Seeded property-based tests of runs."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from test_runfile import assert_identical

import gdviz

ANY = st.floats() | st.floats(-10, 10) | st.sampled_from([0.0, 1.0, 1e30, 1e308, -1e308, 5e-324])
MODEST = st.floats(-1e6, 1e6) | st.integers(0, 1).map(float)


@st.composite
def histories(draw):
    count, features = draw(st.integers(1, 9)), draw(st.integers(1, 3))
    size = draw(st.sampled_from([features + 1, features + 1, 1, 2]))
    params = {f"p{index}": draw(arrays(float, count, elements=ANY)) for index in range(size)}
    options = {
        "steps": np.cumsum(draw(arrays(int, count, elements=st.integers(1, 10**6)))),
        "name": draw(st.text(max_size=8)),
    }
    if draw(st.integers(0, 3)):
        rows = draw(st.integers(1, 5))
        options["data"] = (
            draw(arrays(float, (rows, features), elements=MODEST)),
            draw(arrays(float, rows, elements=MODEST)),
        )
    if "data" in options and size == features + 1 and draw(st.integers(0, 3)):
        options["loss"] = draw(st.sampled_from(["squared", "squared", "absolute", "huber:2", "logistic"]))
    else:
        options |= {
            "cost": draw(arrays(float, count, elements=ANY)),
            "test_cost": draw(st.none() | arrays(float, count, elements=ANY)),
        }
    return {"params": params} | options


@settings(max_examples=100)
@given(histories(), st.sampled_from([None, None, "surface", "slice", "weights", "update"]), st.booleans())
def test_any_run_renders_or_raises_a_gdviz_error(history, panels, extras):
    try:
        options = dict.fromkeys(["residuals", "trail", "gradient", "velocity", "field"], extras)
        scene = gdviz.animate(
            gdviz.from_history(**history), panels=panels, size=(320, 180), duration=1, fps=4, **options
        )
    except gdviz.GdvizError:
        return
    assert [frame.shape for frame in scene.frames()] == [(180, 320, 3)] * 4
    assert scene.description


@settings(max_examples=60)
@given(histories())
def test_save_then_load_is_exact(tmp_path_factory, history):
    try:
        run = gdviz.from_history(**history)
    except gdviz.GdvizError:
        return
    assert_identical(run, gdviz.load(run.save(tmp_path_factory.mktemp("runs") / "run.npz")))
