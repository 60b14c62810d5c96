"""A second table that gives the nodes of a graph their attributes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gromov.io._members import Member
from gromov.io._messages import counted, errors_about
from gromov.io._record import Record
from gromov.io._table import ID_NAMES, Table, find_word, value_of
from gromov.io._table_text import parse_table

GRAPH_NAMES = ("graph", "graphid", "graphname", "graphindex", "graphidx")


@dataclass(frozen=True)
class NodeTable:
    """Rows whose header is not settled yet, as that depends on the nodes that they describe."""

    shown: str
    rows: Table

    @classmethod
    def read(cls, member: Member) -> "NodeTable":
        with errors_about(f"its node table {member.shown}"):
            return cls(member.shown, parse_table(member.text()))

    def by_graph(self) -> dict[str, "NodeTable"]:
        with errors_about(f"its node table {self.shown}"):
            table = self.rows.with_header_where(lambda row: find_word(row, GRAPH_NAMES) is not None)
            if table is None:
                raise ValueError("it needs a column graph too, to say whose node each row is")
            parts = split_by_graph(table, table.find(GRAPH_NAMES) or 0)
        return {name: replace(self, rows=part) for name, part in parts.items()}

    def nodes(self, known: set[Any]) -> Record:
        """Its nodes, by the column that has the most of those names: id or the first, if any do."""
        with errors_about(f"its node table {self.shown}"):
            table = self._with_id_header() or self.rows
            key = max(
                dict.fromkeys([table.find(ID_NAMES) or 0, *range(table.width)]),
                key=lambda k: _count_among(table, k, known),
            )
            if table.header is None and value_of(table.grid[0, key]) not in known:
                table = table.with_header(0)
            names, codes = table.coded_keys([key])
            first = np.unique(codes, return_index=True)[1]
            others = [k for k in range(table.width) if k != key]
            for column in others if len(names) < table.height else ():
                values = np.array(table.values(column), dtype=object)
                for row in np.flatnonzero(values != values[first][codes[:, 0]])[:1]:
                    raise ValueError(
                        f"line {table.lines[row]} lists the node {names[codes[row, 0]]!r} again, "
                        "with other values"
                    )
        how = f"by its column {table.described([key])}"
        return self._record(table.only_rows(first), others, names, how)

    def added_to(self, record: Record) -> Record:
        """Rows go by the names of the nodes or, where either side has none, by their position."""
        names = [value_of(str(name)) for name in record.node_names or ()]
        known, rows = set(names), self.rows
        has_names = any(
            rows.is_distinct(k) or 2 * _count_among(rows, k, known) > len(known)
            for k in range(rows.width)
        )
        if record.node_names is None or not (has_names or self._with_id_header()):
            nodes, order = self._by_position(record.size)
        else:
            nodes = self.nodes(known)
            order = self._rows_of(names, nodes.node_names or ())
        added = {key: in_order(values, order) for key, values in nodes.node_attributes.items()}
        return replace(
            record,
            node_attributes=record.node_attributes | added,
            node_table=self.shown,
            notes=record.notes + nodes.notes,
            doubts=record.doubts + nodes.doubts,
        )

    def _with_id_header(self) -> Table | None:
        if self.rows.header is not None:
            return self.rows
        return self.rows.with_header_where(lambda row: find_word(row, ID_NAMES) is not None)

    def _rows_of(self, names: Sequence[Hashable], listed: Sequence[Hashable]) -> list[int]:
        row_of = {name: row for row, name in enumerate(listed)}
        with errors_about(f"its node table {self.shown}"):
            for name in (name for name in names if name not in row_of):
                raise ValueError(f"it lacks the node {name!r}")
            known = set(names)
            for name in (name for name in listed if name not in known):
                raise ValueError(f"it lists {name!r}, which is not among the nodes")
        return [row_of[name] for name in names]

    def _by_position(self, size: int) -> tuple[Record, Sequence[int]]:
        with errors_about(f"its node table {self.shown}"):
            table = self._with_id_header() or self.rows.with_header_above_numbers() or self.rows
            if table.header is None and table.height == size + 1:
                table = table.with_header(0)
            if table.height != size:
                raise ValueError(f"it has {counted(table.height, 'row')} for {size} nodes")
        key = table.find(ID_NAMES)
        ids = [] if key is None else table.values(key)
        if key is not None and set(ids) in (set(range(size)), set(range(1, size + 1))):
            order, how = np.argsort(ids).tolist(), f"by the positions in {table.described([key])}"
        else:
            order, how = range(size), "row by row"
        return self._record(table, range(table.width), None, how), order

    def _record(
        self, table: Table, columns: Sequence[int], names: list[Any] | None, how: str
    ) -> Record:
        notes = [f"node attributes from {self.shown} {how}"]
        return Record(
            table.height,
            node_names=names,
            node_attributes=dict(table.attributes(columns)),
            node_table=self.shown,
            notes=notes + [f"{note} there" for note in table.skipped_note()],
            doubts=[f"its node table {self.shown}: {doubt}" for doubt in table.marked_doubt()],
        )


def _count_among(table: Table, column: int, names: set[Any]) -> int:
    return len(names.intersection(map(value_of, {*table.cells(column)})))


def split_by_graph(table: Table, column: int) -> dict[str, Table]:
    """The rows of each graph, without the column that names it."""
    names, codes = table.coded_keys([column])
    rows = np.split(
        np.argsort(codes[:, 0], kind="stable"), np.cumsum(np.bincount(codes[:, 0]))[:-1]
    )
    rest = table.without_column(column)
    return {str(name): rest.only_rows(own) for name, own in zip(names, rows, strict=False)}


def in_order(values: Callable[[], list[Any]], order: Sequence[int]) -> Callable[[], list[Any]]:
    return lambda: [*map(values().__getitem__, order)]
