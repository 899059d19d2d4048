"""Each lesson's claim, from its runs: on the built-in data, and on a badly scaled table."""

import json
import re
from decimal import Decimal

import numpy as np
import pytest
from looking import Picture
from odd_tables import IMAGES, TWO_COLUMNS
from pptx import Presentation
from told import Told

import gdviz
from gdviz.cli import main
from gdviz.lessons.course import LESSONS

RANDOM = np.random.default_rng(11)
AREA = RANDOM.uniform(1800, 5200, 70)
PRICE = 9e4 * np.exp(AREA / 1700) + RANDOM.normal(0, 1.1e5, 70)
ROOMS = RANDOM.uniform(0.001, 0.009, 70)
SOLD = np.where((AREA - 3500) / 500 + (ROOMS - 0.005) * 900 + RANDOM.logistic(size=70) / 2 > 0, "yes", "no")


def least_squares(run, degree=1):
    x, y = run.data.x[:, 0], run.data.y
    best = np.polynomial.Polynomial.fit(x, y, degree)
    return best.convert().coef, np.mean((best(x) - y) ** 2)


def cost(run):
    moves = np.diff(run.thetas, axis=0) != 0
    assert moves[:40].tolist() == [[True, False]] * 40
    assert moves[40:].tolist() == [[False, True]] * 40
    assert run.cost[-1] == pytest.approx(least_squares(run)[1])
    assert run.cost.min() == pytest.approx(run.cost[-1])


def descent(run):
    assert (np.diff(run.cost) < 0).all()
    assert run.cost[-1] == pytest.approx(least_squares(run)[1], rel=0.01)


def one_step(run):
    gaps = run.thetas[0, 0] * run.data.x[:, 0] + run.thetas[0, 1] - run.data.y
    assert run.thetas[1, 0] == pytest.approx(
        run.thetas[0, 0] - run.settings.lr * 2 * np.mean(gaps * run.data.x[:, 0]), rel=1e-5
    )
    assert (np.diff(np.abs(np.diff(run.thetas[:, 0]))) < 0).all()


def learning_rate(slow, good, oscillating, diverging):
    (_, slope), least = least_squares(good)
    assert len({run.thetas[0].tobytes() for run in (slow, good, oscillating, diverging)}) == 1
    assert good.cost[-1] == pytest.approx(least, rel=0.001)
    assert 2 * least < slow.cost[-1] < slow.cost[0]
    assert (np.diff(np.sign(oscillating.params["W"] - slope)) != 0).all()
    assert (np.diff(oscillating.cost) < 0).all()
    assert (np.diff(diverging.cost) > 0).all()
    assert [gdviz.info(run)["diverged"] for run in (slow, good, oscillating, diverging)] == [False, False, False, True]


def feature_scaling(raw, scaled):
    least = least_squares(raw)[1]
    raw_steps, scaled_steps = (np.count_nonzero(run.cost > 1.01 * least) for run in (raw, scaled))
    assert raw_steps > 10 * scaled_steps
    assert scaled_steps < len(scaled)
    assert raw.cost[-1] < raw.cost[0] == pytest.approx(scaled.cost[0])


def debugging(sick, cured):
    assert cured.cost[-1] == pytest.approx(least_squares(sick)[1], rel=0.01)
    assert sick.cost[0] > sick.cost[-1] > 2 * cured.cost[-1]


def batch_size(full, mini, single):
    after_one_pass = [run.cost[(len(run) - 1) // 5] for run in (single, mini, full)]
    assert after_one_pass == sorted(after_one_pass)
    assert (np.diff(full.cost) < 0).all()
    assert (np.diff(single.cost[-30:]) > 0).any()


def momentum(ball, ghost):
    slope = least_squares(ball)[0][1]
    assert ball.settings.lr == ghost.settings.lr
    assert (ball.params["W"].max() - slope) / (slope - ball.params["W"][0]) > 0.05
    assert ghost.params["W"].max() < slope
    assert ball.cost[-1] < ghost.cost[-1]


def optimizers(*runs):
    assert len({run.settings.optimizer for run in runs}) == 5
    assert len({run.thetas[0].tobytes() for run in runs}) == 1
    assert all(run.cost[-1] < 0.1 * run.cost[0] for run in runs)


def local_minima(shallow, deep, stalled):
    left, saddle, right = np.sort(np.roots([4, 0.9, -4, 0]))
    ends = np.array([run.thetas[-1] for run in (deep, shallow, stalled)])
    assert ends == pytest.approx(np.array([[left, 0], [right, 0], [saddle, 0]]), abs=0.02)
    assert deep.cost[-1] < shallow.cost[-1] < stalled.cost[-1]


def outliers(squared, absolute, huber):
    def pull(run):
        """On the slope, from where the same loss would put it without the outlier."""
        clean = gdviz.fit(run.data.x[:-1], run.data.y[:-1], loss=run.loss.spec)
        return abs(run.params["W"][-1] - clean.params["W"][-1])

    assert pull(squared) > 1.5 * max(pull(absolute), pull(huber))


def polynomial(run):
    assert run.params["W"][-1, 1] == pytest.approx(least_squares(run, 2)[0][2], rel=0.001)
    if run.data.y_name == "height (m)":
        assert 2 * run.params["W"][-1, 1] == pytest.approx(-9.81, rel=0.02)


def model_choice(line, curve):
    assert line.cost[-1] == pytest.approx(least_squares(line)[1], rel=0.01)
    assert curve.cost[-1] < 0.8 * line.cost[-1]


def overfitting(run):
    best = run.test_cost.argmin()
    assert run.test_cost[-1] > 1.2 * run.test_cost[best]
    assert run.cost[-1] < 0.6 * run.cost[best]


def classifier(run):
    assert run.cost[-1] < 0.5 * run.cost[0]
    assert gdviz.info(run)["accuracy"] > (0.98 if run.model.startswith("mlp") else 0.85)


def regularization(free, calm, stiff):
    assert free.cost[-1] < calm.cost[-1] < stiff.cost[-1]
    assert 1.1 * calm.test_cost[-1] < min(free.test_cost[-1], stiff.test_cost[-1])
    assert np.abs(free.thetas[-1, :-1]).max() > 3 * np.abs(calm.thetas[-1, :-1]).max()


def lasso(ridge, lasso):
    assert np.count_nonzero(ridge.params["W"][-1]) == np.count_nonzero(lasso.params["W"][0]) == 2
    assert np.count_nonzero(lasso.params["W"][-1]) == 1


def schedules(steady, falling):
    least = least_squares(steady)[1]
    assert falling.cost[-15:].max() < 1.01 * least < 1.05 * least < steady.cost[-15:].mean()


def adam(run):
    assert run.thetas[1] - run.thetas[0] == pytest.approx([run.settings.lr] * 2, rel=1e-4)
    assert run.cost[-1] == pytest.approx(least_squares(run)[1], rel=0.02)


def gradient(run):
    slope = 2 * np.mean((run.thetas[0, 0] * run.data.x[:, 0] + run.thetas[0, 1] - run.data.y) * run.data.x[:, 0])
    assert run.thetas[1, 0] == pytest.approx(run.thetas[0, 0] - run.settings.lr * slope)
    assert run.cost[1] < 0.5 * run.cost[0]


def backprop(run):
    assert [layer["units"] for layer in gdviz.info(run)["layers"]][:1] == [2]
    assert run.cost[1] < 0.9 * run.cost[0]


def xor(one, two):
    if two.data.y_name == "XOR":
        assert gdviz.info(one)["accuracy"] < 0.6
        assert gdviz.info(two)["accuracy"] == 1
    assert two.cost[-1] < one.cost[-1]


def activations(run):
    assert run.cost.min() < 0.3 * run.cost[0]
    assert gdviz.info(run)["layers"][0]["dead"] > 0


def threshold(run):
    flagged = [np.sum(run.predict(run.data.x, step) == run.predict(run.data.x)[0]) for step in run.steps]
    assert min(flagged) < flagged[0] < flagged[-1] == len(run.data.y)
    assert not gdviz.info(run)["diverged"]


CLAIMS = {"log-loss": classifier, "digits": classifier, "threshold": threshold}
CLAIMS |= {"logistic": classifier, "softmax": classifier, "xor": xor, "network": classifier}
NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?"
POWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
# The fields that hold at every step, and those that are worked out from what is on screen.
TIMELESS = {"limit", "rate", "raw", "rows", "share", "size", "updates", "passes", "clean", "gravity"}
TIMELESS |= {"W", "b", "x", "y", "Wx_b"}
DERIVED = {"twice", "names", "squared", "absolute", "huber", "first", "second"}
DERIVED |= {
    "alone",
    "hidden",
    "dead",
    "units",
    "steps",
    "chance",
    "worst",
    "true",
    "taken",
    "name",
    "count",
    "times",
    "least",
}
RATES = {"slow", "good", "double", "high"}


def rounding_of(text):
    """A number, and half a unit of its last digit. The zeros that end a whole number may be only padding."""
    value = Decimal(text.replace(",", ""))
    last_place = (value if "." in text else value.normalize()).as_tuple().exponent
    return float(value), 0.501 * 10.0**last_place


def spoken(told):
    """The captions as they read, which are the first lines of the notes."""
    return [" ".join(line.replace("−", "-").split()) for line in told.scene.notes.splitlines()[: len(told.beats)]]


def assert_quoted_numbers_stay_beside_their_captions(picture, told):
    positions = picture.timeline.positions
    for frames, caption, said in zip(picture.timeline.beats, told.beats, spoken(told), strict=True):
        fields = set(re.findall(r"\{(\w+)\}", caption.text)) - TIMELESS
        if not fields:
            continue
        parts = picture.frame(frames[-1]).text.split(" | ")
        if caption.values.keys() != RATES:
            assert {positions[frame].clock for frame in frames} == {caption.step}, caption.text
        # Ticks are bare numbers, and the caption cannot vouch for itself.
        readouts = " ".join(
            part for part in parts if part.startswith(("step", "rate")) or ("=" in part and part not in said)
        )
        if "cost:" in parts:
            readouts += " " + " ".join(parts[parts.index("cost:") + 1 :][: len(picture.scene.runs)])
        readouts = re.sub(" ?× ?10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: "e" + power[1].translate(POWER), readouts)
        on_screen = [rounding_of(text) for text in re.findall(NUMBER, readouts.replace("- ", "-"))]
        for field in fields - DERIVED:
            quoted, slack = rounding_of(str(caption.values[field]).replace("−", "-").rstrip("%"))
            assert any(abs(quoted - value) <= slack + blur for value, blur in on_screen if value), (said, readouts)


@pytest.mark.parametrize(
    ("name", "own"),
    [
        pytest.param(name, own, marks=() if name in ("descent", "learning-rate") else pytest.mark.slow)
        for name in LESSONS
        for own in (False, True)
        if not own or name != "local-minima"
    ],
)
def test_a_lesson_makes_its_point(name, own, tmp_path):
    options = {}
    if own:
        columns = {"area": AREA, "rooms": ROOMS, "sold": SOLD} if name in CLAIMS else {"area": AREA, "price": PRICE}
        if name == "digits":
            images, shapes = IMAGES["clear shapes"]
            pixels = images.repeat(2, axis=1).repeat(2, axis=2).reshape(len(images), -1).T
            columns = {"shape": shapes} | {f"pixel {number}": values for number, values in enumerate(pixels)}
            options["y"] = "shape"
        rows = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
        (tmp_path / "houses.csv").write_text("\n".join(rows))
        options["data"] = tmp_path / "houses.csv"
    told = Told(name, **options)
    scene = told.scene
    (CLAIMS.get(name) or globals()[name.replace("-", "_")])(*scene.runs)
    picture = Picture(scene)
    # matplotlib places the axis names of a lesson's own panel only as it draws.
    picture.figure.draw_without_rendering()
    assert picture.text_faults() == []
    assert not any(mark in picture.text + scene.notes for mark in ("{", "None", "…"))
    assert 5 <= len(picture.timeline.beats) <= 9
    assert min(map(len, picture.timeline.beats)) > 2 * told.request.fps, "each caption needs time to be read"
    if "readout" not in told.request.hide:
        assert_quoted_numbers_stay_beside_their_captions(picture, told)
    assert_each_caption_is_one_line(picture, told)
    assert_questions_come_before_their_answers(told)


def assert_each_caption_is_one_line(picture, told):
    for frames, said in zip(picture.timeline.beats, spoken(told), strict=True):
        assert said in picture.frame(frames[-1]).text.split(" | ")


def assert_questions_come_before_their_answers(told):
    """Each lesson asks something, and has more to play after its first question."""
    captions = told.beats
    asked = next(caption for caption in captions if caption.text.endswith("?"))
    assert captions[0].step == 0
    assert asked.step < captions[-1].step


def test_cost_means_the_same_in_the_first_two_lessons():
    by_hand, descended = (gdviz.lesson(name, data=(AREA[:12], PRICE[:12])).runs[0] for name in ("cost", "descent"))
    assert by_hand.cost[-1] == pytest.approx(descended.cost[-1], rel=0.01)


def test_a_small_weight_of_ridge_is_seen_to_differ_from_zero():
    picture = Picture(gdviz.lesson("lasso", data=TWO_COLUMNS["a faint column"]))
    frames = (picture.frame(beat[-1]) for beat in picture.timeline.beats)
    frame = next(frame for frame in frames if "neither weight is 0" in frame.text)
    # The columns are uncorrelated, so ridge divides each standardized weight by 1 + 0.8.
    assert "2.222 and -0.076" in frame.text
    heights = [np.ptp(ax.get_ylim()) for ax in frame.figure.axes if ax.get_label() == "contour" and ax.get_visible()]
    assert 0.0761 / max(heights) > 0.1


def test_a_lesson_says_when_it_samples_the_table(caplog):
    with caplog.at_level("INFO", "gdviz"):
        gdviz.lesson("outliers", data=(AREA[:20], PRICE[:20]))
        assert not caplog.text
        gdviz.lesson("outliers", data=(AREA[:21], PRICE[:21]))
    assert caplog.messages == ["Your data, y from x: outliers (a fixed sample: 20 of 21 rows)."]


def test_a_lesson_reports_no_training_and_no_divergence_but_animate_does(caplog):
    with caplog.at_level("INFO", "gdviz"):
        runs = gdviz.lesson("learning-rate").runs
        assert caplog.messages == []
        gdviz.animate(runs)
    assert "diverged" in caplog.text


def test_what_the_user_hides_adds_to_what_the_lesson_hides():
    assert set(Told("descent", hide="grid").request.hide) == {"grid", "settings"}


def test_the_rate_that_diverges_is_not_given_away():
    picture = Picture(gdviz.lesson("learning-rate"))
    *earlier, last = (picture.frame(frames[-1]).text for frames in picture.timeline.beats)
    assert not re.search("diverg|oscillat|left the view|stable", " ".join(earlier))
    assert "diverged" in last
    assert picture.window("cost")[1, 1] < picture.scene.runs[-1].cost[-1]


def reveals(told):
    """The parts and the kinds of panel that beats show, without the runs."""
    kinds = {"data", "line", "residuals", "minimum", "penalty", "fit", "contour", "surface", "slice", "cost", "update"}
    return {part for beat in told.beats for part in beat.shows if isinstance(part, str) and part in kinds}


def zooms(told):
    return {panel for beat in told.beats for panel in beat.zooms}


@pytest.mark.parametrize(
    ("name", "options", "revealed", "zoomed"),
    [
        ("descent", {"panels": "fit, Cost"}, {"data", "line", "cost"}, set()),
        ("descent", {"panels": "cost"}, set(), set()),
        ("descent", {"panels": [gdviz.Surface(), "contour"]}, {"contour", "minimum"}, set()),
        ("cost", {"residuals": False}, {"data", "line"}, set()),
        ("cost", {"panels": gdviz.Fit(residuals=False)}, {"data", "line"}, set()),
        ("logistic", {"panels": "weights,cost"}, {"cost"}, set()),
        ("lasso", {"panels": "contour,cost"}, set(), set()),
        ("regularization", {"panels": "fit,cost"}, {"data", "line"}, set()),
        ("adam", {"panels": "update,contour"}, {"contour"}, set()),
        ("one-step", {"panels": "fit"}, set(), set()),
        ("feature-scaling", {"panels": "cost,contour"}, set(), {"contour"}),
        ("feature-scaling", {"panels": "fit"}, set(), set()),
        ("feature-scaling", {"plane": "b,W"}, set(), set()),
        ("feature-scaling", {"steps": (0, 5)}, set(), set()),
    ],
)
def test_beats_leave_out_what_the_users_options_have_no_place_for(name, options, revealed, zoomed):
    told = Told(name, **options)
    assert (reveals(told), zooms(told)) == (revealed, zoomed)


@pytest.mark.parametrize(
    ("options", "said", "pauses"),
    [
        ({"captions": [(0, "Mine")]}, ["Mine"], False),
        ({"beats": [gdviz.Beat("Mine", to="end")]}, ["Mine"], True),
        ({"pause": [0, 20]}, ["", "", ""], True),
        ({"pause": 0}, ["", ""], True),
    ],
)
def test_the_users_own_words_or_pauses_replace_the_beats(options, said, pauses, tmp_path):
    told = Told("descent", panels="cost", size=(160, 90), fps=1, **options)
    parts = reels(told.scene, tmp_path)
    assert [(reel["caption"], reel["isBeat"]) for reel in parts] == [(text if pauses else "", pauses) for text in said]
    assert told.scene.notes.splitlines()[:-2] == list(filter(None, said))
    assert not reveals(Told("descent", **options))


def reels(scene, tmp_path):
    """The player's videos: one for each click."""
    page = scene.save(tmp_path / "a.html").read_text("utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["lessons"][0]["reels"]


def test_without_pauses_the_beats_are_one_clip(tmp_path):
    small = {"panels": "cost", "size": (160, 90), "fps": 1}
    lecture, clip = (gdviz.lesson("descent", pause=pause, **small) for pause in (None, "none"))
    assert clip.notes == lecture.notes
    assert np.array_equal(list(clip.frames()), list(lecture.frames()))
    assert (len(reels(lecture, tmp_path)), len(reels(clip, tmp_path))) == (8, 1)
    assert len(Picture(gdviz.lesson("descent", duration=9)).timeline.positions) == 9 * 20


@pytest.mark.slow
def test_the_whole_course_is_one_deck(tmp_path):
    quickly = ["--size", "320x180", "--duration", "0.2", "--steps", "0:4", "--pause", "none"]
    main(["lesson", "all", "-o", str(tmp_path / "course.pptx"), *quickly])
    slides = Presentation(tmp_path / "course.pptx").slides
    assert len(slides) == len(LESSONS)
    assert "Above a rate of 1," in slides[list(LESSONS).index("learning-rate")].notes_slide.notes_text_frame.text
