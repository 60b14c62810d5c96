"""Makes a valid molecule of labelled atoms and of edges between them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._adapters.molecules import ATOM_LABELS
from gromov._adapters.standardize import silence
from gromov._base.extras import import_extra

# More neighbours than this are rare even where an element's valences allow them.
_MOST_NEIGHBOURS = 4
_Bonds = dict[int, str]  # Types by the bonds' positions.


def most_neighbours(atoms: Sequence[Sequence[Any]]) -> list[int]:
    """For each row of labels, what its element and charge allow."""
    table, limits = _chem().GetPeriodicTable(), []
    for atom in _skeleton(atoms, []).GetAtoms():
        # An ion binds like the element that has as many electrons.
        number = max(atom.GetAtomicNum() - atom.GetFormalCharge(), 0)
        allowed = table.GetValenceList(number)
        # Iodine has higher valences too, but hardly outside of its oxides.
        most = max(allowed) if allowed[0] != 1 else 1
        limits.append(min(most, _MOST_NEIGHBOURS) if min(allowed) >= 0 else _MOST_NEIGHBOURS)
    return limits


def as_molecule(
    atoms: Sequence[Sequence[Any]], ends: NDArray[Any], edge_labels: NDArray[Any] | None
) -> tuple[str, NDArray[Any] | None]:
    """Its SMILES and its edge labels. Where those name types of bonds, a bond keeps its type if
    the valences allow that, and else becomes single."""
    chem, molecule = _chem(), _skeleton(atoms, ends.tolist())
    try:
        with silence():
            chem.SanitizeMol(molecule)
    except ValueError as error:
        raise ValueError(f"these atoms make no valid molecule: {error}") from None
    if edge_labels is None:
        return chem.MolToSmiles(molecule), None
    labels = np.array(edge_labels, dtype=object)
    types = labels if labels.ndim == 1 else labels[:, 0]
    if not all(str(name).upper() in chem.BondType.names for name in types):
        return chem.MolToSmiles(molecule), edge_labels
    accepted: _Bonds = {}
    for group in _groups(molecule, types):
        if _with_types(atoms, ends, group | accepted) is not None:
            accepted = group | accepted
    molecule = _with_types(atoms, ends, accepted)
    types[:] = [bond.GetBondType().name.lower() for bond in molecule.GetBonds()]
    return chem.MolToSmiles(molecule), labels


def _groups(molecule: Any, types: NDArray[Any]) -> Iterator[_Bonds]:
    """Bonds that may only get their types together, from all of them to single ones. A ring that
    is mostly aromatic can need its neighbours, or a double bond that leaves it, as in uracil."""
    info = molecule.GetRingInfo()
    rings = [
        (set(atoms), dict.fromkeys(bonds, "aromatic"))
        for atoms, bonds in zip(info.AtomRings(), info.BondRings(), strict=True)
        if 2 * sum(types[k] == "aromatic" for k in bonds) > len(bonds) >= 5
    ]
    aromatic = {k: "aromatic" for _, bonds in rings for k in bonds}
    multiple = {k: name for k, name in enumerate(types) if name in ("double", "triple")}
    yield multiple | aromatic
    yield aromatic
    for atoms, bonds in rings:
        near = {b.GetIdx() for atom in atoms for b in molecule.GetAtomWithIdx(atom).GetBonds()}
        yield {k: multiple[k] for k in near & multiple.keys()} | bonds
        yield bonds
    yield from ({k: name} for k, name in multiple.items())


def _with_types(atoms: Sequence[Sequence[Any]], ends: NDArray[Any], types: _Bonds) -> Any:
    """The sanitised molecule, or None if there is none."""
    chem, molecule = _chem(), _skeleton(atoms, ends.tolist())
    for k, name in types.items():
        bond = molecule.GetBondWithIdx(k)
        bond.SetBondType(chem.BondType.names[name.upper()])
        if name == "aromatic":
            for part in (bond, bond.GetBeginAtom(), bond.GetEndAtom()):
                part.SetIsAromatic(True)
    for atom, labels in zip(molecule.GetAtoms(), atoms, strict=True):
        # Only the label tells pyrrole's nitrogen from pyridine's.
        if atom.GetIsAromatic() and atom.GetSymbol() == "N" and atom.GetDegree() == 2:
            atom.SetNumExplicitHs(min(_label(labels, "hydrogens"), 1))
    with silence():
        if chem.SanitizeMol(molecule, catchErrors=True):
            return None
        # Some bridged rings pass as aromatic, and then cannot be read back.
        return molecule if chem.MolFromSmiles(chem.MolToSmiles(molecule)) else None


def _skeleton(atoms: Sequence[Sequence[Any]], ends: Sequence[Sequence[int]]) -> Any:
    chem = _chem()
    molecule = chem.RWMol()
    for labels in atoms:
        with silence():
            parsed = chem.MolFromSmiles(f"[{labels[0]}]", sanitize=False)
        if parsed is None or not str(labels[0]).replace("*", "C").istitle():
            raise ValueError(f"valences='chemistry' needs elements as labels, not {labels[0]!r}")
        atom = chem.Atom(parsed.GetAtomWithIdx(0).GetAtomicNum())
        atom.SetFormalCharge(_label(labels, "charge"))
        molecule.AddAtom(atom)
    for source, target in ends:
        molecule.AddBond(source, target, chem.BondType.SINGLE)
    return molecule


def _label(labels: Sequence[Any], name: str) -> int:
    """One of the preset's counts, or 0 if the labels are not the preset's."""
    return int(labels[ATOM_LABELS.index(name)]) if len(labels) == len(ATOM_LABELS) else 0


def _chem() -> Any:
    return import_extra("rdkit.Chem", "molecules")
