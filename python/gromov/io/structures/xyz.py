"""XYZ, which is the name of two formats: a scanner's points, and atoms, which RDKit reads."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.tables.kind import Kind
from gromov.io.tables.text import read_table

_ATOMS = re.compile(r"\s*\d+[ \t]*\n.*\n[ \t]*[A-Za-z]")
_AXES = 3


def read_xyz(member: Member, options: Options) -> Iterator[Record | ValueError]:
    text = member.text()
    if options.coordinates is None and _ATOMS.match(text):
        yield from _frames(text.rstrip().split("\n"))
        return
    if options.format is None and re.match(r"\s*\d+[ \t]*\n", text):
        raise ValueError(
            "it starts with a count, as a file of atoms does, but its third line starts with no "
            "element's symbol; if it holds points, remove the count"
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


def _frames(lines: list[str]) -> Iterator[Record]:
    chem, start = import_extra("rdkit.Chem", "molecules"), 0
    while start < len(lines):
        if not (count := lines[start].strip()):
            start += 1
            continue
        if not count.isdecimal():
            raise ValueError(f"line {start + 1} should hold a count of atoms, not {count[:40]!r}")
        rows = [line.split() for line in lines[start + 2 : start + 2 + int(count)]]
        if len(rows) < int(count) or not rows:
            raise ValueError(f"line {start + 1} announces {count} atoms, but {len(rows)} follow")
        plain = [_plain_atom(row, number) for number, row in enumerate(rows, start + 3)]
        with import_extra("rdkit.rdBase", "molecules").BlockLogs():
            molecule = chem.MolFromXYZBlock("\n".join([count, "", *plain, ""]))
        if molecule is None:
            raise ValueError(f"an atom below line {start + 2} has an unknown element")
        elements = [atom.GetSymbol() for atom in molecule.GetAtoms()]
        has_more = any(len(row) > 1 + _AXES for row in rows)
        yield Record(
            len(rows),
            points=molecule.GetConformer().GetPositions(),
            node_names=[f"{element}{k}" for k, element in enumerate(elements, 1)],
            node_attributes={"element": elements},
            defaults=Options(labels=["element"]),
            notes=["atoms as points, without bonds" + "; further columns are not used" * has_more],
        )
        start += 2 + len(rows)


def _plain_atom(words: list[str], line: int) -> str:
    """RDKit takes no exponents and no further columns."""
    try:
        x, y, z = map(float, words[1:4])
    except ValueError:
        raise ValueError(
            f"line {line} should hold an element and three numbers, not {' '.join(words)[:60]!r}"
        ) from None
    return f"{words[0].capitalize()} {x:.20f} {y:.20f} {z:.20f}"


XYZ = Format("xyz", "xyz", read_xyz, is_loose=True, contents=[Kind.POINTS], takes=["coordinates"])
