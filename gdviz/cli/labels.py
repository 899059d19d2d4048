"""The file of labels: printing one to start from, and reading the teacher's."""

import json
from pathlib import Path
from typing import Any

import click

from gdviz.base.errors import GdvizError


def print_labels(labels: dict[str, str]) -> None:
    # As bytes, so that a redirected file is UTF-8 whatever the terminal's encoding.
    click.echo(json.dumps(labels, indent=2, ensure_ascii=False).encode())


def read_labels(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise GdvizError(f"Cannot read {path} as JSON ({error}). Start from --list-labels.") from error
