"""On tables where the textbook story fails, every caption still tells the truth. `caption_claims` has the facts."""

import re

import caption_claims
import numpy as np
import pytest
from odd_tables import CLASSES, IMAGES, NUMBERS, SQUARE, TWO_COLUMNS
from told import Told

import gdviz
from gdviz.lessons.course import LESSONS
from gdviz.lessons.file import files_named

REFUSED = {
    ("model-choice", "negative"): "y must be mostly above 0",
    ("debugging", "y far from 0"): "bug does not show",
    ("lasso", "one far x"): "columns that differ",
    ("lasso", "two values of x"): "at least three values",
    ("lasso", "x nearly constant"): "at least three values",
    **{
        (name, table): "needs a y of two classes"
        for name in ("logistic", "log-loss", "threshold", "xor")
        for table in ("three classes", "three in a row")
    },
}
FALLBACKS = {
    "Here smaller is not always better: full batch did as well as a smaller one, or better",
    "Here the rate fell before the run could settle by the minimum",
    "Here it does not overshoot the best {W}",
    "At step {step}, none has settled yet",
    "Descent has not reached the best parabola yet. So far, the weight of {x}² is {bend}",
    "The exponential ran away. The straight line ends at a cost of {line}",
    "Both costs were lower earlier, so this is unsteady training, not overfitting",
    "Descent goes on, but here the weights grow little, if at all",
    "No straight line separates these classes, so doubt remains",
    # These are for a file whose rate was changed.
    "The line moves with the point, but this step is too long",
    "Now the cost does not fall",
    "Descent goes on",
    "The lowest point is the best line. After {step} steps, this one costs {cost}",
    "The slope is now {slope}, so the next step is hardly shorter, if at all",
    "Even at this rate, descent does not diverge",
}
"""Captions for outcomes that none of the tables has. Every other caption must come up."""
RACED = {
    "learning-rate": {"rate"},
    "feature-scaling": {"scaling", "rate"},
    "batch-size": {"batch size"},
    "schedules": {"schedule"},
    "momentum": {"optimizer"},
    "optimizers": {"optimizer", "rate"},
    "local-minima": {"start"},
    "outliers": {"loss", "rate"},
    "model-choice": {"model", "start", "rate"},
    "regularization": {"penalty"},
    "lasso": {"penalty"},
    "xor": {"model", "start"},
    # A history names neither. Its captions' claims check that both runs take plain, full-batch steps.
    "debugging": {"optimizer", "batch size"},
}
"""What each race says that it changes."""


def kinds_of(name):
    takes = files_named(name)[0].names.get("TAKES", {})
    return takes if isinstance(takes, list) else [takes]


def tables_for(name):
    """Its own data, and each odd table of the kind that it takes."""
    odd = {}
    for kind in kinds_of(name):
        if "y" not in kind:
            odd = NUMBERS | TWO_COLUMNS if kind.get("columns") == 2 else NUMBERS
        elif odd:
            odd = odd | {f"classes: {key}": (x, y) for key, (x, y) in CLASSES.items() if x.ndim == 2}
            # A lesson that takes either reads a y of two values as classes.
            del odd["a step"]
        else:
            odd = IMAGES if kind["y"] == "images" else CLASSES
    return {"built-in": None} | {key: table for key, table in odd.items() if (name, key) not in REFUSED}


def claims_about(name, told):
    """A lesson on numbers may have other captions for classes, or for two columns."""
    claims = name.replace("-", "_")
    if told.data and told.data.features == 2:
        return getattr(caption_claims, f"{claims}_on_two_columns", getattr(caption_claims, claims))(told)
    return getattr(caption_claims, claims)(told)


def captions_checked(name):
    tables = tables_for(name)
    keys = {"built-in", "size and bedrooms", "classes: microchips"} & tables.keys()
    return {text for key in keys for text in claims_about(name, Told(name, tables[key]))}


def differences(runs):
    each = [
        {
            "optimizer": (run.settings.optimizer, *run.settings.config.values()),
            "rate": run.settings.lr,
            "schedule": run.settings.schedule,
            "batch size": run.settings.batch_size,
            "scaling": run.scaling_used.name if run.data else None,
            "model": run.model,
            "loss": run.loss,
            "penalty": run.penalty,
            # A model with no intercept has one of 0 in the data's units.
            "start": [f"{value:.5g}" for values in run.params.values() for value in np.ravel(values[0]) if value],
        }
        for run in runs
    ]
    return {key for key in each[0] if any(other[key] != each[0][key] for other in each)}


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_captions_say_what_happened(name):
    faults, shown = [], set()
    for key, table in tables_for(name).items():
        told = Told(name, table)
        claims = claims_about(name, told)
        for beat in told.beats:
            assert beat.text in claims, "Add this caption's claim to caption_claims.py."
            claim = claims[beat.text]
            if claim is not caption_claims.ASKS and not np.all(holds := claim(beat)):
                faults.append(f"{key}: {beat.text} {beat.values} {holds}")
            shown.add(beat.text)
        assert {told.request.title, *shown} <= set(files_named(name)[0].texts()), "It must be listed for translation."
        assert differences(told.runs) <= RACED.get(name, set()), key
        assert not re.search(r"\{|None|\bnan\b|\binf\b", told.scene.notes), key
        assert "SGD" not in told.scene.notes or name in ("batch-size", "schedules"), key
    assert faults == []
    assert captions_checked(name) - shown <= FALLBACKS, "Add a table on which this caption comes up."


def sentences_in(name):
    """The texts that a lesson lists for translation, of five words or more, and that are not about a panel."""
    texts = files_named(name)[0].texts()
    sentences = {
        text for text in texts if len(re.findall(r"[^\W\d]{2,}", text)) >= 5 and text[0] in "{" + text[0].upper()
    }
    return {text for text in sentences if not text.startswith("In a deep network")}


@pytest.mark.parametrize("name", LESSONS)
def test_every_caption_has_a_check_and_those_on_the_built_in_data_pass_it(name):
    told = Told(name)
    claims = claims_about(name, told)
    for beat in told.beats:
        assert claims[beat.text] is caption_claims.ASKS or np.all(claims[beat.text](beat)), beat.text
    assert sentences_in(name) - {told.request.title} <= captions_checked(name)
    for text, claim in claims.items():
        assert claim is not caption_claims.ASKS or "?" in text or text.startswith("Hold"), text
        assert not re.search(r"SGD|(?<!training )(?<!test )(?<!{)accuracy", text), text


@pytest.mark.parametrize(("name", "key"), REFUSED)
def test_a_table_that_cannot_tell_the_story_is_refused(name, key):
    with pytest.raises(gdviz.GdvizError, match=REFUSED[name, key]):
        gdviz.lesson(name, data=(CLASSES if "y" in kinds_of(name)[0] else NUMBERS)[key])


def test_two_columns_that_cannot_tell_the_story_are_refused():
    x, y = TWO_COLUMNS["size and bedrooms"]
    with pytest.raises(gdviz.GdvizError, match="one x column"):
        gdviz.lesson("overfitting", data=(x, y))
    with pytest.raises(gdviz.GdvizError, match="nearly the same but for their units"):
        gdviz.lesson("feature-scaling", data=(x[:, :1] * [1, 0.093], y))


def test_lessons_on_numbers_and_on_classes_share_a_table_of_classes():
    x, y = CLASSES["microchips"]
    for scene in gdviz.lesson("regularization,logistic", data=(x, y)):
        assert sum(len(labels) for _, labels in scene.runs[0].data.sets()) == len(y)


@pytest.mark.parametrize("x", [np.arange(900.0).reshape(30, 30), np.ones((30, 6, 6)), np.arange(120.0).reshape(30, 4)])
def test_digits_refuses_what_are_not_images(x):
    with pytest.raises(gdviz.GdvizError, match="needs images that differ"):
        gdviz.lesson("digits", data=(x, np.arange(30) % 2))


def test_a_network_needs_points_to_hold_back():
    with pytest.raises(gdviz.GdvizError, match="no row of the class"):
        gdviz.lesson("network", data=(SQUARE, list("abcd")))
