"""What a table holds. Strong evidence decides, and anything less is a question to the user."""

import re
from collections.abc import Mapping
from enum import StrEnum

from gromov.io._table import Cells, Table, find_word, is_fraction, is_number, plain_word, words_in
from gromov.io.molecules.smiles import SMILES_NAMES, smiles_column


class Kind(StrEnum):
    """The values are those of the option `format`."""

    EDGES = "edges"
    POINTS = "points"
    MATRIX = "matrix"
    ADJACENCY = "adjacency"
    SMILES = "smiles"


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
# As Space Ranger, Seurat, Xenium, MERSCOPE, Slide-seq and CosMx name them. An image's columns run
# along x.
_AXIS_NAMES = [
    ("x", "y", "z"),
    ("pxlcolinfullres", "pxlrowinfullres"),
    ("imagecol", "imagerow"),
    *(
        tuple(pattern.format(axis) for axis in "xyz")
        for pattern in ("{}centroid", "centroid{}", "center{}", "{}coord", "center{}globalpx")
    ),
]
_COMPONENT = re.compile(
    r"x?(pca?|ica?|dc|cc|lsi|svd|umap|tsne|harmony|comp(onent)?|dim(ension)?|factor|feature|latent"
    r"|topic|emb(edding)?)"
)
_EDGE_WORDS = {
    *("amount", "capacity", "cost", "count", "dist", "distance", "km", "length", "rating"),
    *("score", "sign", "value", "w", "weight", "date", "time", "timestamp", "ts", "year"),
    *("edge", "graph", "id", "index", "key", "label", "port", "type", "unnamed"),
}
_MOST_EDGE_ATTRIBUTES = 30
_NUMBER_WITH_UNIT = re.compile(r"[^\w\s]{0,2}\s?\d[\d\s,']*[.,]\d+\s?(%|[^\W\d]{1,3})?")


def kind_of_table(table: Table, has_node_table: bool) -> Kind:
    named = table.header and kind_named_by(table.header)
    if named is Kind.EDGES and _may_be_measurements(table):
        ends = " and ".join(table.names[k] for k in end_columns(table.names) or ())
        raise _question(
            f"its columns {ends} could be the ends of edges, or measurements like the others",
            [Kind.POINTS, Kind.EDGES],
        )
    if named:
        return named
    if has_components(table):
        return Kind.POINTS
    if has_node_table:
        return Kind.EDGES
    if not table.height:
        raise ValueError("it has a header and no rows")
    last = table.row(-1)
    numeric = [is_number(cell) for cell in last]
    has_numbers = any(numeric[1:]) or (numeric[0] and not any(last[1:]))
    is_square = all(numeric[1:]) and table.height == table.width - has_row_names(table)
    return only_kind(
        {
            Kind.SMILES: smiles_column(table) is not None,
            Kind.EDGES: _could_be_edges(table),
            Kind.POINTS: has_numbers or all(map(_NUMBER_WITH_UNIT.fullmatch, last[:2])),
            Kind.MATRIX: is_square,
            Kind.ADJACENCY: is_square,
        }
    )


def only_kind(fits: Mapping[Kind, bool]) -> Kind:
    possible = [kind for kind in fits if fits[kind]]
    if not possible:
        raise ValueError("it holds no edges, points or matrix")
    if len(possible) > 1:
        raise _question(f"this table could hold {' or '.join(possible)}", possible)
    return possible[0]


def kind_named_by(header: Cells) -> Kind | None:
    if find_word(header, SMILES_NAMES) is not None:
        return Kind.SMILES
    if end_columns(header):
        return Kind.EDGES
    return Kind.POINTS if axis_columns(header) else None


def axis_columns(header: Cells) -> list[int]:
    """Those of x, y and perhaps z, or none."""
    plain = [*map(plain_word, header)]
    found = (axes for axes in _AXIS_NAMES if axes[0] in plain and axes[1] in plain)
    return [plain.index(axis) for axis in next(found, ()) if axis in plain]


def has_components(table: Table) -> bool:
    """Whether the header numbers the coordinates, as in pc1 to pc10, and leaves no room for ends.

    V1 to V3 may be edges with a weight, and n1 to n5 the nodes of a square matrix.
    """
    series: dict[str, list[int]] = {}
    for column, name in enumerate(table.header or ()):
        stem = plain_word(name).rstrip("0123456789")
        if stem and stem != plain_word(name) and table.holds_numbers(column):
            series.setdefault(stem, []).append(column)
    stem, columns = max(series.items(), key=lambda each: len(each[1]), default=("", []))
    if len(columns) < (2 if _COMPONENT.fullmatch(stem) else 5):
        return False
    if len(columns) == table.height:
        return bool(_COMPONENT.fullmatch(stem)) and table.cells(0) != table.names[1:]
    return columns[0] < 2 or table.is_distinct(0)


def end_columns(header: Cells) -> tuple[int, int] | None:
    plain = [*map(plain_word, header)]
    found = (pair for pair in _END_NAMES if pair[0] in plain and pair[1] in plain)
    return next(((plain.index(source), plain.index(target)) for source, target in found), None)


def has_row_names(table: Table) -> bool:
    has_corner = table.header is not None and not table.header[0]
    is_one_wider = table.header is not None and table.width == table.height + 1
    repeats_header = is_one_wider and table.names[1:] == table.cells(0)
    return has_corner or repeats_header or not any(map(is_number, table.cells(0)))


def _could_be_edges(table: Table) -> bool:
    """Whether the first two columns hold names or whole numbers."""
    if table.width < 2 or any(map(is_fraction, table.row(0)[:2])):
        return False
    return not any(map(is_fraction, {*table.cells(0), *table.cells(1)}))


def _may_be_measurements(table: Table) -> bool:
    """Whether the columns that are named like ends may be so by chance, as the genes SRC and DST.

    Real ends hold names, or have only the usual attributes of edges beside them, or stand together
    and, if their names are also words and genes, first.
    """
    source, target = ends = end_columns(table.names) or (0, 1)
    if not all(map(table.holds_numbers, ends)):
        return False
    measured = [
        k
        for k, name in enumerate(table.names)
        if k not in ends and name and not _EDGE_WORDS & {*words_in(name)} and table.holds_numbers(k)
    ]
    if not 0 < len(measured) <= _MOST_EDGE_ATTRIBUTES:
        return bool(measured)
    leads = all(k not in measured and table.holds_numbers(k) for k in range(min(ends)))
    is_plain = plain_word(table.names[source]) not in ("src", "from")
    stand_together = abs(target - source) == 1 and (leads or is_plain)
    return not (stand_together or (is_plain and leads))


def _question(doubt: str, answers: list[Kind]) -> ValueError:
    examples = " or ".join(f"--format {answer}" for answer in answers)
    return ValueError(f"{doubt}; say which with the option format, as in {examples}")
