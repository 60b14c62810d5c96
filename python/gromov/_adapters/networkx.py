"""Conversion between NetworkX graphs and the arguments of Graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gromov._base.convert import FloatArray
from gromov._base.edges import as_edge_weights


def node_values(graph: Any, source: Any, argument: str) -> Any:
    """One value or row per node: `source` itself, unless it names one or more node attributes."""
    return _values(graph.nodes(data=True), source, argument)


def edge_values(graph: Any, source: Any, argument: str) -> Any:
    return _values(graph.edges(data=True), source, argument)


def edge_lengths(graph: Any, attribute: str | None) -> Sequence[Any] | None:
    return None if attribute is None else _attribute(graph.edges(data=True), attribute, "length")


def edge_weights(graph: Any, *named: Any) -> FloatArray | None:
    """As in NetworkX, 1 where an edge has none. None if an argument names them, or they are no
    numbers."""
    lists = (names if isinstance(names, list | tuple) else [names] for names in named)
    if any(isinstance(name, str) and name == "weight" for names in lists for name in names):
        return None
    return as_edge_weights([weight for *_, weight in graph.edges(data="weight")])


def to_networkx(graph: Any) -> Any:
    import networkx

    names = graph.node_names
    if len(set(names)) < len(names):
        raise ValueError("node_names holds a name twice, and NetworkX would merge those nodes")
    edges = graph._edges
    carriers = graph._edge_data.edges if graph._edge_data else edges
    result = networkx.DiGraph() if carriers and carriers.directed else networkx.Graph()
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
    if graph._edge_data:
        carriers, labels, features = graph._edge_data.distinct()
        for attribute, values in [("features", features), ("label", labels)]:
            for (source, target), value in zip(
                carriers.ends.tolist(), () if values is None else values.tolist(), strict=False
            ):
                result.add_edge(names[source], names[target], **{attribute: value})
    return result


def _values(owners: Any, source: Any, argument: str) -> Any:
    """`owners` holds (node, attributes) or (source, target, attributes)."""
    if isinstance(source, str):
        return _attribute(owners, source, argument)
    names_attributes = isinstance(source, list | tuple) and all(isinstance(s, str) for s in source)
    if not names_attributes:
        return source
    if not source:
        return None
    if argument.endswith("labels") and not any(source[0] in data for *_, data in owners):
        return source  # The labels themselves.
    return np.column_stack(
        [np.array(_attribute(owners, name, argument), dtype=object) for name in source]
    )


def _attribute(owners: Any, attribute: str, argument: str) -> list[Any]:
    for *nodes, data in owners:
        if attribute not in data:
            owner = f"node {nodes[0]!r}" if len(nodes) == 1 else f"the edge {tuple(nodes)!r}"
            raise ValueError(
                f"{argument}: {owner} has no attribute {attribute!r}; "
                f"it has {sorted(data) or 'none'}"
            )
    return [data[attribute] for *_, data in owners]
