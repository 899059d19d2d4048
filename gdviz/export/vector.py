"""A still as a PDF or SVG drawing."""

from pathlib import Path

from gdviz.export.clip import Still


def write_still(still: Still, path: Path) -> None:
    # Without a date, the same scene gives the same file.
    date_field = "CreationDate" if path.suffix.lower() == ".pdf" else "Date"
    still.savefig(path, metadata={date_field: None})
