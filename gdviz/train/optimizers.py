"""Keras optimizers and schedules by name."""

from typing import Any

from gdviz.base.errors import choose
from gdviz.run.settings import _BY_NAME

SCHEDULES = {"constant": None, "cosine": "CosineDecay", "exponential": "ExponentialDecay"}


def build_optimizer(optimizer: Any, lr: Any, config: dict[str, float]) -> Any:
    """A fresh optimizer. An object is copied, so that the user's own keeps its state and can be used again."""
    import keras

    if not isinstance(optimizer, str):
        return type(optimizer).from_config(optimizer.get_config() | ({} if lr is None else {"learning_rate": lr}))
    kind, options = choose("optimizer", optimizer, _BY_NAME)
    # In a race, the momentum that was given is for those that have one.
    options = options | {key: value for key, value in config.items() if key != "momentum" or key in options}
    return getattr(keras.optimizers, kind)(learning_rate=lr, **options)


def build_schedule(name: str, lr: float, updates: int) -> Any:
    """Both decays end at a hundredth of the rate."""
    import keras

    kind = choose("schedule", name, SCHEDULES)
    ending = {"alpha": 0.01} if kind == "CosineDecay" else {"decay_rate": 0.01}
    return getattr(keras.optimizers.schedules, str(kind))(lr, updates, **ending)
