"""mmCIF, through gemmi."""

from collections.abc import Iterator
from typing import Any

from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.structures.record import model_records
from gromov.io.structures.residues import NEEDED_ATOMS, Atom, Residue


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
        models = [
            [_residue(residue, chain.name) for chain in model for residue in chain]
            for model in structure
        ]
        yield from model_records(models, options)


def _residue(given: Any, chain: str) -> Residue:
    entity = given.entity_type.name
    residue = Residue(
        given.name,
        chain,
        "",
        given.seqid.num,
        given.seqid.icode.strip(),
        is_hetero=given.het_flag == "H" or entity == "NonPolymer",
        is_declared=entity == "Polymer",
        follows_end=entity == "NonPolymer",
    )
    for atom in given:
        if (name := atom.name.replace("*", "'")) in NEEDED_ATOMS:
            own = Atom(tuple(atom.pos.tolist()), atom.altloc, atom.occ, round(atom.b_iso, 4))
            residue.atoms.setdefault(name, []).append(own)
    return residue


MMCIF = Format("mmcif", "mmcif|cif", read_mmcif, takes=["chains"])
