"""What a log's labels mean: the step, the cost, the test cost, a weight or the bias."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

_COUNTERS = {
    "epoch": re.compile(r"epochs?|ep"),
    "step": re.compile(r"(?:global_?|train_)?steps?"),
    "iteration": re.compile(r"iterations?|iters?|itr?|i"),
    "batch": re.compile(r"batch"),
}
# Best first: beside a loss, `mse` is only a metric.
_COSTS = ("loss", "cost", "objective", "j", "mse", "mean_squared_error", "sse", "rmse", "error", "err", "value")
HELD_OUT = r"(?:e?val|valid|(?:valid|evalu)ati(?:on|ng)|test|testing|dev)"
_COST = re.compile(
    rf"(?:(?P<before>{HELD_OUT})_?|(?:train|training|avg|average|mean|total|current|epoch|batch)_?)*"
    rf"(?P<base>{'|'.join(_COSTS)})(?:_(?:(?P<after>{HELD_OUT})|train|value|history|step|epoch))?"
)
_WEIGHT = re.compile(r"(?:w|weights?|theta|beta|coefs?|coefficients?)_?\d*|b_?\d+|m|slope|(?:\w+_)?kernel|a|k")
_BIAS = re.compile(r"b|(?:\w+_)?bias|biases|intercept|c")


class Meaning(NamedTuple):
    kind: Literal["counter", "cost", "validation", "test", "weight", "bias"]
    key: str  # The same for every spelling of one quantity.


@dataclass(frozen=True)
class Roles:
    """The labels that play each part."""

    counters: dict[str, str]  # By unit, coarsest first.
    cost: str | None
    test: str | None
    params: list[str]  # Weights first, bias last.


@lru_cache(maxsize=1024)
def meaning(label: str) -> Meaning | None:
    text = re.sub(r"\s*\(.*\)|:0$", "", label.lower().replace("θ", "theta").replace("β", "beta"))
    text = re.sub(r"[\W_]+", "_", text.translate(str.maketrans("₀₁₂₃", "0123"))).strip("_")
    for unit, pattern in _COUNTERS.items():
        if pattern.fullmatch(text):
            return Meaning("counter", unit)
    if cost := _COST.fullmatch(text):
        if phase := cost["before"] or cost["after"]:
            return Meaning("test" if phase.startswith("test") else "validation", cost["base"])
        return Meaning("cost", cost["base"])
    if re.match(r"(?:d|grad|gradient|delta|true|best)_", text):
        return None
    if _BIAS.fullmatch(text):
        return Meaning("bias", text)
    return Meaning("weight", text.replace("_", "")) if _WEIGHT.fullmatch(text) else None


def assign_roles(labels: Iterable[str]) -> Roles:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for label in labels:
        if known := meaning(label):
            found[known.kind].setdefault(known.key, label)
    if not found["counter"]:  # TensorBoard's "Value" is a cost only beside its "Step".
        found["cost"].pop("value", None)
    base = next((name for name in _COSTS if name in found["cost"]), "")
    held_out = found["test"] | found["validation"]
    test = next((held_out[key] for key in (base, "loss", "cost") if key in held_out), None)
    counters = {unit: found["counter"][unit] for unit in _COUNTERS if unit in found["counter"]}
    return Roles(counters, found["cost"].get(base), test, _parameters(found["weight"], found["bias"]))


def _parameters(weights: dict[str, str], biases: dict[str, str]) -> list[str]:
    if "beta0" not in weights:  # Without it, the betas are Adam's.
        weights = {key: label for key, label in weights.items() if not key.startswith("beta")}
    # A lone letter is a parameter only where it completes a line: y = ax + b, y = mx + c.
    weights = {k: v for k, v in weights.items() if k not in ("a", "k")} or (weights if biases else {})
    biases = {k: v for k, v in biases.items() if k != "c"} or (biases if weights else {})

    def order(key: str) -> float:
        number = re.search(r"\d{1,9}$", key)
        if number and int(number[0]) == 0 and not biases:
            return float("inf")  # theta0 is the intercept.
        return int(number[0]) if number else 0

    return [weights[key] for key in sorted(weights, key=order)] + list(biases.values())
