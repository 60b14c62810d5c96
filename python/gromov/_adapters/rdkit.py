"""RDKit molecules and SMILES as the arguments of Graph's constructors."""

import warnings
from typing import Any

from gromov import _core
from gromov._adapters.molecules import (
    ATOM_LABELS,
    BOND_LABELS,
    Molecule,
    as_preset,
    atom_values,
    bond_values,
    recipe,
    title,
)
from gromov._adapters.standardize import Standardized, parse_smiles, standardized
from gromov._base.convert import type_name
from gromov._base.edges import edges_of_pairs


def of_molecule(molecule: Any, preset: str | None) -> tuple[Molecule, dict[str, Any]]:
    """The part of it that counts, and its `name` and `node_names`."""
    if not hasattr(molecule, "GetBonds"):
        hint = ", which is what RDKit returns for bad input" if molecule is None else ""
        hint = "; Graph.from_smiles takes text" if isinstance(molecule, str) else hint
        raise TypeError(f"molecule must be an RDKit Mol, not {type_name(molecule)}{hint}")
    if not molecule.GetNumAtoms():
        raise ValueError("the molecule has no atoms")
    if as_preset(preset) is None:
        return Molecule(molecule), {"name": title(molecule), "node_names": None}
    kept = _noted(standardized(molecule, largest_fragment=True))
    is_whole = kept.places == list(range(len(kept.places)))
    return kept.molecule, {"name": title(molecule), "node_names": None if is_whole else kept.places}


def of_smiles(text: Any, preset: str | None) -> tuple[Molecule, dict[str, Any]]:
    if not isinstance(text, str):
        raise TypeError(f"text must be a SMILES string, not {type_name(text)}")
    largest_fragment, molecule = as_preset(preset) is not None, parse_smiles(text.strip())
    try:
        kept = standardized(molecule, largest_fragment=largest_fragment)
    except ValueError as error:
        raise ValueError(f"{text!r} is not a valid molecule: {error}") from None
    names = {"name": title(molecule) or text.strip(), "node_names": kept.atom_names}
    return _noted(kept).molecule, names


def graph_of(cls: Any, molecule: Molecule, names: dict[str, Any], given: dict[str, Any]) -> Any:
    """`given` holds the arguments of `Graph.from_rdkit` by name."""
    preset = as_preset(given["preset"])
    if given["labels"] is None:
        given["labels"] = ATOM_LABELS if preset else "element"
    if given["edge_labels"] is None and preset:
        given["edge_labels"] = BOND_LABELS
    graph = _graph(cls, molecule, names, given)
    graph._recipe = recipe(given | {"preset": preset})
    return graph


def _graph(cls: Any, molecule: Molecule, names: dict[str, Any], given: dict[str, Any]) -> Any:
    bonds = {key: bond_values(molecule, given[key], key) for key in _OF_BONDS}
    nodes = {key: atom_values(molecule, given[key], key) for key in _OF_ATOMS}
    nodes["name"] = names["name"] if given["name"] is None else given["name"]
    structure = given["structure"]
    if structure in _core.PointMetric.__members__:
        for key in ("length", "unreachable"):
            if given[key] is not None:
                raise ValueError(f"{key} does not apply to the structure {structure!r}")
        if molecule.points is None:
            raise ValueError(f"the structure {structure!r} needs a molecule with coordinates")
        cloud = cls.from_points(
            molecule.points, structure=structure, node_names=names["node_names"], **nodes
        )
        edges, _ = edges_of_pairs(molecule.ends, None, len(cloud), None, False)
        return cloud._replace(edge_list=edges, **bonds)
    graph = cls.from_edges(
        molecule.ends,
        lengths=bond_values(molecule, given["length"], "length"),
        size=len(molecule.atoms),
        structure=structure,
        unreachable=given["unreachable"],
        **nodes,
        **bonds,
    )
    return graph._name_nodes(names["node_names"])


_OF_ATOMS = ("features", "labels", "weights")
_OF_BONDS = ("edge_labels", "edge_features")


def _noted(kept: Standardized) -> Standardized:
    if kept.has_lost_fragments:  # Without the name, so that a loop over a library says it once.
        warnings.warn("kept only the largest fragment of a molecule with several", stacklevel=4)
    return kept
