"""The residues of PDB and mmCIF: what they are called, and which of them form the polymer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gromov._base.extras import import_extra


class Backbone(NamedTuple):
    centre: str
    """The atom that stands for a residue."""
    tail: str
    head: str
    """The tail of a residue is bound to the head of the next."""
    reach: float
    """The greatest distance between the centres of bound residues, in ångströms."""


PROTEIN, STRAND = Backbone("CA", "C", "N", 4.3), Backbone("C4'", "O3'", "P", 7.5)
NEEDED_ATOMS = {*PROTEIN[:3], *STRAND[:3], "C2'", "O2'"}
_LONGEST_BOND = 2.5
_CALCIUM = ("CA", "CAL", "CA2", "CA2+")

# The names that Amber, CHARMM, GROMACS and older PDB files give to the usual residues.
_USUAL_NAMES = {
    name: usual
    for usual, names in {
        "HIS": "HID HIE HIP HIN HSD HSE HSP HSC HISA HISB HISD HISE HISH HISP HIS1 HIS2",
        "CYS": "CYM CYX CYN CYSH CYSD CYS1 CYS2",
        "ASP": "ASH AS4 ASPH ASPP",
        "GLU": "GLH GL4 GLUH GLUP",
        "LYS": "LYN LYP LSN LYSH LYSN",
        "ARG": "ARN AR0 ARGN",
        "ASN": "ASN1",
        "TYR": "TYM",
        "A": "ADE RA",
        "C": "CYT RC",
        "G": "GUA RG",
        "U": "URA URI RU",
        "DT": "THY T",
    }.items()
    for name in names.split()
}
_USUAL_NAMES |= {
    f"{sugar}{base}{end}": base if sugar != "D" else f"D{base}"
    for sugar, bases in [("", "ACGU"), ("R", "ACGU"), ("D", "ACGT")]
    for base in bases
    for end in "53N"
}


class Atom(NamedTuple):
    position: tuple[float, ...]
    location: str
    occupancy: float
    b_factor: float | None


@dataclass(eq=False, slots=True)
class Residue:
    name: str
    chain: str
    segment: str
    number: int | None
    insertion: str
    is_hetero: bool
    is_declared: bool
    """Whether the file states that it is part of a polymer."""
    follows_end: bool = False
    """Whether the file ends a chain before it."""
    atoms: dict[str, list[Atom]] = field(default_factory=dict)
    """Those of `NEEDED_ATOMS`, each in all its locations."""

    @property
    def label(self) -> str:
        """Its name, without a force field's state of protonation or place in the chain."""
        if self.is_hetero and self.is_declared:  # In the archive, HSE is homoserine.
            return self.name
        name = _usual_name(self.name)
        is_deoxy = name in ("A", "C", "G") and "C2'" in self.atoms and "O2'" not in self.atoms
        return f"D{name}" if is_deoxy else name

    @property
    def known_backbone(self) -> Backbone | None:
        return _backbone_of(self.label)


def polymer(residues: Sequence[Residue]) -> dict[Residue, Backbone]:
    """All but water, ions and ligands, in their order. Some may lack their central atom.

    Names cannot decide alone: a modified residue has any name, and a ligand may be an amino acid.
    """
    found = {
        residue: backbone
        for residue in residues
        if (backbone := residue.known_backbone) and (residue.is_declared or not residue.is_hetero)
    }
    for backbone in (PROTEIN, STRAND):
        alike = [r for r in residues if backbone.centre in r.atoms and r.name not in _CALCIUM]
        found = {residue: backbone for residue in alike if residue.is_declared} | found
        for run in _runs(alike, backbone):
            # Two hetero groups on their own are a ligand, such as a dipeptide.
            if len(run) + any(r in found or not r.is_hetero for r in run) > 2:
                found |= {residue: backbone for residue in run if residue not in found}
        found = dict.fromkeys(_enclosed(alike, found, backbone), backbone) | found
    return {residue: found[residue] for residue in residues if residue in found}


def _runs(alike: Sequence[Residue], backbone: Backbone) -> list[list[Residue]]:
    runs: list[list[Residue]] = []
    for residue in alike:
        if not (runs and _are_bound(runs[-1][-1], residue, backbone)):
            runs.append([])
        runs[-1].append(residue)
    return runs


def _are_bound(first: Residue, second: Residue, backbone: Backbone) -> bool:
    def are_within(reach: float, own: str, other: str) -> bool:
        pairs = zip(first.atoms.get(own, ()), second.atoms.get(other, ()), strict=False)
        return any(math.dist(a.position, b.position) <= reach for a, b in pairs)

    if first.chain != second.chain:
        return False
    if are_within(_LONGEST_BOND, backbone.tail, backbone.head):
        return True
    # Where the atoms of the bond are missing or misplaced, the centres tell.
    is_next = (second.number or 0) - (first.number or 0) in (0, 1)
    may_be = not second.follows_end and (is_next or backbone.tail not in first.atoms)
    return may_be and are_within(backbone.reach, backbone.centre, backbone.centre)


def _enclosed(
    alike: Sequence[Residue], found: dict[Residue, Backbone], backbone: Backbone
) -> Iterator[Residue]:
    """Those that stand alone between two gaps of a chain, unless they look like a ligand."""
    for start, end in pairwise(k for k, residue in enumerate(alike) if residue in found):
        before, *between, after = alike[start : end + 1]
        for residue in between:
            is_inside = (before.number or 0) <= (residue.number or 0) <= (after.number or 0)
            fits = residue.known_backbone is backbone or backbone.tail not in residue.atoms
            if before.chain == residue.chain == after.chain and is_inside and fits:
                yield residue


def _usual_name(name: str) -> str:
    # Amber marks the ends of a protein, as in NALA and CHIE.
    if len(name) == 4 and name[0] in "NC" and _backbone_of(_usual_name(name[1:])) is PROTEIN:
        name = name[1:]
    return _USUAL_NAMES.get(name, name)


@lru_cache(maxsize=1024)
def _backbone_of(name: str) -> Backbone | None:
    known = import_extra("gemmi", "proteins").find_tabulated_residue(name)
    if known is None:
        return None
    return PROTEIN if known.is_amino_acid() else STRAND if known.is_nucleic_acid() else None
