"""From the command line's inputs to runs."""

import zipfile
from pathlib import Path
from typing import Any

import gdviz
from gdviz.base.arrays import require
from gdviz.base.declared import declared
from gdviz.cli.options import READING, flags, given
from gdviz.maths.models import may_classify
from gdviz.run.file import is_run_file
from gdviz.train.arguments import DescentOptions

_FOR_FUNCTIONS = {*declared(DescentOptions), "seed"}
_FOR_LOGS = {"model", "loss", "lr"}


def from_table(path: str, columns: dict[str, Any], training: dict[str, Any]) -> list[Any]:
    training, labels = joined_starts(training), _may_be_labels(columns, training)
    paths = [path, training.get("test")]
    table = gdviz.read_table(path, **_for_file(path, paths, columns), labels=labels)
    if "test" in training:
        names: dict[str, Any] = {"x": table.x_names, "y": table.y_name} if table.has_header else {}
        test = gdviz.read_table(training["test"], **_for_file(training["test"], paths, columns) | names, labels=labels)
        training["test"] = test.x_with_zones, test.y
    return _listed(gdviz.fit(table.x_with_zones, table.y, x_name=table.x_names, y_name=table.y_name, **training))


def from_inputs(paths: tuple[str, ...], columns: dict[str, Any], training: dict[str, Any]) -> list[Any]:
    """Run files stay as paths. Tables are trained."""
    tables = [path for path in paths if not is_run_file(path)]
    unused = [] if tables else [*columns, *training]
    require(not unused, f"{flags(unused)} is for training on a table, and a run file is already trained. Leave it out.")
    return [run for path in paths for run in (from_table(path, columns, training) if path in tables else [path])]


def from_function(function: str, columns: dict[str, Any], training: dict[str, Any]) -> list[Any]:
    unused = [*columns, *(training.keys() - _FOR_FUNCTIONS)]
    require(not unused, f"{flags(unused)} needs data, and --function has none. Leave it out.")
    # Nothing in a descent on a function is random.
    training = {name: value for name, value in joined_starts(training).items() if name != "seed"}
    return _listed(gdviz.descend(function, **training))


def from_log(path: str, log: dict[str, Any], columns: dict[str, Any], training: dict[str, Any]) -> Any:
    """`log` has the options that go with --log, and `columns` those for reading a table."""
    data = log.get("data")
    unused = training.keys() - _FOR_LOGS
    if not data:
        unused |= columns.keys() - given(columns, READING).keys()
    require(not unused, f"{flags(unused)} does not apply to this log, which is already trained. Leave it out.")
    options = training | _for_file(path, [path, data], given(columns, READING))
    if "lr" in options:
        require(options["lr"].replace(".", "", 1).replace("e-", "", 1).isdecimal(), "--lr takes one number with a log.")
    if data is not None:
        table = gdviz.read_table(
            data, **_for_file(data, [path, data], columns), labels=_may_be_labels(columns, training)
        )
        options |= {"data": (table.x, table.y), "x": table.x_names, "y": table.y_name}
    return gdviz.read_log(path, metric=log.get("metric"), columns=log.get("columns"), **options)


def _for_file(path: str, paths: list[str | None], options: dict[str, Any]) -> dict[str, Any]:
    """Where a command reads a workbook and a text file, --sheet is meant for the workbook."""
    if "sheet" not in options:
        return options
    # Only real files are looked at, since a pipe can be read just once.
    workbooks = [other for other in paths if other and Path(other).is_file() and zipfile.is_zipfile(other)]
    if workbooks and path not in workbooks:
        return {name: value for name, value in options.items() if name != "sheet"}
    return options


def _may_be_labels(columns: dict[str, Any], training: dict[str, Any]) -> bool:
    """A text column is y only where the user names it or asks for a classifier. Otherwise it is a remark."""
    return "y" in columns or may_classify(training.get("model"))


def joined_starts(training: dict[str, Any]) -> dict[str, Any]:
    return training | ({"init": ";".join(training["init"])} if "init" in training else {})


def _listed(runs: Any) -> list[Any]:
    return runs if isinstance(runs, list) else [runs]
