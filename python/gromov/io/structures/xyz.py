"""XYZ, which is the name of several formats: a scanner's points, and atoms in three layouts.

RDKit's reader takes one frame of symbols with three plain decimals. It refuses exponents, further
columns, atomic numbers and Tinker's layout, and ignores the `Properties` of extended XYZ.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import value_of
from gromov.io.molecules.elements import element_named, element_of_type
from gromov.io.tables.kind import Kind
from gromov.io.tables.text import read_table

_AXES = 3
_NUMBER = r"[ \t]++[-+]?+\.?+\d[-+\d.eEdD*^]*+"
_POSITION = rf"(?:{_NUMBER}){{3}}(?!\S)"
_COUNT = r"\s*+\d++[ \t]*+"
_TITLE = rf"(?:(?<=[ \t])(?!\S*+{_NUMBER * 2}).*)?\n"
_SYMBOLS = re.compile(rf"{_COUNT}(?:\n.*\n[ \t]*[A-Za-z]|{_TITLE}.*\n[ \t]*[A-Z]\w?{_POSITION})")
_NUMBERED = re.compile(
    rf"{_COUNT}(?:atoms? *)?\n(?:.*\bProperties *=|.*\n[ \t]*\d+{_POSITION})", re.I
)
# The count and a title, perhaps a line with the periodic box, and the first atom.
_TINKER = re.compile(rf"{_COUNT}{_TITLE}(?:[-+\d.eE \t]+\n)?[ \t]*\d+[ \t]+[A-Za-z]\S*{_POSITION}")
_KEY_AND_VALUE = re.compile(r'(?<!\S)(\w++) *= *("[^"]*"|\S+)')

_Rows = Sequence[tuple[int, list[str]]]  # The number and the words of each line.


def read_xyz(member: Member, options: Options) -> Iterator[Record | ValueError]:
    text = member.text()
    is_plain = _SYMBOLS.match(text) or (options.format is None and _NUMBERED.match(text))
    if options.coordinates is None and (is_plain or _TINKER.match(text)):
        frames = [*_frames(text.rstrip().split("\n"), is_tinker=not is_plain)]
        # Frames of the same atoms are states of one thing. Others are a library of molecules.
        are_models = len({(each.size, *(each.node_names or ())) for each in frames}) == 1
        yield from (replace(each, is_model=are_models and len(frames) > 1) for each in frames)
        return
    if options.format is None and re.match(rf"{_COUNT}\n", text):
        raise ValueError(
            "it starts with a count, as a file of atoms does, but its third line is no element "
            "with three coordinates; if it holds points, remove the count"
        )
    for record in read_table(member, replace(options, format=Kind.POINTS)):
        if isinstance(record, Record) and options.format is options.coordinates is None:
            _keep_three_coordinates(record)
        yield record


def _keep_three_coordinates(record: Record) -> None:
    """Scanners append normals or colours."""
    if record.points is not None and record.points.shape[1] > _AXES:
        further = enumerate(record.points.T[_AXES:], _AXES + 1)
        record.node_attributes |= {str(number): column for number, column in further}
        record.points = record.points[:, :_AXES]
        record.notes[0] = "points from the first 3 columns of numbers; the others are not used"


def _frames(lines: list[str], is_tinker: bool) -> Iterator[Record]:
    at = 0
    while at < len(lines):
        count = next(iter(lines[at].split()), "")
        if not count or re.fullmatch("VEC[123]", count):  # ASE appends the periodic box.
            at += 1
            continue
        if not count.isdecimal() or len(count) > 18 or re.match(rf"\s*\d+{_POSITION}", lines[at]):
            raise ValueError(f"line {at + 1} should hold a count of atoms, not {lines[at][:40]!r}")
        comment = "".join(lines[at + 1 : at + 2])
        first = at + (1 if is_tinker and re.match(r"\s*\d+\s+[A-Za-z]", comment) else 2)
        rows = [*enumerate(map(str.split, lines[first : first + int(count)]), first + 1)]
        if len(rows) < int(count) or not rows:
            raise ValueError(f"line {at + 1} announces {count} atoms, but {len(rows)} follow")
        yield _tinker_frame(rows) if is_tinker else _frame(rows, comment)
        at = first + len(rows)
        # QM9 closes with lines of frequencies, SMILES and InChI.
        at += 3 * "".join(lines[at + 2 : at + 3]).startswith("InChI=")


def _frame(rows: _Rows, comment: str) -> Record:
    values = {key: value.strip('"') for key, value in _KEY_AND_VALUE.findall(comment)}
    layout = next((values.pop(key) for key in [*values] if key.lower() == "properties"), "")
    if ":" in layout:
        columns = _columns(layout, rows)
    else:
        # LAMMPS writes the numbers of its own types, unless it is told their elements.
        are_types = "Atoms. Timestep" in comment and "".join(rows[0][1][:1]).isdecimal()
        columns = {"type" if are_types else "species": slice(0, 1), "pos": slice(1, 4)}
        if not are_types and _has_column_before_position(rows):
            columns["pos"] = slice(2, 5)
    points = _each(rows, partial(_position, columns=columns.pop("pos")))
    species = columns.pop("species", None) or columns.get("z")
    elements = _each(rows, lambda words: element_named(words[species.start])) if species else None
    attributes = {
        name: [row[own] if own.stop > own.start + 1 else value_of(*row[own]) for _, row in rows]
        for name, own in columns.items()
    }
    record = _record(points, elements, attributes)
    record.graph_attributes = {key: value_of(value) for key, value in values.items()}
    if ":" not in layout and any(len(words) > 1 + _AXES for _, words in rows):
        record.notes.append("further columns are not used")
    return record


def _has_column_before_position(rows: _Rows) -> bool:
    """GAMESS has the nuclear charge there, and Gaussian a 0 or -1 beside its decimals."""
    if len(rows) < 2 or any(len(words) != 2 + _AXES for _, words in rows):
        return False
    if all(words[1] in ("0", "-1") and "." in words[2] for _, words in rows):
        return True
    with suppress(ValueError):
        return all(element_named(w[0]) == element_named(str(value_of(w[1]))) for _, w in rows)
    return False


def _columns(layout: str, rows: _Rows) -> dict[str, slice]:
    """Extended XYZ gives each property a name, a type and a number of columns."""
    columns, width = {}, 0
    for name, size in re.findall(r"([^:]++):[srilSRIL]:([1-9]\d{0,8})(?::|$)", layout):
        name = {"position": "pos", "positions": "pos", "element": "species"}.get(name.lower(), name)
        name = name.lower() if name.lower() in ("pos", "species", "z") else name
        columns[name], width = slice(width, width + int(size)), width + int(size)
    if "pos" not in columns or columns["pos"].stop - columns["pos"].start != _AXES:
        raise ValueError(f"the Properties in line {rows[0][0] - 1} lack pos:R:3")
    for line, words in rows:
        if len(words) != width:
            raise ValueError(f"line {line} has {len(words)} columns, but Properties has {width}")
    return columns


def _tinker_frame(rows: _Rows) -> Record:
    """Each row has a number, a name, the position, a type and the numbers of bound atoms."""
    points = _each(rows, partial(_position, columns=slice(2, 5)))
    elements = _each(rows, lambda words: element_of_type(words[1], is_bound=len(words) > 6))
    return _record(points, elements, {})


def _each(rows: _Rows, read: Callable[[list[str]], Any]) -> list[Any]:
    values = []
    for line, words in rows:
        try:
            values.append(read(words))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
    return values


def _position(words: list[str], columns: slice) -> tuple[float, float, float]:
    try:
        # Fortran and Mathematica have exponents of their own.
        x, y, z = (float(re.sub(r"[dD]|\*\^", "e", word)) for word in words[columns])
    except ValueError:
        raise ValueError(f"{' '.join(words)[:60]!r} is no element with three numbers") from None
    return x, y, z


def _record(points: Sequence[Any], elements: list[str] | None, more: dict[str, Any]) -> Record:
    return Record(
        len(points),
        points=np.array(points),
        node_names=elements and [f"{element}{k}" for k, element in enumerate(elements, 1)],
        node_attributes=({"element": elements} if elements else {}) | more,
        defaults=Options(labels=["element"] if elements else ["type"] if "type" in more else None),
        notes=["atoms as points, without bonds"],
    )


XYZ = Format(
    "xyz", "xyz|extxyz|txyz", read_xyz, is_loose=True, contents=[Kind.POINTS], takes=["coordinates"]
)
