"""From a text table to graphs: finds its header and kind, and calls that kind's reader."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from gromov.io._format import Format, Rank, Records
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import Cells, Table, is_fraction, is_number
from gromov.io._table_text import parse_table
from gromov.io.molecules.smiles import smiles_records, smiles_with_spaced_names
from gromov.io.networks.edge_lists import is_networkx_edge_list, networkx_edge_list
from gromov.io.networks.tu import PART
from gromov.io.tables.arrays import square_record
from gromov.io.tables.edges import edge_record
from gromov.io.tables.kind import (
    Kind,
    axis_columns,
    end_columns,
    has_row_names,
    kind_named_by,
    kind_of_table,
)
from gromov.io.tables.nodes import GRAPH_NAMES, NodeTable, split_by_graph
from gromov.io.tables.points import ends_with_sums, point_record, sums_doubt
from gromov.io.tables.visium import with_visium_header


def read_table(member: Member, options: Options) -> Records:
    if options.format is None and PART.fullmatch(member.path.name):
        raise ValueError("it looks like one part of a TU dataset; give the whole folder or zip")
    text = member.text()
    nodes = None if options.companion is None else NodeTable.read(options.companion)
    if options.format in (None, Kind.EDGES) and is_networkx_edge_list(text):
        yield _with_nodes(networkx_edge_list(text, options), nodes)
    elif options.format is None and (molecules := smiles_with_spaced_names(text, options)):
        yield from molecules
    else:
        table = with_header(parse_table(text), options)
        del text
        if options.format in (None, Kind.POINTS) and options.coordinates is None:
            table = with_visium_header(table, is_expected=False)
        kind = Kind(options.format or kind_of_table(table, nodes is not None))
        if kind is Kind.SMILES:
            yield from smiles_records(table, options)
        elif kind in (Kind.EDGES, Kind.POINTS):
            yield from _each_graph(table, kind, options, nodes)
        else:
            yield _with_nodes(_matrix_record(table, kind), nodes)


def _each_graph(
    table: Table, kind: Kind, options: Options, nodes: NodeTable | None
) -> Iterator[Record]:
    """A column named graph says which graph a row belongs to."""

    def record_of(rows: Table, own_nodes: NodeTable | None) -> Record:
        if kind is Kind.EDGES:
            return edge_record(rows, options, own_nodes)
        return _with_nodes(point_record(rows, options), own_nodes)

    column = table.find(GRAPH_NAMES)
    is_free = column is not None and not options.uses(table.names[column])
    if column is None or not is_free or len(set(table.cells(column))) < 2:
        yield record_of(table, nodes)
        return
    parts, nodes_of = split_by_graph(table, column), nodes.by_graph() if nodes else {}
    for name in parts | nodes_of:
        if nodes and name not in nodes_of:
            raise ValueError(f"its node table {nodes.shown} has no nodes of the graph {name!r}")
        rows = parts.get(name) or next(iter(parts.values())).only_rows(slice(0))
        record = record_of(rows, nodes_of.get(name))
        notes = [*record.notes, f"a graph for each value of {table.names[column]}"]
        yield replace(record, name=name, notes=notes)


def _with_nodes(record: Record, nodes: NodeTable | None) -> Record:
    return record if nodes is None else nodes.added_to(record)


def with_header(table: Table, options: Options) -> Table:
    if options.header is False:
        return table
    last = table.row(-1)

    def names_its_kind(row: Cells) -> bool:
        kind = kind_named_by(row)
        if kind is Kind.POINTS:  # Unless x and y are the ends of an edge.
            fits = table.height == 1 or is_number(last[axis_columns(row)[0]])
            return options.format != Kind.EDGES and fits
        return kind is not None

    found = table.with_header_where(names_its_kind) or table.with_header_above_numbers()
    if found is None and options.header is None and any(map(is_fraction, last[:2])):
        found = _with_one_of_two_headers(table)
    if found:
        _refuse_rows_above_the_header(table, found)
    if found is None and (options.header or _starts_with_column_numbers(table, options.format)):
        return table.with_header(0)
    return found or table


def _with_one_of_two_headers(table: Table) -> Table | None:
    """Of two rows of words above numbers, the header is the one that names more columns."""
    top = table.first_rows()[:2]
    if table.height < 3 or any(map(is_number, [*top[0], *top[1]])):
        return None
    return table.with_header(int(len({*top[1]} - {""}) > len({*top[0]} - {""})))


def _refuse_rows_above_the_header(whole: Table, below: Table) -> None:
    """In a graph of words, "from to" can be an edge, and a joined file may lack its header."""
    ends = end_columns(below.names) or ()
    numeric = None
    for row, line in zip(whole.first_rows(), whole.lines, strict=False):
        if line not in below.skipped:
            return
        numeric = numeric or [k for k in range(below.width) if below.holds_numbers(k)]
        is_edge = all(row[k] for k in ends) and any(row[k] in below.grid[:, ends] for k in ends)
        if is_edge or (not ends and len(numeric) > 1 and all(is_number(row[k]) for k in numeric)):
            raise ValueError(
                f"line {line} looks like {'an edge' if ends else 'data'} above the header; remove "
                "it, or if there is no header give header=False (--no-header)"
            )


def _starts_with_column_numbers(table: Table, kind: str | None) -> bool:
    """pandas and R number unnamed columns, after an empty corner if the rows have names."""
    first, has_rest = table.row(0), table.height > 1
    if has_rest and table.width > 1 and not first[0] and all(first[1:]):
        has_fractions = any(is_number(cell) and not cell.isdigit() for cell in first)
        return not has_fractions or first[1:] == table.cells(0)[1:]
    if not has_rest or kind == Kind.EDGES or first != [str(k) for k in range(table.width)]:
        return False
    if kind in (Kind.MATRIX, Kind.ADJACENCY):
        return table.height - 1 == table.width
    return all(re.search("[.,]", cell) for cell in table.row(1))


def _matrix_record(table: Table, kind: Kind) -> Record:
    columns, names = list(range(table.width)), table.header
    notes = [f"a matrix{', with names in its header' * (names is not None)}"]
    if has_row_names(table):
        columns, rows, names = columns[1:], table.cells(0), table.keys(0)
        notes = ["a matrix, with names in its first column"]
        if len(set(rows)) == len(columns) and sorted(table.names[1:]) == sorted(rows):
            column_of = {name: column for column, name in enumerate(table.names) if column}
            columns = [column_of[name] for name in rows]
    matrix = table.numbers(columns)
    record = square_record(matrix, names, kind)
    record.notes = notes + table.skipped_note()
    record.doubts = [sums_doubt(table)] if ends_with_sums(matrix) else []
    return record


def _node_tables(members: Iterable[Member]) -> dict[PurePath, Member]:
    """Pairs edges.csv with nodes.csv, and NAME_edges.csv or NAME.edges with NAME_nodes.csv."""
    tables = [
        m
        for m in members
        if m.suffix == ".nodes" or any(each.has_suffix(m.suffix) for each in (TABLE, EDGES))
    ]

    def graph_name(member: Member, role: str) -> tuple[PurePath, str] | None:
        match = re.fullmatch(rf"(?:(.*)[-_. ])?{role}(\.\w+)?", member.path.name.lower())
        return match and (member.path.parent, match[1] or "")

    nodes = {key: table for table in tables if (key := graph_name(table, "nodes"))}
    edges = {table.path: key for table in tables if (key := graph_name(table, "edge(?:s|list)"))}
    return {path: nodes[key] for path, key in edges.items() if key in nodes}


def _read_as(kind: Kind, member: Member, options: Options) -> Records:
    return read_table(member, replace(options, format=kind))


TABLE = Format(None, "csv|tsv|txt|dat", read_table, Rank.PLAIN, is_loose=True, takes=["companion"])
EDGES = Format(
    "edges",
    "edges|edgelist",
    partial(_read_as, Kind.EDGES),
    takes=["companion"],
    companions=_node_tables,
)
POINTS = Format("points", read=partial(_read_as, Kind.POINTS), takes=["companion", "coordinates"])
MATRIX = Format("matrix", read=partial(_read_as, Kind.MATRIX), takes=["companion"])
ADJACENCY = Format("adjacency", read=partial(_read_as, Kind.ADJACENCY), takes=["companion"])
