"""Tripos MOL2.

RDKit's reader knows only the atom types that the program Corina writes. It refuses many rings with
nitrogen as Open Babel writes them, and makes radicals of all atoms if hydrogens are left out.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.molecules.elements import element_named, element_of_type
from gromov.io.molecules.record import molecule_record
from gromov.io.molecules.sybyl import Atom, Bond, settle

_ORDERS = {"1": 1, "2": 2, "3": 3, "am": 1, "ar": 1, "du": 1, "un": 1}
_DUMMIES = ("du", "du.c", "any", "hal", "het", "hev", "*")

_Rows = list[list[str]]
_Points = list[list[float]]


def read_mol2(member: Member, options: Options) -> Iterator[Record | ValueError]:
    chem = import_extra("rdkit.Chem", "molecules")
    text = re.sub(r"\\[ \t]*\n", " ", member.text(ignoring=r"^[ \t]*#.*\n"))
    _, *blocks = re.split(r"(?im)^[ \t]*@<TRIPOS>MOLECULE.*\n", text)
    if not blocks:
        raise ValueError("it has no line @<TRIPOS>MOLECULE")
    for number, block in enumerate(blocks, 1):
        head, *rest = re.split(r"(?im)^[ \t]*@<TRIPOS>(\w*)", block)
        sections = {key.upper(): _rows(body) for key, body in zip(*[iter(rest)] * 2, strict=True)}
        title, _, counts = head.partition("\n")
        name = title.strip().strip("*") and title.strip()
        place = f"molecule {number}" + f" ({name})" * bool(name)
        try:
            molecule = _molecule(_rows(counts), sections, chem)
        except ValueError as error:
            yield ValueError(f"{place}: {error}")
        else:
            yield molecule_record(molecule, place, name or None, {}, options)


def _rows(text: str) -> _Rows:
    return [words for line in text.split("\n") if (words := line.split())]


def _molecule(head: _Rows, sections: dict[str, _Rows], chem: Any) -> Any:
    counts = next((row for row in head if row[0].isdecimal()), None)
    if counts is None:
        raise ValueError("its name is not followed by the number of atoms")
    for section, count in zip(("ATOM", "BOND"), counts, strict=False):
        if count.lstrip("0") != str(found := len(sections.get(section, ()))).lstrip("0"):
            raise ValueError(f"it announces {count} {section.lower()}s, but has {found}")
    atoms, bonds, points = _atoms_and_bonds(sections)
    settle(atoms, bonds)
    molecule = chem.RWMol()
    for atom in atoms:
        own = chem.Atom(0 if atom.element == "*" else atom.element)
        own.SetFormalCharge(atom.charge or 0)
        molecule.AddAtom(own)
    for bond in bonds:
        molecule.AddBond(*bond.ends, chem.BondType.values[bond.order])
    conformer = chem.Conformer(len(atoms))
    for k, point in enumerate(points):
        conformer.SetAtomPosition(k, point)
    conformer.Set3D(any(z for _, _, z in points))
    molecule.AddConformer(conformer)
    if np.any(points):
        molecule.UpdatePropertyCache(strict=False)
        chem.AssignAtomChiralTagsFromStructure(molecule)
        chem.DetectBondStereochemistry(molecule)
    return molecule


def _atoms_and_bonds(sections: dict[str, _Rows]) -> tuple[list[Atom], list[Bond], _Points]:
    bond_rows = [row for row in sections.get("BOND", ()) if row[3:4] != ["nc"]]
    bound = {end for row in bond_rows for end in row[1:3]}
    atoms, points = list[Atom](), []
    index_of: dict[str, int | None] = {}  # None for a lone pair.
    charges = _charges(sections.get("UNITY_ATOM_ATTR", []))
    for row in sections.get("ATOM", ()):
        try:
            key, _, x, y, z, kind = row[:6]
            point = [*map(float, (x, y, z))]
            if not np.isfinite(point).all():
                raise ValueError
        except ValueError:
            shown = " ".join(row)[:60]
            raise ValueError(f"{shown!r} is no id, name, position and type of an atom") from None
        if key in index_of:
            raise ValueError(f"two atoms have the id {key}")
        index_of[key] = None if kind.upper() == "LP" else len(atoms)
        if index_of[key] is not None:
            atoms.append(Atom(_element(kind, key in bound), kind.lower(), charges.get(key)))
            points.append(point)
    bonds: dict[frozenset[int], Bond] = {}
    for row in bond_rows:
        if len(row) < 4 or row[3].lower() not in _ORDERS or len(index_of.keys() & row[1:3]) != 2:
            raise ValueError(f"{' '.join(row)[:60]!r} is no id, two atoms and type of a bond")
        a, b, kind = index_of[row[1]], index_of[row[2]], row[3].lower()
        if a is not None and b is not None:
            bonds[frozenset((a, b))] = Bond((a, b), _ORDERS[kind], kind == "ar")
    return atoms, [*bonds.values()], points


def _element(kind: str, is_bound: bool) -> str:
    if kind.lower() in _DUMMIES:
        return "*"
    symbol, dot, _ = kind.partition(".")
    return element_named(symbol) if dot else element_of_type(kind, is_bound)


def _charges(rows: _Rows) -> dict[str, int]:
    """A row with an atom's id is followed by a row for each of its attributes."""
    charges, key = {}, ""
    for name, *values in rows:
        if name.isdecimal():
            key = name
        elif name == "charge":
            if not re.fullmatch(r"[-+]?\d", value := " ".join(values)):
                raise ValueError(f"atom {key} has the charge {value[:20]!r}")
            charges[key] = int(value)
    return charges


MOL2 = Format("mol2", "mol2|ml2|sy2", read_mol2)
