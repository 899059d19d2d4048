"""The definitions in `maths/`, traced into programs that the page evaluates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.lab.tracing import Program, Tape
from gdviz.maths.activations import Activation
from gdviz.maths.formula import parse_formula
from gdviz.maths.functions import Function
from gdviz.maths.losses import LogLoss, Loss
from gdviz.maths.models import network
from gdviz.maths.optimizers import Optimizer
from gdviz.maths.penalties import Penalty
from gdviz.maths.schedules import Schedule


def update(rule: Optimizer, *, proximal: bool) -> Program:
    """Trace one update, from theta, g, lr, t, strength and the memory to the terms of the rule's formula."""
    tape = Tape()
    rule = _with_momentum_as_input(rule, tape)
    theta, g, lr, t = map(tape.input, ("theta", "g", "lr", "t"))
    names = list(rule.first_memory(proximal=proximal))
    memory = [tape.input(name) for name in names]
    decayed = theta * rule.decay_factor(lr) if rule.weight_decay else theta
    alpha = rule.effective_rate(lr, t)
    if proximal:
        after, *remembered = rule.proximal_step(decayed, g, alpha, tape.input("strength"), t, *memory)
    else:
        after, *remembered = rule.step(decayed, g, alpha, *memory)
    new_memory = {f"{name}1": value for name, value in zip(names, remembered, strict=True)}
    return tape.program({"theta1": after, "alpha": alpha} | new_memory | rule.constants)


def stability_limit(rule: Optimizer) -> Program | None:
    tape = Tape()
    limit = _with_momentum_as_input(rule, tape).stability_limit(tape.input("curvature"))
    return None if limit is None else tape.program({"limit": limit})


def _with_momentum_as_input(rule: Optimizer, tape: Tape) -> Optimizer:
    changes: dict[str, Any] = {"momentum": tape.input("momentum")} if "momentum" in rule.config else {}
    return replace(rule, **changes)


def share_of_rate(schedule: Schedule) -> Program:
    tape = Tape()
    return tape.program({"share": schedule.share(tape.input("done"))})


def layer(activation: Activation) -> dict[str, Program]:
    """Trace a dense layer's two passes. A value has a row for each unit, and a column for each point."""
    tape = Tape()
    sums = network.weighted_sums(*map(tape.input, ("weights", "biases", "before")))
    forward = tape.program({"values": activation.value(sums)})
    tape = Tape()
    by_sums = network.slopes_by_sums(activation, tape.input("values"), tape.input("slopes"))
    by_weights, by_biases = network.slopes_by_parameters(tape.input("before"), by_sums)
    by_before = network.slopes_by_inputs(tape.input("weights"), by_sums)
    backward = tape.program({"by_weights": by_weights, "by_biases": by_biases, "by_before": by_before})
    return {"forward": forward, "backward": backward}


def of_one_input(function: Callable[[Any], Any]) -> Program:
    tape = Tape()
    return tape.program({"result": function(tape.input("input"))})


def point_losses(loss: Loss) -> Program:
    tape = Tape()
    if loss.takes_threshold:
        loss = replace(loss, threshold=tape.input("threshold"))
    output, y = tape.input("output"), tape.input("y")
    return tape.program({"value": loss.value(output, y), "slopes": loss.slope(output, y)})


def softmax_losses(loss: LogLoss) -> Program:
    """Here y has a row for each class, with 1 for the points that are in it."""
    tape = Tape()
    logits, is_right = tape.input("output").T, tape.input("y").T
    slopes = loss.softmax_slopes(logits, is_right).T
    return tape.program({"value": loss.softmax_value(logits, is_right), "slopes": slopes})


def loss_factor(loss: Loss, rows: int) -> Program:
    """Trace the loss's factor, since a convention such as SSE/2 must hold as points come and go."""
    tape = Tape()
    return tape.program({"factor": loss.convention(rows)(tape.input("rows"))})


def weight_penalty() -> Program:
    tape = Tape()
    penalty, weight = Penalty(tape.input("l1"), tape.input("l2")), tape.input("weight")
    smooth_slope = penalty.smooth_part.slope(weight)
    return tape.program({"value": penalty.value(weight), "slope": penalty.slope(weight), "smooth_slope": smooth_slope})


def function_value(function: Function) -> Program:
    tape = Tape()
    point = [tape.input(f"theta{column}") for column in range(len(function.variables))]
    with np.errstate(all="ignore"):
        return tape.program({"value": parse_formula(function.formula).on_arrays(point)})


def function_gradient(function: Function) -> Program:
    # The rules of calculus skip a part whose slope is 0. A tape cannot skip, so it lets the 0 win.
    tape, size = Tape(zero_wins=True), len(function.variables)
    point, with_slope = [tape.input(f"theta{column}") for column in range(size)], parse_formula(function.formula)
    slopes = {}
    with np.errstate(all="ignore"):
        for column, unit in enumerate(np.eye(size).tolist()):
            slopes[f"g{column}"] = with_slope.with_slope_in_numpy(list(zip(point, unit, strict=True)))[1]
    return tape.program(slopes)
