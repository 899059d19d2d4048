"""Data tables and training logs, as people save them. Needs neither TensorFlow nor matplotlib."""

from gdviz.read.log import Log, read_log
from gdviz.read.table import Table, read_table

__all__ = ["Log", "Table", "read_log", "read_table"]
