"""Files of rows and columns (CSV, TSV, .npy, Matrix Market), and what their numbers stand for."""

import io
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gromov._base.convert import FloatArray, as_rows
from gromov._graph.edges import edges_of_adjacency
from gromov.io._cells import Cells, Table, find_word, is_number, parse_table
from gromov.io._edge_tables import ID_NAMES, could_be_edges, edge_record, end_columns
from gromov.io._members import Member
from gromov.io._molecule_files import SMILES_NAMES, smiles_records
from gromov.io._network_files import networkx_edge_list
from gromov.io._options import Options
from gromov.io._record import Record

TABLE_FORMATS = ("edges", "points", "matrix", "adjacency")
_NOT_COORDINATES = (*ID_NAMES, "", "index", "label", "class")
_HEAD_LINES = 200
MAX_MATRIX_MARKET_NODES = 10**7


def read_table(
    member: Member, options: Options, node_table: Member | None
) -> Iterator[Record | ValueError]:
    text = member.text()
    if options.format in (None, "edges") and re.search(r"\s\{.*\}\s*\Z", text[-4096:]):
        yield networkx_edge_list(text)
        return
    if node_table is None and (cloud := _long_plain_cloud(text, options)):
        yield cloud
        return
    table = _with_header(parse_table(text), options)
    kind = options.format or ("edges" if node_table else _kind_of_table(table))
    if kind == "smiles":
        yield from smiles_records(table)
    elif kind == "edges":
        yield edge_record(table, options.header, node_table)
    elif kind == "points":
        yield _point_record(table, options)
    else:
        yield _square_record(*_matrix_of(table), kind)


def read_npy(member: Member, options: Options) -> Iterator[Record]:
    data = member.bytes()
    if not data.startswith(b"\x93NUMPY"):
        raise ValueError("it is not a NumPy array file")
    array = np.load(io.BytesIO(data), allow_pickle=False)
    for matrix in array if array.ndim == 3 else [array]:
        yield _array_record(as_rows(matrix, "the array"), options.format)


def read_matrix_market(member: Member, options: Options) -> Iterator[Record]:
    import scipy.io

    text = "".join(f"{line.strip()}\n" for line in member.text().split("\n") if line.strip())
    rows, columns, entries, *_ = scipy.io.mminfo(io.StringIO(text))
    if max(rows, columns) > MAX_MATRIX_MARKET_NODES:
        raise ValueError(f"it is {rows} x {columns}; the limit is {MAX_MATRIX_MARKET_NODES} rows")
    if entries > len(text):
        raise ValueError(f"it announces {entries} entries, but is cut short")
    matrix = scipy.io.mmread(io.StringIO(text))
    if scipy.sparse.issparse(matrix) and options.format in (None, "edges", "adjacency"):
        yield _square_record(matrix, range(1, rows + 1), "adjacency")
    else:
        yield _array_record(as_rows(matrix, "the matrix"), options.format)


def _long_plain_cloud(text: str, options: Options) -> Record | None:
    """NumPy reads nothing but coordinates ten times faster. The first rows show that layout."""
    *head, rest = text.split("\n", _HEAD_LINES)
    if len(head) < _HEAD_LINES:
        return None
    try:
        table = _with_header(parse_table("\n".join(head)), options)
        if (options.format or _kind_of_table(table)) != "points" or table.width >= len(table.rows):
            return None
        start = _point_record(table, options)
        separator = None if table.separator == " " else table.separator
        body = "\n".join([*head[table.lines[0] - 1 :], rest])
        points = np.loadtxt(io.StringIO(body), delimiter=separator, ndmin=2)
    except ValueError:
        return None
    agrees = start.points is not None and np.array_equal(points[: start.size], start.points)
    return Record(len(points), points=points) if agrees else None


def _with_header(table: Table, options: Options) -> Table:
    if options.header is False:
        return table
    last = table.rows[-1]

    def names_its_kind(row: Cells) -> bool:
        kind = _kind_named_by(row)
        if kind == "points":  # Unless x and y are the ends of an edge.
            fits = len(table.rows) == 1 or is_number(last[find_word(row, ["x"]) or 0])
            return options.format != "edges" and fits
        return kind is not None

    found = table.with_header_where(names_its_kind) or table.with_header_above_numbers()
    if found and found.header and end_columns(found.header):
        _refuse_edges_above_the_header(table, found)
    if found is None and (options.header or _starts_with_column_numbers(table, options.format)):
        return table.with_header(0)
    return found or table


def _refuse_edges_above_the_header(whole: Table, below: Table) -> None:
    """In a graph of words, "from to" can be an edge."""
    ends = end_columns(below.names) or ()
    nodes = {row[k] for row in below.rows for k in ends} - {""}
    for row, line in zip(whole.rows, whole.lines, strict=True):
        if end_columns(row):
            return
        if all(row[k] for k in ends) and any(row[k] in nodes for k in ends):
            raise ValueError(
                f"line {line} looks like an edge above the header; remove it, or if there is no "
                "header give header=False (--no-header)"
            )


def _kind_named_by(header: Cells) -> str | None:
    if find_word(header, SMILES_NAMES) is not None:
        return "smiles"
    if end_columns(header):
        return "edges"
    return None if None in (find_word(header, ["x"]), find_word(header, ["y"])) else "points"


def _starts_with_column_numbers(table: Table, kind: str | None) -> bool:
    """pandas and R number unnamed columns, after an empty corner if the rows have names."""
    first, *rest = table.rows
    if rest and table.width > 1 and not first[0] and all(first[1:]):
        has_fractions = any(is_number(cell) and not cell.isdigit() for cell in first)
        return not has_fractions or first[1:] == table.cells(0)[1:]
    if not rest or kind == "edges" or first != [str(k) for k in range(table.width)]:
        return False
    if kind in ("matrix", "adjacency"):
        return len(rest) == table.width
    return all(re.search("[.,]", cell) for cell in rest[0])


def _kind_of_table(table: Table) -> str:
    if table.header and (kind := _kind_named_by(table.header)):
        return kind
    if not table.rows:
        raise ValueError("it has a header and no rows")
    numeric = [is_number(cell) for cell in table.rows[-1]]
    is_square = len(table.rows) == table.width - _has_row_names(table) and all(numeric[1:])
    has_numbers = any(numeric[1:]) or (numeric[0] and not any(table.rows[-1][1:]))
    return _only_kind(could_be_edges(table), has_numbers, is_square)


def _only_kind(edges: bool, points: bool, square: bool) -> str:
    possible = [
        k for k, fits in zip(TABLE_FORMATS, [edges, points, square, square], strict=True) if fits
    ]
    if len(possible) == 1:
        return possible[0]
    if not possible:
        raise ValueError("it holds no edges, points or matrix")
    raise ValueError(
        f"this table could hold {' or '.join(possible)}; say which with the option format, as in "
        f"--format {possible[0]}"
    )


def _has_row_names(table: Table) -> bool:
    has_corner = table.header is not None and not table.header[0]
    is_one_wider = table.header is not None and table.width == len(table.rows) + 1
    repeats_header = is_one_wider and table.names[1:] == table.cells(0)
    return has_corner or repeats_header or not any(map(is_number, table.cells(0)))


def _point_record(table: Table, options: Options) -> Record:
    """Coordinates are the columns x, y and z, or else all numbers without another use."""
    columns = [column for axis in "xyz" if (column := table.find([axis])) is not None]
    if len(columns) < 2:
        taken = [*(options.labels or ()), *(options.features or ()), options.weights or ""]
        taken = [name.casefold() for name in (*taken, *_NOT_COORDINATES)]
        columns = [
            column
            for column, name in enumerate(table.names)
            if name.casefold() not in taken
            and any(re.search(r"^\W{0,2}\d", row[column]) for row in table.rows)
        ]
    if not columns:
        raise ValueError("it has no columns of numbers to use as coordinates")
    others = [column for column in range(table.width) if column not in columns]
    name_column = table.find(ID_NAMES)
    if name_column is None and 0 in others and len(set(table.cells(0))) == len(table.rows):
        name_column = 0
    return Record(
        len(table.rows),
        points=table.numbers(columns),
        node_names=None if name_column is None else table.keys(name_column),
        node_attributes={table.names[k]: table.values(k) for k in others if table.names[k]},
    )


def _matrix_of(table: Table) -> tuple[FloatArray, Sequence[Hashable] | None]:
    if not _has_row_names(table):
        return table.numbers(range(table.width)), table.header
    columns, rows = list(range(1, table.width)), table.cells(0)
    if len(set(rows)) == len(columns) and sorted(table.names[1:]) == sorted(rows):
        column_of = {table.names[column]: column for column in columns}
        columns = [column_of[name] for name in rows]
    return table.numbers(columns), table.keys(0)


def _array_record(array: FloatArray, kind: str | None) -> Record:
    rows, columns = array.shape
    holds_ends = columns in (2, 3) and bool(np.all((array[:, :2] % 1 == 0) & (array[:, :2] >= 0)))
    kind = kind or _only_kind(holds_ends, True, rows == columns)
    if kind == "points":
        return Record(rows, points=array)
    if kind != "edges":
        return _square_record(array, None, kind)
    if not holds_ends:
        raise ValueError("edges need two columns of node numbers, and at most one more")
    names, ends = np.unique(array[:, :2].astype(np.int64), return_inverse=True)
    attributes = {"3": array[:, 2]} if columns == 3 else {}
    return Record(
        len(names), ends.reshape(-1, 2), node_names=names.tolist(), edge_attributes=attributes
    )


def _square_record(matrix: Any, node_names: Sequence[Hashable] | None, kind: str) -> Record:
    rows, columns = matrix.shape
    if rows != columns:
        raise ValueError(f"it has {rows} rows and {columns} columns, but the {kind} must be square")
    record = Record(rows, node_names=node_names)
    if kind == "matrix":
        return replace(record, matrix=matrix)
    _, ends, values, directed = edges_of_adjacency(matrix)
    if np.isnan(values).any():
        raise ValueError(f"the entry {tuple(ends[np.isnan(values)][0].tolist())} is NaN")
    return replace(
        record, ends=ends, edge_attributes={"weight": values}, defaults=Options(directed=directed)
    )
