"""Asking the user's own `predict` what it says at each snapshot."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.arrays import Array, early_indices, require, spread_indices, to_array, to_numbers
from gdviz.landscape.explain import noted, telling_snapshots
from gdviz.landscape.probes import probe_inputs
from gdviz.landscape.recognise import Reading
from gdviz.messages import progress
from gdviz.models.losses import probabilities, sigmoid
from gdviz.record.live import Live
from gdviz.record.snapshots import Snapshot
from gdviz.run import Run
from gdviz.stored import Predictions

_MOST_SNAPSHOTS = 240
_MOST_VALUES = 8_000_000
_ROWS_AT_ONCE = 8192


class Predictor:
    """Use only while the variables are borrowed."""

    def __init__(self, live: Live, predict: Callable[[Any], Any], x: Any, run: Run, snapshots: list[Snapshot]) -> None:
        self._live, self._predict, self._run, self._snapshots = live, predict, run, snapshots
        like = to_array(x)
        self._row_shape = like.shape[1:] if like[0].size == run.points.features else (run.points.features,)
        self._dtype = like.dtype if isinstance(x, np.ndarray) or hasattr(x, "device") else np.dtype(np.float32)
        if self._dtype.kind != "f":
            self._dtype = np.dtype(np.float32)

    def at(self, index: int, x: Array) -> Array:
        """One row of outputs for each row of x, which is in the data's units."""
        self._live.write(self._snapshots[index].values)
        scaled = self._run.scale.x_in(x).astype(self._dtype).reshape(-1, *self._row_shape)
        outputs = []
        for rows in np.array_split(scaled, 1 + len(x) // _ROWS_AT_ONCE):
            output = to_numbers(self._predict(rows), "What predict returns")
            require(
                len(rows) in output.shape[:2] and output.size % len(rows) == 0,
                "predict must give one result for each x.",
            )
            outputs.append(output.reshape(len(rows), -1))
        return np.concatenate(outputs)

    def matching(self, candidates: list[Reading]) -> Reading | None:
        """The formula that gives the same predictions, if there is one."""
        run = self._run
        rows, chosen = spread_indices(len(run.points.y), 30), telling_snapshots(run)
        if not candidates or not len(chosen):
            return None
        chosen = chosen[spread_indices(len(chosen), 3)]
        outputs = np.array([self.at(index, run.points.x[rows]) for index in chosen])
        for reading in candidates:
            expected = reading.output(run.thetas[chosen], reading.data.x[rows])
            if reading.scaling.name != run.scale.name or expected.shape != outputs.shape:
                continue
            forms = [expected, sigmoid(expected)] if reading.data.classes else [expected]
            if not any(np.allclose(outputs, form, rtol=1e-4, atol=1e-5 * np.abs(form).max()) for form in forms):
                continue
            if reading.data.classes or len(run.points.label_values()) != 2 or self._regresses_on_labels():
                return reading
        return None

    def stored(self) -> Run:
        run, data = self._run, self._run.points
        columns, labels = self.at(0, data.x[:1]).shape[1], data.label_values()
        classifies = bool(data.classes) or columns > 1 or labels.tolist() in ([0, 1], [-1, 1])
        if classifies:
            if len(labels) > 10 or max(columns, 2) != len(data.classes or labels):
                return noted(
                    run, f"The model's {columns} outputs do not match y's {len(labels)} labels, so no fit is drawn."
                )
            data = data.as_classes()
        inputs = probe_inputs(data)
        scored = spread_indices(len(data.y), 5000) if classifies else np.empty(0, int)
        chosen = early_indices(len(run), min(_MOST_SNAPSHOTS, _MOST_VALUES // (len(inputs) * max(columns, 2))))
        outputs, asked = [], np.vstack([inputs, data.x[scored]])
        with progress(len(chosen), "Predicting", " snapshots") as bar:
            for index in chosen:
                outputs.append(self.at(index, asked))
                bar.update()
        with np.errstate(all="ignore"):
            values = (
                self._as_probabilities(np.array(outputs), labels) if classifies else run.scale.y_out(np.array(outputs))
            )
        accuracy = (values[:, len(inputs) :].argmax(axis=-1) == data.y[scored]).mean(axis=1) if classifies else None
        return replace(run, data=data, predictions=Predictions(chosen, inputs, values[:, : len(inputs)], accuracy))

    def _as_probabilities(self, outputs: Array, labels: Array) -> Array:
        """A model may give probabilities, logits, or values on the scale of its labels."""
        low, high = np.nanmin(outputs, initial=0.5), np.nanmax(outputs, initial=0.5)
        if outputs.shape[-1] > 1:
            summed = low >= 0 and np.nanmax(np.abs(outputs.sum(axis=-1) - 1), initial=0) < 1e-3
            return outputs if summed else probabilities(outputs)
        if not (low >= 0 and high <= 1) and not self._regresses_on_labels():
            return probabilities(outputs)
        second = outputs if low >= 0 and high <= 1 else np.clip((outputs - labels[0]) / (labels[1] - labels[0]), 0, 1)
        return np.concatenate([1 - second, second], axis=-1)

    def _regresses_on_labels(self) -> bool:
        """Whether the cost follows the squared gap between the outputs and the labels, more than their log loss."""
        run = self._run
        chosen, rows = telling_snapshots(run), spread_indices(len(run.points.y), 5000)
        y = run.points.y[rows]
        outputs = np.array([self.at(index, run.points.x[rows])[:, 0] for index in chosen]).reshape(-1, len(rows))
        squared = ((outputs - y) ** 2).mean(axis=1)
        logistic = np.logaddexp(0, np.where(y == y.max(), -outputs, outputs)).mean(axis=1)
        with np.errstate(all="ignore"):
            return bool(np.log(run.cost[chosen] / squared).var() < np.log(run.cost[chosen] / logistic).var())
