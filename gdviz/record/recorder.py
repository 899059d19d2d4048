"""Wrapping the user's own training loop."""

import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from gdviz.analysis.update_terms import update_terms_of
from gdviz.base.arrays import one_number, require, to_array, to_numbers
from gdviz.base.errors import GdvizError
from gdviz.base.limits import capacity_for
from gdviz.base.messages import warn
from gdviz.identify.scalings import stated_scaling
from gdviz.maths.data import make_data
from gdviz.maths.models import parse_model
from gdviz.record.examine import Examiner
from gdviz.record.live import Live, SessionLive, takes
from gdviz.record.model_variables import variables_of
from gdviz.record.settings_watch import SettingsWatch
from gdviz.record.snapshots import Snapshot, Snapshots
from gdviz.run.run import Run

T = TypeVar("T")
_GRAPH_CAPACITY = 100_000


class Recorder:
    """Takes snapshots of variables and of the cost at those values. docs/recording.md describes each argument."""

    def __init__(
        self,
        params: Mapping[str, Any] | Any = None,
        *,
        cost: Any = None,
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
        if model is not None:
            parse_model(model)
        if predict is None and hasattr(params, "trainable_variables") and callable(params):
            predict = params
        self._live = _live_model(params, cost, test_cost, predict, session, feed)
        self._shapes: dict[str, tuple[int, ...]] = {}
        """Of the values that `log` is handed."""
        self._data = None if data is None else make_data(data, test, x, y)
        self._scaling, self._name, self._unit = stated_scaling(scale, self._data), str(name), str(unit)
        self._settings = SettingsWatch(optimizer, lr)
        self._examiner = Examiner(self._live, predict, data and data[0], model, plane)
        self._every, self._session = int(every), session
        self._snapshots = Snapshots()
        self._calls, self._step, self._graph_stride = 0, -1, 1
        self._buffer: Any = None
        self._run: Run | None = None
        self._in_pass = False
        self._view: Any = None
        if live:
            from gdviz.scene.notebook import LiveView

            self._view = LiveView(lambda: self._examiner.sketch(self._bare(self._snapshots.all())))

    def track(self, iterable: Iterable[T]) -> Iterator[T]:
        """Yield each item, with a snapshot before the first pass and after each, however the loop ends."""
        self._variables()
        if self._tracing():
            raise GdvizError("track() runs in Python. Inside tf.function, call snapshot() before the loop and in it.")
        require(isinstance(iterable, Iterable), "track takes what the loop runs over, as in rec.track(range(1000)).")
        return self._track(iterable)

    def snapshot(self, step: Any = None) -> None:
        """Record the variables and the cost as they are now. This also works inside `tf.function`."""
        if self._tracing():
            self._graph_buffer().add(self._variables().tensors(), step, self._every)
        else:
            self._drain()
            self._take(Snapshot(self._next_step(step), *self._variables().measure()))
            self._calls += 1

    def log(self, *, cost: Any = None, step: Any = None, test_cost: Any = None, **params: Any) -> None:
        """Record values that the loop hands over, as in `rec.log(W=w, b=b, cost=J)`. Nothing of the loop is called."""
        require(self._live is None, "This recorder reads its own variables. For log(), make one with data= alone.")
        require(not self._tracing(), "log() runs in Python. Call it outside tf.function, with what that returns.")
        require(cost is not None, "log() needs the cost too, as in rec.log(W=w, b=b, cost=J).")
        values = {name: to_numbers(value, name).copy() for name, value in params.items()}
        shapes = {name: value.shape for name, value in values.items()}
        if self._calls == 0:
            self._shapes = shapes
        if shapes != self._shapes:
            raise GdvizError(
                f"Log the same parameters each time. These are {shapes}, and the first were {self._shapes}."
            )
        costs = one_number(cost), math.nan if test_cost is None else one_number(test_cost)
        self._take(Snapshot(self._next_step(step), [values[name] for name in self._shapes], *costs))
        self._calls += 1

    @property
    def run(self) -> Run:
        """Everything recorded so far."""
        self._drain()
        if self._in_pass and self._variables().alive:
            return self._examined(self._snapshots.all(self._unfinished_pass()))
        if self._run is None:
            require(self._calls, "Nothing has been recorded. Loop over rec.track(...), or call rec.log(...).")
            self._run = self._examined(self._snapshots.all())
        return self._run

    def _variables(self) -> Live:
        if self._live is None:
            raise GdvizError("This recorder has no variables to read. Call rec.log(...), or give it params and cost=.")
        return self._live

    def _bare(self, snapshots: list[Snapshot]) -> Run:
        steps, values, cost, test_cost = zip(*snapshots, strict=True)
        names = list(self._shapes) if self._live is None else self._live.names
        params = {name: np.array([each[index] for each in values]) for index, name in enumerate(names)}
        for history in params.values():
            history.flags.writeable = False
        return Run(
            np.array(steps),
            params,
            np.array(cost),
            None if np.isnan(test_cost).all() else np.array(test_cost),
            name=self._name,
            unit=self._unit,
            data=self._data,
            scaling=self._scaling,
            settings=self._settings.steady,
            kept_step=None if self._snapshots.marked is None else self._snapshots.marked.step,
        )

    def _explained(self, run: Run, snapshots: list[Snapshot]) -> Run:
        return self._examiner.examine(run, snapshots)

    def _examined(self, snapshots: list[Snapshot]) -> Run:
        run = self._explained(self._bare(snapshots), snapshots)
        if self._settings.assumes_config and update_terms_of(run) is None:
            # A name such as "momentum" does not say how much, and the path does not bear the usual amount out.
            run = replace(run, settings=replace(run.settings, config={}))
        if (thinning := self._snapshots.stride * self._graph_stride) > 1:
            run = run.noted(f"Kept one snapshot in {thinning}, evenly, to stay within memory.")
        for note in run.notes:
            warn(note)
        return run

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
                    self._take(Snapshot(self._step, *self._variables().measure()))
                self._calls += 1
        finally:
            self._close_loop()

    def _next_step(self, step: Any) -> int:
        try:
            step = self._step + 1 if step is None else operator.index(to_array(step))
        except TypeError as error:
            raise GdvizError(f"step must be a whole number, not {step!r}.") from error
        require(self._calls == 0 or step > self._step, f"Step {step} does not come after step {self._step}.")
        return int(step)

    def _due(self) -> bool:
        return self._calls % (self._every * self._snapshots.stride) == 0

    def _take(self, snapshot: Snapshot) -> None:
        self._keep(snapshot, self._due())
        self._step = snapshot.step
        if self._view is not None:
            self._view.refresh()

    def _keep(self, snapshot: Snapshot, due: bool) -> None:
        self._run = None
        self._snapshots.add(snapshot, keep=due)
        self._settings.look()

    def _unfinished_pass(self) -> Snapshot | None:
        """The state in a pass that has not come back, unless that pass has changed nothing."""
        assert self._snapshots.latest is not None
        now = Snapshot(self._step + 1, *self._variables().measure())
        same = all(a.tobytes() == b.tobytes() for a, b in zip(now.values, self._snapshots.latest.values, strict=True))
        return None if same else now

    def _close_loop(self) -> None:
        """`break`, Ctrl-C and exceptions all arrive here, as the generator is closed."""
        interrupted, self._in_pass = self._in_pass, False
        if sys.is_finalizing() or not self._variables().alive:
            return
        assert self._snapshots.latest is not None
        if interrupted and (last := self._unfinished_pass()):
            self._step = last.step
            self._keep(last, self._due())
            self._calls += 1
        elif self._snapshots.latest.step < self._step:
            self._keep(Snapshot(self._step, *self._variables().measure()), due=False)
        if self._view is not None:
            self._view.refresh(final=True)
        if self._session is not None:
            # The session usually closes before anyone asks for the run, and takes the cost with it.
            self._run = self._examined(self._snapshots.all())

    def _tracing(self) -> bool:
        tf = sys.modules.get("tensorflow")
        return tf is not None and self._session is None and bool(tf.inside_function())

    def _graph_buffer(self) -> Any:
        from gdviz.record.graph import GraphBuffer, outside_the_graph

        if self._buffer is None:
            outside_the_graph(self._variables().measure)
            outside_the_graph(self._settings.look)
            shapes = [*(tuple(variable.shape) for variable in self._variables().variables), (), ()]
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
        typed = [history.astype(now.dtype) for history, now in zip(variables, self._variables().read(), strict=True)]
        for row, step in enumerate(steps):
            snapshot = Snapshot(int(step), [history[row] for history in typed], costs[row], test_costs[row])
            self._snapshots.add(snapshot, keep=calls[row] % (self._every * stride * self._snapshots.stride) == 0)
        self._settings.look()
        self._run, self._step, self._calls = None, int(steps[-1]), self._calls + int(calls[-1]) + 1
        self._graph_stride = max(self._graph_stride, stride)


def _live_model(params: Any, cost: Any, test_cost: Any, predict: Any, session: Any, feed: Any) -> Live | None:
    if params is None:
        unused = [cost, test_cost, predict, session]
        require(
            all(argument is None for argument in unused),
            'cost=, test_cost=, predict= and session= need the variables too, as in Recorder({"W": W, "b": b}, ...).',
        )
        return None
    model = None
    state: list[Any] = []
    if hasattr(params, "trainable_variables"):
        model, (params, state) = params, variables_of(params)
    require(isinstance(params, Mapping) and params, 'Give the variables by name, as in {"W": W, "b": b}, or a model.')
    if session is not None:
        return SessionLive(params, cost, test_cost, predict, session, feed)
    return Live(params, cost, test_cost, predict, model, state)
