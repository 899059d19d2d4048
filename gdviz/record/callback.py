"""Recording `model.fit`."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gdviz.base.arrays import Array, require, to_array
from gdviz.base.errors import choose
from gdviz.record.examples import Examples, as_examples
from gdviz.record.keras_points import Points, find_points
from gdviz.record.keras_sets import FitCall
from gdviz.record.recorder import Recorder
from gdviz.record.settings_watch import SettingsWatch
from gdviz.record.snapshots import Snapshot
from gdviz.run.run import Run

_ROWS_AT_ONCE = 4096
_RUNNING_MEAN_SLACK = 1.5
"""Keras's own loss, a mean over an epoch's batches, is within this factor of the costs during that epoch."""
_OWN_LOSS = (
    "Keras's loss shows that model.fit has other data than the recorder, and a generator cannot be read twice. So no "
    "fit is drawn, and the costs are Keras's own running means. Give the recorder the rows that fit gets."
)


class KerasRecorder(keras.callbacks.Callback):
    """A callback that evaluates the compiled loss, with regularizers, at each recorded set of weights.

    `per` is "epoch" or "batch". Other options are those of `Recorder`.
    """

    def __init__(self, x: Any, y: Any, /, *, per: str = "epoch", every: int = 1, **options: Any) -> None:
        super().__init__()
        self._unit = choose("per", per, {"epoch": "epoch", "batch": "step"})
        require(isinstance(every, int) and every >= 1, "every must be a whole number, 1 or more.")
        self._given, self._every, self._options = (x, y), every, options
        self._recorder: _FitRecorder | None = None
        self._step = self._recorded = self._first_iteration = self._calls = 0
        self._first: tuple[Any, Any] = None, None
        """The model and its loss."""
        self._stopper: Any = None
        """A callback that will put earlier weights back."""
        self._epoch_steps: dict[int, int] = {}
        self._last_weights: list[Array] | None = None

    @property
    def run(self) -> Run:
        require(self._recorder is not None, "Nothing has been recorded. Pass this in model.fit(callbacks=[...]).")
        assert self._recorder is not None
        return self._recorder.run

    def on_train_begin(self, logs: Any = None) -> None:
        model, fit = self.model, FitCall.running_on(self.model)
        self._first_iteration = int(model.optimizer.iterations) - self._step
        self._stopper = fit.restoring_callback()
        self._epoch_steps, self._last_weights = {}, None
        trained = fit.training_set(as_examples(*self._given))
        if self._recorder is not None:
            same = model is self._first[0] and model.loss == self._first[1] and self._recorder.trains_on(trained)
            require(same, "This recorder holds a run of another model or loss, or other data. Make a new one.")
            self._recorder.unmark()
            return
        points = find_points(self._given, trained, fit.validation_set(), self._options)
        points = replace(points, train=fit.with_class_weights(points.train))
        if not model.built:
            model(points.train.x[:1])
        self._recorder = _FitRecorder(model, points, trained is None, {"unit": self._unit} | self._options)
        self._first = model, model.loss
        self._recorder.snapshot(0)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        # By now any scheduler has set this batch's rate.
        assert self._recorder is not None
        self._recorder.watch(self.model.optimizer)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self._unit == "step":
            # With steps_per_execution, callbacks are skipped and `batch` can overshoot. The optimizer counts right.
            self._advance(int(self.model.optimizer.iterations) - self._first_iteration)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        assert self._recorder is not None
        if self._unit == "epoch":
            self._advance(self._step + 1)
        self._epoch_steps[epoch] = self._step
        self._recorder.logs[self._step] = dict(logs or {})
        if self._stopper is not None and self._step > self._recorded:
            # The stopper may replace these before this callback hears that training has ended.
            self._last_weights = self.model.get_weights()

    def on_train_end(self, logs: Any = None) -> None:
        assert self._recorder is not None
        if self._last_weights is not None and self._step > self._recorded:
            self._recorder.snapshot_of(self._last_weights, self._step)
            self._recorded = self._step
        self._record()
        if self._stopper is not None and self._stopper.best_weights is not None:
            step = self._epoch_steps.get(self._stopper.best_epoch, self._step)
            if step < self._step:
                self._recorder.mark(self._stopper.best_weights, step)

    def _advance(self, step: int) -> None:
        self._step, self._calls = step, self._calls + 1
        if self._calls % self._every == 0:
            self._record()

    def _record(self) -> None:
        if self._recorder is not None and self._step > self._recorded:
            self._recorder.snapshot(self._step)
            self._recorded = self._step


class _FitRecorder(Recorder):
    def __init__(self, model: Any, points: Points, on_trust: bool, options: dict[str, Any]) -> None:
        """`on_trust` says that fit's own data could not be read, so Keras's loss has to bear the points out."""
        predict = tf.function(lambda x: model(x, training=False), reduce_retracing=True, autograph=False)
        costs = {"cost": _cost(model, points.train), "test_cost": points.test and _cost(model, points.test)}
        own = {name: value for name, value in options.items() if name not in ("test", "scale", "x", "y")}
        super().__init__(model, **{"predict": predict} | costs | own)
        self._model, self._points, self._on_trust = model, points, on_trust
        self._data = points.data
        self._scaling = points.scaling
        self._examiner = replace(self._examiner, x=points.train.x[:1].astype(model.variable_dtype))
        self._watch = SettingsWatch(None, None)
        self.logs: dict[int, dict[str, Any]] = {}
        """What Keras reported at the end of each epoch, by step."""

    def trains_on(self, trained: Examples | None) -> bool:
        """A Dataset gives its rows in a new order each time, so only their sums are compared."""
        if trained is None or self._on_trust:
            return True
        pairs = zip(trained[:2], self._points.train[:2], strict=True)
        return all(a.shape == b.shape and np.isclose(np.abs(a).mean(), np.abs(b).mean(), rtol=0.01) for a, b in pairs)

    def watch(self, optimizer: Any) -> None:
        self._watch.look(optimizer)

    def snapshot_of(self, weights: list[Array], step: int) -> None:
        self._take(self._measured(weights, step))

    def mark(self, weights: list[Array], step: int) -> None:
        self._snapshots.marked, self._run = self._measured(weights, step), None

    def unmark(self) -> None:
        self._snapshots.marked, self._run = None, None

    def _measured(self, weights: list[Array], step: int) -> Snapshot:
        with self._variables().borrowed():
            self._model.set_weights(weights)
            return Snapshot(step, *self._variables().measure())

    def _bare(self, snapshots: list[Snapshot]) -> Run:
        run = replace(super()._bare(snapshots), settings=self._watch.steady)
        if run.test_cost is None and any("val_loss" in logs for logs in self.logs.values()):
            # Validation data that cannot be read is known only through Keras, which evaluates it after each epoch.
            run = replace(run, test_cost=self._logged("val_loss", run.steps))
        return run if self._points.note is None else run.noted(self._points.note)

    def _explained(self, run: Run, snapshots: list[Snapshot]) -> Run:
        if self._on_trust and not self._is_borne_out(run):
            own_loss = replace(run, cost=self._logged("loss", run.steps), data=None, scaling=None)
            return own_loss.noted(_OWN_LOSS)
        return super()._explained(run, snapshots)

    def _logged(self, name: str, steps: Array) -> Array:
        return np.array([float(self.logs.get(step, {}).get(name, np.nan)) for step in steps])

    def _is_borne_out(self, run: Run) -> bool:
        if not self.logs:
            return False
        start, end = [0, *self.logs][-2:]
        during = run.cost[run.steps.searchsorted(start, side="right") - 1 : run.steps.searchsorted(end) + 1]
        own = float(self.logs[end].get("loss", np.nan))
        return bool(during.min() / _RUNNING_MEAN_SLACK <= own <= during.max() * _RUNNING_MEAN_SLACK)


def _cost(model: Any, examples: Examples) -> Any:
    x, y, weights = examples
    columns, rows = [x, y] + ([] if weights is None else [to_array(weights)]), len(x)
    size = rows if getattr(model.loss, "reduction", None) == "sum" else _ROWS_AT_ONCE
    chunks = [
        [tf.constant(column[start : start + size], dtype=model.variable_dtype) for column in columns]
        for start in range(0, rows, size)
    ]

    @tf.function(autograph=False, reduce_retracing=True)
    def share(x: Any, y: Any, weights: Any = None) -> Any:
        loss = model.compute_loss(x=x, y=y, y_pred=model(x, training=False), sample_weight=weights, training=False)
        return tf.cast(loss, tf.float64) * tf.cast(tf.shape(x)[0], tf.float64) / rows

    return lambda: tf.add_n([share(*chunk) for chunk in chunks])
