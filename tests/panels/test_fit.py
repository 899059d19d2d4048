"""The values that the fit panel draws in each of its forms, against plain NumPy."""

import re

import numpy as np
import pytest
from looking import Picture
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from plotted import finite, projection
from reference import descend, line_run, noisy_line
from worked_fits import UNEVEN, X, Y, standardized_descent

import gdviz
from gdviz import Fit

AREA = UNEVEN[:, 0]
IS_HIGH = Y + 2 * np.sin(np.arange(60)) > 8
WIDE = np.column_stack([UNEVEN, np.cos(np.arange(60)) * 7 - 20])
RED, BLUE = "#ff0000", "#0000ff"


def trained(x, y, start, *, logistic=False, **options):
    """Return a run of four steps on standardized x, and its weights and b at each step in the data's units."""
    model = "logistic" if logistic else "linear"
    run = gdviz.fit(x, y, model=model, scale="standard", init=start, lr=0.2, epochs=4, **options)
    return run, standardized_descent(x, y, np.array(start), 0.2, 4, logistic=logistic)[0]


def sums(x, theta):
    return np.reshape(x, (len(x), -1)) @ theta[:-1] + theta[-1]


def model_line(picture, color=RED):
    lines = [line for line in picture.ax("fit").lines if line.get_color() == color and line.get_alpha() is None]
    return next(line for line in lines if line.get_marker() == "None").get_xydata()


def collection(picture, kind):
    (found,) = (each for each in picture.ax("fit").collections if isinstance(each, kind))
    return found


def printed_coefficients(picture):
    equation = re.search(r"\| y = ([^|]*)", picture.text)[1]
    return [float(number.replace(" ", "")) for number in re.findall(r"(?:- ?)?[0-9][0-9.]*", equation)]


def test_a_line_on_scaled_x_is_drawn_and_written_in_the_datas_units():
    test = AREA[:7] + 5, Y[:7] - 1
    run, thetas = trained(AREA, Y, (-0.02, 12), test=test)
    picture = Picture(run, panels="fit", colors=RED)
    assert picture.marked("fit", "o") == pytest.approx(np.column_stack([AREA, Y]))
    assert picture.marked("fit", "D") == pytest.approx(np.column_stack(test))
    for step in (0, 2, 4):
        x, y = model_line(picture.step(step)).T
        assert x.min() < AREA.min() < AREA.max() < x.max()
        assert y == pytest.approx(sums(x, thetas[step]))
        assert printed_coefficients(picture) == pytest.approx(thetas[step], rel=0.005)


def test_a_loop_that_scaled_both_x_and_y_is_drawn_in_the_datas_units():
    W, b, cost = descend((AREA - 300) / 50, (Y - 8) / 4, steps=5)
    run = gdviz.from_history({"W": W, "b": b}, cost, data=(AREA, Y), scale=((300, 50), (8, 4)))
    x, y = model_line(Picture(run, panels="fit", colors=RED).step(3)).T
    assert y == pytest.approx(8 + 4 * (W[3] * (x - 300) / 50 + b[3]))


def test_each_run_of_a_race_has_its_own_line():
    picture = Picture([line_run(rate=0.01), line_run(rate=0.1)], panels="fit", colors=[RED, BLUE]).step(7)
    for rate, color in ((0.01, RED), (0.1, BLUE)):
        W, b, _ = descend(*noisy_line(), rate=rate)
        x, y = model_line(picture, color).T
        assert y == pytest.approx(W[7] * x + b[7])


def test_a_polynomial_ends_on_the_least_squares_curve():
    x, y = AREA, Y + ((AREA - 330) / 30) ** 2
    picture = Picture(gdviz.fit(x, y, degree=2, lr=0.3, epochs=1500), panels="fit", colors=RED)
    along, heights = model_line(picture).T
    assert len(along) > 100
    assert heights == pytest.approx(np.polyval(np.polyfit(x, y, 2), along), abs=1e-3)
    assert printed_coefficients(picture) == pytest.approx(np.polyfit(x, y, 2), rel=0.005)


def test_residuals_reach_from_each_point_to_the_line_and_their_squares_are_square():
    run, thetas = trained(AREA, Y, (-0.02, 12))
    picture = Picture(run, panels=[Fit(residuals="squares")]).step(1)
    (bars,) = (line.get_xydata().reshape(-1, 3, 2) for line in picture.ax("fit").lines if line.get_alpha())
    assert bars[:, 0] == pytest.approx(np.column_stack([AREA, Y]))
    assert bars[:, 1] == pytest.approx(np.column_stack([AREA, sums(AREA, thetas[1])]))
    squares = np.array([path.vertices[:4] for path in collection(picture, PolyCollection).get_paths()])
    assert squares[:, [0, 3]] == pytest.approx(bars[:, :2])
    widths, heights = np.ptp(picture.ax("fit").transData.transform(squares.reshape(-1, 2)).reshape(-1, 4, 2), axis=1).T
    assert widths == pytest.approx(heights)


@pytest.mark.parametrize("size", [(640, 360), (300, 900)])
@pytest.mark.parametrize("start", [(-1, 9), (6, -2)])
def test_the_squares_are_whole_in_every_frame(start, size):
    run = gdviz.fit(*noisy_line(), init=start, lr=0.1, epochs=5)
    picture = Picture(run, panels=[Fit(residuals="squares")], size=size, fps=3)
    low, high = picture.window("fit")
    for frame in range(len(picture.timeline.positions)):
        corners = np.vstack([path.vertices for path in collection(picture.frame(frame), PolyCollection).get_paths()])
        assert ((low < corners) & (corners < high)).all()


def test_the_squares_of_a_far_start_do_not_flatten_the_data():
    x, y = noisy_line()
    picture = Picture(gdviz.fit(x, y, init=(0, 5000), lr=0.1, epochs=80), panels=[Fit(residuals="squares")])
    assert np.ptp(picture.window("fit")[:, 1]) < 15 * np.ptp(y)


def test_the_trail_holds_the_lines_of_earlier_steps_only():
    W, b, _ = descend(*noisy_line())
    picture = Picture(line_run(), panels=[Fit(trail=10)]).step(25)
    lines = [np.polyfit(*segment.T, 1) for segment in collection(picture, LineCollection).get_segments()]
    assert np.array(lines) == pytest.approx(np.column_stack([W, b])[[0, 10, 20]])


def test_the_rings_are_on_the_batch_of_the_next_update():
    run = gdviz.fit(AREA, Y, batch_size=8, shuffle=False, epochs=1)
    picture = Picture(run, panels="fit")
    (rings,) = (line for line in picture.ax("fit").lines if line.get_fillstyle() == "none")
    for step, rows in ((2, slice(16, 24)), (7, slice(56, 60))):
        picture.step(step)
        assert rings.get_xydata() == pytest.approx(np.column_stack([AREA, Y])[rows])


def test_dates_are_placed_ticked_and_fitted_in_days_since_the_named_date():
    days, first = np.arange(60) * 11, np.datetime64("2020-01-01")
    run = gdviz.fit(first + days, Y, scale="standard", init=(0.01, 2), lr=0.2, epochs=4)
    thetas = standardized_descent(days, Y, np.array([0.01, 2]), 0.2, 4)[0]
    picture = Picture(run, panels="fit", colors=RED).step(2)
    assert "x: days since 1 Jan 2020" in picture.text
    assert picture.marked("fit", "o") == pytest.approx(np.column_stack([days, Y]))
    x, y = model_line(picture).T
    assert y == pytest.approx(sums(x, thetas[2]))
    (new_year,) = (text for ax in picture.figure.axes for text in ax.texts if text.get_text() == "2021")
    middle = new_year.get_window_extent().corners().mean(axis=0)
    assert picture.ax("fit").transData.inverted().transform(middle)[0] == pytest.approx(366, abs=2)


def test_classes_over_one_feature_lie_under_the_curve_of_the_second_classs_probability():
    run, thetas = trained(AREA, IS_HIGH, (0.03, -9), logistic=True)
    picture = Picture(run, panels="fit", colors=RED).step(3)
    x, y = model_line(picture).T
    assert y == pytest.approx(1 / (1 + np.exp(-sums(x, thetas[3]))))
    for marker, label in (("o", 0), ("^", 1)):
        assert picture.marked("fit", marker) == pytest.approx(np.column_stack([AREA, IS_HIGH])[label == IS_HIGH])


def test_a_plane_its_points_and_their_stems_read_true_on_the_three_axes():
    run, thetas = trained(UNEVEN, Y, (0.05, 10, -29))
    picture = Picture(run, panels="fit").step(4)
    project, ax = projection(picture, "fit"), picture.ax("fit")
    points, feet = (project(np.column_stack([UNEVEN, heights])) for heights in (Y, sums(UNEVEN, thetas[4])))
    (dots,) = (line.get_xydata() for line in ax.lines if line.get_marker() == "o" and line not in picture.moving("fit"))
    assert dots[dots[:, 0].argsort()] == pytest.approx(points[points[:, 0].argsort()])
    stems = np.vstack([line.get_xydata() for line in ax.lines if line.get_linewidth() == 1.2]).reshape(-1, 3, 2)
    assert stems[stems[:, 0, 0].argsort(), :2] == pytest.approx(np.stack([points, feet], 1)[points[:, 0].argsort()])
    assert ax.patches[-1].get_path().contains_points(feet).all()
    assert printed_coefficients(picture) == pytest.approx(thetas[4], rel=0.005)


def test_only_points_above_the_plane_are_drawn_over_it():
    picture = Picture(gdviz.fit(UNEVEN[:41], Y[:41]), panels="fit")
    design = np.column_stack([X, np.ones(60)])[:41]
    gaps = Y[:41] - design @ np.linalg.lstsq(design, Y[:41])[0]
    (above,) = (line for line in picture.ax("fit").lines if line.get_label() == "above")
    assert len(above.get_xydata()) == (gaps > 0).sum() != (gaps < 0).sum()
    assert above.get_zorder() > max(patch.get_zorder() for patch in picture.ax("fit").patches)


def test_the_boundary_is_at_even_odds_and_the_shades_change_where_their_key_says():
    test = UNEVEN[:9] + np.array([3, 0.01]), IS_HIGH[:9]
    run, thetas = trained(UNEVEN, IS_HIGH, (0.05, 10, -37), logistic=True, test=test)
    picture = Picture(run, panels="fit", colors=RED).step(2)
    boundary = finite(model_line(picture))
    assert len(boundary) > 20
    assert sums(boundary, thetas[2]) == pytest.approx(0, abs=1e-6)
    for marker, label in (("o", 0), ("^", 1)):
        expected = np.vstack([x[y == label] for x, y in ((UNEVEN, IS_HIGH), test)])
        assert picture.marked("fit", marker) == pytest.approx(expected)
    assert "shades: 50%, 65%, 80%, 95% sure" in picture.text
    bands = collection(picture, PathCollection).get_paths()
    for sign, own in ((-1, bands[:4]), (1, bands[4:])):
        least_sure = [1 / (1 + np.exp(-(sign * sums(band.vertices, thetas[2])).min())) for band in own]
        assert least_sure == pytest.approx([0.5, 0.65, 0.8, 0.95], abs=1e-3)


def test_three_classes_meet_where_the_two_likeliest_tie():
    run = gdviz.fit(X, np.digitize(Y, [6, 9]), model="softmax", scale="none", lr=0.5, epochs=60)
    boundary = finite(model_line(Picture(run, panels="fit", colors=RED)))
    scores = np.sort(boundary @ run.params["W"][-1] + run.params["b"][-1], axis=1)
    assert len(boundary) > 50
    assert scores[:, 2] == pytest.approx(scores[:, 1], abs=0.05)


def test_a_sharp_boundary_is_no_staircase():
    run = gdviz.fit(X, X[:, 0] > 2 * X[:, 1], model="logistic", scale="none", init=(60, -130, 1), epochs=1)
    boundary = Picture(run, panels="fit").frame(0).moving("fit")[-1].get_xydata()
    assert np.nanmax(np.abs(boundary @ [60, -130] + 1)) < 0.01


def test_many_features_are_drawn_as_predicted_against_actual():
    run, thetas = trained(WIDE, Y, (0.01, 3, 0.1, -2))
    picture = Picture(run, panels="fit")
    for step in (0, 3):
        assert picture.step(step).marked("fit", "o") == pytest.approx(np.column_stack([Y, sums(WIDE, thetas[step])]))
    (diagonal,) = (line.get_xydata() for line in picture.ax("fit").lines if line.is_dashed())
    assert diagonal[:, 0] == pytest.approx(diagonal[:, 1])
    assert (picture.ax("fit").get_xlabel(), picture.ax("fit").get_ylabel()) == ("actual y", "predicted")


def test_in_a_sample_of_many_points_each_prediction_stays_with_its_own_row():
    x = np.random.default_rng(0).normal(size=(1200, 3))
    run = gdviz.fit(x, x @ [1, -2, 3], init=(2, -4, 6, 1), epochs=1)
    picture = Picture(run, panels="fit").step(0)
    actual, predicted = picture.marked("fit", "o").T
    assert f"{len(actual)} of 1,200 points" in picture.text
    assert predicted == pytest.approx(2 * actual + 1)


def test_on_the_sigmoid_each_point_stands_at_its_weighted_sum_and_its_true_class():
    run, thetas = trained(WIDE, IS_HIGH, (0.01, 3, 0.1, -7), logistic=True)
    picture = Picture(run, panels="fit", colors=RED).step(3)
    for marker, label in (("o", 0), ("^", 1)):
        expected = np.column_stack([sums(WIDE, thetas[3]), IS_HIGH])[label == IS_HIGH]
        assert picture.marked("fit", marker) == pytest.approx(expected)
    x, y = model_line(picture).T
    assert y == pytest.approx(1 / (1 + np.exp(-x)))


@pytest.mark.parametrize(("x", "sigmoid", "is_shown"), [(WIDE, None, True), (AREA, True, True), (AREA, None, False)])
def test_the_alt_text_tells_of_the_sigmoid_whoever_chose_it(x, sigmoid, is_shown):
    run = gdviz.fit(x, IS_HIGH, model="logistic", scale="standard", epochs=4)
    description = gdviz.animate(run, panels=[Fit(sigmoid=sigmoid)]).description
    assert ("each point's weighted sum beside the sigmoid" in description) == is_shown
    assert ("the model's fit to 60 points" in description) != is_shown
