"""RDKit molecules as atoms and bonds, and the attributes that the preset chooses among theirs."""

import json
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from gromov._adapters.stereo import Stereo, cip_codes
from gromov._base.convert import FloatArray

PRESETS = ("chemistry", "none")
ATOM_LABELS = (
    "element",
    "charge",
    "aromatic",
    "hydrogens",
    "degree",
    "in_ring",
    "stereo",
    "environment",
)
# The stereochemistry of a double bond is in the labels of its atoms.
BOND_LABELS = ("type",)
# The options that `read` and `Graph.from_smiles` share.
MOLECULE_OPTIONS = (
    *("preset", "structure", "unreachable", "length"),
    *("labels", "features", "weights", "edge_labels", "edge_features"),
)


def as_preset(preset: Any) -> str | None:
    if (name := str(preset).lower()) not in PRESETS:
        raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    return None if name == "none" else name


def recipe(options: Mapping[str, Any]) -> str | None:
    """As JSON, the keywords of `Graph.from_smiles` that describe another molecule in the same way.
    None if some are values for this molecule alone."""
    keywords = {key: options[key] for key in MOLECULE_OPTIONS if options[key] is not None}
    for key in keywords.keys() - {"preset", "structure", "unreachable"}:
        known = ATOM_ATTRIBUTES if key in ("labels", "features", "weights") else BOND_ATTRIBUTES
        names = _as_names(keywords[key])
        if names is None or not all(name.lower() in known for name in names):
            return None
        keywords[key] = [name.lower() for name in names]
    return sys.intern(json.dumps({"structure": "shortest_path"} | keywords, default=float))


class Molecule:
    """An RDKit molecule's attributes, each computed once and only if it is asked for."""

    def __init__(self, molecule: Any, whole: Any = None) -> None:
        """`whole` is what it was cut from, in which each atom has the index of its "place"."""
        self.rdkit, self._whole = molecule, whole
        # By index, which is several times faster than RDKit's iterators.
        self.atoms = [*map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))]
        self.bonds = [*map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))]
        self.ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in self.bonds]
        self._of_atoms: dict[str, list[Any]] = {}

    def of_atoms(self, name: str) -> list[Any]:
        if name not in self._of_atoms:
            if name in ("hydrogens", "environment") and self.rdkit.NeedsUpdatePropertyCache():
                raise ValueError(f"{name!r} needs a sanitised molecule; call Chem.SanitizeMol")
            self._of_atoms[name] = ATOM_ATTRIBUTES[name](self)
        return self._of_atoms[name]

    def of_bonds(self, name: str) -> list[Any]:
        return BOND_ATTRIBUTES[name](self)

    @cached_property
    def stereo(self) -> Stereo:
        if self._whole is None:
            return cip_codes(self.rdkit, range(len(self.atoms)), self.ends)
        return cip_codes(self._whole, [atom.GetIntProp("place") for atom in self.atoms], self.ends)

    @property
    def points(self) -> FloatArray | None:
        if not self.rdkit.GetNumConformers():
            return None
        points = self.rdkit.GetConformer().GetPositions()
        # A file without coordinates has zeros in their place.
        return points if len(points) < 2 or points.any() else None


def element(atom: Any) -> str:
    return sys.intern(atom.GetSymbol()) if atom.GetAtomicNum() else "*"  # R in an SDF.


def _environments(molecule: Molecule) -> list[str]:
    """One Weisfeiler-Lehman round, spelled out: ethanol's oxygen is "OH1D1(CH2D2)"."""
    own = [
        f"{symbol.lower() if aromatic else symbol}H{hydrogens}D{degree}{'R' * in_ring}"
        + (f"{charge:+}" if charge else "")
        for symbol, charge, aromatic, hydrogens, degree, in_ring in zip(
            *map(molecule.of_atoms, ATOM_LABELS[:6]), strict=True
        )
    ]
    around: list[list[str]] = [[] for _ in own]
    for a, b in molecule.ends:
        around[a].append(own[b])
        around[b].append(own[a])
    return [
        sys.intern(f"{atom}({' '.join(sorted(others))})")
        for atom, others in zip(own, around, strict=True)
    ]


_Attribute = Callable[[Molecule], list[Any]]

ATOM_ATTRIBUTES: dict[str, _Attribute] = {
    "element": lambda of: [*map(element, of.atoms)],
    "atomic_number": lambda of: [atom.GetAtomicNum() for atom in of.atoms],
    "charge": lambda of: [atom.GetFormalCharge() for atom in of.atoms],
    "aromatic": lambda of: [int(atom.GetIsAromatic()) for atom in of.atoms],
    "in_ring": lambda of: [int(atom.IsInRing()) for atom in of.atoms],
    "hydrogens": lambda of: [atom.GetTotalNumHs() for atom in of.atoms],
    "degree": lambda of: [atom.GetDegree() for atom in of.atoms],
    "stereo": lambda of: of.stereo.atoms,
    "environment": _environments,
}
BOND_ATTRIBUTES: dict[str, _Attribute] = {
    "order": lambda of: [bond.GetBondTypeAsDouble() for bond in of.bonds],
    "type": lambda of: [sys.intern(bond.GetBondType().name.lower()) for bond in of.bonds],
    "stereo": lambda of: of.stereo.bonds,
}


def atom_values(molecule: Molecule, source: Any, argument: str) -> Any:
    """One value or row per atom: `source` itself, unless it names attributes of atoms."""
    return _values(source, argument, "atoms", ATOM_ATTRIBUTES, molecule.of_atoms, molecule.atoms)


def bond_values(molecule: Molecule, source: Any, argument: str) -> Any:
    return _values(source, argument, "bonds", BOND_ATTRIBUTES, molecule.of_bonds, molecule.bonds)


def _as_names(source: Any) -> list[str] | None:
    names = [source] if isinstance(source, str) else source
    are_names = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    return list(names) if are_names else None


def _values(
    source: Any,
    argument: str,
    owners: str,
    known: dict[str, _Attribute],
    column: Callable[[str], list[Any]],
    parts: list[Any],
) -> Any:
    if (names := _as_names(source)) is None:
        return source
    if not names:
        return None
    unknown = [name for name in names if name not in known]
    is_one_each = not isinstance(source, str) and len(unknown) == len(names) == len(parts)
    if argument.endswith("labels") and is_one_each:
        return source  # The labels themselves.
    if unknown:
        raise ValueError(
            f"{argument}: {owners} have no attribute {unknown[0]!r}; they have {list(known)}"
        )
    if "stereo" in names and None in column("stereo"):
        raise ValueError(f"{argument}: RDKit cannot tell the CIP codes, so leave out 'stereo'")
    return column(names[0]) if len(names) == 1 else [*zip(*map(column, names), strict=True)]


def title(molecule: Any) -> str | None:
    return (molecule.GetProp("_Name").strip() or None) if molecule.HasProp("_Name") else None
