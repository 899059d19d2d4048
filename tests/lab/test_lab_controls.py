"""Every control of the interactive page, by mouse, finger and keyboard, in Chromium and in Firefox."""

import base64
import io
import re
import subprocess
import time

import numpy as np
import pytest
from browsers import BROWSERS, eventually
from looking import as_number
from numbered_clips import AWKWARD
from PIL import Image
from programs import require
from pypdf import PdfReader
from reference import descend, residuals
from selenium.webdriver import Keys
from students import Student

import gdviz
from gdviz.maths.optimizers import OPTIMIZERS

pytestmark = pytest.mark.slow

X, Y = np.array([1.0, 2, 3, 4, 5, 6]), np.array([2.1, 4.4, 5.2, 8.9, 9.4, 12.5])
START, RATE, STEPS = (-0.5, 7.0), 0.01, 60
# The Hessian of the MSE.
LIMIT = 2 / np.linalg.eigvalsh(2 * np.array([[np.mean(X * X), X.mean()], [X.mean(), 1]]))[-1]
RUN = gdviz.fit(X, Y, init=START, lr=RATE, epochs=STEPS, scale="none")


@pytest.fixture
def page(student, tmp_path):
    student.open(gdviz.explore(RUN).save(tmp_path / "lab.html"))
    return tmp_path / "lab.html"


def controls_of(student, kinds="button, input, select"):
    return student.value(f"[...document.querySelectorAll('[id]:is({kinds})')].map((control) => control.id)")


def mse(W, b, x=X, y=Y):
    return np.mean(residuals(x, y, W, b) ** 2)


def assert_shows(student, step, *, x=X, y=Y, start=START, rate=RATE):
    """The readout, the line, the dot and the cost curve are all those of one step of plain descent."""
    W, b, cost = (values[step] for values in descend(x, y, start, rate, STEPS))
    assert student.numbers() == pytest.approx([step, W, b, cost], rel=1e-3)
    assert np.polyfit(*student.drawn("#fit", ".line:last-child").T, 1) == pytest.approx([W, b], abs=0.02)
    assert student.drawn("#surface", ".marker")[0] == pytest.approx([W, b], abs=0.02)
    if "log" not in student.text("#cost .heading"):
        assert student.drawn("#cost", ".marker")[0] == pytest.approx([step, cost], rel=0.01, abs=0.1)


def test_the_first_view_is_the_picture_the_rate_and_play(student, page):
    assert_shows(student, STEPS)
    seen = [control for control in controls_of(student) if student.sees(f"#{control}")]
    assert seen == ["play", "rate", "rate-value", "more"]
    path = student.drawn("#surface", ".path")
    assert path[:4] == pytest.approx(np.column_stack(descend(X, Y, START, RATE, 3)[:2]), abs=0.02)
    assert student.middle(".star") == pytest.approx(student.place("#surface", np.polyfit(X, Y, 1)), abs=2)


def test_each_contour_lies_at_its_level(student, page):
    levels = [
        as_number(text) for text in student.value("[...document.querySelectorAll('.level')].map((l) => l.textContent)")
    ]
    assert len(levels) >= 2
    corner, unit, zero = student.scales("#surface")
    for place, level in enumerate(levels, start=1):
        W, b = (student.middle(f".level:nth-of-type({place})") - corner - zero) / unit
        assert mse(W, b) == pytest.approx(level, rel=0.1)
    innermost = student.drawn("#surface", ".band:last-of-type")
    costs = [mse(*point) for point in innermost]
    assert np.ptp(costs) < 0.1 * (min(costs) - mse(*np.polyfit(X, Y, 1)))


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_dragging_the_start_moves_the_line(kind, student, page):
    student.drag(student.middle("#start-handle"), student.place("#surface", (1.0, 4.0)), kind=kind)
    start = student.value("state.setup.start")
    assert start == pytest.approx([1, 4], abs=0.1)
    assert_shows(student, 0, start=start)
    assert student.drawn("#fit", ".residuals") == pytest.approx(np.column_stack([X, Y]), abs=0.02)
    ends = re.findall(r"V([\d.]+)", student.find(".residuals").get_dom_attribute("d"))
    _, unit, zero = student.scales("#fit")
    assert (np.array(ends, float) - zero[1]) / unit[1] == pytest.approx(start[0] * X + start[1], abs=0.02)


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_dragging_the_line_moves_the_start(kind, student, page):
    corner, unit, zero = student.scales("#fit")
    pivot = (student.middle("#left-handle") - corner - zero) / unit
    student.drag(student.middle("#right-handle"), student.place("#fit", (5.5, 10.0)), kind=kind)
    W, b = start = student.value("state.setup.start")
    assert start == pytest.approx(np.polyfit([pivot[0], 5.5], [pivot[1], 10], 1), abs=0.06)
    assert student.middle("#start-handle") == pytest.approx(student.place("#surface", start), abs=1)
    assert_shows(student, 0, start=start)
    on_line = student.place("#fit", (2.5, W * 2.5 + b))
    student.drag(on_line, student.place("#fit", (2.5, W * 2.5 + b - 2)), kind=kind)
    assert student.value("state.setup.start") == pytest.approx([W, b - 2], abs=0.06)


@pytest.mark.parametrize("model", ["logistic", "exponential", "linear:nobias"])
def test_a_curve_follows_its_handle(model, student, tmp_path):
    run = gdviz.fit(X, [0, 0, 1, 0, 1, 1] if model == "logistic" else Y, model=model, epochs=20)
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    x, y = 5.0, 0.7 if model == "logistic" else 9.0
    student.drag(
        student.middle("#left-handle" if "nobias" in model else "#right-handle"), student.place("#fit", (x, y))
    )
    W, b, *_ = [*student.value("state.setup.start"), 0]
    heights = {"logistic": 1 / (1 + np.exp(-W * x - b)), "exponential": np.exp(W * x + b), "linear:nobias": W * x}
    assert heights[model] == pytest.approx(y, rel=0.02)


def test_a_first_line_beside_the_points_is_in_reach(student, tmp_path):
    run = gdviz.fit([1, 2, 3, 4], [0, -1, -2, -3], init=(2, 0), scale="none")
    student.open(gdviz.explore(run).save(tmp_path / "lab.html"))
    assert student.sees("#left-handle")
    assert student.sees("#right-handle")


def test_a_click_on_the_surface_puts_the_start_there(student, page):
    student.click_at(student.place("#surface", (2.5, 3.0)))
    assert student.value("state.setup.start") == pytest.approx([2.5, 3], abs=0.1)


def test_the_path_follows_the_rate_while_it_is_dragged(student, page):
    slider = student.middle("#rate")
    student.drag(slider, slider + np.array([15, 0]), release=False)
    assert student.rate() != RATE
    assert_shows(student, STEPS, rate=student.rate())
    student.let_go()


def test_the_limit_is_marked_where_the_slider_starts_to_diverge(student, page):
    assert as_number(student.text("#limit").split()[-1]) == pytest.approx(LIMIT, rel=0.005)
    left, top = student.value("(({x, y}) => [x, y])(document.querySelector('#rate-track').getBoundingClientRect())")
    mark = left + student.value("parseFloat(getComputedStyle(document.querySelector('#rate-track'), '::before').left)")
    for offset, diverges in ((-8, False), (8, True)):
        student.click_at(np.array([mark + offset, top + 18]))
        assert (student.rate() > LIMIT) == diverges == ("overshoots" in student.text("#status"))


def test_the_rate_is_logarithmic_and_can_be_typed(student, page):
    student.type_into("#rate", *[Keys.RIGHT] * 23)
    assert student.rate() == pytest.approx(10 * RATE)
    student.type_into("#rate-value", "0,0123", Keys.ENTER)
    assert_shows(student, STEPS, rate=0.0123)
    student.type_into("#rate-value", "-1", Keys.ENTER)
    assert student.rate() == 0.0123
    assert "above 0" in student.text("#status")
    # Typing that is taken back is no change, and the field goes on following the slider.
    student.type_into("#rate-value", Keys.END, "7", Keys.BACKSPACE)
    student.type_into("#rate", Keys.RIGHT)
    assert student.rate() == 0.013


@pytest.mark.parametrize(
    ("function", "address", "explanation"),
    [
        ("ravine", "lr=1e28", "stable below rate 0.05. Each step overshoots"),
        ("rosenbrock", "lr=0.5&steps=20000", "Diverged at step 1. The steps are too long"),
        ("8.35*x**2", "lr=0.1198", "stable below rate 0.119."),
        ("x**2 + 10*y**2", "lr=0.101&start=-2,0.1", "The swings grow"),
        ("bowl", "lr=1", "Right at the limit"),
        ("saddle", "lr=0.4", "no bottom"),
        ("sqrt(x + 3)", "lr=2", "has a value"),
    ],
)
def test_divergence_is_explained_and_every_number_stays_a_number(function, address, explanation, student, tmp_path):
    student.open(gdviz.explore(function=function).save(tmp_path / "lab.html"), f"#{address}")
    assert explanation in student.text("#status")
    student.click("#next-step")
    assert not re.search("NaN|Infinity|undefined", student.value("document.querySelector('main').innerHTML"))
    assert student.numbers()[0] == 0


def test_an_answer_to_a_click_leaves_the_explanation_in_place(student, page):
    student.open(page, "#lr=0.5")
    student.click("#more")
    student.click("#keep-ghost")
    assert re.fullmatch("Diverged .* the last.Kept.*", student.text("#status"))


def test_what_is_out_of_view_is_marked(student, page, tmp_path):
    assert student.count(".exit, #fit .name") == 0
    student.open(page, "#start=0,18&step=0")
    assert student.sees("#left-handle")
    student.open(page, "#start=0,500&step=0")
    assert student.text("#fit .name") == "The line is out of view."
    student.open(gdviz.explore(function="saddle").save(tmp_path / "saddle.html"))
    top = student.scales("#surface")[0][1]
    assert student.middle(".exit") == pytest.approx([student.place("#surface", (0, 0))[0], top + 8], abs=3)


def test_jitter_round_a_start_on_the_minimum_is_no_divergence(student, tmp_path):
    student.open(gdviz.explore(function="bowl").save(tmp_path / "lab.html"), "#start=0.0001,0&optimizer=rmsprop")
    assert student.numbers()[-1] > 1e4 * 0.0001**2
    assert student.text("#verdict") == ""


def test_the_panels_sliders_and_menu(student, page):
    student.click("#more")
    student.type_into("#momentum", *[Keys.RIGHT] * 50)
    student.type_into("#batch-size", Keys.HOME, Keys.RIGHT)
    student.type_into("#steps", Keys.LEFT)
    # 50 steps are rounded up to 17 epochs of three batches.
    expected = gdviz.fit(X, Y, init=START, lr=RATE, epochs=17, scale="none", momentum=0.5, batch_size=2)
    assert student.numbers() == pytest.approx([51, *expected.thetas[-1], expected.cost[-1]], rel=1e-3)
    assert student.text("#phrases") == "Momentum 0.5, rate 0.01 on x as given, batches of 2"
    student.click("#next-step")
    batch = expected.updates.batches[0]
    assert student.drawn("#fit", ".batch") == pytest.approx(np.column_stack([X, Y])[batch], abs=0.02)
    student.choose("adam")
    assert student.text("#phrases").startswith("Adam, rate 0.01 ")
    assert not student.find("#momentum").is_enabled()
    assert student.text("#limit") == ""


def test_full_batch_descent_is_never_called_sgd(student, page):
    student.open(page, "#ghost1=lr%3D0.02&step=1&arithmetic=on")
    assert not re.search("SGD|[Ss]tochastic", student.text("main") + student.text("#dock"))
    student.open(page, "#batch=2&ghost1=")
    assert student.text("#phrases").startswith("SGD")
    assert student.text("#ghosts").startswith("Gradient descent")


def test_play_pause_and_single_steps(student, page):
    student.click("#play")
    assert student.text("#play").strip() == "Pause"
    eventually(lambda: 1 <= student.numbers()[0] < STEPS, "it plays")
    student.click("#play")
    step = int(student.numbers()[0])
    assert_shows(student, step)
    student.click("#next-step")
    assert_shows(student, step + 1)
    student.click("#previous-step")
    assert_shows(student, step)
    student.click("#hide-arithmetic")
    assert not student.sees("#arithmetic")
    student.click_at(student.middle("#cost .area"))
    assert_shows(student, STEPS // 2)
    student.open(page, f"#step={STEPS - 1}")
    student.click("#play")
    student.wait("!state.playing")
    student.settle()
    assert_shows(student, STEPS)


def as_python(text):
    text = re.sub(r"×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: f"*{as_number('10' + power[1])}", text.replace("−", "-"))
    return re.sub(r"(?<=\d),(?=\d)", "", text).replace("×", "*").replace("√", "np.sqrt").replace("ε", "1e-7")


@pytest.mark.parametrize("l1", [0, 0.5])
def test_the_arithmetic_adds_up_to_the_next_step(l1, student, tmp_path):
    options = {"init": START, "lr": RATE, "epochs": STEPS, "scale": "none", "l1": l1}
    page = gdviz.explore(gdviz.fit(X, Y, **options)).save(tmp_path / "lab.html")
    names = {"np": np, "shrink": lambda value, amount: np.sign(value) * max(abs(value) - amount, 0)}
    read = """[...document.querySelectorAll('#worked .numbers')].map((line) => line.cloneNode(true)).map((line) => {
        for (const power of line.querySelectorAll('sup')) power.prepend('**');
        return line.textContent; })"""
    for optimizer in OPTIMIZERS:
        student.open(page, f"#optimizer={optimizer}&step=3&arithmetic=on")
        lines = student.value(read)
        if student.sees("#other-parameter"):
            student.click("#other-parameter")
            lines += student.value(read)
        results = []
        for line in lines:
            _, worked, result = as_python(line).split("=")
            results.append(eval(result))
            assert eval(worked, names) == pytest.approx(results[-1], rel=3e-3, abs=1e-7), line
        for value in gdviz.fit(X, Y, optimizer=optimizer, **options).thetas[4]:
            assert float(f"{value:.4g}") in results


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_dragging_a_point_changes_the_surface(kind, student, page):
    student.drag(student.place("#fit", (X[5], Y[5])), student.place("#fit", (5.5, 3.0)), kind=kind)
    x, y = np.array(student.value("[...shown().descent.problem.points.values()]")).T
    assert np.column_stack([x, y]) == pytest.approx(np.column_stack([[*X[:5], 5.5], [*Y[:5], 3]]), abs=0.05)
    assert student.middle(".star") == pytest.approx(student.place("#surface", np.polyfit(x, y, 1)), abs=2)
    assert student.drawn("#surface", ".band:last-of-type").mean(axis=0) == pytest.approx(np.polyfit(x, y, 1), abs=0.2)
    assert_shows(student, STEPS, x=x, y=y)


def test_adding_and_removing_points(student, page):
    def xs():
        return student.drawn("#fit", ".points")[:, 0].round(1).tolist()

    student.click_at(student.place("#fit", (2.5, 11.0)), times=2)
    assert xs() == [*X, 2.5]
    student.click_at(student.place("#fit", (X[0], Y[0])), times=2)
    assert xs() == [*X[1:], 2.5]
    student.click("#more")
    student.click_at(student.place("#fit", (X[5], Y[5])))
    student.click("#remove-point")
    assert xs() == [*X[1:5], 2.5]
    student.click("#add-point")
    assert len(xs()) == 6
    student.type_into("#point-handle", *[Keys.DELETE] * 6)
    assert len(xs()) == 2
    assert "two points" in student.text("#status")


def test_standardizing_turns_the_ravine_into_a_bowl(student, page):
    def elongation():
        ring = student.drawn("#surface", ".band:last-of-type") * student.scales("#surface")[1]
        distances = np.hypot(*(ring - (ring.max(axis=0) + ring.min(axis=0)) / 2).T)
        return distances.max() / distances.min()

    assert elongation() > 2.5
    student.click("#more")
    student.click("#scale")
    assert elongation() < 1.05
    assert student.text("#limit") == "limit 1"
    assert np.polyfit(*student.drawn("#fit", ".first-line").T, 1) == pytest.approx(START, abs=0.02)
    assert student.numbers()[1:3] == pytest.approx([np.polyfit(X, Y, 1)[0] * X.std(), Y.mean()], rel=0.01)
    student.click("#scale")
    assert_shows(student, STEPS)


def test_a_ghost_stays_until_it_is_removed_or_all_is_reset(student, page):
    student.click("#more")
    student.click("#keep-ghost")
    student.type_into("#rate-value", "0.05", Keys.ENTER)
    student.click("#add-point")
    W, b, _ = descend(X, Y, START, RATE, STEPS)
    assert student.drawn("#surface", ".ghost")[-1] == pytest.approx([W[-1], b[-1]], abs=0.02)
    assert np.polyfit(*student.drawn("#fit", ".ghost").T, 1) == pytest.approx([W[-1], b[-1]], abs=0.02)
    assert student.count("#cost .ghost") == 1
    assert student.text("#ghosts span") == "rate 0.01 on x as given, other points"
    for _ in range(3):
        student.click("#keep-ghost")
        student.type_into("#rate", Keys.LEFT)
    student.click("#keep-ghost")
    assert "Remove one first" in student.text("#status")
    colour = student.find("#cost .ghost.ghost-2").value_of_css_property("stroke")
    student.click("#ghosts button")
    assert student.text("#ghosts").startswith("rate 0.05")
    assert student.find("#cost .ghost").value_of_css_property("stroke") == colour
    student.type_into("#start-handle", Keys.LEFT)
    assert student.text("#ghosts span").endswith("from W = −0.5, b = 7")
    student.click("#reset")
    assert student.count(".ghost") == 0
    assert_shows(student, STEPS)
    student.wait("location.hash === ''")


def assert_ghost_at(student, position):
    W, b, _ = (np.interp(position, range(STEPS + 1), values) for values in descend(X, Y, START, RATE, STEPS))
    assert student.drawn("#surface", ".ghost")[-1] == pytest.approx([W, b], abs=0.02)
    assert student.drawn("#surface", ".ghost-marker")[0] == pytest.approx([W, b], abs=0.02)
    assert np.polyfit(*student.drawn("#fit", ".ghost").T, 1) == pytest.approx([W, b], abs=0.02)
    for part in (".ghost", ".ghost-marker"):
        assert student.drawn("#cost", part)[-1, 0] == pytest.approx(position, abs=0.02)


def test_a_ghost_is_at_the_same_step_as_the_run(student, page):
    student.open(page, "#optimizer=momentum&ghost1=")
    student.click_at(student.place("#cost", (3, 10)))
    assert student.numbers()[0] == 3
    assert_ghost_at(student, 3)
    # Play is frozen in the first frame that lies between two steps.
    student.value("onRedraw(() => { if (state.position % 1) state.playing = false; })")
    student.click("#play")
    student.wait("!state.playing")
    student.settle()
    assert student.value("state.position % 1")
    assert_ghost_at(student, student.value("state.position"))
    student.open(page, "#steps=2&ghost1=")
    assert_ghost_at(student, 2)
    assert student.drawn("#cost", ".ghost-ahead")[-1, 0] == pytest.approx(STEPS, abs=0.2)
    student.open(page, "#ghost1=steps%3D4")
    assert_ghost_at(student, 4)


def test_a_link_and_undo_restore_the_whole_picture(student, page):
    student.click("#more")
    student.click("#keep-ghost")
    student.click("#scale")
    student.choose("nesterov")
    for slider in ("#momentum", "#batch-size", "#steps", "#rate", "#start-handle", "#point-handle"):
        student.type_into(slider, Keys.LEFT)
    student.click("#next-step")
    student.click("#copy-link")
    link = student.find("#copied").get_property("value")
    eventually(lambda: student.driver.current_url.partition("#")[2] == link.partition("&")[2], "the address has it")
    parts = ["#numbers", "#phrases", "#ghosts", "#worked", "#surface .moving", "#fit .moving"]
    picture = f"{parts}.map((part) => document.querySelector(part).innerHTML)"
    before = student.value(picture)
    student.driver.refresh()
    student.click("#more")
    student.settle()
    assert student.value(picture) == before
    student.click("#reset")
    assert student.value(picture) != before
    student.click("#undo")
    assert student.value(picture) == before


def copied_link(student):
    student.click("#more")
    student.click("#copy-link")
    eventually(lambda: student.text("#message").startswith("Copied."), "the link is copied")
    return student.find("#copied").get_property("value")


@pytest.mark.parametrize("where", ["file", "deck", "notebook"])
def test_a_link_names_no_folder_and_opens_in_a_classmates_copy(where, student, tmp_path):
    lab, mine, theirs = gdviz.explore(RUN), tmp_path / "private", tmp_path / "classmate.html"
    mine.mkdir()
    lab.save(mine / "lab.html")
    (mine / "deck.html").write_text(DECK)
    (mine / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{lab._repr_html_()}", encoding="utf-8")
    student.open(mine / ("lab.html" if where == "file" else f"{where}.html"))
    if where != "file":
        student.driver.switch_to.frame(0)
    student.type_into("#rate-value", "0.02", Keys.ENTER)
    link = copied_link(student)
    assert link.partition("#")[0] == ("" if where == "notebook" else "lab.html")
    assert "their own copy" in student.text("#message")
    student.driver.switch_to.default_content()

    student.open(lab.save(theirs))
    student.click("#more")
    student.shortcut("#open-link", Keys.CONTROL, "v")
    assert_shows(student, STEPS, rate=0.02)
    student.click("#undo")
    assert_shows(student, STEPS)
    student.open(theirs, link[link.index("#") :])
    assert_shows(student, STEPS, rate=0.02)


def test_a_link_for_other_points_and_other_text_change_nothing(student, page, tmp_path):
    other = gdviz.fit(X, Y + 1, init=START, lr=RATE, epochs=STEPS, scale="none")
    student.open(gdviz.explore(other).save(tmp_path / "other.html"), "#lr=0.02")
    link = copied_link(student)
    student.open(page, "#lr=0.03")
    student.click("#more")
    for text, answer in ((link, "another page"), ("hello", "not a link"), ("notes.html#week=2", "not a link")):
        student.type_into("#open-link", text, Keys.ENTER)
        assert answer in student.text("#message")
        assert_shows(student, STEPS, rate=0.03)


@pytest.mark.parametrize(
    ("address", "start"),
    [
        ("https://school.example/week/lab.html?id=3", "https://school.example/week/lab.html?id=3#lr=0.02"),
        ("http://localhost:8888/files/private/lab.html?token=a", "lab.html#page="),
        ("http://127.0.0.1:5500/private/lab.html", "lab.html#page="),
        ("content://files/document/primary%3Aprivate%2Flab.html", "lab.html#page="),
    ],
)
def test_a_link_is_the_address_only_on_the_web(address, start, student, page):
    """The page's scripts are given another `location`, so that no server is needed."""
    text = page.read_text(encoding="utf-8").replace('\n"use strict";', f'{{ const location = new URL("{address}");')
    before, _, after = text.rpartition("</script>")
    page = page.with_name("elsewhere.html")
    page.write_text(f"{before}history.replaceState = () => {{}}; }}</script>{after}", encoding="utf-8")
    student.open(page)
    student.type_into("#rate-value", "0.02", Keys.ENTER)
    assert copied_link(student).startswith(start)


def test_undo_takes_back_one_press_or_drag_at_a_time_and_redo_repeats_it(student, page):
    def work():
        return student.value("JSON.stringify([state.setup, [...state.setup.edits], state.ghosts])")

    student.click("#more")
    student.click("#next-step")
    assert not student.sees("#undo")
    actions = [
        lambda: student.click("#keep-ghost"),
        lambda: student.drag(student.place("#fit", (X[5], Y[5])), student.place("#fit", (5.5, 3.0))),
        lambda: student.click("#remove-point"),
        lambda: student.drag(student.middle("#rate"), student.middle("#rate") - np.array([60, 0])),
        lambda: student.type_into("#rate-value", "0.02", Keys.ENTER),
        lambda: student.click("#ghosts button"),
        lambda: student.open(page, "#ghost2=lr%3D0.03"),
        lambda: student.click("#reset"),
    ]
    history = [work()]
    for action in actions:
        action()
        assert work() != history[-1]
        history.append(work())
    for before in reversed(history[:-1]):
        student.shortcut("#play", Keys.CONTROL, "z")
        assert work() == before
    assert not student.sees("#undo")
    student.click("#redo")
    assert work() == history[1]
    student.shortcut("#play", Keys.CONTROL, "y")
    student.shortcut("#play", Keys.CONTROL, Keys.SHIFT, "z")
    assert work() == history[3]
    student.click("#add-point")
    assert not student.sees("#redo")
    student.shortcut("#play", Keys.META, "z")
    assert work() == history[3]


def test_while_a_rate_is_typed_the_undo_key_leaves_the_run_alone(student, page):
    student.type_into("#rate-value", "0.02", Keys.ENTER)
    student.type_into("#rate-value", "7")
    student.shortcut("#rate-value", Keys.CONTROL, "z")
    assert student.value("state.setup.lr") == 0.02


def test_a_link_has_the_rate_on_each_side_of_the_switch(student, page):
    student.open(page, "#lr=0.02")
    student.click("#more")
    student.click("#scale")
    student.wait("location.hash.includes('standard')")
    student.driver.refresh()
    student.click("#more")
    student.click("#scale")
    assert student.rate() == 0.02


@pytest.mark.parametrize(
    "address",
    [
        "lr=-1&optimizer=constructor&momentum=1&batch=0&steps=1e9&scale=x&start=1&step=-2",
        "lr=&start=1e99,NaN&points=0:;1:;2:;3:;4:&steps=2.5",
        "points=99999999:1,1",
        "points=0:1&%",
    ],
)
def test_a_broken_link_gives_the_first_view(address, student, page):
    student.open(page, f"#{address}")
    assert_shows(student, STEPS)


def test_the_teacher_can_offer_only_some_controls(student, tmp_path):
    student.open(gdviz.explore(RUN, controls=["lr", "start"]).save(tmp_path / "two.html"), "#optimizer=adam&points=0:")
    assert not any(student.sees(part) for part in ("#more", "#panel", "#point-handle"))
    student.drag(student.place("#fit", (X[5], Y[5])), student.place("#fit", (5.0, 12.0)))
    assert_shows(student, STEPS)
    assert student.sees("#next-step")
    student.open(gdviz.explore(RUN, controls="momentum").save(tmp_path / "one.html"))
    assert student.sees("#momentum")
    assert not any(student.sees(part) for part in ("#rate", "#optimizer", "#left-handle"))
    student.drag(student.middle("#start-handle"), student.middle("#surface .area"))
    assert_shows(student, STEPS)


def test_the_keyboard_reaches_every_control_by_name_with_a_visible_focus(student, page):
    student.open(page, "#optimizer=momentum&step=1&arithmetic=on&ghost1=")
    student.click("#more")
    for button in ("#add-point", "#add-point", "#undo", "#copy-command"):
        student.click(button)
    student.type_into("#ghosts button", Keys.SHIFT)
    reached = []
    while len(reached) < 50 and "open-link" not in reached:
        student.press(Keys.TAB)
        control = student.driver.switch_to.active_element
        assert control.accessible_name.strip(), control.get_dom_attribute("id")
        assert control.value_of_css_property("outline-style") == "solid"
        reached.append(control.get_dom_attribute("id"))
    # These are for a network, a penalty and classes.
    absent = {"activation", "new-weights", "strength", "new-class"}
    absent |= set(controls_of(student, "#chooser *"))
    assert set(controls_of(student, "button, input, select, .handle")) - absent <= set(reached)


def test_arrow_keys_move_the_start_the_line_and_the_points(student, page):
    before = student.middle("#start-handle")
    student.type_into("#start-handle", Keys.RIGHT, Keys.RIGHT, Keys.DOWN)
    assert student.middle("#start-handle") - before == pytest.approx([8, 4], abs=1.5)
    slope = student.numbers()[1]
    student.type_into("#right-handle", *[Keys.UP] * 3)
    assert student.numbers()[1] > slope
    student.type_into("#point-handle", Keys.ENTER, Keys.UP)
    ((number, (x, y)),) = student.value("[...state.setup.edits]")
    assert (number, x) == (1, X[1])
    assert student.place("#fit", (x, y)) - student.place("#fit", (X[1], Y[1])) == pytest.approx([0, -4], abs=1)


@pytest.mark.parametrize("size", [(320, 568), (568, 320), (667, 375), (960, 540), (1024, 768), (1920, 1080)])
def test_the_page_fits_its_window(size, student, page):
    def is_cut(selector, side="Width"):
        return student.value(f"((box) => box.scroll{side} > box.client{side})(document.querySelector({selector!r}))")

    student.open(page, "#lr=0.5", size)
    assert min(size) < 500 or not is_cut("main", "Height")
    assert student.value("parseFloat(getComputedStyle(document.body).fontSize)") >= max(14, 0.024 * size[1])
    student.click("#more")
    assert all(0 < student.middle(control)[1] < size[1] for control in ("#play", "#rate", "#more", "#status"))
    assert student.find("#rate").size["width"] > 90
    assert student.middle("#more")[1] == pytest.approx(student.middle("#play")[1], abs=1)
    student.choose("adam")
    student.click("#next-step")
    student.click("#copy-command")
    assert not any(is_cut(part) for part in ("html", "main", "#fit .heading", "#arithmetic-lines"))


def test_on_a_phone_a_swipe_scrolls_and_a_finger_that_rests_drags(student, page):
    def swipe_up_from_a_point(**how):
        student.value("scrollTo(0, 0)")
        place = student.place("#fit", (X[2], Y[2]))
        student.drag(place, place - np.array([0, 50]), kind="touch", **how)
        return student.value("state.setup.edits.size")

    student.open(page, size=(320, 480))
    # A busy machine could take a swipe for a rest, so the page's clock is stopped.
    student.value("void Object.defineProperty(PointerEvent.prototype, 'timeStamp', {value: 0})")
    assert swipe_up_from_a_point() == 0
    student.driver.refresh()
    student.settle()
    assert swipe_up_from_a_point(rest=0.4) == 1
    assert student.value("scrollY") == 0


def test_a_slider_gives_back_what_a_scrolling_finger_changed(student, page):
    if student.driver.name == "firefox":
        pytest.skip("Firefox's driver sends a finger's events, but does not scroll by them")
    student.open(page, size=(320, 480))
    slider = student.middle("#rate") + np.array([30, 0])
    student.drag(slider, slider - np.array([0, 120]), kind="touch")
    assert student.rate() == RATE


def test_on_a_phone_on_its_side_a_step_and_its_arithmetic_are_both_in_view(student, page):
    student.open(page, "#step=0", (667, 375))
    student.click("#next-step")
    student.settle()
    assert all(0 < student.middle(part)[1] < student.middle("#notes")[1] for part in ("#surface .area", "#worked"))


def test_a_printed_page_has_the_surface_and_the_verdict(student, page):
    student.open(page, "#lr=0.07")
    pdf = base64.b64decode(student.driver.print_page())
    (sheet,) = PdfReader(io.BytesIO(pdf)).pages
    assert "Diverged" in sheet.extract_text()
    assert "Play" not in sheet.extract_text()
    printed = subprocess.run([require("pdftoppm"), "-r", "96", "-"], input=pdf, capture_output=True, check=True)
    red, _, blue = np.array(Image.open(io.BytesIO(printed.stdout)), int).T
    # The surface's blue bands, which are about 270 by 290 px.
    assert (blue > red + 4).sum() > 50_000
    student.settle()
    assert student.sees("#play")


def test_a_pole_leaves_the_valley_its_height_and_the_curve_a_gap(student, tmp_path):
    student.open(gdviz.explore(function="1/x + x**2", init=2).save(tmp_path / "lab.html"))
    x, cost = student.drawn("#surface", ".cost-curve").T
    assert 4.5 < cost.max() < 15
    assert cost == pytest.approx(1 / x + x**2, abs=0.3)


@pytest.mark.parametrize("size", [1, 1e17])
def test_the_limit_on_standardized_x_is_1_however_large_y_is(size, student, tmp_path):
    student.open(gdviz.explore(gdviz.fit(X, Y * size, scale="standard")).save(tmp_path / "lab.html"))
    assert student.text("#limit") == "limit 1"


def test_a_tap_does_what_a_click_does(student, page):
    student.click_at(student.middle("#cost .area"), kind="touch")
    student.wait(f"state.position === {STEPS // 2}")
    student.click_at(student.place("#fit", (X[5], Y[5])), kind="touch")
    student.wait("state.selected === 5")


def test_the_clips_theme_notation_and_language(student, tmp_path):
    labels = {"step": "Schritt", "Play": "Abspielen", "Cost surface": "Kostenfläche"}
    look = {"theme": "dark", "notation": "theta", "decimal_mark": ",", "labels": labels, "colors": "#00ff00"}
    student.open(gdviz.explore(RUN, **look).save(tmp_path / "lab.html"), "#step=0&arithmetic=on")
    assert student.text("#numbers") == f"Schritt 0 θ0 = 7,000 θ1 = −0,5000 J = {mse(*START):.4g}".replace(".", ",")
    assert student.text("#fit .heading") == "h(x) = 7,000 − 0,5000 x"
    assert student.text("#worked .symbols") == "θ0 ← θ0 − α (∂J) / (∂θ0)"
    assert (student.text("#play").strip(), student.text("#surface .heading")) == ("Abspielen", "Kostenfläche")
    assert student.picture("#numbers").convert("RGB").getpixel((0, 0)) == (0x11, 0x16, 0x1D)
    assert student.find("#fit .line").value_of_css_property("stroke") == "rgb(0, 255, 0)"


def test_users_text_stays_text(student, tmp_path):
    text = re.sub("[{}]", "", AWKWARD) + " <img src=x> $title /** x */"
    run = gdviz.fit(X, ["<b>", "<b>", "</i>", "<b>", "</i>", "</i>"], x_name=text, y_name=text, epochs=5)
    labels = {"More": text}
    student.open(gdviz.explore(run, title=text, font=text, labels=labels).save(tmp_path / "lab.html"))
    for part in ("#title", "#fit .x-name", "#fit .y-name", "#more"):
        assert student.text(part).split() == text.split()
    assert "</i>" in student.text("#fit .axes")
    assert student.count("img, b") == 0


def test_a_sampled_table_says_so(student, tmp_path):
    x = np.linspace(0, 1, 5000)
    student.open(gdviz.explore(gdviz.fit(x, x * x)).save(tmp_path / "lab.html"))
    assert student.text("#sample") == "A sample: 200 of 5,000 rows."
    assert len(student.drawn("#fit", ".points")) == 200


DECK = """<!doctype html><iframe src="lab.html" width="960" height="560"></iframe><script>
var keys = [];
addEventListener("message", (event) => keys.push(...JSON.parse(event.data).args));
</script>"""


def test_in_a_deck_a_clicker_still_turns_the_slides(student, page):
    page.with_name("deck.html").write_text(DECK)
    student.open(page.with_name("deck.html"))
    student.driver.switch_to.frame(0)
    student.click("#rate")
    student.type_into("#rate", Keys.RIGHT)
    rate = student.rate()
    student.press(Keys.PAGE_DOWN)
    assert student.rate() == rate
    student.driver.switch_to.default_content()
    student.wait("keys.length")
    assert student.value("keys") == [34]


def test_in_a_notebook_the_page_works_without_an_address(student, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<!doctype html><meta charset=utf-8>{gdviz.explore(RUN)._repr_html_()}", encoding="utf-8")
    student.open(notebook)
    assert not student.sees("img")
    student.driver.switch_to.frame(0)
    student.type_into("#rate-value", "0.02", Keys.ENTER)
    assert_shows(student, STEPS, rate=0.02)
    assert student.value("find('main').scrollHeight <= find('main').clientHeight")
    student.driver.switch_to.default_content()


@pytest.mark.parametrize("name", BROWSERS)
def test_with_reduced_motion_nothing_glides(name, tmp_path):
    student = Student(name, tmp_path, reduced_motion=True)
    with student.driver:
        student.open(gdviz.explore(RUN).save(tmp_path / "lab.html"))
        student.value("window.positions = new Set(); onRedraw(() => positions.add(state.position))")
        began = time.monotonic()
        student.click("#play")
        student.wait("state.position >= 2")
        positions = student.value("[...positions]")
        assert all(position == int(position) for position in positions)
        assert len(positions) <= 2 + 2 * (time.monotonic() - began)


def test_the_rate_field_reads_what_the_page_writes(student, page):
    for typed, rate in (("3.45×10⁻⁵", 3.45e-5), ("10⁻⁶", 1e-6), ("2,5 x 10^-3", 0.0025), ("1e−2", 0.01)):
        student.type_into("#rate-value", typed, Keys.ENTER)
        assert (student.rate(), student.text("#message")) == (rate, "")


def test_the_axes_follow_a_point_that_is_dragged_past_them(student, page):
    start, top = student.place("#fit", [X[-1], Y[-1]]), student.box("#fit .area")["top"]
    student.drag(start, (start[0], top - 50), release=False)
    x, y = student.drawn("#fit", ".points")[-1]
    assert x == pytest.approx(X[-1], abs=0.02)
    assert y > 1.5 * Y[-1]
    assert student.middle("#point-handle")[1] == pytest.approx(top, abs=15)
    student.let_go()
    assert student.drawn("#fit", ".points")[-1] == pytest.approx([x, y], rel=0.01)


@pytest.mark.parametrize("size", [(360, 640), (740, 360)])
def test_a_phone_shows_the_download_that_the_command_needs(size, student, page):
    student.open(page, size=size)
    student.click("#more")
    student.click("#copy-command")
    panel = student.box("#panel")
    for part in map(student.box, ("#needs-points", "#download")):
        assert panel["top"] - 1 <= part["top"] < part["bottom"] <= min(panel["bottom"], size[1]) + 1
