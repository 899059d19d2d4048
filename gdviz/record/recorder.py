"""Wrapping the user's own training loop."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np

from gdviz.analysis.update_terms import update_terms_of
from gdviz.base.arguments import ArrayLike, Number, Optimizer, Pair, StatedScale, Tensor
from gdviz.base.arrays import require
from gdviz.base.errors import GdvizError
from gdviz.base.limits import capacity_for
from gdviz.base.messages import warn
from gdviz.identify.scalings import stated_scaling
from gdviz.maths.data import make_data
from gdviz.maths.models import parse_model
from gdviz.record.examine import Examiner
from gdviz.record.live import Live, SessionLive, takes
from gdviz.record.logbook import Logbook, whole_number
from gdviz.record.model_variables import variables_of
from gdviz.record.settings_watch import SettingsWatch
from gdviz.record.snapshots import Snapshot, Snapshots
from gdviz.run.run import Run

T = TypeVar("T")
_GRAPH_CAPACITY = 100_000


class Module(Protocol):
    """A Keras model or a `tf.Module`."""

    @property
    def trainable_variables(self) -> Any: ...


class Session(Protocol):
    """A `tf.compat.v1.Session`."""

    def run(self, fetches: Any, feed_dict: Any = None) -> Any: ...


class Recorder:
    """Take snapshots of your own loop's variables, and of the cost at those values.

    Args:
        params: The variables by name, or a Keras model or `tf.Module`. Leave it out to hand values to `log`.
        cost: A function without arguments that gives the cost over all the training data. With `session`, a tensor.
        data: The `(x, y)` that is trained on, in its own units.
        test: An `(x, y)` pair, for the test curve.
        predict: A function from x to predictions, for a model that gdviz does not know.
        session: A TensorFlow 1 session.
        feed: The session's placeholders, with all the data.
        every: Keep one snapshot in this many, and the last.
        test_cost: Like `cost`, for the test curve of a cost that has no known formula.
        scale: How the loop scaled the data: "standard", "minmax" or ((x_shift, x_scale), (y_shift, y_scale)).
        model: Such as "linear" or "poly:3", where the costs cannot prove it.
        optimizer: Your Keras optimizer, or its name.
        lr: The learning rate. A variable is watched for changes, and a number is taken on trust.
        plane: Two parameters to sample the landscape on, as in "W1,b", where there are more than two.
        surface: False skips the sampling of a cost that has no formula, so that run has no landscape.
        name: The run's name in a race.
        unit: The word for a step, such as "epoch".
        x: The label of x, or one for each column.
        y: The label of y.
        live: Update a figure during training.

    Example:
        >>> rec = gdviz.Recorder({"W": W, "b": b}, cost=lambda: loss(x, y), data=(x, y))
        >>> for epoch in rec.track(range(100)):
        ...     train_step()
        >>> gdviz.animate(rec.run).save("fit.gif")
    """

    def __init__(
        self,
        params: Mapping[str, Tensor] | Module | None = None,
        *,
        cost: Callable[[], Number] | Tensor | None = None,
        data: Pair | None = None,
        test: Pair | None = None,
        predict: Callable[[Any], ArrayLike] | None = None,
        session: Session | None = None,
        feed: Mapping[Any, ArrayLike] | None = None,
        every: int = 1,
        test_cost: Callable[[], Number] | Tensor | None = None,
        scale: StatedScale | None = None,
        model: str | None = None,
        optimizer: Optimizer | None = None,
        lr: Number | None = None,
        plane: str | Sequence[str] | None = None,
        surface: bool = True,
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
        self._logbook = Logbook()
        self._data = None if data is None else make_data(data, test, x, y)
        self._scaling, self._name, self._unit = stated_scaling(scale, self._data), str(name), str(unit)
        self._settings = SettingsWatch(optimizer, lr)
        self._examiner = Examiner(self._live, predict, data and data[0], model, plane, surface)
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
        """Yield each item, with a snapshot before the first pass and after each, however the loop ends.

        Args:
            iterable: What the loop runs over.

        Example:
            >>> for epoch in rec.track(range(1000)):
            ...     train_step()
        """
        self._variables()
        if self._tracing():
            raise GdvizError("track() runs in Python. Inside tf.function, call snapshot() before the loop and in it.")
        require(isinstance(iterable, Iterable), "track takes what the loop runs over, as in rec.track(range(1000)).")
        return self._track(iterable)

    def snapshot(self, step: int | Tensor | None = None) -> None:
        """Record the variables and the cost as they are now. This also works inside `tf.function`.

        Args:
            step: This snapshot's step. By default, one more than the last.

        Example:
            >>> rec.snapshot()
            >>> train_step()
            >>> rec.snapshot()
        """
        if self._tracing():
            self._graph_buffer().add(self._variables().tensors(), step, self._every)
        else:
            self._drain()
            self._take(Snapshot(self._next_step(step), *self._variables().measure()))
            self._calls += 1

    def log(
        self,
        *,
        cost: Number | None = None,
        step: int | Tensor | None = None,
        test_cost: Number | None = None,
        **params: ArrayLike,
    ) -> None:
        """Record values that the loop hands over. They are copied, and nothing of the loop is called.

        Args:
            cost: The cost at these parameters, or just before their update.
            step: This snapshot's step. By default, one more than the last.
            test_cost: The cost on the test data.
            **params: The parameters, by name. The usual words for a counter (`epoch`, `iteration`), the cost
                (`loss`, `val_loss`) and the rate (`lr`, `learning_rate`) mean those instead.

        Example:
            >>> rec = gdviz.Recorder(data=(x, y))
            >>> rec.log(W=w, b=b, cost=J)
        """
        require(self._live is None, "This recorder reads its own variables. For log(), make one with data= alone.")
        require(not self._tracing(), "log() runs in Python. Call it outside tf.function, with what that returns.")
        entry = self._logbook.read(cost, step, test_cost, params)
        self._logbook.add(entry)
        if entry.rate is not None:
            self._settings.told(entry.rate)
        # The logbook numbers the steps when the run is read, since a counter may yet repeat or start again.
        self._take(Snapshot(self._calls, entry.values, entry.cost, entry.test_cost))
        self._calls += 1

    @property
    def run(self) -> Run:
        """Everything recorded so far. The first reading identifies the model, and samples the cost if need be.

        Example:
            >>> gdviz.animate(rec.run).save("fit.gif")
        """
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
        names = list(self._logbook.shapes) if self._live is None else self._live.names
        params = {name: np.array([each[index] for each in values]) for index, name in enumerate(names)}
        for history in params.values():
            history.flags.writeable = False
        run = Run(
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
        return self._logbook.applied_to(run) if self._live is None else run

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
        step = self._step + 1 if step is None else whole_number(step, "step")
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
