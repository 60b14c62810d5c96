"""Each graph's class or value, from a table."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov.io._members import Member
from gromov.io._messages import counted, errors_about, listed
from gromov.io._record import look_up
from gromov.io._sources import format_with_suffix
from gromov.io._table import Table, is_number
from gromov.io._table_text import parse_table

_TARGET_NAMES = ("target", "class", "label", "type")
# As R, pandas, databases, Weka and spreadsheets write it. Na is sodium, and None a common class.
_MISSING = re.compile(r"NA|<NA>|#N/?[A-Z]|NaN|NAN|nan|\?|#[A-Z/0]+[!?]|(?i:#?n/a|n\.a\.|null)")


def targets_from_tables(
    members: Sequence[Member], names: Sequence[str], column: str | None
) -> tuple[list[Any], list[str]]:
    """The targets, and a line on how each table was read."""
    found: dict[str, Any] = {}
    notes = []
    for member in members:
        with errors_about(member.shown):
            own, note = _targets_by_name(parse_table(member.text()), names, column)
        found |= own
        notes.append(f"{member.shown}: {note}")
    if missing := [name for name in names if is_missing(found.get(name))]:
        raise ValueError(f"{listed(m.shown for m in members)}: no target for {listed(missing)}")
    return [found[name] for name in names], notes


def is_missing(target: Any) -> bool:
    return target is None or (isinstance(target, str) and bool(_MISSING.fullmatch(target.strip())))


def as_written(values: Sequence[Any]) -> NDArray[Any]:
    """The targets that `write` stored, each of the type that it had."""
    is_uniform = len({type(value) for value in values}) == 1
    return np.array(values, dtype=None if is_uniform else object)


def as_targets(values: Sequence[Any]) -> NDArray[Any]:
    """Numbers if all are numbers, and otherwise text."""
    is_text = [isinstance(value, str) for value in values]
    if not any(is_text):
        return np.array(values)
    try:
        numbers = np.array(values, dtype=np.float64)
    except ValueError:
        texts = list(map(str, values))
        words = [text for text in texts if not is_number(text)]
        if words and any("." in text and is_number(text) for text in texts):
            warnings.warn(f"the targets are classes, as {words[0]!r} is no number", stacklevel=3)
        return np.array(texts)
    are_codes = any(text and value.isdigit() for text, value in zip(is_text, values, strict=True))
    return np.array(list(map(str, values))) if are_codes else numbers


def _targets_by_name(
    table: Table, names: Sequence[str], column: str | None
) -> tuple[dict[str, Any], str]:
    """The column that names the most graphs is the key."""
    known = _spellings(names)
    graphs = [[_graph_named(cell, known) for cell in table.cells(k)] for k in range(table.width)]
    key = max(range(table.width), key=lambda k: len(set(graphs[k]) - {None}))
    if graphs[key][0] is None:
        table = table.with_header(0)
    others = {name: k for k, name in enumerate(table.names) if k != key and name}
    if column is not None:
        chosen = look_up(others, column, "column")
    else:
        chosen = next(iter(others.values())) if len(others) == 1 else table.find(_TARGET_NAMES)
    if chosen is None:
        raise ValueError(f"say which column is the target with the option target: {listed(others)}")
    found: dict[str, Any] = {}
    for cell, value, line in zip(table.cells(key), table.values(chosen), table.lines, strict=True):
        name = _graph_named(cell, known)
        if name is not None and found.setdefault(name, value) != value:
            raise ValueError(f"line {line} gives {name!r} a second, different target")
    note = f"targets from the column {table.described([chosen])} by {table.described([key])}"
    strangers = sum(name is None for name in graphs[key][len(graphs[key]) - table.height :])
    unused = [f"not used: {counted(strangers, 'row')} of other graphs"] if strangers else []
    return found, "; ".join([note, *unused, *table.skipped_note()])


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Each graph under its name and, where only one graph has it, its name without folders."""
    full = {name: unicodedata.normalize("NFC", name) for name in names}  # macOS decomposes accents.
    short = {name: PurePosixPath(full[name]).name.casefold() for name in names}
    uses = Counter(short.values())
    unique = {spelling: name for name, spelling in short.items() if uses[spelling] == 1}
    return unique | {full[name]: name for name in names}


def _graph_named(cell: str, known: dict[str, str]) -> str | None:
    """A cell may add folders in front of a name, and the extension behind it."""
    path = PurePosixPath(cell.replace("\\", "/"))
    while (suffix := path.suffix.lower()) == ".gz" or format_with_suffix(suffix):
        path = path.with_suffix("")
    tails = ("/".join(path.parts[k:]) for k in range(len(path.parts)))
    spellings = [cell, *tails, path.name.casefold()]
    return next((known[spelling] for spelling in spellings if spelling in known), None)
