"""Stereochemistry as CIP codes. RDKit's own tags would depend on the order of the atoms."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gromov._base.extras import import_extra

NO_STEREO = "none"
# RDKit's manual gives this as about a second. Without a limit, some cages take hours.
_MOST_COMPARISONS = 1_250_000


class Stereo(NamedTuple):
    """R, S, r or s for a centre, and E or Z for a double bond and for both of its atoms. None
    where RDKit gave up."""

    atoms: list[str | None]
    bonds: list[str | None]


def cip_codes(molecule: Any, atoms: Sequence[Any], bonds: Sequence[Any]) -> Stereo:
    codes = Stereo([NO_STEREO] * len(atoms), [NO_STEREO] * len(bonds))
    has_bond_stereo = any(bond.GetStereo() for bond in bonds)
    has_marks = any(atom.GetChiralTag() for atom in atoms) or any(b.GetBondDir() for b in bonds)
    if not (has_marks or has_bond_stereo):
        return codes
    chem = import_extra("rdkit.Chem", "molecules")
    molecule = chem.Mol(molecule)
    if has_bond_stereo:  # The next step believes only the directions of the neighbouring bonds.
        chem.SetDoubleBondNeighborDirections(molecule)
    chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    atoms = [*map(molecule.GetAtomWithIdx, range(len(atoms)))]
    for atom in atoms:
        atom.ClearProp("_CIPCode")  # That step's codes are approximate.
    try:
        chem.AssignCIPLabels(molecule, maxRecursiveIterations=_MOST_COMPARISONS)
    except RuntimeError:
        return Stereo([None] * len(atoms), [None] * len(bonds))
    for k, bond in enumerate(map(molecule.GetBondWithIdx, range(len(bonds)))):
        if bond.HasProp("_CIPCode"):
            code = codes.bonds[k] = bond.GetProp("_CIPCode")
            codes.atoms[bond.GetBeginAtomIdx()] = codes.atoms[bond.GetEndAtomIdx()] = code
    for k, atom in enumerate(atoms):
        if atom.HasProp("_CIPCode"):
            codes.atoms[k] = atom.GetProp("_CIPCode")
    return codes
