"""Storing what the user's own `predict` says at each snapshot."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from gdviz.analysis.accuracy import MOST_SCORED
from gdviz.analysis.labels import kind_by_costs
from gdviz.base import limits
from gdviz.base.arrays import Array, early_indices, spread_indices
from gdviz.base.messages import progress
from gdviz.identify.evidence import usable_snapshots
from gdviz.identify.scalings import meanings_of
from gdviz.landscape.probes import MOST_ROWS, probe_inputs
from gdviz.maths.data import Data
from gdviz.maths.losses import Squared, probabilities
from gdviz.maths.outputs import WHY_NO_CLASSES, is_weighted_sum, misfit, usual_losses
from gdviz.maths.scaling import Scaling
from gdviz.record.probing.outputs import are_probabilities
from gdviz.run.parts import Predictions
from gdviz.run.run import Run

_MOST_SNAPSHOTS = 240
_MOST_VALUES = 8_000_000
_SNAPSHOTS_COMPARED = 24
"""So many snapshots show which loss the costs follow."""


class Questions:
    """The inputs to ask a model about: those that are drawn, and then any test and training rows that are needed."""

    def __init__(self, data: Data, columns: int, *, with_rows: bool, most_rows: int = MOST_SCORED) -> None:
        """`columns` counts the model's outputs. A classifier is always asked about rows, for its accuracy."""
        self.columns, self.labels = columns, data.label_values()
        self.classifies = bool(data.classes) or columns > 1 or self.labels.tolist() in ([0, 1], [-1, 1])
        matches = len(self.labels) <= limits.CLASSES and max(columns, 2) == len(data.classes or self.labels)
        self.suit_the_labels = matches or not self.classifies
        self.data = data.as_classes() if self.classifies and matches else data
        self.drawn = probe_inputs(self.data)
        self.rows = spread_indices(len(data.y), most_rows if self.classifies or with_rows else 0)
        test_x, test_y = self.data.sets()[-1]
        tested = spread_indices(len(test_y), most_rows if self.classifies and data.test_y is not None else 0)
        self.test_y = test_y[tested]
        # With many features, the inputs that are drawn may be those very rows.
        is_same = np.array_equal(self.drawn, data.x[self.rows]) and not len(tested)
        self.inputs = self.drawn if is_same else np.vstack([self.drawn, test_x[tested], data.x[self.rows]])
        self.most_snapshots = min(_MOST_SNAPSHOTS, _MOST_VALUES // (len(self.drawn) * max(columns, 2)))


def with_predictions_from(
    run: Run, at_snapshot: Callable[[int, Array], Array], kind: str | None, *, is_scored: bool
) -> Run:
    """Ask about some of the snapshots. The function takes one's index, and inputs in the data's units."""
    data = run.known_data
    columns, most_rows = at_snapshot(0, data.x[:2]).shape[1], MOST_ROWS if is_scored else MOST_SCORED
    questions = Questions(data, columns, with_rows=run.scaling is not None, most_rows=most_rows)
    if is_scored and not questions.suit_the_labels:
        return run  # There are too many classes to draw their regions, and the scores tell how it did.
    chosen = early_indices(len(run), questions.most_snapshots if questions.suit_the_labels else 0)
    if run.kept_step is not None:
        chosen = np.union1d(chosen, run.steps.searchsorted([run.kept_step]))
    outputs = []
    with progress(len(chosen), "Predicting", " snapshots") as bar:
        for index in chosen:
            outputs.append(at_snapshot(index, questions.inputs))
            bar.update()
    return Answers(run, questions, chosen, np.array(outputs), kind).run_with_predictions()


class Answers:
    """A model's outputs for the questions, at the chosen snapshots of a run."""

    def __init__(self, run: Run, questions: Questions, chosen: Array, outputs: Array, kind: str | None) -> None:
        """`kind` is what a lone output stands for, where that is known already."""
        self._run, self._questions, self._chosen, self._outputs = run, questions, chosen, outputs
        self._known_kind = kind

    @np.errstate(all="ignore")
    def run_with_predictions(self) -> Run:
        run, asked = self._run, self._questions
        if not asked.suit_the_labels:
            counts = f"{asked.columns} outputs do not match y's {len(asked.labels)} labels"
            return run.noted(f"The model's {counts}, so no fit is drawn.")
        if asked.classifies and self._kind in WHY_NO_CLASSES:
            return run.noted(WHY_NO_CLASSES[self._kind])
        accuracy = test_accuracy = None
        if asked.classifies:
            values, calibrated = self._as_probabilities()
            accuracy = (values[:, -len(asked.rows) :].argmax(axis=-1) == asked.data.y[asked.rows]).mean(axis=1)
            if len(asked.test_y):
                tested = values[:, len(asked.drawn) : -len(asked.rows)]
                test_accuracy = (tested.argmax(axis=-1) == asked.test_y).mean(axis=1)
        else:
            if run.scaling is not None:
                run = replace(run, scaling=min(meanings_of(run.scaling), key=self._misfit_under))
            values, calibrated = run.scaling_used.y_out(self._outputs), True
        predictions = Predictions(
            self._chosen, asked.drawn, values[:, : len(asked.drawn)], accuracy, calibrated, test_accuracy
        )
        return replace(run, data=asked.data, predictions=predictions)

    def _misfit_under(self, scaling: Scaling) -> float:
        """Return how far the costs are from following the squared errors, if y was scaled like this."""
        run, rows = self._run, self._questions.rows
        usable = np.flatnonzero(np.isin(self._chosen, usable_snapshots(run)))
        few = usable[spread_indices(len(usable), _SNAPSHOTS_COMPARED)]
        errors = Squared().value(self._outputs[few, -len(rows) :, 0], scaling.y_in(run.known_data.y[rows]))
        return misfit(run.cost[self._chosen[few]], errors)

    @cached_property
    def _kind(self) -> str:
        if self._outputs.shape[-1] > 1:
            return "probability" if are_probabilities(self._outputs) else "logit"
        if self._known_kind is not None:
            is_cut_at_a_half = self._known_kind == "label" and self._questions.labels[0] == 0
            return "probability" if is_cut_at_a_half and are_probabilities(self._outputs) else self._known_kind
        rows = self._questions.rows
        y, outputs = self._run.known_data.y[rows], self._outputs[:, -len(rows) :, 0]
        is_unbounded = is_weighted_sum(outputs[-1], self._run.known_data.x[rows])

        def losses_at(index: int) -> Array:
            return usual_losses(outputs[self._chosen.searchsorted(index)], y, is_unbounded=is_unbounded)

        return kind_by_costs(self._run, self._chosen, losses_at, y)

    def _as_probabilities(self) -> tuple[Array, bool]:
        """Return probabilities for the model's outputs, and False if those were mere scores, which are only shaded."""
        outputs = self._outputs
        if self._kind == "probability":
            outputs = outputs.clip(0, 1)
            return outputs if outputs.shape[-1] > 1 else np.concatenate([1 - outputs, outputs], axis=-1), True
        if self._kind == "logit":
            return probabilities(outputs), True
        ends = (-1, 1) if self._kind == "margin" else self._questions.labels
        second = np.clip((outputs - ends[0]) / (ends[1] - ends[0]), 0, 1)
        return np.concatenate([1 - second, second], axis=-1), False
