"""Brings a molecule into one form, however it was written."""

from typing import Any, NamedTuple

from gromov._adapters.molecules import Molecule
from gromov._base.extras import import_extra


class Standardized(NamedTuple):
    molecule: Molecule
    places: list[int]
    """Each atom's index in the molecule that was given."""
    has_lost_fragments: bool

    @property
    def atom_names(self) -> list[str]:
        """The element and the number from 1, as in C1."""
        elements = self.molecule.of_atoms("element")
        return [f"{symbol}{k + 1}" for symbol, k in zip(elements, self.places, strict=True)]


def parse_smiles(text: str) -> Any:
    """The molecule as written, with its hydrogens, for `standardized`."""
    with silence():
        molecule = _chem().MolFromSmiles(text, sanitize=False)
    # RDKit skips characters that are not ASCII at either end.
    if molecule is None or not text or not text.isascii():
        raise ValueError(f"{text!r} is not valid SMILES")
    return molecule


def standardized(molecule: Any, *, largest_fragment: bool) -> Standardized:
    """A sanitised copy without the hydrogens on other atoms."""
    if not molecule.GetNumAtoms():
        raise ValueError("it has no atoms")
    chem = _chem()
    whole = chem.Mol(molecule)
    for k, atom in enumerate(map(whole.GetAtomWithIdx, range(whole.GetNumAtoms()))):
        atom.SetIntProp("place", k)
        if atom.GetAtomicNum() == 1:
            atom.SetIsotope(0)
    which = chem.RemoveHsParameters()
    which.removeDefiningBondStereo = True
    try:
        with silence():
            chem.SanitizeMol(whole)
            has_hydrogens = whole.GetNumHeavyAtoms() < whole.GetNumAtoms()
            molecule = chem.RemoveHs(whole, which) if has_hydrogens else whole
            is_mixture = largest_fragment and len(chem.GetMolFrags(molecule)) > 1
            if is_mixture:
                fragments = chem.GetMolFrags(molecule, asMols=True)
                molecule = max(fragments, key=lambda fragment: _size(fragment, whole))
    except (ValueError, RuntimeError) as error:
        raise ValueError(str(error)) from None
    kept = Molecule(molecule, whole)
    return Standardized(kept, [atom.GetIntProp("place") for atom in kept.atoms], is_mixture)


def silence() -> Any:
    """RDKit would print what the errors here already say."""
    return import_extra("rdkit.rdBase", "molecules").BlockLogs()


def _size(fragment: Any, whole: Any) -> tuple[Any, ...]:
    """The most atoms, then the most carbons, then the labels and the canonical SMILES, so that
    the order in which fragments are written plays no part."""
    molecule = Molecule(fragment, whole)
    for atom in molecule.atoms:
        atom.SetAtomMapNum(0)
    return (
        fragment.GetNumHeavyAtoms(),
        molecule.of_atoms("element").count("C"),
        sorted(molecule.of_atoms("environment")),
        sorted(map(str, molecule.of_atoms("stereo"))),
        _chem().MolToSmiles(fragment),
    )


def _chem() -> Any:
    return import_extra("rdkit.Chem", "molecules")
