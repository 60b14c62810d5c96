"""RDKit molecules as atoms and bonds."""

from collections.abc import Callable
from typing import Any

ATOM_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "element": lambda atom: atom.GetSymbol(),
    "atomic_number": lambda atom: atom.GetAtomicNum(),
    "charge": lambda atom: atom.GetFormalCharge(),
    "aromatic": lambda atom: int(atom.GetIsAromatic()),
    "in_ring": lambda atom: int(atom.IsInRing()),
    "hydrogens": lambda atom: atom.GetTotalNumHs(),
}


def bonds(molecule: Any) -> list[tuple[int, int]]:
    return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]


def elements(molecule: Any) -> list[str] | None:
    return [atom.GetSymbol() for atom in molecule.GetAtoms()] or None


def title(molecule: Any) -> str | None:
    return (molecule.GetProp("_Name").strip() or None) if molecule.HasProp("_Name") else None
