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

SMILES_NAMES = ("smiles", "canonicalsmiles", "isomericsmiles", "cxsmiles")
_ATOM = r"Cl|Br|[BCNOPSFIbcnops*]|\[\d*[A-Za-z*][^][\s]*\]"
_SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\.()%\d])*")
# CXSMILES adds radicals, stereochemistry and more after a space, as in "CC |^1:0|".
_EXTENSION = r"(?<=\S)[ \t]++\|(?=[$(^&@]|[A-Za-z]+\d*:|r[,|])[^|\n]*\|"
_LINE = re.compile(rf"\s*+([^\s,;]+(?:{_EXTENSION})?)[\s,;]*([^\t]*)")
_SEPARATORS, _STAND_INS = " \t,;|", "\ufde0\ufde0\ufde1\ufde2\ufde3"
_HIDE, _SHOW = str.maketrans(_SEPARATORS, _STAND_INS), str.maketrans(_STAND_INS[1:], " ,;|")
_TITLE_NAMES = ("name", "title", "id", "molid", "compoundid", "compound", "cid")


def read_smiles(member: Member, options: Options) -> Iterator[Record | ValueError]:
    """Lines of a SMILES and perhaps a name, or a table with a column of SMILES."""
    text = member.text()
    if molecules := smiles_with_spaced_names(text, options):
        yield from molecules
    elif table := _as_table(text, options, SMILES.has_suffix(member.suffix)):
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
    firsts = [table.names[0], *(row[0] for row in table.first_rows())]
    if column > 0 and not options.header and all(map(looks_like_smiles, firsts)):
        raise ValueError(
            f"its header may be a molecule {firsts[0]} named {table.names[column]!r}; give "
            "format='smiles' (--format smiles) if so, and else header=True (--header)"
        )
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
        record = _from_smiles(row[column].translate(_SHOW), line, name, properties, options)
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
    cell = re.sub(rf"{_EXTENSION}$", "", cell.translate(_SHOW)) if cell[-1:] in "|\ufde3" else cell
    if not _SMILES.fullmatch(cell):
        return False
    rings = re.sub(r"\[.*?\]|\D", "", cell)
    return all(rings.count(digit) % 2 == 0 for digit in rings)


def _as_table(text: str, options: Options, is_smi_file: bool) -> Table | None:
    """Unless each line starts with a SMILES."""

    def whole() -> Table:
        return parse_table(re.sub(_EXTENSION, lambda found: found[0].translate(_HIDE), text))

    if options.header is not False and _may_have_a_header(text[:4096]):
        named = whole().with_header_where(lambda row: find_word(row, SMILES_NAMES) is not None)
        if named is not None:
            return named
    if options.header:
        return whole().with_header(0)
    first = re.search(r"(?m)^\s*([^#\s][^\s,;]*)", text)
    if is_smi_file or not first or looks_like_smiles(first[1]):
        return None
    table = whole()
    if (column := smiles_column(table)) is None:
        return None
    is_data = options.header is False or looks_like_smiles(table.grid[0, column])
    return table if is_data else table.with_header(0)


def _may_have_a_header(text: str) -> bool:
    """A line that starts with a SMILES is a molecule, whatever it is named.

    That leaves out a first column such as NSC, which has no SMILES below it.
    """
    lines = [line for line in map(str.strip, text.split("\n")) if line[:1] not in ("", "#")]
    are_molecules = [looks_like_smiles(re.split(r"[\s,;]", line)[0]) for line in lines]
    return any(
        re.search(r"(?i)(\b|_|cx|canonical|isomeric)smiles\b", line)
        and not (are_molecules[k] and (k > 0 or all(are_molecules[1:2])))
        for k, line in enumerate(lines)
    )


def _from_lines(text: str, options: Options) -> Iterator[Record | ValueError]:
    for number, line in enumerate(text.split("\n"), 1):
        if (found := _LINE.match(line)) and not found[1].startswith("#"):
            yield _from_smiles(found[1], number, found[2].strip() or None, {}, options)


def _from_smiles(
    smiles: str, line: int, name: str | None, properties: dict[str, Any], options: Options
) -> Record | ValueError:
    try:
        molecule = parse_smiles(smiles)
    except ValueError as error:
        return ValueError(f"line {line}: {error}")
    return molecule_record(molecule, f"line {line}", name, properties, options)


SMILES = Format("smiles", "smiles|smi|cxsmiles", read_smiles)
