"""Tables of counts, with a row per cell or spot, and the second table that has the coordinates."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from gromov._base.measurements import Measurements, made_distinct
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import counted, errors_about
from gromov.io._options import Options
from gromov.io._record import Record, look_up
from gromov.io._table import Table, is_number, plain_word
from gromov.io._table_text import parse_table
from gromov.io.tables.kind import Kind
from gromov.io.tables.nodes import in_order
from gromov.io.tables.points import (
    ends_with_sums,
    measured_columns,
    name_column,
    point_record,
    sums_doubt,
)
from gromov.io.tables.text import TABLE, with_header

_PLACES = re.compile(r"(?:(.*)[-_. ])?(?:coor|coords?|coordinates|positions)")
_COUNTS = re.compile(r"(?:^|[-_. ])counts$")


def coordinate_tables(members: Iterable[Member]) -> dict[PurePath, Member]:
    """Pairs NAME.csv or NAME_counts.csv with NAME_coordinates.csv and the like."""
    places, counts = {}, {}
    for table in (member for member in members if TABLE.has_suffix(member.suffix)):
        stem = table.path.stem.lower()
        if match := _PLACES.fullmatch(stem):
            places[table.path.parent, match[1] or ""] = table
        else:
            counts[table.path] = table.path.parent, _COUNTS.sub("", stem)
    return {path: places[key] for path, key in counts.items() if key in places}


def read_counts(member: Member, options: Options) -> Iterator[Record]:
    yield _counts_record(member, replace(options, format=COUNTS.name), options.companion)


def _counts_record(member: Member, options: Options, places: Member | None) -> Record:
    table = _with_gene_names(parse_table(member.text()), options)
    if places is None:
        record, axes = _own_points(table, options)
    else:
        with errors_about(f"its coordinates {places.shown}"):
            rows = with_header(
                parse_table(places.text()), replace(options, format=Kind.POINTS, header=None)
            )
            record, axes = point_record(rows, options), []
        record.notes = [f"coordinates from {places.shown}", *record.notes[:1], *rows.skipped_note()]
        record.doubts = [f"its coordinates {places.shown}: {doubt}" for doubt in record.doubts]
        if {*map(str, record.node_names or ())} >= {*table.names[1:]} and table.width > 1:
            return _with_genes_in_rows(record, table, options)
    no_genes = {*axes, *[0] * _starts_with_names(table)}
    genes = [k for k in measured_columns(table, options) if k not in no_genes]
    if options.features is not None:
        column_of = {name: k for k, name in enumerate(table.names) if name}
        genes = [look_up(column_of, name, "column") for name in options.features]
    elif not genes:
        raise ValueError("it has no columns of counts")
    others = sorted(set(range(table.width)) - {*genes, *axes})
    key = name_column(table, others)
    names = None if key is None else table.keys(key)
    record = replace(record, node_names=names) if axes else _in_order(record, names, table.height)
    record.node_attributes |= table.attributes(others)
    record.notes.append("counts with a row per node")
    if unused := [k for k in others if k != key and not options.uses(table.names[k])]:
        record.notes.append(f"not used: {table.described(unused)}")
    record.notes += table.skipped_note()
    if genes:
        counts = table.numbers(genes)
        record.measurements = Measurements(counts, tuple(table.names[k] for k in genes))
        record.doubts += [sums_doubt(table)] if ends_with_sums(counts) else []
    return record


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


def _starts_with_names(table: Table) -> bool:
    """Also where those are numbers, or start like one, as 13x6 does."""
    is_titled = plain_word(table.names[0]) in ("cell", "spot", "sample", "bead")
    return is_titled or not any(map(is_number, table.cells(0)))


def _own_points(table: Table, options: Options) -> tuple[Record, list[int]]:
    """In lower case only, since X and Y also name genes."""
    names = options.coordinates or [axis for axis in "xyz" if axis in table.names]
    if options.coordinates is None and len(names) < 2:
        raise ValueError(
            "it has no coordinates; give a table NAME_coordinates.csv along with NAME.csv, or "
            "node_table, or name its own columns with the option coordinates (--coordinates X,Y)"
        )
    record = point_record(table, replace(options, coordinates=names))
    record.notes, record.node_attributes = record.notes[:1], {}
    if record.size < table.height:
        raise ValueError(f"line {table.lines[record.size]} sums up the lines above; remove it")
    column_of = {name: k for k, name in enumerate(table.names) if name}
    return record, [look_up(column_of, name, "column") for name in names]


def _with_genes_in_rows(record: Record, table: Table, options: Options) -> Record:
    """As R and Cell Ranger have them. The header then names the nodes."""
    name_of = {str(name): name for name in record.node_names or ()}
    record = _in_order(record, [name_of[name] for name in table.names[1:]], table.width - 1)
    counts = Measurements(table.numbers(range(1, table.width)).T, made_distinct(table.keys(0)))
    for name in set(options.features or ()) - set(counts.columns):
        raise ValueError(f"it has no gene {name!r}")
    if options.features != []:
        record.measurements = counts if options.features is None else counts.only(options.features)
    record.notes += ["counts with a column per node", *table.skipped_note()]
    return record


def _in_order(places: Record, names: list[object] | None, size: int) -> Record:
    """The coordinates for each row of counts: by name if both have names, or else row by row."""
    if names is None or places.node_names is None:
        if places.size != size:
            raise ValueError(f"it has {counted(size, 'row')}, but coordinates for {places.size}")
        places.notes[0] += " row by row"
        return replace(places, node_names=names or places.node_names)
    row_of = {name: row for row, name in enumerate(places.node_names)}
    if len(row_of) < places.size:
        raise ValueError("its table of coordinates lists a name twice")
    for name in (name for name in names if name not in row_of):
        raise ValueError(f"its table of coordinates lacks {name!r}")
    order = [row_of[name] for name in names]
    places.notes[0] += " by name"
    if places.size > size:
        places.notes.append(f"left out {counted(places.size - size, 'point')} without counts")
    return replace(
        places,
        size=size,
        points=np.asarray(places.points)[order],
        node_names=names,
        node_attributes={key: in_order(of, order) for key, of in places.node_attributes.items()},
    )


COUNTS = Format(
    "counts", read=read_counts, takes=["coordinates", "companion"], companions=coordinate_tables
)
