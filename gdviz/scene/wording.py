"""A scene's words, symbols and numbers, as its teacher wants them written."""

from gdviz.base.numbers import for_print
from gdviz.base.words import Words
from gdviz.run.run import Run
from gdviz.scene.options import Options


class Wording(Words):
    def __init__(self, options: Options) -> None:
        super().__init__(options.labels)
        self._decimal_mark = options.decimal_mark

    def number(self, text: str) -> str:
        return for_print(text, self._decimal_mark)

    def symbol(self, name: str) -> str:
        """What the teacher calls the cost or the rate."""
        return self(name)

    def parameters(self, run: Run) -> list[str]:
        """What the teacher calls each of `run.names`."""
        return [self(name) for name in run.names]

    def own(self, text: str) -> str:
        """The teacher's own title, caption or annotation."""
        return self(text)
