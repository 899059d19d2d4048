"""Following the optimizer and the rate of a user's loop."""

from dataclasses import replace
from typing import Any

from gdviz.base.arrays import to_array
from gdviz.run.settings import CHANGING, Settings, settings_for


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
            if self._first_rates is not None and settings_for(optimizer, None).optimizer != self.steady.optimizer:
                self.steady = Settings()
        sources = (self._lr, getattr(self._optimizer, "learning_rate", None))
        rates = [float(to_array(source).item()) for source in sources if source is not None]
        if self._first_rates is None:
            self._first_rates, self.steady = rates, settings_for(self._optimizer, self._lr)
        elif rates != self._first_rates and self.steady.lr is not None and self.steady.schedule is None:
            self.steady = replace(self.steady, lr=None, schedule=CHANGING)
