"""The same data raw and standardized: a ravine beside a bowl."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import Points, Script, arrival, number

MOST_STEPS = 100_000


def script(own: Points | None) -> Script:
    data = own or study_hours()
    raw, scaled = data.facts("none"), data.facts("standard")
    condition = raw["condition_number"] or 1e16
    rates = [float(f"{share * facts['stability_limit']:.2g}") for share, facts in ((0.88, raw), (0.2, scaled))]
    slow = data.fit(
        scale="none", lr=rates[0], epochs=int(min(MOST_STEPS, 40 + 2.5 * condition)), name=f"raw x, rate {rates[0]}"
    )
    fast = data.fit(scale="standard", lr=rates[1], epochs=40, name=f"standardized, rate {rates[1]}")
    slow_steps, fast_steps = (arrival(run, scaled["least_cost"]) for run in (slow, fast))
    ending = "Steps to come within 1% of the least cost: {fast} standardized, {slow} raw"
    if slow_steps is None:
        ending = "Standardized, {fast} steps were enough. Raw, {slow} were not"
    conditions = {"raw": number(condition), "scaled": number(scaled["condition_number"])}
    return {
        "runs": [slow, fast],
        "title": "Feature scaling",
        "panels": "contour,cost",
        "captions": [
            (0, "Condition number: {raw} for the raw ravine, {scaled} for the round bowl", conditions),
            (3, "The ravine's steep walls hold the rate down to {rate}", {"rate": number(rates[0])}),
            (20, "So its floor takes a great many steps. This is fast-forward: watch the counter"),
            (slow.steps[-1], ending, {"fast": fast_steps, "slow": f"{slow_steps or slow.steps[-1]:,}"}),
        ],
    }
