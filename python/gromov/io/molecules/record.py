"""An RDKit molecule as a Record. Hydrogens are left out, so that all formats agree."""

from typing import Any

import numpy as np

from gromov._adapters.molecules import (
    ATOM_ATTRIBUTES,
    ATOM_LABELS,
    BOND_ATTRIBUTES,
    BOND_LABELS,
)
from gromov._adapters.standardize import standardized
from gromov.io._options import Options
from gromov.io._record import Record


def molecule_record(
    given: Any, place: str, name: str | None, properties: dict[str, Any], options: Options
) -> Record | ValueError:
    try:
        kept = standardized(given, largest_fragment=options.preset is not None)
    except ValueError as error:
        return ValueError(f"{place}: {error}")
    molecule = kept.molecule
    return Record(
        len(molecule.atoms),
        np.array(molecule.ends, dtype=np.int32).reshape(-1, 2),
        points=molecule.points,
        name=name,
        name_is_reliable=not given.GetNumConformers(),
        node_names=kept.atom_names,
        node_attributes={key: molecule.of_atoms(key) for key in ATOM_ATTRIBUTES},
        edge_attributes={key: molecule.of_bonds(key) for key in BOND_ATTRIBUTES},
        graph_attributes=properties,
        defaults=Options(labels=ATOM_LABELS, edge_labels=BOND_LABELS)
        if options.preset
        else Options(labels=["element"]),
        is_molecule=True,
        origin=given if options.keeps_molecules else None,
        has_lost_fragments=kept.has_lost_fragments,
    )
