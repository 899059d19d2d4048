"""What a live cost proves, which can be asked about parameters far from the path."""

from collections.abc import Callable

import numpy as np

from gdviz.base.arrays import Array
from gdviz.identify import evidence
from gdviz.identify.by_costs import Proof, proved_by_costs
from gdviz.identify.candidates import Candidate
from gdviz.identify.evidence import Evidence
from gdviz.maths.boxes import bounds
from gdviz.run.run import Run

_PROBE_REACH = (0.3, 0.3, 0.3, 1, 1, 1, 1, 3, 3, 3, 10, 10)
"""How far from the path each probe lies, in sizes of the path."""
_NEAR = 0.03
"""The share of that reach within which a classifier is no more confident than on its path."""


def proved_by_probes(
    run: Run, chosen: Array, candidates: list[Candidate], cost_at: Callable[[Array], float]
) -> Proof | None:
    proof = proved_by_costs(candidates, [_probed(run, chosen, candidates, cost_at)], None)
    if proof is None or proof.loss is not None or not proof.candidate.data.classes or run.size <= 2:
        return proof
    # Loops add an epsilon to each probability, which shows at wild parameters. A plane through the path has none.
    near = _probed(run, chosen, [proof.candidate], cost_at, reach=_NEAR)
    named = proved_by_costs([proof.candidate], [near], None)
    return proof if named is None or named.loss is None else named


def _probed(
    run: Run, chosen: Array, candidates: list[Candidate], cost_at: Callable[[Array], float], reach: float = 1
) -> Evidence:
    # Off the path, Huber's straight part or a ReLU's flat one shows. At the best fit, a faint penalty does.
    probes = [*probes_around(run.thetas[chosen], reach)]
    for candidate in candidates[:2]:
        if candidate.model.is_weighted_sum and not candidate.data.classes:
            best = candidate.objective().lowest
            # Lines that cut through the points tell most. Of one that misses them all, MAE shows only a mean.
            around = best * np.random.default_rng(0).normal(1, 0.2, (3, len(best)))
            probes += [theta[np.argsort(candidate.order)] for theta in (best, *around)]
    if reach < 1:
        # Biases are often small, and so near the path a penalty on them would hardly show.
        is_bias = ~candidates[0].weight_mask[np.argsort(candidates[0].order)]
        probes += [run.thetas[chosen[-1]] + shift * is_bias for shift in (-2, 1)]
    # Single precision, so that the variables hold exactly these values.
    thetas = np.array(probes).astype(np.float32).astype(float)
    costs = np.array([cost_at(theta) for theta in thetas])
    sound = np.abs(costs) < 1e30
    return evidence.exact(np.vstack([run.thetas[chosen], thetas[sound]]), np.append(run.cost[chosen], costs[sound]))


def probes_around(path: Array, reach: float = 1) -> Array:
    box = bounds(path)
    size = np.maximum(box[1] - box[0], 0.1 * np.abs(box).max())
    directions = np.random.default_rng(0).normal(size=(len(_PROBE_REACH), len(size)))
    return box.mean(axis=0) + directions * size * reach * np.array(_PROBE_REACH)[:, None]
