"""Keras optimizers by name, and what a run remembers of one."""

from dataclasses import replace
from typing import Any

from gdviz.arrays import require, to_array
from gdviz.errors import GdvizError, choose
from gdviz.stored import CHANGING, Settings

_BY_NAME: dict[str, tuple[str, dict[str, Any]]] = {
    "sgd": ("SGD", {}),
    "momentum": ("SGD", {"momentum": 0.9}),
    "nesterov": ("SGD", {"momentum": 0.9, "nesterov": True}),
    "adagrad": ("Adagrad", {}),
    "rmsprop": ("RMSprop", {}),
    "adam": ("Adam", {}),
    "adamw": ("AdamW", {}),
}
SCHEDULES = {"constant": None, "cosine": "CosineDecay", "exponential": "ExponentialDecay"}


def check_optimizer(optimizer: Any) -> None:
    if isinstance(optimizer, str):
        choose("optimizer", optimizer, _BY_NAME)
    else:
        usable = optimizer is None or (hasattr(optimizer, "get_config") and not isinstance(optimizer, type))
        require(usable, f"optimizer must be a Keras optimizer object or one of: {', '.join(_BY_NAME)}.")


def name_of(optimizer: Any) -> str:
    return str(settings_for(optimizer, None).optimizer)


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


def settings_for(optimizer: Any, lr: Any) -> Settings:
    try:
        rate = None if lr is None else _as_typed(to_array(lr).item())
    except (TypeError, ValueError) as error:
        raise GdvizError(f"lr must be a number, not {lr!r}.") from error
    if optimizer is None:
        return Settings(lr=rate)
    check_optimizer(optimizer)
    if isinstance(optimizer, str):
        config = choose("optimizer", optimizer, _BY_NAME)[1]
        return Settings(optimizer.strip().lower(), rate, _numbers(config))
    config, name, schedule = optimizer.get_config(), type(optimizer).__name__, None
    if name == "SGD" and config.get("momentum"):
        name = "nesterov" if config.get("nesterov") else "momentum"
    if isinstance(config.get("learning_rate"), dict):
        schedule = config["learning_rate"].get("class_name")
    rate = _as_typed(to_array(optimizer.learning_rate).item()) if rate is None else rate
    return Settings(name.lower() if name.lower() in _BY_NAME else name, rate, _numbers(config), schedule)


class SettingsWatch:
    """What held all through a user's training, whose loop may change the rate or even the optimizer."""

    def __init__(self, optimizer: Any, lr: Any) -> None:
        self._optimizer, self._lr = optimizer, lr
        self.steady = settings_for(optimizer, lr)
        self.assumes_config = isinstance(optimizer, str) and bool(self.steady.config)
        self._first_rates: list[float] | None = None

    def look(self, optimizer: Any = None) -> None:
        """Call this all through training. The first look replaces whatever was set before training began."""
        if optimizer is not None and optimizer is not self._optimizer:
            self._optimizer = optimizer
            if self._first_rates is not None and name_of(optimizer) != self.steady.optimizer:
                self.steady = Settings()
        sources = (self._lr, getattr(self._optimizer, "learning_rate", None))
        rates = [float(to_array(source).item()) for source in sources if source is not None]
        if self._first_rates is None:
            self._first_rates, self.steady = rates, settings_for(self._optimizer, self._lr)
        elif rates != self._first_rates and self.steady.lr is not None and self.steady.schedule is None:
            self.steady = replace(self.steady, lr=None, schedule=CHANGING)


def _numbers(config: dict[str, Any]) -> dict[str, float]:
    return {
        key: float(value) for key, value in config.items() if type(value) in (int, float) and key != "learning_rate"
    }


def _as_typed(rate: float) -> float:
    """Keras keeps its rate in single precision, where 0.01 becomes 0.009999999776."""
    return float(f"{float(rate):.7g}")
