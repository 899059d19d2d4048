"""The file of labels: printing one to start from, and reading the teacher's."""

import json
import sys
from typing import Any

import click

from gdviz.base.errors import GdvizError
from gdviz.base.files import expanded


def print_labels(labels: dict[str, str]) -> None:
    # Windows PowerShell re-encodes what it redirects, and only ASCII comes through that whole.
    click.echo(json.dumps(labels, indent=2, ensure_ascii=not sys.stdout.isatty()))


def read_labels(path: str) -> Any:
    try:
        return json.loads(expanded(path).read_bytes())
    except (OSError, ValueError) as error:
        raise GdvizError(f"Cannot read {path} as JSON ({error}). Start from --list-labels.") from error
