"""What a run remembers of an optimizer."""

from typing import Any

from gdviz.base.arrays import require, to_array
from gdviz.base.errors import GdvizError, choose
from gdviz.run.parts import Settings

_BY_NAME: dict[str, tuple[str, dict[str, Any]]] = {
    "sgd": ("SGD", {}),
    "momentum": ("SGD", {"momentum": 0.9}),
    "nesterov": ("SGD", {"momentum": 0.9, "nesterov": True}),
    "adagrad": ("Adagrad", {}),
    "rmsprop": ("RMSprop", {}),
    "adam": ("Adam", {}),
    "adamw": ("AdamW", {}),
}


def check_optimizer(optimizer: Any) -> None:
    if isinstance(optimizer, str):
        choose("optimizer", optimizer, _BY_NAME)
    else:
        usable = optimizer is None or (hasattr(optimizer, "get_config") and not isinstance(optimizer, type))
        require(usable, f"optimizer must be a Keras optimizer object or one of: {', '.join(_BY_NAME)}.")


def name_of(optimizer: Any) -> str:
    return str(settings_for(optimizer, None).optimizer)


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


def _numbers(config: dict[str, Any]) -> dict[str, float]:
    return {
        key: float(value) for key, value in config.items() if type(value) in (int, float) and key != "learning_rate"
    }


def _as_typed(rate: float) -> float:
    """Keras keeps its rate in single precision, where 0.01 becomes 0.009999999776."""
    return float(f"{float(rate):.7g}")
