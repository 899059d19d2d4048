"""What the commands print about their results."""

from pathlib import Path

import click


def report_written(path: Path) -> None:
    click.echo(f"Wrote {path} ({max(1, round(path.stat().st_size / 1000)):,} kB)", err=True)
