"""Conversion between NetworkX graphs and the arguments of Graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from gromov._graph.graph import Graph


def node_values(graph: Any, source: Any, argument: str) -> Any:
    """One value or row per node: `source` itself, unless it names one or more node attributes."""
    if isinstance(source, str):
        return _node_attribute(graph, source, argument)
    names_attributes = isinstance(source, list | tuple) and all(isinstance(s, str) for s in source)
    if not names_attributes:
        return source
    if argument == "labels" and not any(source[0] in data for data in graph.nodes.values()):
        return source  # The labels themselves.
    columns = [np.array(_node_attribute(graph, name, argument), dtype=object) for name in source]
    return np.column_stack(columns)


def edge_lengths(graph: Any, attribute: str | None) -> Sequence[Any] | None:
    if attribute is None:
        return None
    for source, target, data in graph.edges(data=True):
        if attribute not in data:
            raise ValueError(
                f"length: the edge ({source!r}, {target!r}) has no attribute {attribute!r}; "
                f"it has {sorted(data) or 'none'}"
            )
    return [length for _, _, length in graph.edges(data=attribute)]


def to_networkx(graph: "Graph") -> Any:
    import networkx

    names = graph.node_names
    if len(set(names)) < len(names):
        raise ValueError("node_names holds a name twice, and NetworkX would merge those nodes")
    edges = graph._edges
    result = networkx.DiGraph() if edges and edges.directed else networkx.Graph()
    if graph.name is not None:
        result.name = graph.name
    result.add_nodes_from(names)
    for attribute, values in [
        ("features", graph.features),
        ("label", graph.labels),
        ("weight", graph.weights),
        ("position", graph.points),
    ]:
        if values is not None:
            by_node = dict(zip(names, values.tolist(), strict=True))
            networkx.set_node_attributes(result, by_node, attribute)
    if edges:
        _, ends, lengths, _ = edges.distinct()
        for (source, target), length in zip(ends.tolist(), lengths.tolist(), strict=True):
            result.add_edge(names[source], names[target], length=length)
    return result


def _node_attribute(graph: Any, attribute: str, argument: str) -> list[Any]:
    for node, data in graph.nodes.items():
        if attribute not in data:
            raise ValueError(
                f"{argument}: node {node!r} has no attribute {attribute!r}; "
                f"it has {sorted(data) or 'none'}"
            )
    return [data[attribute] for data in graph.nodes.values()]
