"""The recorded numbers at the top of the frame: the step, and for one run its cost, or for a race each run's."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from gdviz.analysis.accuracy import accuracy
from gdviz.analysis.describe import accuracy_names, cost_name
from gdviz.analysis.divergence import useful_span
from gdviz.base.arrays import Array
from gdviz.base.numbers import short
from gdviz.run.run import Run
from gdviz.stage.stage import Stage
from gdviz.stage.steady import SteadyFormat, significant_digits, to_significant
from gdviz.stage.timeline import Position

_LONGEST_NAME = 14
"""In sizes of type."""
_MOST_PARAMETERS = 4
_STILL_FALLING = 0.005
"""As a share of a cost's whole range, in one step."""
_DIGITS_OF_A_STEP = 16
_UNKNOWN = "–"


@dataclass(frozen=True)
class HeaderField:
    text: Callable[[Position], str] | None
    """None for words that never change."""
    samples: list[str]
    """The widest texts that the field will show."""
    run: Run | None = None
    """In a race, the run that the field belongs to."""
    parts: tuple[Hashable, ...] = ()
    """It waits until beats have revealed these."""


def clock_field(stage: Stage) -> HeaderField:
    timeline, name = stage.timeline, stage.say(stage.timeline.unit)

    def text(count: int) -> str:
        return f"{name} {stage.say.number(short(count, _DIGITS_OF_A_STEP))}"

    samples = [text(int(timeline.start)), text(int(timeline.end))]
    return HeaderField(lambda position: text(timeline.reached(position)), samples)


def run_fields(stage: Stage, run: Run, *, with_parameters: bool) -> list[HeaderField]:
    say, fields = stage.say, []
    if with_parameters and run.size <= _MOST_PARAMETERS:
        fields = [_parameter(stage, run, column) for column in range(run.size)]
        if run.model and run.known_model.bias and say.notation.intercept_first:
            fields.insert(0, fields.pop())
    for name, costs in (("cost", run.cost), ("test cost", run.test_cost)):
        if costs is not None:
            fields.append(_cost(stage, run, f"{_short_name(stage, say.symbol(name))} = ", costs))
    return fields + _accuracies(stage, run)


def race_fields(stage: Stage, *, costs: bool, names: bool) -> list[HeaderField]:
    """One for each run, after the name of the cost if they share it."""
    runs, say, room = stage.in_order_shown(stage.timeline.runs), stage.say, 0.6 * stage.cell.width
    labels = [stage.typeface.clipped(stage.names[run], room, stage.theme.small) if names else "" for run in runs]
    if not costs:
        return [fixed(label, run) for label, run in zip(labels, runs, strict=True) if names]
    # Costs in different units go by their own names, so that nobody compares them.
    kinds = [cost_name(run, say) or say.symbol("cost") for run in runs]
    shared = len(set(kinds)) == 1
    name = _short_name(stage, say.symbol("cost")) + ":"
    fields = [HeaderField(lambda at: "" if stage.hidden_at(at).issuperset(runs) else name, [name])] if shared else []
    for run, label, kind in zip(runs, labels, kinds, strict=True):
        prefix = (f"{label}: " if label else "") + ("" if shared else f"{_short_name(stage, kind)} = ")
        cost = _cost(stage, run, prefix, run.cost, owner=run)
        fields.append(_with_last_step(stage, run, cost) if _stops_on_the_way(stage, run) else cost)
    return fields


def _stops_on_the_way(stage: Stage, run: Run) -> bool:
    """True if the run ends before the others while its cost is still falling, so that theirs cannot be compared."""
    if len(run) < 2 or stage.timeline.clocks[run][-1] >= stage.timeline.end:
        return False
    is_sound = useful_span(run).diverged_from is None
    return is_sound and bool(run.cost[-2] - run.cost[-1] > _STILL_FALLING * np.ptp(run.cost))


def _with_last_step(stage: Stage, run: Run, cost: HeaderField) -> HeaderField:
    last, text = stage.timeline.clocks[run][-1], cost.text
    assert text is not None
    note = " " + stage.say("at {unit} {step}", unit=stage.say(run.unit), step=stage.say.count(int(run.steps[-1])))
    return replace(
        cost,
        text=lambda position: text(position) + (note if stage.timeline.reached(position) > last else ""),
        samples=[sample + note for sample in cost.samples],
    )


def fixed(text: str, run: Run | None = None) -> HeaderField:
    return HeaderField(None, [text], run)


def _short_name(stage: Stage, name: str) -> str:
    return stage.typeface.clipped(name, _LONGEST_NAME * stage.theme.small, stage.theme.small)


def _parameter(stage: Stage, run: Run, column: int) -> HeaderField:
    """In the surface's own coordinates, so that the numbers say where the dot is."""
    values = run.thetas[:, column]
    form = SteadyFormat.of(values[: useful_span(run).in_view])
    name = _short_name(stage, stage.say.parameter(run, column))
    return _series(run, values, lambda value: f"{name} = {form.text(value, stage.say)}")


def _cost(stage: Stage, run: Run, prefix: str, costs: Array, owner: Run | None = None) -> HeaderField:
    span = useful_span(run)
    digits = significant_digits(costs[: span.in_view])

    def text(cost: float) -> str:
        # Short of divergence, NaN is a cost that was not measured at this snapshot.
        unmeasured = np.isnan(cost) and span.diverged_from is None
        return prefix + (_UNKNOWN if unmeasured else stage.say.number(to_significant(cost, digits)))

    return _series(run, costs, text, owner)


def _series(run: Run, values: Array, text: Callable[[float], str], owner: Run | None = None) -> HeaderField:
    # A number's length follows from its sign and its order of magnitude, so the first of each is enough.
    orders = np.nan_to_num(np.floor(np.log10(np.abs(values))), neginf=-400, posinf=400) + 0.5 * (values < 0)
    changes = np.flatnonzero(np.diff(orders, prepend=np.inf))
    samples = values[changes[np.unique(orders[changes], return_index=True)[1]]]
    return HeaderField(lambda position: text(values[position.index(run)]), list(map(text, samples)), owner)


def _accuracies(stage: Stage, run: Run) -> list[HeaderField]:
    def field(name: str, *, test: bool) -> HeaderField:
        def text(position: Position) -> str:
            share = accuracy(run, position.index(run), test=test)
            return f"{name} = {_UNKNOWN if share is None else stage.say.number(f'{share:.1%}')}"

        return HeaderField(text, [f"{name} = {stage.say.number('100.0%')}"])

    # The end of such a name says which points it is of, so it may have a whole line.
    size = stage.theme.small
    room = stage.cell.width - stage.typeface.width(" = 100.0%", size)
    names = accuracy_names(run, stage.say)
    return [field(stage.typeface.clipped(name, room, size), test=test) for test, name in names.items()]
