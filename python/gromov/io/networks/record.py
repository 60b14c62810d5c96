"""What GraphML, GML, node-link JSON and NetworkX's edge lists share."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from gromov.io._record import Record, record_of_nodes

Edge = tuple[Hashable, Hashable, Mapping[str, Any]]


def network_record(
    nodes: Mapping[Hashable, Mapping[str, Any]],
    edges: Sequence[Edge],
    directed: bool,
    graph_attributes: Mapping[str, Any],
) -> Record:
    """With the edges node by node, as `Graph.from_networkx` has them, so both give equal bits."""
    position = {name: k for k, name in enumerate(nodes)}
    neighbours: dict[Hashable, dict[Hashable, list[Edge]]] = {name: {} for name in nodes}
    for source, target, data in edges:
        for end in (source, target):
            if end not in position:
                raise ValueError(f"an edge names the node {end!r}, which is not among the nodes")
        if not directed and position[target] < position[source]:
            source, target = target, source
        neighbours[source].setdefault(target, []).append((source, target, data))
    ordered = [edge for of in neighbours.values() for parallel in of.values() for edge in parallel]
    record = record_of_nodes(nodes, ordered, directed)
    record.graph_attributes = dict(graph_attributes)
    return record


def flat(data: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested attributes under names such as "graphics.x"."""
    found: dict[str, Any] = {}
    for key, value in data.items():
        name = f"{prefix}{key}"
        found |= flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return found
