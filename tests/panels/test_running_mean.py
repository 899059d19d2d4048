"""A long noisy cost curve is drawn faint, under a running mean that says what it is."""

import math
from fractions import Fraction

import numpy as np
import pytest
from looking import Picture
from pptx import Presentation

import gdviz
from gdviz.drawing.track import Track

SHORT = {"duration": 1, "fps": 8, "panels": "cost"}


def noisy(count, floor=0.3, seed=0):
    trend = floor + 2 * np.exp(-8 * np.arange(count) / count)
    return trend * np.random.default_rng(seed).lognormal(0, 0.3, count)


def lines(picture, *, faint, which=0):
    tracks = [line for line in picture.ax("cost", which).lines if isinstance(line, Track)]
    return [line.get_xydata() for line in tracks if (line.get_alpha() is not None) == faint]


def assert_is_running_mean(line, steps, costs, window):
    """Each is over the last `window` values, or the last tenth of those so far if that is fewer."""
    assert len(line) > 200
    for step, drawn in line[:: len(line) // 100]:
        last = int(np.searchsorted(steps, step))
        count = min(window, 1 + last // 10)
        assert steps[last] == step
        assert drawn == pytest.approx(math.fsum(costs[last + 1 - count : last + 1]) / count, rel=1e-9, abs=0)


@pytest.mark.parametrize(("count", "window"), [(500, 10), (5000, 100), (500_000, 10_000)])
def test_the_mean_is_of_what_came_before_and_the_numbers_are_the_recorded_ones(count, window):
    costs, steps = noisy(count), 10 * np.arange(count)
    picture = Picture(gdviz.from_history(cost=costs, steps=steps), **SHORT)
    assert f"as recorded | running mean of up to {window:,} values" in picture.text
    assert not picture.text_faults()
    (mean,), (recorded,) = lines(picture, faint=False), lines(picture, faint=True)
    assert_is_running_mean(mean, steps, costs, window)
    assert mean[[0, -1], 0].tolist() == [0, steps[-1]]
    assert np.array_equal(recorded[:, 1], costs[(recorded[:, 0] // 10).astype(int)])
    assert {costs.min(), costs.max()} <= set(recorded[:, 1])
    if count == 500:
        assert set(recorded[:, 1]) == set(costs)

    middle = count // 3
    picture.step(steps[middle])
    assert picture.number("cost") == pytest.approx(costs[middle], rel=1e-3)
    assert picture.marked("cost", "o").tolist() == [[steps[middle], costs[middle]]]
    assert max(line[:, 0].max() for line in picture.tracks("cost")) == steps[middle]


def test_small_costs_are_not_lost_after_large_ones():
    costs = np.geomspace(1e6, 1e-18, 3000) * np.random.default_rng(0).lognormal(0, 2, 3000)
    (mean,) = lines(Picture(gdviz.from_history(cost=costs), **SHORT), faint=False)
    assert mean[-1, 1] == pytest.approx(float(sum(map(Fraction, costs[-60:])) / 60), rel=1e-9, abs=0)


def test_the_mean_keeps_up_with_a_steep_first_fall():
    trend = 0.05 + 50 / (1 + np.arange(20_000))
    costs = trend * np.random.default_rng(0).uniform(0.7, 1.3, len(trend))
    (mean,) = lines(Picture(gdviz.from_history(cost=costs), **SHORT), faint=False)
    assert mean[:, 1] == pytest.approx(trend[mean[:, 0].astype(int)], rel=0.35)


def test_a_blow_up_is_not_averaged_and_does_not_show_early():
    costs = noisy(4000)
    costs[3000:] = [*10.0 ** np.arange(3, 303), *[np.nan] * 700]
    picture = Picture(gdviz.from_history(cost=costs), **SHORT)
    (mean,) = lines(picture, faint=False)
    before, after = mean[mean[:, 0] < 3000], mean[mean[:, 0] >= 3001]
    assert_is_running_mean(before, np.arange(4000), costs, 60)
    assert len(after) > 3
    assert np.array_equal(after[:, 1], costs[after[:, 0].astype(int)])


def test_in_a_race_and_beside_a_test_curve_each_curve_is_judged_for_itself():
    steps, smooth, tests = np.arange(2000), np.geomspace(2, 1, 2000), np.full(2000, np.nan)
    tests[::4] = noisy(500, floor=0.6, seed=1)
    runs = [gdviz.from_history(cost=noisy(2000), test_cost=tests, name="a"), gdviz.from_history(cost=smooth, name="b")]
    picture = Picture(runs, **SHORT)
    training, test, other = lines(picture, faint=False)
    assert len(lines(picture, faint=True)) == 2
    assert_is_running_mean(training, steps, noisy(2000), 40)
    assert_is_running_mean(test, steps[::4], tests[::4], 10)
    assert np.array_equal(other[:, 1], smooth[other[:, 0].astype(int)])
    assert picture.text.count("running mean") == 1


@pytest.mark.parametrize(
    "costs",
    [
        np.geomspace(5, 1, 5000),
        noisy(150),
        (1.5 + (-1) ** np.arange(200)) * np.geomspace(5, 1, 200),
        1.1 + np.cos(np.arange(1000) / 5),
        np.linspace(5, 1, 5000) + np.random.default_rng(0).normal(0, 0.004, 5000),
    ],
    ids=["smooth", "short", "zigzag", "slow waves", "noise too small to see"],
)
def test_a_curve_that_can_be_followed_stays_as_it_is(costs):
    picture = Picture(gdviz.from_history(cost=costs), **SHORT)
    (line,) = picture.tracks("cost")
    assert np.array_equal(line[:, 1], costs[line[:, 0].astype(int)])
    assert "mean" not in picture.text


def test_the_key_goes_when_a_zoom_shows_single_steps():
    beats = [gdviz.Beat("All of it", to="end"), gdviz.Beat("Closer", zoom=gdviz.Cost(xlim=(100, 140)))]
    picture = Picture(gdviz.from_history(cost=noisy(2000)), panels="cost", beats=beats, fps=4)
    assert "running mean" not in picture.text
    assert not lines(picture, faint=True)
    assert "running mean" in picture.frame(2).text


def test_a_real_fall_in_the_first_steps_of_a_noisy_run_gets_its_log_axis():
    costs = noisy(20_000) * np.append([300, 60, 10], np.ones(19_997))
    assert "step, log scale" in Picture(gdviz.from_history(cost=costs), **SHORT).text


@pytest.mark.parametrize("seed", range(5))
def test_one_lucky_batch_does_not_pass_for_a_sudden_fall(seed):
    picture = Picture(gdviz.from_history(cost=noisy(50_000, seed=seed)), duration=4, fps=10, panels="cost")
    assert "step, log scale" not in picture.text
    clocks = np.unique([position.clock for position in picture.timeline.positions])
    assert np.mean(clocks > 47_500) < 0.2


def test_without_a_legend_the_axis_names_the_mean():
    run = gdviz.from_history(cost=noisy(2000))
    picture = Picture(run, hide="legend", **SHORT)
    assert "cost, with running mean" in picture.text
    assert not picture.text_faults()
    assert "with running mean" not in Picture(run, **SHORT).text
    assert "mean" not in Picture(gdviz.from_history(cost=noisy(150)), hide="legend", **SHORT).text


def test_alt_text_names_the_mean_wherever_it_is_drawn(tmp_path):
    run, phrase = gdviz.from_history(cost=noisy(2000)), "under a running mean of up to 40 values."
    assert phrase in gdviz.animate(run).description
    assert "mean" not in gdviz.animate(gdviz.from_history(cost=noisy(150))).description
    beats = [gdviz.Beat("All of it", to="end"), gdviz.Beat("Closer", zoom=gdviz.Cost(xlim=(100, 140)))]
    deck = Presentation(gdviz.animate(run, beats=beats, fps=2, size=(320, 180)).save(tmp_path / "beats.pptx"))
    whole, close = (" ".join(slide.element.xpath(".//@descr")) for slide in deck.slides)
    assert phrase in whole
    assert "cost" in close
    assert "mean" not in close
