"""The options, in groups. Each has the name of the Python argument that it fills."""

from collections.abc import Callable
from typing import Any

import click

TABLE: dict[str, dict[str, Any]] = {
    "--x": {"metavar": "COLUMNS", "help": "x columns, by name or by number from 1, with commas between several."},
    "--y": {"metavar": "COLUMN", "help": "The y column."},
}
READING: dict[str, dict[str, Any]] = {
    "--decimal": {"metavar": "MARK", "help": "point or comma: the decimal mark, where 1.200 could be 1.2 or 1200."},
    "--sheet": {"help": "A workbook's sheet, by name or by number from 1."},
}
TABLE |= READING
TRAINING: dict[str, dict[str, Any]] = {
    "--model": {"help": "linear, poly:N, exponential, logistic or mlp:8,8."},
    "--loss": {"help": "squared, absolute, huber or huber:THRESHOLD."},
    "--optimizer": {"help": "sgd, momentum, nesterov, adagrad, rmsprop, adam or adamw."},
    "--lr": {"metavar": "RATE", "help": "The learning rate. It applies to scaled x unless --scale is none."},
    "--epochs": {"type": int, "help": "Passes over the data. By default, until the fit settles."},
    "--batch-size": {"metavar": "ROWS", "help": "Rows in each update: a number, or full (the default)."},
    "--scale": {"help": "How x is scaled for training: standard (the default), minmax or none."},
    "--init": {"multiple": True, "metavar": "W,b", "help": "The start, in the data's units. Repeat it for several."},
    "--seed": {"type": int, "help": "For shuffling, and for a network's first weights."},
    "--momentum": {"type": float, "help": "For momentum and nesterov. 0.9 by default."},
    "--schedule": {"help": "How the rate falls over the run: constant, cosine or exponential."},
    "--shuffle/--no-shuffle": {"default": None, "help": "By default, batches are shuffled and single samples are not."},
    "--test": {"metavar": "TABLE", "help": "A table of test data with the same columns."},
}
LOOK: dict[str, dict[str, Any]] = {
    "--panels": {"help": "Any of fit, weights, contour, surface, slice, cost, update, with commas between."},
    "--size": {"help": "Pixels, as in 1280x720 (the default); or 16:9, 4:3, square, 1080p."},
    "--fps": {"type": float, "help": "Frames a second. 25 by default."},
    "--duration": {"type": float, "help": "Seconds for the whole clip. 6 by default."},
    "--theme": {"help": "light, dark, projector or print."},
    "--title": {"help": "A title above the panels."},
    "--colors": {"help": "A colour for each run, with commas between."},
    "--background": {"help": "The background colour."},
    "--font": {"help": "The family name of an installed font."},
    "--labels": {"metavar": "JSON", "help": "A file of replacements for labels and captions. See --list-labels."},
    "--residuals": {"is_flag": False, "flag_value": "bars", "metavar": "[bars|squares]", "help": "Show the residuals."},
    "--trail": {"is_flag": False, "flag_value": "auto", "metavar": "[STEPS]", "help": "Keep earlier lines, fading."},
    "--batch/--no-batch": {"default": None, "help": "Ring the current mini-batch. On by default."},
    "--gradient": {"is_flag": True, "default": None, "help": "The gradient arrow and its components."},
    "--velocity": {"is_flag": True, "default": None, "help": "Momentum's velocity arrow."},
    "--field": {"is_flag": True, "default": None, "help": "The gradient field."},
    "--orbit": {"is_flag": True, "default": None, "help": "Move the camera round the 3D surface."},
    "--apart": {"is_flag": True, "default": None, "help": "Give each run of a race its own plots."},
    "--plane": {"metavar": "P,Q", "help": "Draw the landscape on these two parameters."},
    "--parameter": {"help": "The parameter in the slice and update panels."},
    "--clock": {"help": "What a race's clock counts: steps, or examples."},
}
SAVING: dict[str, dict[str, Any]] = {
    "--loop/--no-loop": {"default": None, "help": "Loop for ever (the default), or play once."},
    "--step": {"type": int, "help": "The step that a still shows. By default, the last."},
    "--strip": {"type": int, "metavar": "MOMENTS", "help": "Make a still of this many key moments."},
    "--max-size": {"metavar": "SIZE", "help": "Shrink a GIF until it fits, as in 5MB."},
    "--embed": {"help": "What a .pptx holds: mp4, or gif for Google Slides."},
    "--deck": {"metavar": "PPTX", "help": "Add the slides to a copy of this deck."},
    "--snippet": {"help": "Print the lines that embed the output in markdown, revealjs, quarto, marp or beamer."},
}
OUTPUT = click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="Ends in .gif .mp4 .webp .html .pptx .tex .png .pdf or .svg. Repeat it for several.",
)
LIST_LABELS = click.option("--list-labels", is_flag=True, help="Print every label and caption as JSON, to translate.")


def with_options(*groups: dict[str, dict[str, Any]]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for flag, settings in reversed([entry for group in groups for entry in group.items()]):
            command = click.option(flag, **settings)(command)
        return command

    return decorate


def given(values: dict[str, Any], group: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The options of a group that the user set."""
    names = [flag.partition("/")[0].removeprefix("--").replace("-", "_") for flag in group]
    return {name: values[name] for name in names if values.get(name) not in (None, ())}


def flags(names: Any) -> str:
    return ", ".join(f"--{name.replace('_', '-')}" for name in names)
