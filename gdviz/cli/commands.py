"""The five commands. Their imports are local, so that `--help` loads nothing heavy."""

import json
from typing import Any

import click

import gdviz as api
from gdviz.cli.sections import SectionedCommand

_PICTURE = ["content", "panels", "clip", "look"]
# click does not wrap a paragraph that starts with \b.
_EXAMPLES = """\b
Examples:
  gdviz render data.csv -o fit.gif
  gdviz lesson learning-rate -o rates.mp4
  gdviz explore data.csv -o lab.html"""


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}, epilog=_EXAMPLES)
@click.version_option(api.__version__, message="gdviz %(version)s")
def gdviz() -> None:
    """Turn gradient descent into animations."""


gdviz.command_class = SectionedCommand


@gdviz.command(
    sections=["output", "sources", "table", "training", *_PICTURE],
    usual="-o --x --y --model --optimizer --lr --epochs --test --log --function --diagnose --panels --title --theme",
    examples=[
        "render data.csv -o fit.gif",
        "render data.csv --x TV --y Sales --test 0.2 -o fit.mp4",
        "render data.csv --optimizer sgd,momentum,adam -o race.gif -o race.pptx",
        "render first.npz second.npz -o both.html",
        "render run.npz --diagnose -o why.gif",
        "render --log logs -o tensorboard.gif",
        'render --function "x**2 + 10*y**2" --init -3,1 -o bowl.gif',
    ],
)
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
def render(inputs: tuple[str, ...], **values: Any) -> None:
    """Animate run files, a table (trained first), a log or a function.

    Several runs make a race, and so does a list in a training option. - reads standard input.
    """
    from gdviz.cli import sources
    from gdviz.cli.delivery import Delivery
    from gdviz.cli.options import LOG, TABLE, TRAINING, given
    from gdviz.scene.request import checked_request
    from gdviz.scene.scene import scene_for

    function, log, columns, training = values["function"], values["log"], given(values, TABLE), given(values, TRAINING)
    if sum(source not in (None, ()) for source in (inputs, function, log)) != 1:
        raise click.UsageError("Give one of: run files or a table, --log FILE, or --function NAME.")
    if log is None and given(values, LOG):
        raise click.UsageError("--data, --metric and --columns go with --log. To train on a table, name it alone.")
    delivery = Delivery(values, [*inputs, log, values["data"], values["test"]])
    request = checked_request(delivery.scene_options)
    if function is not None:
        runs = sources.from_function(function, columns, training)
    elif log is not None:
        runs = sources.from_log(log, given(values, LOG), columns, training)
    else:
        runs = sources.from_inputs(inputs, columns, training)
    delivery.write_scene(scene_for(runs, request))


@gdviz.command(
    sections=["table", "training"],
    usual="-o --x --y --model --optimizer --lr --epochs --test",
    examples=["fit data.csv -o run.npz", "fit data.csv --model poly:3 --optimizer adam -o cubic.npz"],
)
@click.argument("table")
@click.option("-o", "--output", required=True, metavar="RUN.npz", help="The run file to write.")
def fit(table: str, output: str, **values: Any) -> None:
    """Train on a table, and save the run to render later."""
    from gdviz.base.files import check_output
    from gdviz.cli import sources
    from gdviz.cli.options import TABLE, TRAINING, given
    from gdviz.cli.reports import report_written
    from gdviz.run.saving import check_name
    from gdviz.train.arguments import FitOptions
    from gdviz.train.races import entries, racing_values

    training = given(values, TRAINING)
    check_output(output, list(filter(None, [table, values["test"]])))
    check_name(output)
    has_a_list = any(len(entries(value)) > 1 for value in racing_values(training, FitOptions).values())
    if has_a_list or ";" in ";".join(values["init"]):
        raise click.UsageError("A run file holds one run. For a race, give the lists to gdviz render.")
    report_written(sources.from_table(table, given(values, TABLE), training)[0].save(output))


@gdviz.command(
    sections=["table", "log"],
    usual="--x --y --log --json",
    examples=["info data.csv --x TV --y Sales", "info run.npz --json", "info --log training.csv"],
)
@click.argument("source", required=False, metavar="[INPUT]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(source: str | None, as_json: bool, **values: Any) -> None:
    """Describe a table, a run file or a log."""
    from gdviz.analysis.announce import printing_its_own_diagnosis
    from gdviz.cli import facts, sources
    from gdviz.cli.options import LOG, TABLE, given

    path, table, log = source or values["log"], given(values, TABLE), given(values, LOG)
    if path is None or (source and values["log"]):
        raise click.UsageError("Give a table or a run file, or --log FILE.")
    if log:
        with printing_its_own_diagnosis():
            found = [api.info(run) for run in sources.from_log(path, log, table, {})]
    elif sources.is_run_file(path):
        found = [api.info(api.load(sources.from_inputs((path,), table, {})[0]))]
    else:
        found = [facts.table_facts(api.read_table(path, **table, labels="y" in table))]
    if as_json:
        click.echo(json.dumps(found if len(found) > 1 else found[0], indent=2))
    else:
        click.echo("\n\n".join(map(facts.as_text, found)))


@gdviz.command(
    sections=["output", "own data", *_PICTURE],
    usual="-o --data --x --y --deck --pause --notation --theme --size",
    examples=[
        "lesson",
        "lesson momentum -o momentum.gif",
        "lesson outliers --data data.csv -o x.mp4",
        "lesson descent,momentum --data data.csv -o course.pptx -o course.pdf",
        "lesson regression -o week1.pptx",
        "lesson descent -o mine.py",
        "lesson mine.py -o mine.html",
    ],
)
@click.argument("name", required=False, metavar="[LESSON|UNIT|FILE.py|all][,...]")
def lesson(name: str | None, data: str | None, **values: Any) -> None:
    """Make a lesson on one idea, a unit, or a course of several. With no name, list the lessons.

    To change a lesson, write it to a .py file, edit that, and give the file as the name. It is run as Python.
    """
    from gdviz.cli.lessons import make_lessons, print_lessons

    if name is not None:
        make_lessons(name, data, values)
    elif values["outputs"] or values["list_labels"]:
        raise click.UsageError("Name a lesson, a unit, or all. 'gdviz lesson' lists them.")
    else:
        print_lessons()


@gdviz.command(
    sections=["page", "function", "table", "opening", "look"],
    usual="-o --x --y --function --optimizer --lr --scale --controls --title",
    examples=[
        "explore data.csv -o lab.html",
        "explore data.csv --x TV --y Sales --scale none --controls lr,start -o ravine.html",
        'explore data.csv --task "Find the largest rate that converges." --hide limit -o homework.html',
        "explore run.npz --notation theta -o lab.html --snippet revealjs",
        "explore --function rosenbrock --optimizer momentum -o valley.html",
    ],
)
@click.argument("source", required=False, metavar="[TABLE_OR_RUN]")
@click.option("-o", "--output", metavar="FILE.html", help="The page to write.")
def explore(source: str | None, output: str | None, function: str | None, snippet: str | None, **values: Any) -> None:
    """Make an offline page on which students try it themselves. It contains the data."""
    from gdviz.cli.labels import print_labels, read_labels
    from gdviz.cli.options import EXPLORING, given
    from gdviz.cli.reports import report_written
    from gdviz.cli.sources import joined_starts
    from gdviz.lab.explore import check_target

    if (source is None) == (function is None):
        raise click.UsageError("Give one of: a table or a run file, or --function NAME.")
    if output is None and not values["list_labels"]:
        raise click.UsageError("Say where to write, as in -o lab.html.")
    if output is not None:
        check_target(output, list(filter(None, [source, values["labels"]])), snippet)
    options = joined_starts(given(values, EXPLORING))
    if values["labels"] is not None:
        options["labels"] = read_labels(values["labels"])
    page = api.explore(source, function=function, **options)
    if values["list_labels"]:
        print_labels(page.labels())
    if output is not None:
        report_written(page.save(output, snippet=snippet))
