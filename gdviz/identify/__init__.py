"""From a bare run to the model, the loss and the scaling that its evidence proves. Nothing else is claimed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.base.errors import GdvizError
from gdviz.identify import by_path, by_predictions, evidence
from gdviz.identify.by_costs import Proof, could_be_true, proved_by_costs
from gdviz.identify.by_predictions import PredictAt
from gdviz.identify.candidates import Candidate, candidates_of
from gdviz.identify.evidence import Evidence, Timing
from gdviz.identify.trial import Trial
from gdviz.identify.witnesses import BROADCAST, FOR_SCORES
from gdviz.maths.boxes import bounds
from gdviz.maths.losses import Loss, Squared
from gdviz.maths.models import parse_model
from gdviz.maths.objective import Objective
from gdviz.run.run import Run

NO_FIT = (
    "Nothing shows that these parameters are those of a line or another known model on this data, so no fit is drawn. "
    'Record another model with predict=, give scale= if the loop scales the data, or model="linear" if it is a line.'
)
NO_FORMULA = "No known cost formula matches these costs on this data, so no surface is drawn."
WHICH_ORDER = (
    "Which of these parameters is the intercept? The run does not show it. Name them, as in "
    '{"W": theta[:, 1:], "b": theta[:, 0]}, or --columns step,b,W for a log.'
)
_BROADCAST = (
    "The cost compares every prediction with every y: a column of shape (n, 1) was probably "
    "broadcast against a row of shape (n,). Give both the same shape."
)
_REALIGNED = (
    "Each cost was taken before its update, and the weights after it. Realigned: costs are now the weights' own."
)
_PROBE_REACH = (0.3, 0.3, 0.3, 1, 1, 1, 1, 3, 3, 3, 10, 10)
"""How far from the path each probe lies, in sizes of the path."""
_NEAR = 0.03
"""The share of that reach within which a classifier is no more confident than on its path."""


@dataclass(frozen=True)
class Clues:
    """What there is to go on, besides the run."""

    model: str | None = None
    loss: Loss | None = None
    """With this, costs that it does not give are replaced."""
    has_costs: bool = True
    cost_at: Callable[[Array], float] | None = None
    """The live cost at any theta, where it depends on nothing else."""
    predict_at: PredictAt | None = None


@dataclass(frozen=True)
class Identified:
    run: Run
    order: tuple[int, ...]
    """The run's thetas are these columns of the loop's own."""


def identify(run: Run, clues: Clues) -> Identified:
    unchanged = tuple(range(run.size))
    if run.data is None or not run.size:
        require(clues.model is None and clues.loss is None, "model= and loss= need parameters and data=(x, y).")
        return Identified(run, unchanged)
    candidates = _candidates(run, clues)
    # Wild candidates overflow, and are refuted by that.
    with np.errstate(all="ignore"):
        proof = _proof(run, candidates, clues) if candidates else None
        if proof is not None:
            return Identified(_applied(run, proof, clues), proof.candidate.order)
    if clues.loss is not None:
        raise GdvizError(WHICH_ORDER)
    if clues.predict_at is None:
        run = run.noted(NO_FIT if clues.model is None else WHICH_ORDER)
    return Identified(run, unchanged)


def _candidates(run: Run, clues: Clues) -> list[Candidate]:
    spec = clues.model
    if spec is None and clues.loss is not None:
        spec = "logistic" if clues.loss.for_classes else "linear"
    if spec is None:
        return candidates_of(run, None)
    model = parse_model(spec)
    if clues.loss is not None and clues.loss.for_classes:
        run = replace(run, data=run.known_data.as_classes())
    candidates = candidates_of(run, model)
    require(candidates, f"The model {spec} has {model.size(run.known_data)} parameters on this data, not {run.size}.")
    return candidates


def _proof(run: Run, candidates: list[Candidate], clues: Clues) -> Proof | None:
    """Costs are the strongest evidence, then predictions, then the user's word, then the path."""
    chosen = evidence.telling_snapshots(run)
    stated = clues.model is not None or clues.loss is not None
    if clues.predict_at is not None:
        candidates = candidates + by_predictions.with_inner_scaling(run, candidates, clues.predict_at)
    proof = None
    if clues.has_costs and len(chosen):
        proof = _by_costs(run, chosen, candidates, clues)
    if proof is not None and (proof.loss is not None or clues.predict_at is None or stated):
        return proof
    if clues.predict_at is not None and len(chosen):
        predicted = _by_predictions(run, candidates, _probes(run.thetas[chosen]), clues.predict_at, proof)
        if predicted is not None or not stated:
            return predicted
    if stated:
        candidate = _as_stated(run, candidates, clues.loss)
    elif clues.cost_at is None and len(chosen):
        candidate = _by_arrival(run, chosen, candidates) or by_path.following_batch_costs(run, candidates)
    else:
        # A live cost was probed, and has refuted every candidate.
        return None
    return None if candidate is None else Proof(candidate)


def _by_costs(run: Run, chosen: Array, candidates: list[Candidate], clues: Clues) -> Proof | None:
    proof = proved_by_costs(candidates, _evidence(run, chosen, candidates, clues), clues.loss)
    if proof is None or proof.loss is not None or clues.cost_at is None:
        return proof
    if not proof.candidate.data.classes or run.size <= 2:
        return proof
    # Loops add an epsilon to each probability, which shows at wild parameters. A plane through the path has none.
    near = _evidence(run, chosen, [proof.candidate], clues, reach=_NEAR)
    named = proved_by_costs([proof.candidate], near, clues.loss)
    return proof if named is None or named.loss is None else named


def _by_arrival(run: Run, chosen: Array, candidates: list[Candidate]) -> Candidate | None:
    """A path that settles on a model's best fit is that model's, unless the costs speak against it."""
    candidate = by_path.arriving(run, [candidate for candidate in candidates if not candidate.guesses_scaling])
    if candidate is None or could_be_true(candidate, evidence.recorded(run, chosen)[-1], loosely=True):
        return candidate
    # Costs that fit by the end are not noisy, so their earlier differences are real.
    late = evidence.recorded(run, chosen[len(chosen) // 2 :])[-1]
    return candidate if by_path.has_noisy_costs(run) and not could_be_true(candidate, late, loosely=False) else None


def _evidence(run: Run, chosen: Array, candidates: list[Candidate], clues: Clues, reach: float = 1) -> list[Evidence]:
    if clues.cost_at is None:
        return evidence.recorded(run, chosen)
    # Off the path, Huber's straight part or a ReLU's flat one shows. At the best fit, a faint penalty does.
    probes = [*_probes(run.thetas[chosen], reach)]
    for candidate in candidates[:2]:
        if candidate.model.is_weighted_sum and not candidate.data.classes:
            best = Objective(candidate.model, Squared(), candidate.data, candidate.scaling).lowest
            # Lines that cut through the points tell most. Of one that misses them all, MAE shows only a mean.
            around = best * np.random.default_rng(0).normal(1, 0.2, (3, len(best)))
            probes += [theta[np.argsort(candidate.order)] for theta in (best, *around)]
    if reach < 1:
        # Biases are often small, and so near the path a penalty on them would hardly show.
        is_bias = ~candidates[0].weight_mask[np.argsort(candidates[0].order)]
        probes += [run.thetas[chosen[-1]] + shift * is_bias for shift in (-2, 1)]
    # Single precision, so that the variables hold exactly these values.
    thetas = np.array(probes).astype(np.float32).astype(float)
    costs = np.array([clues.cost_at(theta) for theta in thetas])
    sound = np.abs(costs) < 1e30
    return [evidence.exact(np.vstack([run.thetas[chosen], thetas[sound]]), np.append(run.cost[chosen], costs[sound]))]


def _probes(path: Array, reach: float = 1) -> Array:
    box = bounds(path)
    size = np.maximum(box[1] - box[0], 0.1 * np.abs(box).max())
    directions = np.random.default_rng(0).normal(size=(len(_PROBE_REACH), len(size)))
    return box.mean(axis=0) + directions * size * reach * np.array(_PROBE_REACH)[:, None]


def _by_predictions(
    run: Run, candidates: list[Candidate], thetas: Array, predict_at: PredictAt, witnessed: Proof | None
) -> Proof | None:
    agreeing = by_predictions.agreeing(run, candidates, thetas, predict_at)
    if witnessed is not None and witnessed.candidate in agreeing:
        # A hinge's scores are best shown as the classes that they stand for, which takes stored predictions.
        return None if witnessed.witness in FOR_SCORES.values() else witnessed
    for candidate, gives_probabilities in agreeing.items():
        # On two labels, a bare weighted sum may be a line, a logit or a score. Only the cost could have told.
        if gives_probabilities or not (run.known_data.has_two_labels or candidate.data.classes):
            return Proof(candidate)
    return None


def _as_stated(run: Run, candidates: list[Candidate], loss: Loss | None) -> Candidate | None:
    """The user has named the model, which leaves the order of its parameters and the scaling."""
    candidates = [candidate for candidate in candidates if candidate.certain] or candidates
    as_given = [candidate for candidate in candidates if candidate.scaling is candidates[0].scaling]
    return (
        by_path.following_the_gradient(run, candidates, loss)
        or by_path.arriving(run, candidates, loss)
        or by_path.nearest_order(run, as_given, loss)
        or next((candidate for candidate in as_given if candidate.named), None)
    )


def _applied(run: Run, proof: Proof, clues: Clues) -> Run:
    states_a_convention = clues.loss is not None and clues.loss.factor != 1
    if states_a_convention and proof.loss != clues.loss:
        proof = Proof(proof.candidate)
    candidate, loss = proof.candidate, proof.loss or clues.loss
    given_thetas, run = run.thetas, candidate.applied_to(run)
    overridden = proof.loss is None and loss is not None
    if overridden and clues.has_costs:
        run = replace(run, test_cost=None).noted(
            "The loss that was given does not give these costs, and replaces them."
        )
    elif proof.timing is not Timing.ON_TIME:
        run = run.noted(_REALIGNED)
    if loss is None:
        if proof.timing is not Timing.ON_TIME:
            run = replace(run, cost=_witnessed_costs(proof, given_thetas))
        return run.noted(_BROADCAST) if proof.witness is BROADCAST else run
    run = replace(run, loss=loss, penalty=proof.penalty)
    if overridden or proof.timing is not Timing.ON_TIME:
        objective = Objective(candidate.model, loss, candidate.data, candidate.scaling, proof.penalty)
        run = replace(run, cost=objective(run.thetas))
    if candidate.data.test_y is not None and (run.test_cost is None or run.penalty):
        test_loss = Objective(candidate.model, loss, candidate.data, candidate.scaling, test=True)(run.thetas)
        if run.test_cost is None or _is_the_penalty(run.test_cost - test_loss, run, candidate):
            run = replace(run, test_cost=test_loss)
    return run


def _is_the_penalty(excess: Array, run: Run, candidate: Candidate) -> bool:
    """A loop may take its test cost with the same function as its cost. The test curve has no penalty."""
    assert run.penalty is not None
    penalty = run.penalty.value(run.thetas[:, candidate.weight_mask])
    known = np.isfinite(excess + penalty)
    return bool(known.any() and np.median(np.abs(excess - penalty)[known]) < 0.1 * np.median(penalty[known]))


def _witnessed_costs(proof: Proof, thetas: Array) -> Array:
    assert proof.factors is not None
    parts = Trial(proof.candidate, evidence.exact(thetas, thetas[:, 0])).parts(proof.witness, proof.penalties)
    return proof.factors @ np.array([part.values for part in parts])
