"""The atoms of a PDB file.

gemmi's reader stops at the first END, refuses the older use of the columns 73 to 80, takes the
fourth letter of a residue such as HISE for part of the chain, and reads shifted numbers in part.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.structures.record import model_records
from gromov.io.structures.residues import NEEDED_ATOMS, PROTEIN, STRAND, Atom, Residue

# An atom after a few other characters, as where END lacked its line break and a file was appended.
_MISPLACED_ATOM = re.compile(r"(?![#!]|REMARK).{1,12}?(?:ATOM  |HETATM) *\d.{19,40}\d\.\d{3}")
_OTHER_RECORDS = rf"^(?!(?i:ATOM|HETATM|TER|END|MODEL|MODRES)|{_MISPLACED_ATOM.pattern}).+"
# Column 21 holds the fourth letter of a residue, or the first of a chain with two. These residues
# have no fourth letter in any force field.
_WIDE_CHAIN = re.compile(r"(?m)^ATOM.{13}(?:ALA|GLY|LEU|VAL|ILE|PHE|SER|THR| [ D][ACGTU])(\S.)")


def read_pdb(member: Member, options: Options) -> Iterator[Record]:
    return model_records([*models_of(member.text(ignoring=_OTHER_RECORDS)).values()], options)


def models_of(text: str) -> dict[int, list[Residue]]:
    """By the position of the line after the model before."""
    models: dict[int, list[Residue]] = {}
    taken: set[tuple[object, ...]] = set()
    start = 0
    for is_model, residues, end in _parts(text):
        places = {
            (each.chain, each.segment, each.number, each.insertion)
            for each in residues
            if each.known_backbone and each.atoms.keys() & {PROTEIN.centre, STRAND.centre}
        }
        # END closes each frame of a trajectory, but also each of several files that were joined.
        if is_model or not models or places & taken:
            models[start] = model = []
            taken.clear()
        model += residues
        taken |= places
        start = end
    return models


def _parts(text: str) -> Iterator[tuple[bool, list[Residue], int]]:
    """For each END, ENDMDL or MODEL: whether a MODEL starts its residues, those, and its line."""
    wide_chains = set(_WIDE_CHAIN.findall(text))
    modified = set(re.findall(r"(?m)^MODRES.{6}(...) (.) (.....)", text))
    residues: list[Residue] = []
    is_model, last = False, None
    for number, line in enumerate([*text.split("\n"), "END"], 1):
        keyword = line[:6].upper()
        if keyword.startswith(("ATOM", "HETATM")):
            atom = _atom(line, number)
            if (key := line[17:27]) != last or _starts_segment(line, residues[-1]):
                residue = _residue(line, 20 if line[20:22] in wide_chains else 21)
                residue.is_declared = (line[17:20], line[21], line[22:27]) in modified
                residue.follows_end = last is None
                residues.append(residue)
                last = key
            if (name := line[12:16].strip().replace("*", "'")) in NEEDED_ATOMS:
                residues[-1].atoms.setdefault(name, []).append(atom)
        elif _MISPLACED_ATOM.match(line):
            raise ValueError(f"line {number} holds an atom that does not start in column 1")
        elif keyword.startswith("TER"):
            last = None
        elif re.match(r"MODEL|ENDMDL|END\b", keyword):
            if residues:
                yield is_model, residues, number
            residues, is_model, last = [], keyword.startswith("MODEL"), None


def _starts_segment(line: str, residue: Residue) -> bool:
    return line[72:76].strip() != residue.segment and line[12:16].strip() in residue.atoms


def _atom(line: str, number: int) -> Atom:
    if not line.isascii():
        raise ValueError(f"line {number} holds more than ASCII, which shifts its columns")
    try:
        position = float(line[30:38]), float(line[38:46]), float(line[46:54])
    except ValueError:
        raise ValueError(
            f"line {number} lacks three numbers in the columns 31 to 54, where PDB has an atom's "
            "coordinates"
        ) from None
    return Atom(position, line[16], _optional(line[54:60]) or 0, _optional(line[60:66]))


def _optional(field: str) -> float | None:
    try:
        return float(field)
    except ValueError:
        return None


def _residue(line: str, chain_start: int) -> Residue:
    number, insertion = (line[22:27], "") if line[26].isdigit() else (line[22:26], line[26])
    return Residue(
        line[17:chain_start].strip(),
        line[chain_start:22].strip(),
        line[72:76].strip(),
        _number(number),
        insertion.strip(),
        is_hetero=line[0] in "Hh",
        is_declared=False,
    )


def _number(field: str) -> int | None:
    """After 9999 comes A000, in the counting called hybrid-36."""
    with suppress(ValueError):
        return int(field, 36) - int("A000", 36) + 10_000 if field[0].isalpha() else int(field)
    return None


PDB = Format("pdb", r"pdb\d*|ent", read_pdb, takes=["chains"])
