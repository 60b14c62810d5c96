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


def cip_codes(molecule: Any, places: Sequence[int], ends: Sequence[tuple[int, int]]) -> Stereo:
    """For the atoms at `places`, and the bonds whose `ends` count among those.

    The molecule must still have the hydrogens that it was written with. Removing one loses the
    side of an imine, or moves its mark to a bond that may flank another double bond.
    """
    codes = Stereo([NO_STEREO] * len(places), [NO_STEREO] * len(ends))
    atoms = [*map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))]
    bonds = [*map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))]
    has_bond_stereo = any(bond.GetStereo() for bond in bonds)
    has_marks = any(atom.GetChiralTag() for atom in atoms) or any(b.GetBondDir() for b in bonds)
    if not (has_marks or has_bond_stereo):
        return codes
    chem = import_extra("rdkit.Chem", "molecules")
    molecule = chem.Mol(molecule)
    if has_bond_stereo:
        # The next step believes only the directions of the neighbouring bonds. Those set here
        # must not settle an open double bond between two others.
        for bond in filter(_is_open, bonds):
            molecule.GetBondWithIdx(bond.GetIdx()).SetStereo(chem.BondStereo.STEREOANY)
        chem.SetDoubleBondNeighborDirections(molecule)
    chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    for atom in map(molecule.GetAtomWithIdx, range(len(atoms))):
        atom.ClearProp("_CIPCode")  # That step's codes are approximate.
    try:
        chem.AssignCIPLabels(molecule, maxRecursiveIterations=_MOST_COMPARISONS)
    except RuntimeError:
        return Stereo([None] * len(places), [None] * len(ends))
    for k, (a, b) in enumerate(ends):
        if (bond := molecule.GetBondBetweenAtoms(places[a], places[b])).HasProp("_CIPCode"):
            codes.bonds[k] = codes.atoms[a] = codes.atoms[b] = bond.GetProp("_CIPCode")
    for k, atom in enumerate(map(molecule.GetAtomWithIdx, places)):
        if atom.HasProp("_CIPCode"):
            codes.atoms[k] = atom.GetProp("_CIPCode")
    return codes


def _is_open(bond: Any) -> bool:
    if bond.GetBondTypeAsDouble() != 2 or bond.GetStereo():
        return False
    ends = bond.GetBeginAtom(), bond.GetEndAtom()
    is_marked = all(any(other.GetBondDir() for other in atom.GetBonds()) for atom in ends)
    return not is_marked or bool(bond.GetOwningMol().HasProp("_StereochemDone"))
