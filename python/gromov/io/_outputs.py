"""Tables of results, and the check that an output is no input."""

import csv
import sys
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from gromov._base.atomic import blamed_on
from gromov.io._messages import without_controls
from gromov.io._sources import format_with_suffix

STANDARD_OUTPUT = "standard output"


def require_no_input(path: Path, inputs: Iterable[Path]) -> None:
    place = path.resolve()
    places = place, path.parent.resolve() / path.name  # They differ for a link.
    for given in inputs:
        if given.resolve() == place:
            raise ValueError(f"cannot write {path}: it is also an input")
        if any(each.is_relative_to(given.resolve()) for each in places):
            if path.exists():
                raise ValueError(f"cannot write {path}: it exists among the inputs in {given}")
            if (suffix := path.suffix.lower()) in (".zip", ".gz") or format_with_suffix(suffix):
                message = f"{path} lies in {given}, so a later run may take it for an input"
                warnings.warn(message, stacklevel=2)


def write_rows(path: Path | None, rows: Iterable[Iterable[Any]]) -> None:
    """As CSV or TSV, or to standard output. No text becomes a formula in a spreadsheet."""
    delimiter = "\t" if path is not None and path.suffix.lower() == ".tsv" else ","
    with (
        blamed_on(path or STANDARD_OUTPUT),
        nullcontext(sys.stdout)
        if path is None
        else path.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerows([_as_inert_cell(cell, path is None) for cell in row] for row in rows)


def _as_inert_cell(value: Any, is_printed: bool) -> Any:
    if not isinstance(value, str):
        return value
    text = value.replace("\r", " ")
    text = without_controls(text) if is_printed else text
    is_escaped = text.lstrip("'").lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_escaped else text  # Reading takes one apostrophe off again.
