"""Recording `model.fit`."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gdviz.arrays import Array, require, to_array
from gdviz.errors import choose
from gdviz.record.keras_sets import find_sets
from gdviz.record.optimizers import settings_for
from gdviz.record.recorder import Recorder
from gdviz.run import Run
from gdviz.stored import Settings

_ROWS_AT_ONCE = 4096


class KerasRecorder(keras.callbacks.Callback):
    """A callback that evaluates the compiled loss, with regularizers, at each recorded set of weights.

    `per` is "epoch" or "batch". Other options are those of `Recorder`.
    """

    def __init__(
        self, x: Any, y: Any, /, *, per: str = "epoch", test: Any = None, every: int = 1, **options: Any
    ) -> None:
        super().__init__()
        self._unit = choose("per", per, {"epoch": "epoch", "batch": "step"})
        require(isinstance(every, int) and every >= 1, "every must be a whole number, 1 or more.")
        self._given, self._test, self._every, self._options = (x, y), test, every, options
        self._recorder: Recorder | None = None
        self._step = self._recorded = self._first_iteration = self._calls = 0
        self._first: tuple[Any, Any] = None, None
        """The model and its loss."""
        self._settings: list[Settings] = []
        self._logged: dict[int, float] = {}

    @property
    def run(self) -> Run:
        require(self._recorder is not None, "Nothing has been recorded. Pass this in model.fit(callbacks=[...]).")
        assert self._recorder is not None
        run = self._recorder.run
        if run.test_cost is None and self._logged:
            # Validation data that is not arrays is known only through Keras, which evaluates it after each epoch.
            run = replace(run, test_cost=np.array([self._logged.get(step, np.nan) for step in run.steps]))
        return replace(run, settings=self._steady_settings()) if self._settings else run

    def _steady_settings(self) -> Settings:
        """Only what held throughout: a callback may change the rate, and a second `compile` the optimizer."""
        first = self._settings[0]
        if any(other.optimizer != first.optimizer for other in self._settings):
            return Settings()
        return first if first.schedule or len(self._settings) == 1 else replace(first, lr=None)

    def on_train_begin(self, logs: Any = None) -> None:
        model = self.model
        self._first_iteration = int(model.optimizer.iterations) - self._step
        if self._recorder is not None:
            same = model is self._first[0] and model.loss == self._first[1]
            require(same, "This recorder holds a run of another model or loss. Make a new one for this fit.")
            return
        options = dict(self._options)
        sets = find_sets(model, *self._given, self._test, options.pop("scale", None))
        if not model.built:
            model(sets.train[0][:1])
        predict = tf.function(lambda x: model(x, training=False), reduce_retracing=True, autograph=False)
        costs = {"cost": _cost(model, *sets.train), "test_cost": sets.test and _cost(model, *sets.test)}
        self._recorder = Recorder(model, **{"unit": self._unit, "predict": predict} | costs | sets.drawn | options)
        self._first = model, model.loss
        self._recorder.snapshot(0)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        # By now any scheduler has set this epoch's rate.
        if batch == 0 and (now := settings_for(self.model.optimizer, None)) not in self._settings[-1:]:
            self._settings.append(now)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self._unit == "step":
            # With steps_per_execution, callbacks are skipped and `batch` can overshoot. The optimizer counts right.
            self._advance(int(self.model.optimizer.iterations) - self._first_iteration)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self._unit == "epoch":
            self._advance(self._step + 1)
        if logs and "val_loss" in logs:
            self._logged[self._step] = float(logs["val_loss"])

    def on_train_end(self, logs: Any = None) -> None:
        self._record()

    def _advance(self, step: int) -> None:
        self._step, self._calls = step, self._calls + 1
        if self._calls % self._every == 0:
            self._record()

    def _record(self) -> None:
        if self._recorder is not None and self._step > self._recorded:
            self._recorder.snapshot(self._step)
            self._recorded = self._step


def _cost(model: Any, x: Array, y: Array, weights: Any = None) -> Any:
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
