"""Notation, mathematics in the teacher's text, the decimal mark, and what can be hidden or resized."""

import re
from dataclasses import replace

import numpy as np
import pytest
from looking import Picture
from PIL import Image
from pptx import Presentation
from reference import A_X, A_Y, descend, line_run, noisy_line

import gdviz
from gdviz.cli import main
from gdviz.lessons.course import LESSONS
from gdviz.run.parts import Predictions

X, Y = noisy_line()
RUN = line_run(A_X, A_Y, start=(2, 1), rate=0.01, steps=5, factor=4)
EVERY_PANEL = "fit,contour,surface,slice,cost,update"


@pytest.mark.parametrize(
    ("notation", "equation", "rule"),
    [
        ("wb", r"y = 2\.0+ x \+ 1\.0+", "W ← W - rate × ∂cost/∂W"),
        ("theta", r"h\(x\) = 1\.0+ \+ 2\.0+ x", "θ₁ ← θ₁ - α ∂J/∂θ₁"),
        ("beta", r"ŷ = 1\.0+ \+ 2\.0+ x", "β₀ ← β₀ - rate × ∂cost/∂β₀"),
        ("mc", r"y = 2\.0+ x \+ 1\.0+", "c ← c - rate × ∂cost/∂c"),
        ({"W": "a", "b": "$k$", "x": "t", "cost": "L", "rate": r"\eta"}, r"y = 2\.0+ t \+ 1\.0+", "k ← k - η ∂L/∂k"),
        (r"W=w_1,b=w_0,y=f(x,w),cost=E", r"f\(x,w\) = 1\.0+ \+ 2\.0+ x", "w₁ ← w₁ - rate × ∂E/∂w₁"),
    ],
)
def test_a_notation_reaches_every_panel_and_the_texts(notation, equation, rule):
    picture = Picture(RUN, panels=EVERY_PANEL, notation=notation, size=(1500, 1000)).step(0)
    assert re.search(equation, picture.text)
    assert rule in picture.text
    everything = f"{picture.text} {picture.scene.description} {picture.scene.notes}"
    assert bool(re.search(r"\b[Wb]\b", everything)) == (notation == "wb")
    assert everything.replace("\n", "").isprintable()


@pytest.mark.parametrize(("notation", "letter"), [("wb", "w"), ("theta", "θ"), ("beta", "β")])
def test_a_penalty_is_written_in_the_notation(notation, letter):
    run = gdviz.fit(X, Y, l1=0.2, l2=0.1, epochs=5)
    assert f"MSE + 0.2 Σ|{letter}| + 0.1 Σ{letter}²" in Picture(run, panels="cost", notation=notation).text


def test_symbols_follow_a_parameters_role_not_its_name():
    W, b, cost = descend(X, Y)
    run = gdviz.from_history({"first": b, "second": W}, cost, data=(X, Y))
    picture = Picture(run, panels="contour", notation="theta")
    assert [picture.number("θ₀"), picture.number("θ₁")] == pytest.approx([b[-1], W[-1]], abs=1e-3)
    assert Picture(run, panels="contour", notation={"second": r"\lambda"}).number("λ") == pytest.approx(W[-1], abs=1e-3)


def test_several_weights_are_numbered_and_a_polynomial_rises_from_its_intercept():
    run = gdviz.fit(X, Y, model="poly:2", scale="none", init=(3, 4, 2), lr=1e-4, epochs=5)
    assert re.search(r"h\(x\) = 2\.0+ \+ 3\.0+ x \+ 4\.0+ x²", Picture(run, notation="theta").step(0).text)
    assert re.search(r"y = 4\.0+ x² \+ 3\.0+ x \+ 2\.0+", Picture(run).step(0).text)
    picture = Picture(run, panels="cost", notation="theta").step(0)
    assert [picture.number(name) for name in ("θ₀", "θ₁", "θ₂")] == [2, 3, 4]


def test_a_preset_leaves_a_functions_variables_alone():
    picture = Picture(gdviz.descend("bowl"), notation="theta")
    assert (picture.ax("contour").get_xlabel(), picture.ax("contour").get_ylabel()) == ("x", "y")
    assert "J = " in picture.text


def test_a_renamed_parameter_reaches_the_update_panel_as_text():
    text = Picture(RUN, panels="update", labels={"W": r"勾配 $\x_{"}).text
    assert r"勾配 $\x_{ ← 勾配 $\x_{ - rate" in text


def test_adams_memory_gives_way_to_a_slope_called_m():
    text = Picture(gdviz.fit(X, Y, optimizer="adam", scale="none", epochs=9), panels="update", notation="mc").text
    assert "M ← 0.9 M + 0.1 g" in text
    assert "m ← m -" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in LESSONS if name not in ("network", "overfitting")])
def test_a_lesson_follows_the_notation_and_the_decimal_mark(name):
    scene = gdviz.lesson(name, notation="theta", decimal_mark=",")
    everything = " ".join([Picture(scene).text, scene.notes, scene.description])
    assert not re.findall(r"\b[Wb]\b|\d\.\d|[{}]", everything.replace("CC BY 4.0", "a licence"))


def test_the_decimal_mark_changes_our_numbers_and_not_the_users_text():
    W, b, cost = descend(X, Y * 300)
    run = gdviz.from_history({"W": W, "b": b}, cost, data=(X, Y * 300), x="PM2.5", y="1,000.5")
    text = Picture(run, decimal_mark=",", title="v1.2", panels=EVERY_PANEL, size=(1500, 1000)).text
    assert f"cost = {cost[-1]:,.0f}".replace(",", " ") in text
    assert re.findall(r"\S*\d\.\d\S*", text) == ["v1.2", "PM2.5", "1,000.5"]


def test_math_is_typeset_only_when_asked_and_never_in_a_header():
    W, b, cost = descend(X, Y)
    run = gdviz.from_history({"W": W, "b": b}, cost, data=(X, Y), x=r"$\alpha$")
    options = {
        "title": r"$\alpha^2$ for \$5",
        "captions": [(0, r"$\frac{a}{b}$")],
        "annotations": [("fit", (X[0], Y[0]), r"$y_1$")],
        "panels": [gdviz.Fit(title=r"$\beta$", ylabel=r"$\gamma$")],
    }
    typeset, literal = (Picture(run, math=switch, **options).text.split(" | ") for switch in (True, False))
    assert {"α² for $5", "a/b", "y₁", "β", "γ", r"$\alpha$"} <= set(typeset)
    assert {r"$\alpha^2$ for \$5", r"$\frac{a}{b}$", "$y_1$", r"$\beta$", r"$\gamma$"} <= set(literal)


def test_a_slide_gets_the_mathematics_in_plain_characters(tmp_path):
    gdviz.animate(RUN, title=r"$\theta_0$", math=True, size=(160, 90), duration=0.2).save(tmp_path / "a.pptx")
    assert Presentation(tmp_path / "a.pptx").slides[0].shapes.title.text == "θ₀"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"title": r"$\frac{1}$", "math": True}, r"Cannot typeset \$\\frac"),
        ({"title": r"$\nosuch$", "math": True}, "nosuch"),
        ({"captions": [(0, "It costs $5")], "math": True}, "not closed"),
        ({"panels": [gdviz.Cost(xlabel="$x^$")], "math": True}, "Cannot typeset"),
        ({"title": "$" + "{" * 240 + "}" * 240 + "$", "math": True}, "Cannot typeset"),
        ({"notation": "greek"}, "Choose from: wb, theta"),
        ({"notation": {"W": r"\thta"}}, "thta"),
        ({"notation": {"W": ""}}, "formula must have"),
        ({"notation": {"cots": "J"}}, "Did you mean cost"),
        ({"notation": ["theta"]}, "notation is one of"),
        ({"hide": ["title"]}, "Choose from: readout"),
        ({"hide": True}, "hide takes names"),
        ({"text_size": 18}, "factor from"),
        ({"line_width": "thick"}, "must be a number"),
        ({"decimal_mark": ";"}, "decimal mark"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_drawn(options, cause):
    with pytest.raises(gdviz.GdvizError, match=cause) as raised:
        gdviz.animate(RUN, **options)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("readout", "step 60"),
        ("equation", "y = "),
        ("legend", "test data"),
        ("settings", "rate 0.05"),
        ("minimum", "| minimum |"),
    ],
)
def test_hide_takes_out_its_part_and_no_other(part, words):
    run = line_run(test=noisy_line(8, seed=1))
    every = ["step 60", "y = ", "test data", "rate 0.05", "| minimum |"]
    text = Picture(run, hide=[part]).text
    assert [each for each in every if each not in text] == [words]


def test_hiding_the_legend_takes_a_races_names_too():
    race = [line_run(rate=rate) for rate in (0.01, 0.1)]
    assert "rate 0.01" in Picture(race).text
    assert "rate 0.01" not in Picture(race, hide="legend").text


def test_weights_stand_once_in_the_equation_or_else_in_the_readout():
    assert "W = " not in Picture(RUN).text
    assert "W = " in Picture(RUN, hide="equation").text
    assert "W = " in Picture(RUN, panels="contour").text
    assert "W′ = " in Picture(gdviz.fit(X, Y, scale="standard")).text


def test_line_width_and_text_size_are_factors():
    usual, changed = Picture(RUN), Picture(RUN, line_width=1.5, text_size=1.2)
    widths = [picture.moving("fit")[0].get_linewidth() for picture in (usual, changed)]
    points = [picture.ax("fit").lines[-2].get_markersize() for picture in (usual, changed)]
    sizes = [picture.ax("cost").xaxis.label.get_size() for picture in (usual, changed)]
    assert (widths[1] / widths[0], points[1] / points[0], sizes[1] / sizes[0]) == pytest.approx((1.5, 1, 1.2))


@pytest.mark.parametrize("panel", [gdviz.Fit, gdviz.Weights, gdviz.Contour, gdviz.Slice, gdviz.Cost])
def test_each_flat_panel_takes_a_title_axis_labels_and_limits(panel):
    picture = Picture(RUN, panels=[panel(title="Mine", xlabel="across", ylabel="up", xlim=(0.5, 2), ylim=(-1, 3))])
    ax = picture.ax(panel.name)
    assert "Mine" in picture.text
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xlim(), ax.get_ylim()) == ("across", "up", (0.5, 2), (-1, 3))
    assert picture.text_faults() == []


def test_the_command_line_has_them_all(tmp_path):
    RUN.save(tmp_path / "run.npz")
    options = "--size 9:16 --notation theta --hide grid,contour-labels --line-width 2 --text-size 1.1 --decimal-mark ,"
    titled = ["--math", "--title", "$x^2$", "--set", "fit.title=A = b, c", "--set", "cost.ylabel=$J$"]
    main(["render", str(tmp_path / "run.npz"), *options.split(), *titled, "-o", str(tmp_path / "a.png")])
    gdviz.animate(
        RUN,
        panels=[gdviz.Fit(title="A = b, c"), "contour", gdviz.Cost(ylabel="$J$")],
        size=(720, 1280),
        notation="theta",
        hide=["grid", "contour labels"],
        line_width=2,
        text_size=1.1,
        decimal_mark=",",
        math=True,
        title="$x^2$",
    ).save(tmp_path / "b.png")
    assert np.array_equal(Image.open(tmp_path / "a.png"), Image.open(tmp_path / "b.png"))


def test_a_sampled_cost_or_model_says_where_its_samples_end():
    run = gdviz.descend(lambda x, y: np.cosh(x) + y**2)
    low, high = run.surface.axes[0][[0, -1]]
    assert "sampled" not in Picture(run, panels=[gdviz.Slice(xlim=(-1, 1))]).text
    said = re.search(r"sampled only from (\S+) to (\S+)", Picture(run, panels=[gdviz.Slice(xlim=(-90, 1))]).text)
    assert [float(said[1]), float(said[2])] == pytest.approx([low, high], rel=0.01)
    stored = Predictions([0, 5], np.linspace(1, 4, 9)[:, None], np.zeros((2, 9, 1)))
    drawn = replace(RUN, model=None, loss=None, predictions=stored)
    assert "sampled only from 1 to 4" in Picture(drawn, panels=[gdviz.Fit(xlim=(0, 9))]).text


def test_a_teachers_own_colours_and_font():
    frame = next(
        gdviz.animate(
            line_run(), background="#102030", colors=["#00ff00"], font="dejavu serif", size=(640, 360)
        ).frames()
    )
    assert frame[0, 0].tolist() == [16, 32, 48]
    assert (frame == [0, 255, 0]).all(axis=2).sum() > 100
    assert frame.min(axis=2).max() > 200, "the text must turn light on a dark background"
