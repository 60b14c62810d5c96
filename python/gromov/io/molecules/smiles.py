"""SMILES, in lines or in a column of a table, through RDKit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gromov._adapters.standardize import parse_smiles
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import Table, find_word, value_of
from gromov.io._table_text import parse_table
from gromov.io.molecules.record import molecule_record

SMILES_NAMES = ("smiles", "canonicalsmiles", "isomericsmiles")
_ATOM = r"Cl|Br|[BCNOPSFIbcnops*]|\[\d*[A-Za-z*][^][\s]*\]"
_SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\.()%\d])*")
_TITLE_NAMES = ("name", "title", "id", "molid", "compoundid", "compound", "cid")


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


def smiles_column(table: Table) -> int | None:
    """The first whose cells, below what may be a header, are mostly chains of carbon as SMILES."""
    rows = table.first_rows()[table.header is None and table.height > 1 :]
    for column in range(table.width):
        cells = [row[column] for row in rows]
        molecules = [cell for cell in cells if looks_like_smiles(cell)]
        has_chain = any(re.search(r"[Cc][^A-Za-z]*[A-Z]|c\d?c", cell) for cell in molecules)
        if has_chain and 4 * len(molecules) >= 3 * len(cells):
            return column
    return None


def looks_like_smiles(cell: str) -> bool:
    """Its letters are atoms, and its rings close, unlike in a name such as C1."""
    if not _SMILES.fullmatch(cell):
        return False
    rings = re.sub(r"\[.*?\]|\D", "", cell)
    return all(rings.count(digit) % 2 == 0 for digit in rings)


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
    return molecule_record(molecule, f"line {line}", name, properties, options)


SMILES = Format("smiles", "smiles|smi", read_smiles)
