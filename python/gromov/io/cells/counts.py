"""Tables of counts, with a row or a column for each cell or spot."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from gromov._base.measurements import Measurements, made_distinct
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record, look_up
from gromov.io._table import Table, is_fraction, is_number
from gromov.io._table_text import parse_table
from gromov.io.cells.places import Names, Places, Trust, names_in
from gromov.io.cells.slides import each_slide
from gromov.io.tables.kind import axis_columns, has_components
from gromov.io.tables.points import (
    ends_with_sums,
    measured_columns,
    name_column,
    names_rows,
    point_record,
    sums_doubt,
)
from gromov.io.tables.text import TABLE

_PLACES = re.compile(r"(?:(.*)[-_. ])?(?:coor|coords?|coordinates|positions(?:_list)?)")
_COUNTS = re.compile(r"(?:^|[-_. ])counts$")


def coordinate_tables(members: Iterable[Member]) -> dict[PurePath, Member]:
    """Pairs NAME.csv or NAME_counts.csv with NAME_coordinates.csv and the like."""
    places, counts = {}, {}
    for table in (member for member in members if TABLE.has_suffix(member.suffix)):
        folder, stem = table.path.parent, table.path.stem.lower()
        if match := _PLACES.fullmatch(stem):
            places[folder, match[1] or ""] = table
            places.setdefault((folder, re.sub(r"(^|[-_. ])tissue$", "", match[1] or "")), table)
        else:
            counts[table.path] = folder, _COUNTS.sub("", stem)
    return {path: places[key] for path, key in counts.items() if key in places}


def read_counts(member: Member, options: Options) -> Iterator[Record]:
    table = _with_gene_names(parse_table(member.text()), options)
    titles = table.names
    genes = [
        k
        for k in measured_columns(table, options)
        if any(map(is_fraction if names_rows(titles[k]) else is_number, table.grid[:, k]))
    ]
    if options.companion is None:
        record, axes = _own_points(table, options)
        record = _with_genes_in_columns(record, table, genes, axes, None, options)
        is_embedding = bool(options.coordinates) and not axis_columns([titles[k] for k in axes])
    else:
        places = Places.read(options.companion, options)
        shared = {*places.table.names}
        measured = {k for k in genes if titles[k] not in shared}
        candidates = names_in(table, [k for k in range(table.width) if k not in measured])
        spots = [
            k for k in range(table.width) if table.holds_numbers(k) and (k or places.has(titles[0]))
        ]
        header = Names("", [titles[k] for k in spots], None)
        record, key = places.of_cells([*candidates, header], table.height, options)
        if key is header:
            record = _with_genes_in_rows(record, table, spots, options)
        else:
            record = _with_genes_in_columns(record, table, genes, [], key, options)
        is_embedding = has_components(places.table) and not axis_columns(places.table.names)
    record.notes += table.skipped_note()
    record.is_embedding = is_embedding
    yield from [record] if is_embedding else each_slide(record, options)


def chosen_genes(counts: Measurements, options: Options) -> Measurements | None:
    if options.features is None:
        return counts
    spelling = {name: name for name in counts.columns}
    genes = [look_up(spelling, name, "gene") for name in options.features]
    return counts.only(genes) if genes else None


def _with_gene_names(table: Table, options: Options) -> Table:
    if options.header is False or (options.header is None and all(map(is_number, table.row(0)))):
        raise ValueError(
            "counts need a header with the names of the genes; if those are numbers, give "
            "header=True (--header)"
        )
    table = table.with_header(0)
    if not table.height:
        raise ValueError("it has a header and no rows")
    return table


def _own_points(table: Table, options: Options) -> tuple[Record, list[int]]:
    """In lower case only, since X and Y also name genes."""
    titles = table.names
    axes = axis_columns(["" if title in ("X", "Y", "Z") else title for title in titles])
    names = options.coordinates or [titles[k] for k in axes]
    if not names:
        raise ValueError(
            "it has no coordinates; give a table NAME_coordinates.csv along with NAME.csv, or "
            "node_table, or name its own columns with the option coordinates (--coordinates X,Y)"
        )
    record = point_record(table, replace(options, coordinates=names))
    if record.size < table.height:
        raise ValueError(f"line {table.lines[record.size]} sums up the lines above; remove it")
    record = replace(record, notes=record.notes[:1], node_attributes={}, node_names=None)
    return record, _columns_named(table, names)


def _columns_named(table: Table, names: Iterable[str]) -> list[int]:
    column_of = {name: k for k, name in enumerate(table.names) if name}
    return [look_up(column_of, name, "column") for name in names]


def _with_genes_in_columns(
    record: Record,
    table: Table,
    measured: list[int],
    axes: list[int],
    joined_by: Names | None,
    options: Options,
) -> Record:
    titles, key = table.names, joined_by.column if joined_by else None
    if options.features is not None:
        genes = _columns_named(table, options.features)
    elif not (genes := [k for k in measured if k not in (*axes, key)]):
        raise ValueError("it has no columns of counts")
    others = sorted(set(range(table.width)) - {*genes, *axes})
    if joined_by is None or joined_by.trust is Trust.ROW_NUMBERS:
        key = name_column(table, sorted({*others} - {*measured}), options)
    if key is not None:
        record.node_names = table.keys(key)
    record.node_attributes |= table.attributes(others)
    record.notes.append("counts with a row per node")
    if unused := [k for k in others if k != key and not options.uses(titles[k])]:
        record.notes.append(f"not used: {table.described(unused)}")
    if genes:
        counts = table.numbers(genes)
        record.measurements = Measurements(counts, tuple(titles[k] for k in genes))
        record.doubts += [sums_doubt(table)] if ends_with_sums(counts) else []
    return record


def _with_genes_in_rows(record: Record, table: Table, spots: list[int], options: Options) -> Record:
    """As R and Cell Ranger have them. The header then names the nodes."""
    key = min({*range(table.width)} - {*spots}, default=None)
    counts = Measurements(
        table.numbers(spots).T, () if key is None else made_distinct(table.keys(key))
    )
    record.measurements = chosen_genes(counts, options)
    record.notes.append("counts with a column per node")
    return record


COUNTS = Format(
    "counts", read=read_counts, takes=["coordinates", "companion"], companions=coordinate_tables
)
