"""What the commands print about their results."""

import json
from pathlib import Path

import click


def print_labels(labels: dict[str, str]) -> None:
    # As bytes, so that a redirected file is UTF-8 whatever the terminal's encoding.
    click.echo(json.dumps(labels, indent=2, ensure_ascii=False).encode())


def report_written(path: Path) -> None:
    click.echo(f"Wrote {path} ({max(1, round(path.stat().st_size / 1000)):,} kB)", err=True)
