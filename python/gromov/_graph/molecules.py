"""RDKit molecules as atoms and bonds."""

from collections.abc import Callable
from typing import Any

ATOM_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "element": lambda atom: atom.GetSymbol() if atom.GetAtomicNum() else "*",  # R in an SDF.
    "atomic_number": lambda atom: atom.GetAtomicNum(),
    "charge": lambda atom: atom.GetFormalCharge(),
    "aromatic": lambda atom: int(atom.GetIsAromatic()),
    "in_ring": lambda atom: int(atom.IsInRing()),
    "hydrogens": lambda atom: atom.GetTotalNumHs(),
}


def bonds(molecule: Any) -> list[tuple[int, int]]:
    return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]


def atom_values(molecule: Any, source: Any, argument: str) -> Any:
    """One value or row per atom: `source` itself, unless it names attributes of atoms."""
    names = [source] if isinstance(source, str) else source
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return source
    unknown = [name for name in names if name not in ATOM_ATTRIBUTES]
    if argument == "labels" and not isinstance(source, str) and len(unknown) == len(names):
        return source  # The labels themselves.
    if unknown:
        raise ValueError(
            f"{argument}: atoms have no attribute {unknown[0]!r}; they have {list(ATOM_ATTRIBUTES)}"
        )
    rows = [[ATOM_ATTRIBUTES[name](atom) for name in names] for atom in molecule.GetAtoms()]
    return ([row[0] for row in rows] if len(names) == 1 else rows) or None


def title(molecule: Any) -> str | None:
    return (molecule.GetProp("_Name").strip() or None) if molecule.HasProp("_Name") else None
