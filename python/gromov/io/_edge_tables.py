"""Edge lists and edge tables, with an optional table of nodes."""

from collections.abc import Hashable
from typing import Any

from gromov.io._cells import Cells, Table, find_word, is_number, parse_table
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._record import Record, record_of_nodes

_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("source", "destination"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
    ("fromnodeid", "tonodeid"),
    ("sourceid", "targetid"),
]
ID_NAMES = ("id", "node", "nodeid", "name")


def end_columns(header: Cells) -> tuple[int, int] | None:
    for source_name, target_name in _END_NAMES:
        source, target = find_word(header, [source_name]), find_word(header, [target_name])
        if source is not None and target is not None:
            return source, target
    return None


def could_be_edges(table: Table) -> bool:
    """Whether the first two columns hold names or whole numbers."""
    cells = (cell for row in table.rows for cell in row[:2])
    return table.width >= 2 and not any(
        is_number(cell) and not float(cell.replace(",", ".").replace("−", "-")).is_integer()
        for cell in cells
    )


def edge_record(table: Table, header: bool | None, node_table: Member | None) -> Record:
    if table.width < 2:
        raise ValueError("it has one column, but an edge needs two")
    nodes = None if node_table is None else _read_nodes(node_table, table)
    if table.header is None and header is None:
        table = _settle_header(table, nodes)
    elif header is False:
        _refuse_title(table)
    named = [k for k, name in enumerate(table.names) if name]
    ends = end_columns(table.names) or (named if len(named) >= 2 else [0, 1])[:2]
    sources, targets = (table.keys(column) for column in ends)
    attributes = _attribute_rows(table, [k for k in named if k not in ends])
    if nodes is None:
        nodes = {name: {} for pair in zip(sources, targets, strict=True) for name in pair}
    return record_of_nodes(nodes, list(zip(sources, targets, attributes, strict=True)))


def _settle_header(table: Table, nodes: dict[Hashable, Any] | None) -> Table:
    """A first row of names is an edge if one of them is a node elsewhere."""
    first = table.rows[0][:2]
    if nodes is not None:
        return table if any(name in map(str, nodes) for name in first) else table.with_header(0)
    _refuse_title(table)
    recurs = any(name in row[:2] for row in table.rows[1:] for name in first)
    if recurs or len(table.rows) == 1 or any(map(is_number, table.rows[0])):
        return table
    raise ValueError(
        f"line {table.lines[0]} ({', '.join(first)}) could be a header or an edge; say which with "
        "header=True or False (--header or --no-header), or name the columns source and target"
    )


def _refuse_title(table: Table) -> None:
    """Above edges between names, what looks like a title may be an edge with other columns."""
    if table.has_title and not all(map(is_number, table.rows[0][:2])):
        raise ValueError(
            f"the text above line {table.lines[0]} is not an edge; remove it, or start it with '# '"
        )


def _read_nodes(member: Member, edges: Table) -> dict[Hashable, Any]:
    with errors_about(f"its node table {member.shown}"):
        table = parse_table(member.text())
        if with_header := table.with_header_where(lambda row: find_word(row, ID_NAMES) is not None):
            table = with_header
        elif not any(table.rows[0][0] in row for row in edges.rows):
            table = table.with_header(0)
        key = table.find(ID_NAMES) or 0
        rows = _attribute_rows(table, [k for k in range(table.width) if k != key])
        nodes: dict[Hashable, Any] = {}
        for name, row, line in zip(table.keys(key), rows, table.lines, strict=True):
            if nodes.setdefault(name, row) != row:
                raise ValueError(f"line {line} lists the node {name!r} again, with other values")
        return nodes


def _attribute_rows(table: Table, columns: list[int]) -> list[dict[str, Any]]:
    values = {table.names[k]: table.values(k) for k in columns}
    return [{name: cells[k] for name, cells in values.items()} for k in range(len(table.rows))]
