"""A scene, or one of its beats, in plain sentences: for alt text and for speaker notes."""

from collections.abc import Mapping, Sequence

from gdviz.analysis.describe import accuracies, divergence_text, result_text, run_name, sentence, settings_of
from gdviz.analysis.divergence import useful_span
from gdviz.analysis.race import race_labels
from gdviz.analysis.start import begins_at_the_start
from gdviz.base.numbers import short
from gdviz.drawing.text.markup import plain
from gdviz.panels.cost import Cost
from gdviz.panels.cost.mean import mean_windows
from gdviz.run.excerpt import skipped
from gdviz.run.run import Run
from gdviz.scene.render.figure import Plan
from gdviz.stage.options import OWN_WINDOW, Window, hidden_after, windows_after
from gdviz.stage.panel import zoomed
from gdviz.stage.timeline import Position
from gdviz.stage.wording import Wording

_MOST_NAMED = 4


def description(plan: Plan) -> str:
    say, timeline = plan.say, plan.timeline
    parts = [say("An animation of gradient descent shows {panels}", panels=_panels(plan, frozenset()))]
    if plan.options.steps is not None:
        ends = {"first": f"{timeline.start:.0f}", "last": f"{timeline.end:.0f}"}
        parts.append(say("It shows the part from {unit} {first} to {last}", unit=say(timeline.unit), **ends))
    # Beats may stop short of the end.
    ending = timeline.position_at(max((cue.step for cue in plan.options.cues), default=timeline.end))
    for run, name in _named(plan):
        parts.append(_about(say, name, _course(run, ending.index(run), say)))
    parts.append(_about_means(plan, frozenset(), {}))
    return f"{_ended(_title(plan))} {_sentences(parts)}".strip()


def notes(plan: Plan) -> str:
    say = plan.say
    lines = [say.caption(caption) for caption in plan.options.captions]
    for run in plan.timeline.runs:
        lines += [run_name(run, say), sentence(settings_of(run, say)), result_text(run, say), *run.notes]
    return plain("\n".join(filter(None, lines)))


def beat_description(plan: Plan, rest: Position) -> str:
    """Only what has been revealed."""
    say, hidden = plan.say, hidden_after(plan.options.cues, rest.caption)
    panels = _panels(plan, hidden)
    means = _about_means(plan, hidden, windows_after(plan.options.cues, rest.caption))
    return _sentences([panels and say("The picture shows {panels}", panels=panels), means])


def states(plan: Plan, positions: Sequence[Position]) -> list[str]:
    """The numbers of the runs in view, at each position."""
    named = _named(plan)
    return [_sentences(_states(plan, named, position)) for position in positions]


def beat_notes(plan: Plan, rest: Position) -> str:
    """What to say, the numbers on screen, and what the next click brings."""
    say, captions = plan.say, [plan.say.caption(caption) for caption in plan.options.captions]
    following = "".join(captions[rest.caption + 1 :][:1])
    lines = [captions[rest.caption], *(_sentences([each]) for each in _states(plan, _named(plan), rest))]
    hidden = hidden_after(plan.options.cues, rest.caption)
    lines += [_about(say, name, sentence(settings_of(run, say))) for run, name in _named(plan) if run not in hidden]
    lines.append(following and say("Next: {caption}", caption=following))
    return plain("\n".join(filter(None, lines)))


def _title(plan: Plan) -> str:
    return plan.say.own(str(plan.options.title)) if plan.options.title else ""


def _panels(plan: Plan, hidden: frozenset[object]) -> str:
    phrases = [
        panel.describe([run for run in runs if run not in hidden], plan.say, hidden)
        for number, (panel, runs) in enumerate(plan.cells)
        if number not in hidden and not hidden.issuperset(runs)
    ]
    return _listing(list(dict.fromkeys(phrases)), plan.say)


def _about_means(plan: Plan, hidden: frozenset[object], zooms: Mapping[str, Window]) -> str:
    """Empty unless a cost curve in view is drawn under its running mean."""
    windows = [
        window
        for number, (panel, runs) in enumerate(plan.cells)
        if isinstance(panel, Cost) and number not in hidden
        for (run, _), window in mean_windows(zoomed(panel, zooms.get(panel.name, OWN_WINDOW)), runs, plan).items()
        if run not in hidden
    ]
    template = "The recorded costs are drawn faint, under a running mean of up to {count} values"
    return plan.say(template, count=plan.say.count(max(windows))) if windows else ""


def _listing(items: Sequence[str], say: Wording) -> str:
    if len(items) < 2:
        return "".join(items)
    separator = ", " if say.decimal_mark == "." else "; "
    return say("{others} and {last}", others=separator.join(items[:-1]), last=items[-1])


def _named(plan: Plan) -> list[tuple[Run, str]]:
    """A lone run needs no name."""
    runs = plan.timeline.runs
    return list(zip(runs, race_labels(runs, plan.say).whole if len(runs) > 1 else [""], strict=True))


def _about(say: Wording, name: str, text: str) -> str:
    return say("For {name}, {text}", name=name, text=text) if name and text else text


def _course(run: Run, last: int, say: Wording) -> str:
    start = say.number(short(run.cost[0], 4))
    diverged_from = useful_span(run).diverged_from
    has_diverged = diverged_from is not None and diverged_from <= last
    ending = {"diverged": divergence_text(run, say)} if has_diverged else {"state": _state(run, last, say)}
    # Of a part, an earlier sentence has said where it starts.
    opening = (
        "the cost starts at {start}"
        if begins_at_the_start(run) or skipped(run)
        else "the cost is {start} at {unit} {step}"
    )
    template = opening + (", and training {diverged}" if has_diverged else ", and {state}")
    return say(template, start=start, unit=say(run.unit), step=run.steps[0], **ending)


def _states(plan: Plan, named: Sequence[tuple[Run, str]], rest: Position) -> list[str]:
    hidden = hidden_after(plan.options.cues, rest.caption)
    if "line" in hidden:
        return []
    shown = [(run, name) for run, name in named if run not in hidden]
    return [_about(plan.say, name, _state(run, rest.index(run), plan.say)) for run, name in shown]


def _state(run: Run, index: int, say: Wording) -> str:
    def is_worth(name: str, value: float) -> str:
        return say("{name} is {value}", name=name, value=say.number(short(value, 4)))

    values = []
    if run.size <= _MOST_NAMED:
        values = [is_worth(name, value) for name, value in zip(say.parameters(run), run.thetas[index], strict=True)]
    values.append(is_worth(say.symbol("cost") if say.has_symbol("cost") else say("the cost"), run.cost[index]))
    values += [say("{name} is {value}", name=name, value=share) for name, share in accuracies(run, index, say)]
    return say("at {unit} {step}, {values}", unit=say(run.unit), step=run.steps[index], values=_listing(values, say))


def _sentences(parts: Sequence[str]) -> str:
    """A capital goes only to a word: a symbol keeps its case."""
    return " ".join(_ended(part[0].upper() + part[1:]) for part in parts if part)


def _ended(text: str) -> str:
    return plain(text if not text or text.endswith(("?", ".", "!")) else f"{text}.")
