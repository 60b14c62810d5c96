"""A table of pairs of nodes that are known to correspond."""

from collections.abc import Hashable
from contextlib import ExitStack
from pathlib import Path

from gromov._graph.graph import Graph
from gromov.io._messages import counted, errors_about, listed
from gromov.io._sources import table_at
from gromov.io._table import is_number, value_of
from gromov.io._table_text import parse_table


def read_pairs(
    path: Path, g: Graph, h: Graph, encoding: str | None
) -> tuple[list[tuple[Hashable, Hashable]], str]:
    """Each row's node of g and of h, and a note on how the table was read."""
    with ExitStack() as archives:
        member = table_at(path, archives, encoding)
        with errors_about(path):
            table = parse_table(member.text())
    known = [{value_of(str(name)): name for name in graph.node_names} for graph in (g, h)]
    with errors_about(path):
        if table.width != 2:
            raise ValueError(
                f"it has {counted(table.width, 'column')}, but landmarks need 2: a node of "
                f"{g.name} and a node of {h.name}"
            )
        first = table.row(0)
        is_header = table.height > 1 and not any(
            is_number(cell) or value_of(cell) in names for cell in first for names in known
        )
        table = table.only_rows(slice(is_header, None))
        is_swapped = is_header and first == [h.name, g.name]
        columns = [table.keys(1), table.keys(0)] if is_swapped else [table.keys(0), table.keys(1)]
        for graph, names, keys in zip((g, h), known, columns, strict=True):
            for row in (row for row, key in enumerate(keys) if key not in names):
                raise ValueError(
                    f"line {table.lines[row]}: {graph.name} has no node {keys[row]!r}; its nodes "
                    f"are {listed(graph.node_names, 4)}"
                )
    pairs = [(known[0][a], known[1][b]) for a, b in zip(*columns, strict=True)]
    notes = [f"{path}: {counted(len(pairs), 'pair')} of nodes", *table.skipped_note()]
    notes += [f"took {', '.join(first)} for a header"] * is_header
    notes += ["nodes count from 0"] * (g.node_names[0] == 0)
    return pairs, "; ".join(notes)
