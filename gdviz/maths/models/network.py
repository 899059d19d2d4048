"""A stack of dense layers: its forward pass, and backpropagation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from gdviz.base import limits
from gdviz.base.arrays import Array
from gdviz.maths.activations import Activation, Identity, Tanh, parse_activation
from gdviz.maths.data import Data
from gdviz.maths.losses import Loss
from gdviz.maths.models.base import Model
from gdviz.maths.scaling import Scaling

MOST_TRAINED_LAYERS = 8
WIDEST_TRAINED = 64
BIAS_SPREAD = 0.3
"""Biases that all start at 0 would put every unit's bend through the data's centre."""
FIRST_OUTPUT = 0.1
"""After ReLUs, the output's weights start this much smaller. The quickest cure for a large error is to kill a unit."""
_ROWS_FOR_A_START = 1000


def weighted_sums(weights: Array, biases: Array | None, values: Array, product: np.ufunc = np.matmul) -> Array:
    """Return each unit's weighted sum of the values before it. Rows of data run along the last axis, for speed."""
    sums = product(weights.swapaxes(-1, -2), values)
    if biases is not None:
        sums += biases
    return sums


def slopes_by_sums(activation: Activation, values: Array, by_values: Array) -> Array:
    """Return the loss's slopes by a layer's sums, from those by its values."""
    return by_values * activation.slope(values)


def slopes_by_inputs(weights: Array, by_sums: Array) -> Array:
    """Return the loss's slopes by the values of the layer before."""
    return weights.dot(by_sums)


def slopes_by_parameters(before: Array, by_sums: Array) -> tuple[Array, Array]:
    """Return the slopes by a layer's weights and by its biases, summed over the rows of data."""
    return before.dot(by_sums.T), np.add.reduce(by_sums, axis=1)


class Layer(NamedTuple):
    """A dense layer, and where its parameters lie in a theta. As in Keras, its weights have a row for each input."""

    inputs: int
    units: int
    activation: Activation
    weight_places: slice
    bias_places: slice | None

    def weights(self, thetas: Array) -> Array:
        return thetas[..., self.weight_places].reshape(*thetas.shape[:-1], self.inputs, self.units)

    def sums(self, thetas: Array, values: Array) -> Array:
        biases = None if self.bias_places is None else thetas[..., self.bias_places, None]
        # With one input the product is an outer one, which matmul is slow at.
        return weighted_sums(self.weights(thetas), biases, values, np.multiply if self.inputs == 1 else np.matmul)


@dataclass(frozen=True)
class Network(Model):
    """Its outputs are predictions, or logits."""

    hidden: tuple[int, ...]
    activations: tuple[Activation, ...]
    """One for each hidden layer."""
    output_activation: Activation = Identity()  # noqa: RUF009 (It is frozen.)
    has_two_logits: bool = False
    """True if two classes have an output each, for a softmax. Otherwise they share one, for a sigmoid."""
    unbiased: frozenset[int] = frozenset()
    """The layers that have no bias, counted from 1."""

    usage = "mlp:8,8"
    class_counts = (0, *range(2, limits.CLASSES + 1))

    @classmethod
    def parse(cls, argument: str) -> Self:
        """Read the widths, and then any of `:relu`, `:relu+tanh`, `:out=sigmoid`, `:out=softmax` and `:nobias=1+2`."""
        widths, *parts = (part.strip().lower() for part in argument.split(":"))
        hidden = _counts(widths or "8,8", ",", "give each hidden layer's number of units, as in mlp:8,8")
        network = cls(hidden, (Tanh(),) * len(hidden))
        for part in parts:
            key, _, value = part.partition("=")
            if part == "out=softmax":
                network = replace(network, has_two_logits=True)
            elif key == "out":
                network = replace(network, output_activation=parse_activation(value))
            elif key == "nobias":
                advice = f"give nobias the numbers of layers, from 1 to {len(hidden) + 1}, as in nobias=1+2"
                network = replace(network, unbiased=frozenset(_counts(value, "+", advice, most=len(hidden) + 1)))
            else:
                network = network.with_activations(*map(parse_activation, part.split("+")))
        return network

    @property
    def spec(self) -> str:
        parts = ["mlp", ",".join(map(str, self.hidden))]
        if set(self.activations) != {Tanh()}:
            names = [activation.spec for activation in self.activations]
            parts.append(names[0] if len(set(names)) == 1 else "+".join(names))
        if self.has_two_logits:
            parts.append("out=softmax")
        if self.output_activation != Identity():
            parts.append(f"out={self.output_activation.spec}")
        if self.unbiased:
            parts.append("nobias=" + "+".join(map(str, sorted(self.unbiased))))
        return ":".join(parts)

    def with_activations(self, *activations: Activation) -> Self:
        """Return the same network with one activation for all its hidden layers, or one for each."""
        if len(activations) not in (1, len(self.hidden)):
            raise ValueError(f"give one activation, or one for each of the {len(self.hidden)} hidden layers")
        return replace(self, activations=activations * (len(self.hidden) // len(activations)))

    @property
    def values_per_row(self) -> int:
        return sum(self.hidden)

    def layers(self, data: Data) -> list[Layer]:
        """Return the hidden layers, and then the output layer."""
        has_one_each = len(data.classes) > 2 or (len(data.classes) == 2 and self.has_two_logits)
        return _layers(self, data.features, len(data.classes) if has_one_each else 1)

    def shapes(self, data: Data) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for number, layer in enumerate(self.layers(data), start=1):
            shapes[f"W{number}"] = (layer.inputs, layer.units)
            if layer.bias_places is not None:
                shapes[f"b{number}"] = (layer.units,)
        return shapes

    def forward(self, thetas: Array, inputs: Array) -> list[Array]:
        """Return the inputs and then every layer's values, for one theta or many, each as (..., units, rows)."""
        values = [inputs.T]
        for layer in _layers_of_size(self, inputs.shape[1], thetas.shape[-1]):
            values.append(layer.activation.value(layer.sums(thetas, values[-1])))
        return values

    def backward(self, theta: Array, values: list[Array], slopes: Array) -> Iterator[tuple[Layer, Array, Array]]:
        """From the last layer to the first, yield it and the loss's slopes by its values and by its sums.

        `values` are those of `forward`, and `slopes` are the loss's by the last of them.
        """
        layers = _layers_of_size(self, len(values[0]), len(theta))
        for layer, own_values in zip(reversed(layers), reversed(values), strict=False):
            by_sums = slopes_by_sums(layer.activation, own_values, slopes)
            yield layer, slopes, by_sums
            if layer is not layers[0]:
                slopes = slopes_by_inputs(layer.weights(theta), by_sums)

    def output(self, thetas: Array, inputs: Array) -> Array:
        return self.forward(thetas, inputs)[-1].swapaxes(1, 2)

    def summed_gradient(self, theta: Array, inputs: Array, targets: Array, loss: Loss) -> Array:
        values, gradient = self.forward(theta, inputs), np.empty_like(theta)
        steps_back = self.backward(theta, values, loss.slopes(values[-1].T, targets).T)
        for (layer, _, by_sums), before in zip(steps_back, reversed(values[:-1]), strict=True):
            by_weights, by_biases = slopes_by_parameters(before, by_sums)
            gradient[layer.weight_places] = by_weights.ravel()
            if layer.bias_places is not None:
                gradient[layer.bias_places] = by_biases
        return gradient

    def why_not(self, data: Data) -> str | None:
        if len(self.hidden) > MOST_TRAINED_LAYERS or max(self.hidden) > WIDEST_TRAINED:
            return (
                f"gdviz trains up to {MOST_TRAINED_LAYERS} layers of {WIDEST_TRAINED} units. Record a larger network."
            )
        return None

    def start(self, data: Data, scaling: Scaling, seed: int) -> Array:
        random, parts = np.random.default_rng(seed), []
        if all(activation.is_one_sided for activation in self.activations):
            return _mirrored_start(self.layers(data), scaling.x_in(data.sample(_ROWS_FOR_A_START).x), random)
        before: Activation = Identity()
        for layer in self.layers(data):
            weights = random.normal(0, layer.activation.gain / np.sqrt(layer.inputs), (layer.inputs, layer.units))
            parts.append(weights.ravel())
            if layer.bias_places is not None:
                biases = random.normal(0, layer.activation.gain * BIAS_SPREAD, layer.units)
                parts.append(biases - before.centre * weights.sum(axis=0))
            before = layer.activation
        return np.concatenate(parts)

    def scaling_for(self, data: Data, kind: str) -> Scaling:
        """The units start with values near 1 in size, so y has to be on that scale too."""
        return Scaling.named(kind, data, y=not data.classes)


def _mirrored_start(layers: list[Layer], values: Array, random: np.random.Generator) -> Array:
    """Return a start for ReLUs, at which every unit bends among the points.

    Units come in pairs with opposite signs, so that one passes on what the other cuts off (Balduzzi et al., 2017).
    From independent weights, a narrow layer often loses part of the data for good.
    """
    parts: list[Array] = []
    for layer in layers:
        weights = random.normal(0, 1 / np.sqrt(layer.inputs), (layer.inputs, layer.units))
        offsets = random.normal(0, BIAS_SPREAD, layer.units)
        if layer is layers[-1]:
            weights, offsets = FIRST_OUTPUT * weights, 0 * offsets
        else:
            pairs = layer.units // 2
            weights[:, 1::2], offsets[1::2] = -weights[:, ::2][:, :pairs], -offsets[::2][:pairs]
            spreads = (values @ weights).std(axis=0)
            weights /= np.where(spreads > 0, spreads, 1)
        sums = values @ weights
        biases = offsets - sums.mean(axis=0)
        if layer.inputs == 1 and layer is not layers[-1]:
            biases = -weights[0] * _spread_bends(values, layer.units, random)
        parts += [weights.ravel()] if layer.bias_places is None else [weights.ravel(), biases]
        values = layer.activation.value(sums if layer.bias_places is None else sums + biases)
    return np.concatenate(parts)


def _spread_bends(values: Array, units: int, random: np.random.Generator) -> Array:
    """Give each pair of units its own stretch of a lone input. Only where they bend can tell them apart."""
    pairs = (units + 1) // 2
    shares = (np.arange(pairs) + random.uniform(0.25, 0.75, pairs)) / pairs
    return np.quantile(np.unique(values), shares).repeat(2)[:units]


def _counts(text: str, separator: str, advice: str, most: float = np.inf) -> tuple[int, ...]:
    counts = [count.strip() for count in text.split(separator)]
    if not all(count.isdecimal() and 0 < int(count) <= most for count in counts):
        raise ValueError(advice)
    return tuple(map(int, counts))


@lru_cache(maxsize=64)
def _layers(network: Network, features: int, outputs: int) -> list[Layer]:
    widths, activations = [*network.hidden, outputs], [*network.activations, network.output_activation]
    layers, inputs, end = [], features, 0
    for number, (units, activation) in enumerate(zip(widths, activations, strict=True), start=1):
        weights = slice(end, end + inputs * units)
        biases = None if number in network.unbiased else slice(weights.stop, weights.stop + units)
        layers.append(Layer(inputs, units, activation, weights, biases))
        inputs, end = units, (biases or weights).stop
    return layers


@lru_cache(maxsize=64)
def _layers_of_size(network: Network, features: int, size: int) -> list[Layer]:
    """Return the layers of a theta of this size, which tells how many outputs there are."""
    last = _layers(network, features, 1)[-1]
    first_place = last.weight_places.start
    for_each_output = (last.bias_places or last.weight_places).stop - first_place
    return _layers(network, features, (size - first_place) // for_each_output)
