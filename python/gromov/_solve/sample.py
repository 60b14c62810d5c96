"""Reduces a large graph or cloud to a few well-spread nodes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gromov import _core
from gromov._base.convert import as_integer
from gromov._graph.graph import Graph, native_graph
from gromov._solve.made_graphs import edge_arguments


def sample(graph: Graph, size: int, *, keep: Iterable[Hashable] = ()) -> Graph:
    """`size` nodes of a graph, each the farthest from those before it.

    They keep their names, their data, that of the edges between them, and the structure that they
    have in the whole graph, whose matrix is never built. Nodes without weight come last. A graph of
    at most `size` nodes is returned as it is. The sample of a mesh or a neuron is evenly spread, so
    it drops the weights by area or length that `read` gave.

    Args:
        keep: The names of nodes to start with, such as landmarks. All stay, also beyond `size`.
    """
    native_graph(graph, "graph")
    size, first = as_integer(size, "size"), _positions(keep, graph)
    graph = evenly_weighted(graph) if size < len(graph) else graph
    native, nodes = _core.sample(graph._native, size, first)
    if len(nodes) == len(graph):
        return graph

    def kept(values: Any) -> Any:
        return None if values is None else values[nodes]

    return graph._replace(
        source=native.structure()
        if graph.points is None or graph._edges is not None
        else replace(graph._source, points=graph.points[nodes]),
        features=kept(graph.features),
        labels=kept(graph.labels),
        columns=graph._columns,
        weights=_kept_weights(graph, nodes),
        node_names=[graph.node_names[node] for node in nodes],
        **edge_arguments(native.edge_data(), len(nodes), [graph]),
    )


def evenly_weighted(graph: Graph) -> Graph:
    """With 1 in place of each area or length. The copies of a vertex along a seam share that."""
    if not graph._source.is_spread:
        return graph
    weights = (graph.weights > 0).astype(np.float64)
    if graph.points is not None:
        places = np.unique(graph.points, axis=0, return_inverse=True)[1].ravel()
        weights /= np.bincount(places)[places]
    return graph._replace(weights=None if (weights == 1).all() else weights)


def _kept_weights(graph: Graph, nodes: Any) -> Any:
    """A vertex that a mesh repeats along a seam gets the weight of the copies that are dropped."""
    if graph._weights is None or graph.points is None or graph._edges is None:
        return None if graph._weights is None else graph._weights[nodes]
    places = np.unique(graph.points, axis=0, return_inverse=True)[1].ravel()
    kept = places[nodes]
    return np.bincount(places, graph._weights)[kept] / np.bincount(kept)[kept]


def _positions(names: Iterable[Hashable], graph: Graph) -> list[int]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise TypeError(f"keep must hold names of nodes, not {names!r}")
    wanted = dict.fromkeys(names)
    found = {k: name for k, name in enumerate(graph.node_names if wanted else ()) if name in wanted}
    known = set(found.values())
    for name in (name for name in wanted if name not in known):
        raise ValueError(f"keep names {name!r}, which is no node of the graph")
    return list(found)
