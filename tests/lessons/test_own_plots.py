"""The values that the lessons' own plots draw."""

import numpy as np
import pytest
from looking import Picture
from odd_tables import CLASSES
from scipy.special import expit
from told import Told

import gdviz


@pytest.mark.parametrize("step", [0, 40])
def test_each_point_lies_on_the_curve_of_its_loss(step):
    x, y = CLASSES["overlapping"]
    picture = Picture(gdviz.lesson("log-loss", data=(x, y))).step(step)
    (run,) = picture.scene.runs
    chances = expit(run.params["W"] @ x.T + run.params["b"][:, None])
    losses = -np.log(np.where(y, chances, 1 - chances))
    places = np.column_stack([chances[step], losses[step]])
    lines = picture.ax("losses").lines
    first_curve, first, second_curve, second, ring, mean = (line.get_xydata() for line in lines)
    assert first == pytest.approx(places[~y])
    assert second == pytest.approx(places[y])
    assert ring[0] == pytest.approx(places[losses[0].argmax()])
    assert mean[:, 1] == pytest.approx(run.cost[step])
    assert first_curve[:, 1] == pytest.approx(-np.log(1 - first_curve[:, 0]))
    assert second_curve[:, 1] == pytest.approx(-np.log(second_curve[:, 0]))


@pytest.mark.parametrize("rare", [0, 1])
def test_the_matrix_counts_the_points_on_each_side_of_the_threshold(rare):
    x = CLASSES["overlapping"][0]
    y = np.where(x[:, 0] + np.random.default_rng(0).normal(size=len(x)) > 1.2, rare, 1 - rare)
    picture = Picture(gdviz.lesson("threshold", data=(x, y)))
    places = set()
    for frames in picture.timeline.beats[2:]:
        picture.frame(frames[-1])
        *classes, line = (line.get_xdata() for line in picture.ax("probabilities").lines)
        counts = np.array([[np.sum(own <= line[0]), np.sum(own > line[0])] for own in classes])
        written = [int(text.get_text()) for text in picture.ax("confusion").texts]
        assert written == (counts if rare else counts[:, ::-1]).ravel().tolist()
        assert f"threshold {line[0]:.0%}" in picture.text
        places.add(line[0])
    assert len(places) == 3


def test_a_note_on_the_cost_keeps_clear_of_the_name_that_is_passing():
    picture = Picture(gdviz.lesson("overfitting", data=CLASSES["microchips"]))
    frames = (picture.frame(beat[-1]) for beat in picture.timeline.beats)
    assert next(frame for frame in frames if "stop here" in frame.text).text_faults() == []


@pytest.mark.parametrize("size", ["16:9", "9:16"])
def test_each_gradients_bar_is_as_long_as_its_share_and_has_its_number(size):
    """`caption_claims` checks the shares themselves."""
    told = Told("activations", size=size)
    picture, shares = Picture(told.scene), np.concatenate(list(told.request.panels[-1].rows.values()))
    picture.frame(picture.timeline.beats[5][-1])
    ax = picture.ax("gradients")
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(shares)
    assert [float(text.get_text().rstrip("%")) / 100 for text in ax.texts] == pytest.approx(shares, rel=0.03)
    assert picture.text_faults() == []
