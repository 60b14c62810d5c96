"""SDF, MOL and SMILES, through RDKit. Hydrogens are left out, so that all three agree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gromov._base.extras import import_extra
from gromov._graph.molecules import (
    ATOM_ATTRIBUTES,
    ATOM_LABELS,
    BOND_ATTRIBUTES,
    BOND_LABELS,
    title,
)
from gromov._graph.standardize import parse_smiles, silence, standardized
from gromov.io._cells import Table, find_word, value_of
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table_kind import SMILES_NAMES, looks_like_smiles, smiles_column
from gromov.io._table_text import parse_table

_TITLE_NAMES = ("name", "title", "id", "molid", "compoundid", "compound", "cid")


def read_sdf(member: Member, options: Options) -> Iterator[Record | ValueError]:
    chem = import_extra("rdkit.Chem", "molecules")
    blocks = re.split(r"(?m)^\$\$\$\$.*\n?", member.text())
    for number, block in enumerate(filter(str.strip, blocks), 1):
        lines = block.split("\n")
        # Three header lines, any of them blank, precede the counts line.
        counts = next((k for k, line in enumerate(lines) if re.search(r"V[23]000\s*$", line)), 3)
        lines = (["", "", "", *lines])[counts:]
        # RDKit cannot give back a property without a name, nor read past it.
        lines = [re.sub(r"^(>.*)<\s*>", r"\1<unnamed>", line) for line in lines]
        supplier = chem.SDMolSupplier()
        with silence():
            supplier.SetData("\n".join([*lines, "", "$$$$", ""]), sanitize=False, removeHs=False)
            molecule = next(iter(supplier), None)
        place = f"molecule {number}" + (f" ({lines[0].strip()})" if lines[0].strip() else "")
        if molecule is None:
            yield ValueError(f"{place}: its block of atoms and bonds is malformed")
        else:
            properties = {
                key: value_of(molecule.GetProp(key).strip()) for key in molecule.GetPropNames()
            }
            yield _record(molecule, place, title(molecule), properties, options)


def read_smiles(member: Member, options: Options) -> Iterator[Record | ValueError]:
    """Lines of a SMILES and perhaps a name, or a table with a column of SMILES."""
    text = member.text()
    if molecules := smiles_with_spaced_names(text, options):
        yield from molecules
    elif table := _as_table(text, options, member.suffix in (".smi", ".smiles")):
        yield from smiles_records(table, options)
    else:
        yield from _from_lines(text, options)


def smiles_with_spaced_names(text: str, options: Options) -> list[Record | ValueError]:
    """The molecules below RDKit's header "SMILES Name", whose names may hold spaces, or none."""
    header = re.match(r"(?i)\s*smiles +(\w+) *\n", text)
    if not header or header[1].lower() not in _TITLE_NAMES or '"' in text:
        return []
    records = list(_from_lines("\n" * header[0].count("\n") + text[header.end() :], options))
    for record in (record for record in records if isinstance(record, Record)):
        record.graph_attributes = {header[1]: value_of(record.name or "")}
    return records


def smiles_records(table: Table, options: Options) -> Iterator[Record | ValueError]:
    column, title_column = table.find(SMILES_NAMES), table.find(_TITLE_NAMES)
    column = (smiles_column(table) or 0) if column is None else column
    notes = [f"molecules from the column {table.described([column])}"]
    if title_column == column:
        title_column = None
    if title_column is not None:
        notes.append(f"names from {table.described([title_column])}")
    notes += table.skipped_note()
    columns = {name: table.values(k) for k, name in enumerate(table.names) if name and k != column}
    for k, (row, line) in enumerate(zip(table.grid, table.lines.tolist(), strict=True)):
        name = None if title_column is None else row[title_column] or None
        properties = {key: of[k] for key, of in columns.items()}
        record = _from_smiles(row[column], line, name, properties, options)
        yield replace(record, notes=notes) if isinstance(record, Record) else record


def _as_table(text: str, options: Options, is_smi_file: bool) -> Table | None:
    """Unless each line starts with a SMILES."""
    if re.search(r"(?im)^(?!\s*#).*(\b|_)smiles\b", text[:4096]):
        named = parse_table(text).with_header_where(
            lambda row: find_word(row, SMILES_NAMES) is not None
        )
        if named is not None:
            return named
    if options.header:
        return parse_table(text).with_header(0)
    first = re.search(r"(?m)^\s*([^#\s][^\s,;]*)", text)
    if is_smi_file or not first or looks_like_smiles(first[1]):
        return None
    table = parse_table(text)
    if (column := smiles_column(table)) is None:
        return None
    is_data = options.header is False or looks_like_smiles(table.grid[0, column])
    return table if is_data else table.with_header(0)


def _from_lines(text: str, options: Options) -> Iterator[Record | ValueError]:
    for number, line in enumerate(text.split("\n"), 1):
        smiles, *name = re.split(r"[\s,;]+", line.strip(), maxsplit=1)
        if smiles and not smiles.startswith("#"):
            # CXSMILES puts |extensions| before the name, and tabs start further columns.
            plain = re.sub(r"^\|.*?\|\s*|\t.*", "", "".join(name))
            yield _from_smiles(smiles, number, plain or None, {}, options)


def _from_smiles(
    smiles: str, line: int, name: str | None, properties: dict[str, Any], options: Options
) -> Record | ValueError:
    try:
        molecule = parse_smiles(smiles)
    except ValueError as error:
        return ValueError(f"line {line}: {error}")
    return _record(molecule, f"line {line}", name, properties, options)


def _record(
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
        has_lost_fragments=kept.has_lost_fragments,
    )
