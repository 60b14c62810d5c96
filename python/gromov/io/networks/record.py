"""Nodes and edges that each have a mapping of attributes, as a Record."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from gromov.io._options import Options
from gromov.io._record import Record, coordinates_among

# A value may be a ValueError, which is raised only if its attribute is used.
Attributes = Mapping[str, Any]
Edge = tuple[Hashable, Hashable, Attributes]

_HEXADECIMAL = re.compile(r"\s*[-+]?0x", re.I)


def multigraph_record(
    nodes: Mapping[Hashable, Attributes],
    arcs: Sequence[Edge],
    links: Sequence[Edge],
    defaults: Mapping[str, Attributes] | None = None,
    *,
    directed: bool = False,
) -> Record:
    """For a format in which each entry is an edge of its own. Beside arcs, a link goes both ways.

    The edges come node by node, as `Graph.from_networkx` has them.

    Args:
        directed: Whether a graph without any edges is.
    """
    position = {name: k for k, name in enumerate(nodes)}.get
    directed = bool(arcs) or (directed and not links)
    if directed:
        edges = [*arcs, *links, *((b, a, own) for a, b, own in links if a != b)]
    else:
        edges = [
            (a, b, own) if position(a, 0) <= position(b, 0) else (b, a, own) for a, b, own in links
        ]
    seen: dict[Any, int] = {}
    edges.sort(key=lambda edge: (position(edge[0], 0), seen.setdefault(edge[:2], len(seen))))
    record = network_record(nodes, edges, directed, defaults)
    record.is_multigraph = True
    return record


def network_record(
    nodes: Mapping[Hashable, Attributes],
    edges: Sequence[Edge],
    directed: bool | None,
    defaults: Mapping[str, Attributes] | None = None,
) -> Record:
    """`defaults` holds the values that a "node" or an "edge" has unless it gives its own."""
    position = {name: k for k, name in enumerate(nodes)}
    try:
        ends = [(position[source], position[target]) for source, target, _ in edges]
    except KeyError as error:
        raise ValueError(f"an edge names the node {error}, which is not among the nodes") from None
    defaults = defaults or {}
    of_nodes = _columns([*nodes.values()], defaults.get("node", {}))
    axes = [key for key in of_nodes if key.lower() in ("x", "y", "z", "pos", "position")]
    return Record(
        len(nodes),
        np.array(ends, dtype=np.int32).reshape(-1, 2),
        points=coordinates_among({key: of_nodes[key](is_used=False) for key in axes}),
        node_names=list(nodes),
        node_attributes=of_nodes,
        edge_attributes=_columns([own for _, _, own in edges], defaults.get("edge", {})),
        defaults=Options(directed=directed),
    )


def _columns(rows: Sequence[Attributes], defaults: Attributes) -> dict[str, Any]:
    """Made on demand, as a small file can have a different attribute on each of many rows."""
    keys = dict.fromkeys([*defaults, *(key for row in rows for key in row)])
    return {str(key): partial(_column, rows, key, defaults.get(key)) for key in keys}


def _column(rows: Sequence[Attributes], key: str, default: Any, is_used: bool = True) -> list[Any]:
    values = [row.get(key, default) for row in rows]
    for error in (value for value in values if is_used and isinstance(value, ValueError)):
        raise error
    return values


def flat(data: Attributes, prefix: str = "") -> dict[str, Any]:
    """Nested attributes under names such as "graphics.x"."""
    found: dict[str, Any] = {}
    for key, value in data.items():
        name = f"{prefix}{key}"
        found |= flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return found


def real(text: str) -> float | None:
    """The number, also in the hexadecimal form 0x1.8p+1 that graph-tool writes, or None."""
    try:
        return float.fromhex(text) if _HEXADECIMAL.match(text) else float(text)
    except (ValueError, OverflowError):
        return None
