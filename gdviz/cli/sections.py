"""A command whose options come in titled sections."""

from collections.abc import Sequence
from typing import Any

import click


class SectionedCommand(click.Command):
    """Its options are made only when it is the command that runs, since the tables behind them load NumPy."""

    def __init__(self, *arguments: Any, sections: Sequence[str], **settings: Any) -> None:
        """`sections` are keys of `options.SECTIONS`."""
        super().__init__(*arguments, **settings)
        self._section_names = sections

    def _sections(self) -> list[tuple[str, list[click.Option]]]:
        from gdviz.cli.options import SECTIONS

        return [SECTIONS[name] for name in self._section_names]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *(option for _, options in self._sections() for option in options)]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = [parameter for parameter in super().get_params(ctx) if isinstance(parameter, click.Option)]
        for title, options in [("Options", own), *self._sections()]:
            with formatter.section(title):
                formatter.write_dl([row for option in options if (row := option.get_help_record(ctx))])
