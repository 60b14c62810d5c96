"""Tables with an edge in each row."""

import numpy as np

from gromov.io._options import Options
from gromov.io._record import Record, coordinates_among
from gromov.io._table import ROWS_TO_INSPECT, Table, is_number, plain_word, value_of
from gromov.io.tables.kind import end_columns
from gromov.io.tables.nodes import NodeTable

_COORDINATES = ("x", "y", "z", "pos", "position")
_STRENGTHS = ("weight", "weights", "strength", "count")
_IS_ONE_WAY = {"directed": True, "undirected": False, "mutual": False, "mixed": None}
_YES_OR_NO = dict.fromkeys(["true", "t", "yes", "1"], True)
_YES_OR_NO |= dict.fromkeys(["false", "f", "no", "0"], False)


def edge_record(table: Table, options: Options, node_table: NodeTable | None) -> Record:
    if table.width < 2:
        raise ValueError("it has one column, but an edge needs two")
    nodes = None
    if node_table is not None:
        nodes = node_table.nodes({*map(value_of, {*table.grid[:, _end_columns(table)].flat})})
    if table.header is None and options.header is None:
        table = _settle_header(table, nodes)
    elif options.header is False:
        _refuse_title(table)
    columns = _end_columns(table)
    others = [k for k in range(table.width) if k not in columns]
    names, ends = table.coded_keys(columns)
    direction, is_one_way = _directions(table, others, options)
    rows, directed = table, any(is_one_way) or None
    if directed and options.directed is not False:
        back = np.flatnonzero(~np.array(is_one_way) & (ends[:, 0] != ends[:, 1]))
        rows = table.only_rows(np.r_[: table.height, back])
        ends = np.vstack([ends, ends[back, ::-1]])
    record = Record(
        len(names),
        ends,
        node_names=names,
        edge_attributes={**rows.attributes(others)},
        defaults=Options(directed=directed),
    )
    source, target = (table.described([k]) for k in columns)
    record.notes = [f"edges from the column {source} to {target}"]
    if direction is not None:
        record.notes.append(f"directions from {table.described([direction])}")
    free = [k for k in others if k != direction and not options.uses(table.names[k])]
    if (strength := _strength_column(table, free)) is not None:
        record.strength = table.names[strength]
        if record.strengths(options) is not None:
            record.notes.append(f"strengths from {table.described([strength])}")
            free.remove(strength)
    if direction is None:
        record.infer_direction(options)
    if free:
        record.notes.append(f"not used: {table.described(free)}")
    record.notes += table.skipped_note()
    record.doubts = table.marked_doubt() + _doubt_about_spaces(table)
    is_guessed = table.header is None and nodes is None and not options.format
    if is_guessed and options.header is None and table.height == 1:
        record.doubts.append("its only line was read as an edge; if it is one, give --no-header")
    return record if nodes is None else _among(nodes, record)


def _end_columns(table: Table) -> list[int]:
    named = [k for k, name in enumerate(table.names) if name]
    return [*(end_columns(table.names) or (named if len(named) >= 2 else [0, 1])[:2])]


def _strength_column(table: Table, free: list[int]) -> int | None:
    """By its name, or else the third of three that have none."""
    if table.header is None:
        return 2 if table.width == 3 and free == [2] else None
    named = {plain_word(table.names[k]): k for k in reversed(free)}
    return next((named[word] for word in _STRENGTHS if word in named), None)


def _directions(table: Table, others: list[int], options: Options) -> tuple[int | None, list[bool]]:
    """A column such as Gephi's Type or Cytoscape's directed, and whether each edge is one-way."""
    for column in others:
        is_flag = plain_word(table.names[column]) in ("directed", "isdirected")
        meaning = _IS_ONE_WAY | _YES_OR_NO if is_flag else _IS_ONE_WAY
        words = [cell.lower() for cell in table.grid[:ROWS_TO_INSPECT, column] if cell]
        if 2 * sum(word in meaning for word in words) < len(words) or {*words} <= {"mutual"}:
            continue
        stated = [meaning.get(cell.lower()) for cell in table.cells(column)]
        if None in stated and options.directed is None:
            raise ValueError(
                f"line {table.lines[stated.index(None)]}, column {table.described([column])} does "
                "not say whether that edge is directed; write Directed or Undirected, or give the "
                "option directed"
            )
        return column, [bool(options.directed if each is None else each) for each in stated]
    return None, []


def _among(nodes: Record, edges: Record) -> Record:
    """The nodes of a node table, in its order, with the edges."""
    position = {name: k for k, name in enumerate(nodes.node_names or ())}
    try:
        positions = np.array([position[name] for name in edges.node_names or ()], dtype=np.int32)
    except KeyError as error:
        raise ValueError(
            f"an edge names the node {error}, which is not among the nodes of {nodes.node_table}; "
            "if this table holds points, give --format points"
        ) from None
    nodes.ends, nodes.edge_attributes = positions[edges.ends], edges.edge_attributes
    nodes.defaults, nodes.strength = edges.defaults, edges.strength
    nodes.points = coordinates_among(
        {key: of() for key, of in nodes.node_attributes.items() if key.lower() in _COORDINATES}
    )
    nodes.notes, nodes.doubts = edges.notes + nodes.notes, edges.doubts + nodes.doubts
    return nodes


def _settle_header(table: Table, nodes: Record | None) -> Table:
    """A first row of names is an edge if one of them is a node elsewhere."""
    first = table.row(0)[:2]
    if nodes is not None:
        is_edge = any(name in map(str, nodes.node_names or ()) for name in first)
        return table if is_edge else table.with_header(0)
    _refuse_title(table)
    if table.height == 1 or any(map(is_number, table.row(0))):
        return table
    if any(name in table.grid[1:, :2] for name in first):
        return table
    raise ValueError(
        f"line {table.lines[0]} ({', '.join(first)}) could be a header or an edge; say which with "
        "header=True or False (--header or --no-header), or name the columns source and target"
    )


def _refuse_title(table: Table) -> None:
    """Above edges between names, what looks like a title may be an edge with other columns."""
    if table.has_title and not all(map(is_number, table.row(0)[:2])):
        raise ValueError(
            f"the text above line {table.lines[0]} is not an edge; remove it, or start it with '# '"
        )


def _doubt_about_spaces(table: Table) -> list[str]:
    """Rows with more words than others may hold a name such as New York."""
    if table.separator != " " or table.width < 3 or all(table.grid[:, -1]):
        return []
    for row in np.flatnonzero(table.grid[:, -1] != "")[:1]:
        cells = table.row(row)
        if not (is_number(cells[2]) or cells[2].startswith("#") or is_number(cells[1])):
            return [
                f"line {table.lines[row]} has more words than others, and was read as an edge from "
                f"{cells[0]!r} to {cells[1]!r}; put names that hold spaces in quotation marks"
            ]
    return []
