"""All that a page knows, as plain data. `page/settings.js` has its types."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.analysis.describe import full_batch_title, scale_phrase, scaled_axis_name
from gdviz.analysis.stability import curvature_of_a_bowl
from gdviz.drawing.text.markup import plain
from gdviz.export.plaintext import one_line
from gdviz.lab import formulas, programs
from gdviz.lab.controls import with_momentum
from gdviz.lab.definitions import definitions
from gdviz.lab.labels import LABELS
from gdviz.lab.opening import Opening
from gdviz.lab.sources import MOST_STEPS
from gdviz.lab.typeset import typeset
from gdviz.lab.views import SurfaceView, fixed_y_scaling, network_rate, scale_kind_of, start_of, suitable_rate
from gdviz.maths.data import Data
from gdviz.maths.losses import Squared
from gdviz.maths.models.network import Network
from gdviz.maths.optimizers import OPTIMIZERS, Optimizer
from gdviz.maths.penalties import Penalty
from gdviz.maths.scaling import Scaling
from gdviz.maths.schedules import SCHEDULES
from gdviz.run.run import Run
from gdviz.stage.wording import Wording
from gdviz.train.tuning import tuning_of

_PRIME = "′"


def training(opening: Opening, views: list[SurfaceView], own_view: int, say: Wording) -> dict[str, Any]:
    run, schedule = opening.run, SCHEDULES[opening.schedule]
    suits = opening.lr in (None, suitable_rate(opening, views[own_view]))
    # Only a surface has names for its parameters.
    named = run if run.size <= 2 else _any_line()
    return {
        "opening": {
            "optimizer": opening.optimizer,
            "lr": None if suits else opening.lr,
            "momentum": opening.momentum,
            "batch": opening.batch_size,
            "steps": opening.steps,
            "view": own_view,
            "start": start_of(opening).tolist(),
            **_model_options(opening),
        },
        "mostSteps": MOST_STEPS,
        "schedule": schedule.title and {"name": say(schedule.phrase), "program": programs.share_of_rate(schedule)},
        "optimizers": {name: _optimizer(name, kind(), named, say) for name, kind in OPTIMIZERS.items()},
        "views": [view.as_data() | _view_words(view, named, run, say) for view in views],
        "sloped": formulas.sloped(say),
        "function": None if run.function is None else _function(run, views[0], say),
        "data": None if run.function is not None else _data(opening, say),
        "maths": None if run.function is not None else definitions(opening, say),
        "viewsOfAnyTable": [] if run.function is not None else _views_of_any_table(say),
    }


def _model_options(opening: Opening) -> dict[str, Any]:
    run, penalty = opening.run, opening.run.penalty or Penalty()
    model = None if run.model is None else run.known_model
    return {
        "layers": opening.hidden,
        "activation": model.activations[0].name if isinstance(model, Network) else "tanh",
        "draw": 0,
        "degree": 1 if model is None else model.degree,
        "loss": "" if run.loss is None else run.loss.key,
        "l1": penalty.l1,
        "l2": penalty.l2,
        "test": opening.source.test,
    }


def _any_line() -> Run:
    """Return a stand-in, for the names that a line's parameters have in the teacher's notation."""
    data, zero = Data(np.array([[1.0], [2.0]]), np.zeros(2), ("x",), "y"), np.zeros(1)
    return Run(np.zeros(1, int), {"W": zero, "b": zero}, zero, data=data, model="linear", loss=Squared())


def _views_of_any_table(say: Wording) -> list[dict[str, Any]]:
    line = _any_line()
    views = [SurfaceView(kind, Scaling.named(kind, line.known_data, y=False)) for kind in ("none", "standard")]
    return [view.as_data() | _view_words(view, line, line, say) for view in views]


def words(opening: Opening, say: Wording) -> dict[str, Any]:
    run, cost, rate = opening.run, say.symbol("cost"), say.symbol("rate")
    labels = {name: say(label) for name, label in LABELS.items()}
    # As a clip words them.
    labels["rate"] = f"{rate} = {{lr}}" if say.has_symbol("rate") else say("rate {lr}")
    stable = "stable for {rate} < {limit}" if say.has_symbol("rate") else "stable below rate {limit}"
    labels["stable"] = say(stable, rate=rate)
    return {
        "labels": {name: one_line(plain(label)) for name, label in labels.items()},
        "decimalMark": say.decimal_mark,
        "interceptFirst": say.notation.intercept_first and run.model is not None and run.known_model.bias,
        "symbols": {
            "cost": typeset(cost),
            "rate": typeset(rate if rate == say("rate") else f"{say('rate')} {rate}"),
            "costAxis": typeset(cost if run.loss is None else say("{cost} ({name})", cost=cost, name="{name}")),
            "testCost": typeset(say.symbol("test cost")),
            "weight": say.any_weight(),
        },
    }


def _optimizer(name: str, rule: Optimizer, run: Run, say: Wording) -> dict[str, Any]:
    def step(*, proximal: bool) -> dict[str, Any]:
        return {
            "update": programs.update(rule, proximal=proximal),
            "memory": rule.first_memory(proximal=proximal),
            "formulas": formulas.arithmetic(rule, run, say, shrinks=proximal),
        }

    return {
        "title": say(rule.title),
        "fullBatchTitle": say(full_batch_title(type(rule))),
        "withMomentum": with_momentum(name),
        "limit": programs.stability_limit(rule),
        "networkRates": {"full": network_rate(name, in_batches=False), "batch": network_rate(name, in_batches=True)},
        "distanceInRates": tuning_of(type(rule)).distance_in_rates,
        "plain": step(proximal=False),
        "proximal": step(proximal=True) if run.function is None and rule.takes_proximal_steps else None,
    }


def _view_words(view: SurfaceView, named: Run, run: Run, say: Wording) -> dict[str, Any]:
    scaling = view.scaling
    is_scaled = scaling is not None and scaling.changes_anything
    names = say.parameters(named, [name.removesuffix(_PRIME) + (_PRIME if is_scaled else "") for name in named.names])
    axes, phrase = names, ""
    if scaling is not None:
        axes, phrase = [scaled_axis_name(name, scaling, say) for name in names], scale_phrase(run, scaling, say)
    scaled = "" if scaling is None else say(scaling.name)
    return {"names": list(map(typeset, names)), "axes": list(map(typeset, axes)), "phrase": phrase, "scaled": scaled}


def _function(run: Run, view: SurfaceView, say: Wording) -> dict[str, Any]:
    assert run.function is not None
    assert view.terrain is not None
    return {
        "value": programs.function_value(run.function),
        "gradient": programs.function_gradient(run.function),
        "minima": view.terrain.minima.tolist(),
        "curvature": curvature_of_a_bowl(run),
        "formula": typeset(formulas.function_formula(run, say)),
    }


def _data(opening: Opening, say: Wording) -> dict[str, Any]:
    run, data, model = opening.run, opening.source.points or opening.data, opening.plain_model
    x_names, y_scaling = list(map(say.column, data.x_names)), fixed_y_scaling(opening)
    for scale in data.time_scales:
        x_names[scale.column] += f" ({say.elapsed(scale)})"
    is_shifted = bool(run.scaling_used.x_shift.any() or run.scaling_used.y_shift)
    # The page shuffles as NumPy does, from the same first state. JSON's numbers cannot hold it.
    stream = np.random.default_rng(run.settings.seed or 0).bit_generator.state["state"]
    return {
        "points": np.column_stack([data.x, data.y]).tolist(),
        "classes": [say(name) for name in data.classes],
        "xNames": list(map(typeset, x_names)),
        "yName": typeset(say.column(data.y_name)),
        "yShift": y_scaling["y_shift"],
        "yScale": y_scaling["y_scale"],
        "output": model.usage,
        "bias": model.bias or not model.is_weighted_sum,
        "needsPositiveMean": model.why_not(replace(data, y=np.zeros_like(data.y))) is not None,
        "equation": formulas.equation(model, say, is_shifted=is_shifted) if model.equation else [],
        "threshold": opening.loss.threshold or (1 if opening.loss.takes_threshold else None),
        "powersTakeRange": run.known_model.degree == 1 or scale_kind_of(opening) != "standard",
        "firstWeights": run.thetas[0].tolist() if opening.hidden else None,
        "shuffle": opening.shuffle,
        "stream": {"state": str(stream["state"]), "increment": str(stream["inc"])},
    }
