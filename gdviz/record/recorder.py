"""Wrapping the user's own training loop."""

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from gdviz.arrays import require, to_array
from gdviz.data import make_data
from gdviz.errors import GdvizError
from gdviz.landscape.explain import stated_scaling
from gdviz.models import parse_model
from gdviz.record.examine import Examiner
from gdviz.record.live import Live, SessionLive, takes
from gdviz.record.optimizers import settings_for
from gdviz.record.snapshots import Snapshot, Snapshots, capacity_for
from gdviz.run import Run

T = TypeVar("T")
_GRAPH_CAPACITY = 100_000


class Recorder:
    """Takes snapshots of variables and of the cost at those values. docs/recording.md describes each argument."""

    def __init__(
        self,
        params: Mapping[str, Any] | Any,
        *,
        cost: Any,
        data: Any = None,
        test: Any = None,
        predict: Callable[[Any], Any] | None = None,
        session: Any = None,
        feed: Any = None,
        every: int = 1,
        test_cost: Any = None,
        scale: Any = None,
        model: str | None = None,
        optimizer: Any = None,
        lr: float | None = None,
        plane: str | Sequence[str] | None = None,
        name: str = "",
        unit: str = "step",
        x: str | Sequence[str] | None = None,
        y: str | None = None,
        live: bool = False,
    ) -> None:
        require(isinstance(every, int | np.integer) and every >= 1, "every must be a whole number, 1 or more.")
        require(data is not None or test is None, "test= needs data=(x, y) as well.")
        require(feed is None or session is not None, "feed= needs session= as well.")
        require(predict is None or takes(predict, 1), "predict must be a function of x, as in predict=lambda x: W * x.")
        state: list[Any] = []
        if hasattr(params, "trainable_variables"):
            predict = predict or (params if callable(params) else None)
            params, state = _variables_of(params)
        require(
            isinstance(params, Mapping) and params, 'Give the variables by name, as in {"W": W, "b": b}, or a model.'
        )
        if model is not None:
            parse_model(model)
        if session is None:
            self._live = Live(params, state, cost, test_cost)
        else:
            self._live = SessionLive(params, cost, test_cost, session, feed)
        points = None if data is None else make_data(data, test, x, y)
        known: dict[str, Any] = {
            "name": str(name),
            "unit": str(unit),
            "data": points,
            "scaling": stated_scaling(scale, points),
        }
        known["settings"] = settings_for(optimizer, lr)
        self._examiner = Examiner(self._live, known, predict, data and data[0], model, plane)
        self._every, self._session = int(every), session
        self._snapshots = Snapshots()
        self._latest: Snapshot | None = None
        """The newest snapshot, which ends the run even if it is not one of those kept."""
        self._calls, self._step, self._graph_stride = 0, -1, 1
        self._buffer: Any = None
        self._run: Run | None = None
        self._in_pass = False
        self._view: Any = None
        if live:
            from gdviz.notebook import LiveView

            self._view = LiveView(lambda: self._examiner.sketch(self._all()))

    def track(self, iterable: Iterable[T]) -> Iterator[T]:
        """Yield each item, with a snapshot before the first pass and after each, however the loop ends."""
        if self._tracing():
            raise GdvizError("track() runs in Python. Inside tf.function, call snapshot() before the loop and in it.")
        require(isinstance(iterable, Iterable), "track takes what the loop runs over, as in rec.track(range(1000)).")
        return self._track(iterable)

    def _track(self, iterable: Iterable[T]) -> Iterator[T]:
        self._drain()
        if self._calls == 0:
            self.snapshot()
        try:
            for item in iterable:
                self._in_pass = True
                yield item
                self._in_pass = False
                self._step += 1
                # Between kept snapshots nothing is evaluated, which is what makes every= cheap.
                if self._due():
                    self._take(self._step)
                self._calls += 1
        finally:
            self._close_loop()

    def snapshot(self, step: Any = None) -> None:
        """Record the variables and the cost as they are now. This also works inside `tf.function`."""
        if self._tracing():
            self._graph_buffer().add(self._live.tensors(), step, self._every)
        else:
            self._snapshot_now(step)

    @property
    def run(self) -> Run:
        """Everything recorded so far."""
        self._drain()
        if self._in_pass and self._live.alive:
            return self._examiner.examine(self._all(self._unfinished_pass()), self._thinning)
        if self._run is None:
            require(self._calls, "Nothing has been recorded. Loop over rec.track(...), or call rec.snapshot().")
            self._run = self._examiner.examine(self._all(), self._thinning)
        return self._run

    @property
    def _thinning(self) -> int:
        return self._snapshots.stride * self._graph_stride

    def _snapshot_now(self, step: Any) -> None:
        self._drain()
        step = self._step + 1 if step is None else operator.index(to_array(step))
        require(self._calls == 0 or step > self._step, f"Step {step} does not come after step {self._step}.")
        self._take(step)
        self._calls += 1

    def _due(self) -> bool:
        return self._calls % (self._every * self._snapshots.stride) == 0

    def _take(self, step: int) -> None:
        self._keep(Snapshot(step, *self._live.measure()), self._due())
        self._step = step
        if self._view is not None:
            self._view.refresh()

    def _keep(self, snapshot: Snapshot, due: bool) -> None:
        self._run, self._latest = None, snapshot
        if due:
            self._snapshots.add(snapshot)

    def _all(self, extra: Snapshot | None = None) -> list[Snapshot]:
        kept, last = self._snapshots.kept, extra or self._latest
        return kept if last is None or (kept and kept[-1].step >= last.step) else [*kept, last]

    def _unfinished_pass(self) -> Snapshot | None:
        """The state in a pass that has not come back, unless that pass has changed nothing."""
        assert self._latest is not None
        now = Snapshot(self._step + 1, *self._live.measure())
        same = all(a.tobytes() == b.tobytes() for a, b in zip(now.values, self._latest.values, strict=True))
        return None if same else now

    def _close_loop(self) -> None:
        """`break`, Ctrl-C and exceptions all arrive here, as the generator is closed."""
        interrupted, self._in_pass = self._in_pass, False
        if sys.is_finalizing() or not self._live.alive:
            return
        assert self._latest is not None
        if interrupted and (last := self._unfinished_pass()):
            self._step = last.step
            self._keep(last, self._due())
            self._calls += 1
        elif self._latest.step < self._step:
            self._keep(Snapshot(self._step, *self._live.measure()), due=False)
        if self._view is not None:
            self._view.refresh(final=True)
        if self._session is not None:
            # The session usually closes before anyone asks for the run, and takes the cost with it.
            self._run = self._examiner.examine(self._all(), self._thinning)

    def _tracing(self) -> bool:
        tf = sys.modules.get("tensorflow")
        return tf is not None and self._session is None and bool(tf.inside_function())

    def _graph_buffer(self) -> Any:
        from gdviz.record.graph import GraphBuffer

        if self._buffer is None:
            shapes = [*(tuple(variable.shape) for variable in self._live.variables), (), ()]
            size = 8 * sum(int(np.prod(shape)) for shape in shapes)
            self._buffer = GraphBuffer(shapes, min(_GRAPH_CAPACITY, capacity_for(size)))
        return self._buffer

    def _drain(self) -> None:
        if self._buffer is None:
            return
        calls, steps, values, stride = self._buffer.drain(self._every)
        if not len(calls):
            return
        steps = np.where(np.isnan(steps), self._step + 1 + calls, steps).astype(int)
        require((np.diff([self._step, *steps]) > 0).all(), "The steps given to snapshot() must increase.")
        *variables, costs, test_costs = values
        typed = [history.astype(now.dtype) for history, now in zip(variables, self._live.read(), strict=True)]
        for row, step in enumerate(steps):
            snapshot = Snapshot(int(step), [history[row] for history in typed], costs[row], test_costs[row])
            self._keep(snapshot, due=calls[row] % (self._every * stride * self._snapshots.stride) == 0)
        self._step, self._calls = int(steps[-1]), self._calls + int(calls[-1]) + 1
        self._graph_stride = max(self._graph_stride, stride)


def _variables_of(model: Any) -> tuple[dict[str, Any], list[Any]]:
    """A Keras model's or `tf.Module`'s trainable variables by name, and its other state."""
    trainable = list(model.trainable_variables)
    require(trainable, "The model has no weights yet. Give it an Input, or call it once, before recording.")
    names = [getattr(variable, "path", variable.name).removesuffix(":0") for variable in trainable]
    endings = [name.rpartition("/")[2] for name in names]
    if set(endings) <= {"kernel", "bias"} and endings[0] == "kernel":
        layers = np.cumsum([ending == "kernel" for ending in endings])
        names = [
            f"{'W' if end == 'kernel' else 'b'}{n if layers[-1] > 1 else ''}"
            for end, n in zip(endings, layers, strict=True)
        ]
    if len(set(names)) < len(names):
        names = [f"{name}_{number}" for number, name in enumerate(names, start=1)]
    known = {id(variable) for variable in trainable}
    return dict(zip(names, trainable, strict=True)), [other for other in model.variables if id(other) not in known]
