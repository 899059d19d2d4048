"""Runs in words and figures: for legends, notes, alt text, the terminal and `gdviz info`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdviz.analysis.cost import objective_of
from gdviz.analysis.divergence import thetas_in_view, useful_span
from gdviz.analysis.stability import curvatures, stability_limit
from gdviz.analysis.update_terms import update_terms_of
from gdviz.base.arrays import Array, require
from gdviz.base.numbers import round_to, short
from gdviz.base.words import Words, filled
from gdviz.maths.optimizers import OPTIMIZERS, SGD
from gdviz.maths.schedules import SCHEDULES
from gdviz.run.excerpt import whole_of
from gdviz.run.memo import per_run
from gdviz.run.run import Run, scalar_names
from gdviz.run.settings import CHANGING

_MOST_NAMED = 6
_MOMENTUM_DIGITS = 7
"""Enough that 0.9999 does not read as 1, and too few to show single precision's rounding."""
_STRENGTHS = {"l1": "L1 = {strength}", "l2": "L2 = {strength}"}
_SETTINGS = ("model", "loss", *_STRENGTHS, "optimizer", "schedule", "rate", "scale", "batch")
"""In the order in which they are said."""


def _rates(run: Run) -> list[float]:
    """The rates that are known to have been used: those that the steps show, or else the one that was stated."""
    run = whole_of(run)
    stated = [] if run.settings.lr is None else [run.settings.lr]
    objective = objective_of(run)
    if run.updates is not None or run.settings.schedule not in (None, CHANGING):
        return stated
    if objective is None or len(run) * max(objective.work, 200) > 10_000_000:
        return stated
    updates = update_terms_of(run)
    return stated if updates is None else np.unique(updates.terms["lr"]).tolist()


def rate_of(run: Run) -> float | None:
    """The learning rate, if it held throughout. Under a schedule, the rate that it scales."""
    rates = _rates(run)
    return rates[0] if len(rates) == 1 else None


def schedule_of(run: Run) -> str | None:
    rates = _rates(run)
    if len(rates) > 1:
        return CHANGING
    return None if rates and run.settings.schedule == CHANGING else run.settings.schedule


def cost_name(run: Run, say: Words) -> str:
    """The cost's convention and any penalty, such as MSE + 0.1 Σw², or nothing if it has no name."""
    if run.loss is None:
        return ""
    name = say(run.loss.name(len(run.known_data.y)))
    if run.penalty is not None:
        name += f" + {run.penalty.formula(say)}"
    return (
        say("{cost}, {scaled} y", cost=name, scaled=say(run.scaling_used.name)) if run.scaling_used.scales_y else name
    )


def settings_of(run: Run, say: Words) -> dict[str, str]:
    """What is known of how the run was trained, as short phrases."""
    settings, rate, schedule, phrases = run.settings, rate_of(run), schedule_of(run), {}
    if run.model is not None:
        phrases["model"] = say(run.model)
    if run.loss is not None:
        phrases["loss"] = say(run.loss.title)
    for name in _STRENGTHS:
        if _strength(run, name):
            phrases[name] = _strength_phrase(run, name, say)
    if settings.optimizer:
        kind = OPTIMIZERS.get(settings.optimizer)
        phrases["optimizer"] = say(settings.optimizer if kind is None else kind.title)
        if kind is not None and "momentum" in kind().config.keys() & settings.config.keys():
            phrases["optimizer"] += " " + say.number(short(settings.config["momentum"], _MOMENTUM_DIGITS))
        if settings.config.get("weight_decay"):
            phrases["optimizer"] += say(" (decay {decay})", decay=say.number(short(settings.config["weight_decay"])))
    if schedule == CHANGING:
        phrases["rate"] = say("changing rate")
    elif rate is not None:
        phrases["rate"] = _rate_phrase(rate, say)
        if schedule:
            phrases["rate"] += f" ({say(schedule)})"
    if run.data is not None and (run.scaling or settings.seed is not None):
        template = "on {scaled} x and y" if run.scaling_used.scales_y else "on {scaled} x"
        phrases["scale"] = say(template, scaled=say(run.scaling_used.name)) if run.scaling else say("on x as given")
    if settings.batch_size and run.data is not None:
        size = settings.batch_size
        template = "per sample" if size == 1 else "batches of {size}"
        phrases["batch"] = say("full batch") if size >= len(run.data.y) else say(template, size=size)
    return phrases


def _rate_phrase(rate: float, say: Words) -> str:
    lr = say.number(short(rate, 4))
    return f"{say.symbol('rate')} = {lr}" if say.has_symbol("rate") else say("rate {lr}", lr=lr)


def _strength(run: Run, name: str) -> float:
    return 0.0 if run.penalty is None else getattr(run.penalty, name)


def _strength_phrase(run: Run, name: str, say: Words) -> str:
    return say(_STRENGTHS[name], strength=say.number(short(_strength(run, name), 4)))


def _settings_in_a_race(runs: Sequence[Run], say: Words) -> list[dict[str, str]]:
    """As `settings_of`, with words for what goes without saying until another run differs in it."""
    each = [settings_of(run, say) for run in runs]
    kinds = {(run.model or "").partition(":")[0] for run in runs}
    is_of_degrees = len(kinds) == 1 and all(run.model for run in runs) and _differ(r.known_model.degree for r in runs)
    is_of_conventions = not _differ(type(run.loss) for run in runs) and _differ(r.loss and r.loss.factor for r in runs)
    is_of_schedules = _differ(map(schedule_of, runs))
    schedules = {schedule.title: schedule.phrase for schedule in SCHEDULES.values()}
    for run, phrases in zip(runs, each, strict=True):
        if is_of_degrees:
            phrases["model"] = say("degree {degree}", degree=run.known_model.degree)
        if is_of_conventions and run.loss is not None:
            phrases["loss"] = say(run.loss.name(len(run.known_data.y)))
        for name in _STRENGTHS:
            if run.loss is not None and any(_strength(other, name) for other in runs):
                phrases[name] = _strength_phrase(run, name, say)
        if is_of_schedules and (rate := rate_of(run)) is not None and schedule_of(run) in schedules:
            phrases |= {"schedule": say(schedules[schedule_of(run)]), "rate": _rate_phrase(rate, say)}
    return [{key: phrases[key] for key in _SETTINGS if key in phrases} for phrases in each]


def _differ(values: Iterable[object]) -> bool:
    return len(set(values)) > 1


def sentence(phrases: dict[str, str]) -> str:
    text = ""
    for key, phrase in phrases.items():
        if text:
            text += " " if key == "scale" and "rate" in phrases else ", "
        text += phrase
    return text


def run_name(run: Run, say: Words) -> str:
    """A lesson leaves the rate in a name to be written as the teacher writes it."""
    name = say(run.name) if run.name else ""
    return filled(name, settings_of(run, say)) if "{rate}" in name else name


class RaceLabels(NamedTuple):
    names: list[str]
    """The fewest words that tell the runs apart."""
    others: list[str]
    """What else is each run's own."""
    shared: str

    @property
    def whole(self) -> list[str]:
        return [", ".join(filter(None, parts)) for parts in zip(self.names, self.others, strict=True)]


def race_labels(runs: Sequence[Run], say: Words) -> RaceLabels:
    each = _settings_in_a_race(runs, say)
    shared = {key: phrase for key, phrase in each[0].items() if all(other.get(key) == phrase for other in each)}
    own = [{key: phrase for key, phrase in phrases.items() if key not in shared} for phrases in each]
    for run, phrases in zip(runs, own, strict=True):
        if "optimizer" in phrases and _alone_with_its_defaults(run, runs):
            phrases["optimizer"] = say(OPTIMIZERS[str(run.settings.optimizer)].title)
    telling = _telling_settings(own)
    names, others = [], []
    for run, phrases in zip(runs, own, strict=True):
        names.append(run_name(run, say) or sentence({key: phrases[key] for key in phrases if key in telling}))
        others.append("" if run.name else sentence({key: phrases[key] for key in phrases if key not in telling}))
    if len(runs) > 1 and (len(set(names)) < len(names) or not all(names)):
        starts = [_start(run, say) for run in runs]
        extra = [say("from {start}", start=start) for start in starts]
        if len(set(zip(names, starts, strict=True))) < len(runs) or not all(starts):
            extra = [say("run {number}", number=number + 1) for number in range(len(runs))]
        names = [", ".join(filter(None, parts)) for parts in zip(names, extra, strict=True)]
    if shared.get("optimizer") == say(SGD.title) and all(map(_uses_all_points, runs)):
        shared["optimizer"] = say("Gradient descent")
    shared = {key: phrase for key, phrase in shared.items() if key not in ("model", "loss")}
    penalty = {name: shared.pop(name) for name in _STRENGTHS if name in shared}
    return RaceLabels(names, others, sentence(shared | penalty))


def _alone_with_its_defaults(run: Run, runs: Sequence[Run]) -> bool:
    """Whether its optimizer's usual numbers, such as a momentum of 0.9, can go without saying in its name."""
    kind = OPTIMIZERS.get(run.settings.optimizer or "")
    alike = [other for other in runs if other.settings.optimizer == run.settings.optimizer]
    return kind is not None and all(other.settings.rule == kind() for other in alike)


def _telling_settings(own: list[dict[str, str]]) -> list[str]:
    """Each setting that tells apart some runs which the earlier ones do not."""

    def kinds(keys: list[str]) -> int:
        return len({tuple(phrases.get(key) for key in keys) for phrases in own})

    keys = list(dict.fromkeys(key for phrases in own for key in phrases))
    # gdviz chooses a rate to suit the rest, so the rate is seldom what a race is about.
    keys.sort(key=lambda key: key == "rate")
    telling: list[str] = []
    for key in keys:
        if kinds([*telling, key]) > kinds(telling) or not all(phrases.keys() & telling for phrases in own):
            telling.append(key)
    return telling


def _start(run: Run, say: Words) -> str:
    if run.size > 2:
        return ""
    numbers = [say.number(short(value)) for value in whole_of(run).thetas[0]]
    point = _separator(say).join(numbers)
    return f"({point})" if len(numbers) > 1 else point


def _separator(say: Words) -> str:
    return ", " if say.decimal_mark == "." else "; "


def _uses_all_points(run: Run) -> bool:
    return run.data is None or run.settings.batch_size == len(run.data.y)


def divergence_text(run: Run, say: Words, *, with_limit: bool = True) -> str | None:
    if useful_span(run).diverged_from is None:
        return None
    run = whole_of(run)
    index = useful_span(run).diverged_from
    text = say("diverged at {unit} {step}", unit=say(run.unit), step=run.steps[index])
    limit, rate = stability_limit(run), rate_of(run)
    # A rate under the limit diverged for another reason, such as small batches, and the limit would mislead.
    if with_limit and limit is not None and rate is not None and rate > limit:
        template = "stable for {rate} < {limit}" if say.has_symbol("rate") else "stable below rate {limit}"
        text += "; " + say(template, rate=say.symbol("rate"), limit=say.number(short(limit)))
    return text


def coefficients(run: Run, thetas: Array) -> Array | None:
    """Weights and then biases, in the data's own units, for the models that have them."""
    if run.model is None or not run.known_model.has_weights:
        return None
    with np.errstate(all="ignore"):
        return run.known_model.in_data_units(thetas, run.scaling_used)


@per_run
def _inputs(run: Run) -> Array:
    return run.known_model.inputs(run.scaling_used.x_in(run.known_data.x))


def accuracy(run: Run, index: int) -> float | None:
    """The share of training points that a classifier gets right at a snapshot."""
    if run.data is None or not run.data.classes:
        return None
    if run.model is not None:
        with np.errstate(all="ignore"):
            logits = run.known_model.output(run.thetas[[index]], _inputs(run))[0]
        return float(((logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(axis=1)) == run.data.y).mean())
    stored = run.predictions
    if stored is None or stored.accuracy is None:
        return None
    return float(stored.accuracy[np.searchsorted(stored.snapshots, index, side="right") - 1])


def result_text(run: Run, say: Words) -> str:
    """Where the run ended, under the names that the picture uses."""
    if diverged := divergence_text(run, say):
        return diverged
    index, values = _result_index(run), {}
    if run.size <= _MOST_NAMED:
        values = dict(zip(say.parameters(run), run.thetas[index], strict=True))
    values[say.symbol("cost")] = run.cost[index]
    text = f"{say(run.unit)} {run.steps[index]}: {_listed(values, say)}"
    own_units = coefficients(run, run.thetas[[index]]) if run.scaling and run.size <= _MOST_NAMED else None
    if own_units is not None:
        names = say.parameters(run, scalar_names(run.known_model.with_bias().split(own_units, run.known_data)))
        listed = _listed(dict(zip(names, own_units[0], strict=True)), say)
        text += "; " + say("in the data's units, {values}", values=listed)
    return text


def _listed(values: dict[str, float], say: Words) -> str:
    return _separator(say).join(f"{name} = {say.number(short(value, 6))}" for name, value in values.items())


def _result_index(run: Run) -> int:
    """The snapshot of the model that training left: the one that was kept, or the last with a finite cost."""
    if run.kept_step is not None:
        return int(run.steps.searchsorted(run.kept_step))
    finite = np.flatnonzero(np.isfinite(run.cost))
    return int(finite[-1]) if len(finite) else 0


def info(run: Run) -> dict[str, Any]:
    """The facts of a run, as `gdviz info --json` prints them.

    Args:
        run: One run. For a race, call this on each.

    Example:
        >>> gdviz.info(run)["fit"]
        {'W': [1.94], 'b': 1.15}
    """
    require(isinstance(run, Run), "info takes one Run. For a race, call it on each run.")
    last, diverged, objective, values = (
        _result_index(run),
        useful_span(run).diverged_from,
        objective_of(run),
        curvatures(run),
    )
    optimum = None if objective is None else objective.optimum
    facts: dict[str, Any] = {
        "snapshots": len(run),
        "unit": run.unit,
        "last_step": int(run.steps[-1]),
        "kept_step": run.kept_step,
        "parameters": run.size,
        "cost": float(run.cost[last]) if np.isfinite(run.cost[last]) else None,
        "diverged": diverged is not None,
        "diverged_at": None if diverged is None else int(run.steps[diverged]),
        "model": run.model,
        "function": run.function and run.function.formula,
        "loss": cost_name(run, Words()) or None,
        "l1": None if run.loss is None else _strength(run, "l1"),
        "l2": None if run.loss is None else _strength(run, "l2"),
        "surface": why_no_terrain(run) is None,
        "optimizer": run.settings.optimizer,
        "lr": rate_of(run),
        "schedule": schedule_of(run),
        "batch_size": run.settings.batch_size,
        "scale": run.scaling_used.name if run.data else None,
        "fit": _weights(run, run.thetas[last]),
        "optimum": None if optimum is None else _weights(run, optimum),
        "least_cost": None if objective is None or optimum is None else float(objective(optimum[None])[0]),
        "accuracy": accuracy(run, last),
        "stability_limit": stability_limit(run),
        "condition_number": round_to(values[-1] / values[0], 6) if values is not None and values[0] > 0 else None,
        "notes": list(run.notes),
    }
    if run.data is not None and run.data.time_scales:
        facts["x_units"] = {run.data.x_names[scale.column]: scale.in_words for scale in run.data.time_scales}
    if run.test_cost is not None and np.isfinite(run.test_cost).any():
        tested = np.flatnonzero(np.isfinite(run.test_cost))
        best = tested[run.test_cost[tested].argmin()]
        facts["test_cost"] = float(run.test_cost[last if run.kept_step is not None and last in tested else tested[-1]])
        facts["lowest_test_cost"] = {"cost": float(run.test_cost[best]), "step": int(run.steps[best])}
    return facts


def _weights(run: Run, theta: Array) -> dict[str, Any] | None:
    values = coefficients(run, theta[None])
    if values is None or not np.isfinite(values).all():
        return None
    if not run.known_model.is_weighted_sum:
        return {name: part[0].tolist() for name, part in run.known_model.split(values, run.known_data).items()}
    return {"W": values[0, :-1].tolist(), "b": float(values[0, -1])}


def terminal_text(text: str) -> str:
    """Numbers that can be pasted into a command."""
    return text.replace("−", "-")


def why_no_terrain(run: Run) -> str | None:
    if not run.size:
        return "the run has no parameters"
    if run.loss is None and run.function is None and run.surface is None:
        return "its cost is not known away from the path" + (f" ({run.notes[0].rstrip('.')})" if run.notes else "")
    return None if len(thetas_in_view(run)) else "its parameters are never finite"
