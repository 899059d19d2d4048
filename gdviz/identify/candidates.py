"""The ways in which a loop's parameters could be those of a known model."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.base.arrays import Array
from gdviz.identify.names import Naming, named_bias, weight_columns
from gdviz.identify.scalings import alike, meanings_of, usual_scalings
from gdviz.maths.data import Data, Scaling
from gdviz.maths.models.base import Model
from gdviz.maths.models.linear import HIGHEST_DEGREE, Linear, Logistic, Polynomial
from gdviz.run.run import Run, scalar_names


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to understand a loop's parameters: theta[order] are this model's, on data scaled like this."""

    model: Model
    data: Data
    scaling: Scaling
    order: tuple[int, ...]
    named: bool = False
    """Whether the names, the shapes or a column of ones suggest this order."""
    certain: bool = False
    """Whether they leave no other."""
    defies_names: bool = False
    """Whether it takes a parameter with a name such as W for the intercept."""
    guesses_scaling: bool = False

    def inputs(self, rows: Array | slice = slice(None)) -> Array:
        return self.model.inputs(self.scaling.x_in(self.data.x[rows]))

    def on_a_sample(self, count: int) -> "Candidate":
        return self if len(self.data.y) <= count else replace(self, data=self.data.sample(count))

    def draws_like(self, other: "Candidate") -> bool:
        """Whether the two give the same picture, as a deviation over n and one over n − 1 all but do."""
        same_kind = self.scaling.name == other.scaling.name != "scaled" or alike(self.scaling, other.scaling)
        return same_kind and self.order == other.order and self.scaling.scales_y == other.scaling.scales_y

    def applied_to(self, run: Run) -> Run:
        """The run, with this model and scaling."""
        trained = None
        bias_in_an_array = len(run.params) == 1 and self.model.bias
        if bias_in_an_array or self.order != tuple(range(run.size)):
            names = scalar_names(run.params, by_index=bias_in_an_array)
            trained = {names[column]: run.thetas[:, column] for column in self.order}
        scaling = self.scaling if self.scaling.changes_anything else None
        return replace(run, model=self.model.spec, data=self.data, scaling=scaling, trained=trained)


def candidates_of(run: Run, model: Model | None) -> list[Candidate]:
    """The likeliest first: the data as given, and the order that the names suggest."""
    data, stated, naming = run.known_data, run.scaling, named_bias(run.params)
    ones = _column_of_ones(data) if run.size == data.features else None
    if ones is not None and (model is None or model.bias):
        # The weight of a column of ones is the intercept.
        others = [column for column in range(data.features) if column != ones]
        data, naming = data.with_columns(others), naming or Naming(ones, certain=True)
        stated = stated and replace(stated, x_shift=stated.x_shift[others], x_scale=stated.x_scale[others])
    candidates = []
    for scaling in usual_scalings(data) if stated is None else meanings_of(stated):
        powers = _powers(data) if run.size == data.features + 1 and not scaling.changes_anything else None
        if powers is not None and model in (None, Polynomial(degree=data.features)):
            polynomial = Candidate(Polynomial(degree=data.features), data.with_columns(powers[:1]), Scaling.none(1), ())
            candidates += _in_each_order(polynomial, run, naming, powers)
            continue
        for fitting, points in _models(run.size, data, model, scaling):
            candidate = Candidate(
                fitting, points, scaling, (), guesses_scaling=stated is None and scaling.name != "raw"
            )
            candidates += _in_each_order(candidate, run, naming, None)
    return candidates


def _models(size: int, data: Data, stated: Model | None, scaling: Scaling) -> list[tuple[Model, Data]]:
    """The models that have this many parameters, each with the data as it sees y."""
    if stated is not None and stated.needs_classes:
        return [(stated, data.as_classes())] if stated.size(data) == size and not scaling.scales_y else []
    if stated is not None:
        return [(stated, data)] if stated.size(data) == size else []
    models: list[tuple[Model, Data]] = []
    if size in (data.features, data.features + 1):
        if not data.classes:
            models.append((Linear(bias=size > data.features), data))
        if not scaling.scales_y and data.has_two_labels:
            models.append((Logistic(bias=size > data.features), data.as_classes()))
    elif data.features == 1 and size <= HIGHEST_DEGREE + 1 and not data.classes:
        models.append((Polynomial(degree=size - 1), data))
    return models


def _in_each_order(candidate: Candidate, run: Run, naming: Naming | None, powers: list[int] | None) -> list[Candidate]:
    """`powers` lists the weights from the lowest power up, where the data's columns settle that."""
    model = candidate.model
    if not model.is_weighted_sum:
        return [replace(candidate, order=tuple(range(run.size)), named=True, certain=True)]
    if not model.bias:
        return [replace(candidate, order=tuple(weight_columns(run.params, None)), named=True, certain=True)]
    orders: dict[tuple[int, ...], Candidate] = {}
    for bias in (run.size - 1, 0) if naming is None else (naming.bias, run.size - 1, 0):
        weights = weight_columns(run.params, bias)
        order = (*(weights if powers is None else [weights[column] for column in powers]), bias)
        named = naming is not None and bias == naming.bias
        orders.setdefault(order, replace(candidate, order=order, named=named))
        if model.takes_powers and powers is None:
            highest_first = (*weights[::-1], bias)
            orders.setdefault(highest_first, replace(candidate, order=highest_first))
    candidates = list(orders.values())
    if naming is not None and naming.certain:
        candidates = [replace(each, defies_names=each.order[-1] != naming.bias) for each in candidates]
        candidates[0] = replace(candidates[0], certain=True)
    return candidates


def _column_of_ones(data: Data) -> int | None:
    ones = np.flatnonzero((data.x == 1).all(axis=0))
    return int(ones[0]) if len(ones) == 1 and data.features > 1 else None


def _powers(data: Data) -> list[int] | None:
    """The columns from the lowest power up, if they are x, its square, its cube and so on, or the reverse."""
    if not 2 <= data.features <= HIGHEST_DEGREE or data.classes:
        return None
    rising = list(range(data.features))
    for columns in (rising, rising[::-1]):
        x = data.x[:, columns]
        with np.errstate(over="ignore"):
            if np.allclose(x, x[:, :1] ** np.arange(1, data.features + 1), rtol=1e-5, atol=0):
                return columns
    return None
