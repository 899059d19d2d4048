"""Recording `model.fit`."""

import inspect
from dataclasses import replace
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gdviz.arrays import Array, require, to_array, to_numbers
from gdviz.errors import GdvizError, choose
from gdviz.messages import warn
from gdviz.record.recorder import Recorder
from gdviz.run import Run

_ROWS_AT_ONCE = 4096
_MOST_DATA_VALUES = 20_000_000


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
        self._recorded_model: Any = None
        self._logged: dict[int, float] = {}

    @property
    def run(self) -> Run:
        require(self._recorder is not None, "Nothing has been recorded. Pass this in model.fit(callbacks=[...]).")
        assert self._recorder is not None
        run = self._recorder.run
        if run.test_cost is None and self._logged:
            # Validation data that is not arrays is known only through Keras, which evaluates it after each epoch.
            return replace(run, test_cost=np.array([self._logged.get(step, np.nan) for step in run.steps]))
        return run

    def on_train_begin(self, logs: Any = None) -> None:
        if self._recorder is not None:
            require(self.model is self._recorded_model, "This recorder has another model's run. Make a new one.")
            return
        model = self._recorded_model = self.model
        train, test = self._training_and_test_sets()
        if not model.built:
            model(_rows(train[0])[:1])
        options: dict[str, Any] = {"unit": self._unit, "optimizer": model.optimizer}
        if _drawable(*train[:2]):
            options |= {"data": train[:2], "test": test and test[:2], "predict": _predictor(model)}
        self._recorder = Recorder(
            model, cost=_cost(model, *train), test_cost=test and _cost(model, *test), **options | self._options
        )
        self._first_iteration = int(model.optimizer.iterations)
        self._recorder.snapshot(0)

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

    def _training_and_test_sets(self) -> tuple[tuple[Any, ...], tuple[Any, ...] | None]:
        """Each as x, y and perhaps sample weights."""
        arguments, (x, y) = _arguments_of_fit(self.model), self._given
        validation, weights = arguments.get("validation_data"), arguments.get("sample_weight")
        if arguments.get("validation_split") and len(x) > len(arguments["x"]):
            # Keras has taken the validation rows from the end.
            x, y = (getattr(part, "iloc", part)[: len(arguments["x"])] for part in (x, y))
        if arguments.get("class_weight"):
            labels = to_array(y).reshape(len(x), -1)
            labels = labels.argmax(axis=1) if labels.shape[1] > 1 else labels[:, 0].round().astype(int)
            weights = np.array([arguments["class_weight"].get(label, 1.0) for label in labels.tolist()])
        test = self._test or (validation if isinstance(validation, tuple | list) else None)
        return (x, y, weights), tuple(test) if test else None


def _arguments_of_fit(model: Any) -> dict[str, Any]:
    """Keras tells a callback nothing of the validation data or the weights, so read them from the running `fit`."""
    frame = inspect.currentframe()
    while frame is not None:
        if (
            frame.f_code.co_name == "fit"
            and frame.f_locals.get("self") is model
            and "validation_data" in frame.f_locals
        ):
            return dict(frame.f_locals)
        frame = frame.f_back
    return {}


def _drawable(x: Any, y: Any) -> bool:
    targets = to_array(y)
    several_targets = targets.size > len(targets) and not (
        np.isin(targets, (0, 1)).all() and targets.sum() == len(targets)
    )
    if several_targets or np.size(x) > _MOST_DATA_VALUES:
        warn("The data is too large, or has several targets, so the run keeps the costs and the landscape only.")
        return False
    return True


def _predictor(model: Any) -> Any:
    return tf.function(lambda x: model(x, training=False), reduce_retracing=True, autograph=False)


def _cost(model: Any, x: Any, y: Any, weights: Any = None) -> Any:
    try:
        columns = [
            _rows(x),
            to_numbers(y, "y"),
            *([] if weights is None else [to_numbers(weights, "weights")]),
        ]
    except GdvizError as error:
        raise GdvizError(f"KerasRecorder takes x and y as arrays. {error}") from error
    require(len(columns[0]) == len(columns[1]), f"x has {len(columns[0])} rows and y has {len(columns[1])}.")
    rows = len(columns[0])
    summed = getattr(model.loss, "reduction", None) == "sum"
    size = rows if summed else _ROWS_AT_ONCE
    chunks = [[_tensor(column[start : start + size], model) for column in columns] for start in range(0, rows, size)]

    @tf.function(autograph=False, reduce_retracing=True)
    def share(x: Any, y: Any, weights: Any = None) -> Any:
        loss = model.compute_loss(x=x, y=y, y_pred=model(x, training=False), sample_weight=weights, training=False)
        return tf.cast(loss, tf.float64) * tf.cast(tf.shape(x)[0], tf.float64) / rows

    return lambda: tf.add_n([share(*chunk) for chunk in chunks])


def _rows(x: Any) -> Array:
    values = to_numbers(x, "x")
    return values[:, None] if values.ndim == 1 else values


def _tensor(values: Array, model: Any) -> Any:
    return tf.constant(values, dtype=model.variable_dtype)
