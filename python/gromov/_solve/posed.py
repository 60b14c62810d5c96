"""The options that take effect on the graphs, before the extension sees those."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gromov import _core
from gromov._base.convert import as_choice
from gromov._graph.graph import Graph
from gromov._graph.labels import label_codes
from gromov._graph.source import edge_source
from gromov._solve.options import Options


def natives(options: Options, graphs: Iterable[Graph]) -> list[_core.Graph]:
    """The extension's graphs under the options that change them."""
    graphs = (scaled(graph, options) for graph in graphs)
    if options.label_weights is not None:
        graphs = (_with_weighted_labels(graph, options.label_weights) for graph in graphs)
    return [graph._native for graph in graphs]


def scaled(graph: Graph, options: Options, power: int = 1) -> Graph:
    """Under the scales of lengths and edge features. The power -1 takes a result back."""
    if options.edge_feature_scale != 1 and graph.edge_features is not None:
        features = graph.edge_features * options.edge_feature_scale**power
        graph = graph._replace(edge_features=features, columns=graph._columns)
    return _stretched(graph, options.length_scale**power)


def _stretched(graph: Graph, factor: float) -> Graph:
    """With its structure times the factor."""
    source = graph._source
    if factor == 1:
        return graph
    if source.edges is not None:
        edges = source.edges._replace(lengths=source.edges.lengths * factor)
        unreachable = source.unreachable and source.unreachable * factor
        return graph._replace(source=replace(source, edges=edges, unreachable=unreachable))
    if source.points is None:
        return graph._replace(source=graph.structure * factor)
    factor = math.sqrt(factor) if source.structure == "sqeuclidean" else factor
    return graph._replace(source=replace(source, points=source.points * factor))


def with_structure(graph: Graph, structure: str, name: str) -> Graph:
    """With another matrix from the same edges."""
    as_choice(structure, _core.EdgeStructure, "structure")
    if graph._edges is None:
        raise ValueError(f"{name} has no edges, which the structure {structure!r} needs")
    if structure == graph._source.structure:
        return graph
    return graph._replace(source=edge_source(graph._edges, structure, None))


def _with_weighted_labels(graph: Graph, weights: Any) -> Graph:
    if graph.labels is None:
        return graph
    codes = label_codes(graph.labels)
    if codes.shape[1] != len(weights):
        owner = "a graph" if graph.name is None else f"graph {graph.name!r}"
        raise ValueError(
            f"{owner} has labels with {codes.shape[1]} columns, but label_weights is for "
            f"{len(weights)}"
        )
    return graph._replace(labels=np.repeat(codes, weights, axis=1), node_names=None)
