"""What the page tells of a run and its ghosts, and what it keeps to itself when it sets homework."""

import base64
import io
import re

import numpy as np
import pytest
from browsers import BROWSERS
from pypdf import PdfReader
from reference import descend, noisy_line
from scipy.optimize import linprog, minimize
from scipy.special import logsumexp

import gdviz

pytestmark = pytest.mark.slow

X, Y = np.array([1.0, 2, 3, 4, 5, 6]), np.array([2.1, 4.4, 5.2, 8.9, 9.4, 12.5])
START, RATE, STEPS = (-0.5, 7.0), 0.01, 60
# The Hessian of the MSE.
LIMIT = 2 / np.linalg.eigvalsh(2 * np.array([[np.mean(X * X), X.mean()], [X.mean(), 1]]))[-1]
LEAST = np.polyfit(X, Y, 1, full=True)[1][0] / len(X)
RUN = gdviz.fit(X, Y, init=START, lr=RATE, epochs=STEPS, scale="none")
TASK = 'Find the <b>largest</b> rate & "why".\n</script> costs $5, or $x$.'
_ALL_WORDS = """
[document.querySelector("main").textContent, document.querySelector("#dock").textContent,
 ...[...document.querySelectorAll("main *, #dock *")].flatMap((each) =>
   ["aria-label", "aria-valuetext", "title"].map((name) => each.getAttribute(name) ?? ""))].join(" ")
"""
XS, YS = noisy_line()
RANDOM = np.random.default_rng(0)
PLANE = RANDOM.normal(size=(60, 2))


def said(student, tmp_path, source, address="", **options):
    """At the run's end."""
    student.open(gdviz.explore(source, **options).save(tmp_path / f"{len(list(tmp_path.iterdir()))}.html"), address)
    student.value("change({position: state.setup.steps})")
    student.wait("shown().descent.isFinished")
    student.settle()
    return f"{student.text('#progress')} {student.text('#diagnosis')}".strip()


def least_squares(x, y, degree=1):
    return np.polyfit(x, y, degree, full=True)[1][0] / len(x)


@pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)
def test_a_run_stuck_in_a_ravine_is_told_from_one_that_arrives(student, tmp_path):
    x, least = 50 * XS + 100, least_squares(XS, YS)
    text = said(student, tmp_path, {"area": x, "y": YS}, scale="none", init=(0, 0), epochs=200)
    assert student.numbers()[-1] > 2 * least
    assert text.startswith(f"Not there yet. The least cost is {least:#.4g}. area runs from {x.min():.4g} to")
    assert text.endswith("Standardize x.")

    student.click("#more")
    student.click("#keep-ghost")
    stuck = student.numbers()[-1]
    student.click("#scale")
    costs = descend((x - x.mean()) / x.std(), YS, (0, 0), student.rate(), 200)[2]
    arrival = int(np.argmax(costs <= 1.01 * least))
    assert student.text("#progress") == f"Arrived at step {arrival}."
    assert student.text("#diagnosis") == ""
    assert student.text("#ghosts p").endswith(f"on x as given: cost = {stuck:#.4g}, not there yet")
    student.value(f"change({{position: {arrival - 1}}})")
    student.settle()
    assert student.text("#progress") == "Not there yet."


def test_each_ghost_has_its_cost_and_what_sets_it_apart(student, tmp_path):
    ghosts = "#ghost1=start%3D3,4&ghost2=steps%3D5&ghost3=lr%3D5"
    said(student, tmp_path, {"x": XS, "y": YS}, ghosts, scale="none", init=(0, 0), lr=0.001, epochs=20)
    other_start, shorter = descend(XS, YS, (3, 4), 0.001, 20)[2][-1], descend(XS, YS, (0, 0), 0.001, 5)[2][-1]
    assert student.text(".ghost-1 p") == f"from W = 3, b = 4: cost = {other_start:#.4g}, not there yet"
    assert student.text(".ghost-2 p") == f"5 steps: cost = {shorter:#.4g}, not there yet"
    assert student.text(".ghost-3 p").startswith("rate 5 on x as given: cost = ")
    assert student.text(".ghost-3 p").endswith("diverged at step 1")


def test_a_ghost_names_the_setting_that_it_lacks(student, tmp_path):
    said(student, tmp_path, {"x": XS, "y": YS}, "#l2=0.1&ghost1=l2%3D0", scale="standard", lr=0.1, epochs=20)
    assert student.text(".ghost-1 p").startswith("no penalty: ")


def test_the_least_cost_of_larger_models_is_scipys(student, tmp_path):
    inputs, y = np.column_stack([PLANE, np.ones(60)]), PLANE @ [2, -1] + RANDOM.normal(size=60)
    labels = np.digitize(y, [-1, 1])

    def cross_entropy(theta):
        logits = inputs @ theta.reshape(3, 3)
        return np.mean(logsumexp(logits, axis=1) - logits[np.arange(60), labels])

    limits = np.block([[inputs, -np.eye(60)], [-inputs, -np.eye(60)]]), np.r_[y, -y]
    absolute = linprog(np.r_[np.zeros(3), np.ones(60) / 60], *limits, bounds=(None, None)).fun
    plane = {"a": 1000 * PLANE[:, 0] + 5000, "b": PLANE[:, 1]}
    for table, options, least in [
        ({"a": XS, "y": np.sin(XS)}, {"degree": 6, "scale": "none"}, least_squares(XS, np.sin(XS), 6)),
        (plane | {"y": y}, {"loss": "absolute", "scale": "none"}, absolute),
        (plane | {"y": labels}, {"model": "softmax"}, minimize(cross_entropy, np.zeros(9)).fun),
    ]:
        said(student, tmp_path, table, x=list(table)[:-1], y="y", epochs=3, **options)
        assert student.value("goalOf(shown().descent).least") == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize(("degree", "l2"), [(5, 0), (13, 0), (5, 1e-9)])
def test_a_curve_on_unscaled_x_does_not_arrive_by_standing_still(degree, l2, student, tmp_path):
    table, least = {"x": 10 * XS + 25, "y": YS}, least_squares(XS - XS.mean(), YS, degree)
    text = said(student, tmp_path, table, f"#degree={degree}&l2={l2}&lr=auto", scale="none", epochs=20)
    assert text.startswith("Not there yet.")
    assert student.value("goalOf(shown().descent).least") == pytest.approx(least, rel=1e-2 if l2 else 1e-4)


def test_a_least_cost_that_rounding_hides_is_not_claimed(student, tmp_path):
    text = said(student, tmp_path, {"x": 10 * XS + 25, "y": YS}, "#degree=15&l2=0.01&lr=auto", scale="none", epochs=20)
    assert text.startswith("Not there yet.")
    assert "least cost" not in text


def test_a_line_that_is_not_there_yet_has_its_cause(student, tmp_path):
    said(student, tmp_path, {"x": XS, "y": YS}, scale="standard", epochs=60)
    for address, cause in [
        ("lr=0.0005", "Try a higher rate."),
        ("steps=4", "needs more steps."),
        ("lr=0.999", "Try a lower rate."),
        ("lr=0.3&batch=1&steps=300", "or larger batches."),
    ]:
        student.open(tmp_path / "0.html", f"#{address}")
        assert student.text("#progress") == "Not there yet."
        assert student.text("#diagnosis").endswith(cause)


def test_a_network_arrives_levels_off_overfits_or_dies(student, tmp_path):
    plane, noise = {"a": PLANE[:, 0], "b": PLANE[:, 1]}, np.random.default_rng(1).normal(size=60)
    network = {"x": "a,b", "y": "y", "model": "mlp:6", "optimizer": "adam", "lr": 0.05, "epochs": 300}
    assert said(student, tmp_path, plane | {"y": PLANE[:, 0] > 0}, **network).startswith("Arrived at epoch")
    noisy = plane | {"y": 2 * PLANE[:, 0] + noise}
    assert said(student, tmp_path, noisy, l2=0.05, **network) == "Levelled off."
    assert "It overfits: the test cost was lowest at epoch" in said(student, tmp_path, noisy, test=0.5, **network)
    dead = {"model": "mlp:2", "activation": "relu", "init": [0, 0, 0, 0, -1, -1, 1, 1, 0]}
    assert "2 of the 2 units of layer 1 never fire" in said(student, tmp_path, noisy, **network | dead)


def test_on_a_function_any_valley_counts(student, tmp_path):
    assert said(student, tmp_path, None, function="double-well", epochs=400).startswith("Arrived at step")
    assert said(student, tmp_path, None, "#start=-2", function="double-well", epochs=400).startswith("Arrived at step")
    assert said(student, tmp_path, None, function="x**2 - y**2", epochs=5) == "Not there yet."


@pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)
def test_near_the_limit_the_surface_shows_through_the_path(student, tmp_path):
    student.open(gdviz.explore(RUN).save(tmp_path / "lab.html"), f"#lr={0.9995 * LIMIT}&steps=2000")
    W, b, _ = descend(X, Y, START, 0.9995 * LIMIT, 2000)
    x, y = student.place("#surface", [W[50:52].mean(), b[50:52].mean()]).round()
    red, _, blue = np.array(student.picture("html").convert("RGB").crop((x - 6, y - 6, x + 6, y + 6)), int).T
    # The path's own orange has no blue, and the surface has more blue than red.
    assert blue.mean() > 120
    assert red.mean() > blue.mean() - 10


@pytest.mark.parametrize("_student", [*BROWSERS, "webkit"], indirect=True)
def test_a_task_is_text_and_its_page_shows_nothing_before_it_happens(student, tmp_path):
    page = gdviz.explore(RUN, task=TASK).save(tmp_path / "lab.html")
    student.open(page)
    assert student.sees("#task")
    assert (student.text("#task"), student.count("#task *")) == (TASK, 0)
    assert student.numbers()[:3] == pytest.approx([0, *START])
    assert (student.count(".ahead"), student.text("#status"), student.sees("#reset")) == (0, "", False)
    student.open(page, "#lr=0.07")
    assert student.text("#verdict") == ""

    student.open(page, "#steps=2")
    student.click("#play")
    student.wait("location.hash.includes('step=end')")
    student.driver.refresh()
    student.settle()
    assert student.numbers() == pytest.approx([2, *(each[2] for each in descend(X, Y, START, RATE))], rel=1e-3)
    student.click("#reset")
    assert student.numbers()[0] == 0


@pytest.mark.parametrize("hide", [None, "limit", "minimum"])
def test_a_hidden_answer_is_nowhere_on_the_page_or_on_paper(hide, student, tmp_path):
    page, words = gdviz.explore(RUN, hide=hide).save(tmp_path / "lab.html"), ""
    for rate in (RATE, LIMIT, 1.001 * LIMIT, 0.07):
        student.open(page, f"#lr={rate}&step=end&ghost1=lr%3D0.07")
        words += student.value(_ALL_WORDS)
    assert student.text("#verdict").startswith("Diverged")
    (sheet,) = PdfReader(io.BytesIO(base64.b64decode(student.driver.print_page()))).pages
    for text in (words, sheet.extract_text()):
        assert bool(re.search(f"{LIMIT:.9f}"[:6] + r"(?!\d)", text)) == (hide != "limit")
    assert ("limit" in words) == (student.count(".limited") == 1) == (hide != "limit")
    assert (f"{LEAST:.4f}" in words) == (student.count(".star") == 1) == (hide != "minimum")
    assert ("minimum" in student.text("#surface")) == (hide != "minimum")
    student.open(page, "#")
    assert student.numbers()[0] == (0 if hide == "minimum" else STEPS)
