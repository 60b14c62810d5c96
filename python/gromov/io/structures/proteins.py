"""PDB and mmCIF, through gemmi: a point for each residue, and a graph for each model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import counted, listed
from gromov.io._options import Options
from gromov.io._record import Record

# The atom that stands for an amino acid, and for a nucleotide.
_CENTRES = ("CA", "C4'")


def read_pdb(member: Member, options: Options) -> Iterator[Record]:
    gemmi = import_extra("gemmi", "proteins")
    text = member.text(ignoring="^(?:REMARK|AUTHOR|JRNL|TITLE).*")
    _require_coordinates(text)
    try:
        structure = gemmi.read_pdb_string(text)
    except RuntimeError as error:
        raise ValueError(f"it cannot be read as PDB: {error}") from None
    yield from _models(structure, options.chains, gemmi)


def read_mmcif(member: Member, options: Options) -> Iterator[Record]:
    gemmi = import_extra("gemmi", "proteins")
    text = member.text()
    try:
        blocks = gemmi.cif.read_string(text)
        structures = [gemmi.make_structure_from_block(block) for block in blocks]
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"it cannot be read as mmCIF: {error}") from None
    if not any(map(len, structures)):
        raise ValueError("it has no atoms of a macromolecule in the table _atom_site")
    for structure in filter(len, structures):
        yield from _models(structure, options.chains, gemmi)


def _require_coordinates(text: str) -> None:
    """gemmi reads a number only as far as it understands it, so shifted columns would pass."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("ATOM", "HETATM")):
            if not line.isascii():
                raise ValueError(f"line {number} holds more than ASCII, which shifts its columns")
            try:
                for start in (30, 38, 46):
                    float(line[start : start + 8])
            except ValueError:
                raise ValueError(
                    f"line {number} lacks three numbers in the columns 31 to 54, where PDB has an "
                    "atom's coordinates"
                ) from None


def _models(structure: Any, chains: Sequence[str] | None, gemmi: Any) -> Iterator[Record]:
    if not len(structure):
        raise ValueError("it has no atoms")
    for model in structure:
        record = _record(model if chains is None else _chosen(model, chains), gemmi)
        if len(structure) > 1:
            record.notes.append("a graph for each model")
            record.is_model = True
        yield record


def _chosen(model: Any, chains: Sequence[str]) -> list[Any]:
    names = dict.fromkeys(chain.name for chain in model)
    for name in (name for name in chains if name not in names):
        known = listed(each or "one without a name" for each in names)
        raise ValueError(f"it has no chain {name!r}, only {known}")
    return [chain for chain in model if chain.name in chains]


def _record(model: Iterable[Any], gemmi: Any) -> Record:
    centres: dict[str, tuple[Any, Any, Any]] = {}
    others, incomplete, alternates = Counter[str](), [], set()
    for chain in model:
        for residue in chain:
            name = f"{chain.name}:{residue.seqid.num}{residue.seqid.icode.strip()}".lstrip(":")
            found = _centres_of(residue, gemmi)
            if found is None:
                others[residue.name] += 1
            elif not found:
                incomplete.append(name)
            for atom in found or ():
                if name in centres:
                    if atom.altloc == centres[name][2].altloc:
                        raise ValueError(f"two residues are numbered {name}; give each its own")
                    alternates.add(name)
                if name not in centres or atom.occ > centres[name][2].occ:
                    centres[name] = chain, residue, atom
    if not centres:
        rest = f", only {listed(others, 5)}" if others else ""
        raise ValueError(f"it has no residues with an atom {' or '.join(_CENTRES)}{rest}")
    chains, residues, atoms = zip(*centres.values(), strict=True)
    chain_names = dict.fromkeys(chain.name or "without a name" for chain in chains)
    notes = [
        f"a point for each residue of chain{'s' * (len(chain_names) > 1)} {listed(chain_names)}"
    ]
    if alternates:
        notes.append(f"the likeliest location of {counted(len(alternates), 'residue')}")
    if others:
        notes.append(f"left out {listed(others, 5)}")
    lacking = [name for name in incomplete if name not in centres]
    return Record(
        len(centres),
        points=np.array([atom.pos.tolist() for atom in atoms]),
        node_names=list(centres),
        node_attributes={
            "residue": [residue.name for residue in residues],
            "chain": [chain.name for chain in chains],
            "number": [residue.seqid.num for residue in residues],
            "b_factor": [round(atom.b_iso, 4) for atom in atoms],
        },
        defaults=Options(labels=["residue"]),
        notes=notes,
        doubts=[f"left out {listed(lacking, 5)}, for lack of a central atom"] if lacking else [],
    )


def _centres_of(residue: Any, gemmi: Any) -> list[Any] | None:
    """The central atom in each of its locations, or None for water, an ion or a ligand."""
    known, names = gemmi.find_tabulated_residue(residue.name), {atom.name for atom in residue}
    is_link = known is not None and (known.is_amino_acid() or known.is_nucleic_acid())
    # Simulations rename residues, as in HIE, and modified ones have names of their own.
    has_backbone = {"N", "CA", "C"} <= names or (residue.het_flag == "A" and "C4'" in names)
    if not (is_link or has_backbone) or residue.entity_type == gemmi.EntityType.NonPolymer:
        return None
    centre = next((name for name in _CENTRES if name in names), None)
    return [atom for atom in residue if atom.name == centre]


PDB = Format("pdb", "pdb|ent", read_pdb, takes=["chains"])
MMCIF = Format("mmcif", "mmcif|cif", read_mmcif, takes=["chains"])
