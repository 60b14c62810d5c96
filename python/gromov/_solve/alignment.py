"""Puts the named columns of the inputs to one call into one order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gromov import _core
from gromov._base.convert import FloatArray, as_rows
from gromov._graph.columns import Columns, column_names, common_order, positions, shared_columns
from gromov._graph.edge_data import EDGE_DATA, STRENGTH
from gromov._graph.graph import Graph, graph_list, native_graph
from gromov._solve.choices import measured
from gromov._solve.options import Options, as_feature_cost
from gromov._solve.posed import natives
from gromov._solve.units import Unit, with_alpha


def aligned_pair(
    options: Options, g: Graph, h: Graph, feature_cost: Any
) -> tuple[Options, tuple[_core.Graph, _core.Graph], FloatArray, Unit]:
    """The options for the arguments g and h, the extension's graphs, the feature cost, and the
    unit of the results."""
    native_graph(g, "g"), native_graph(h, "h")
    cost = as_feature_cost(feature_cost)
    # A given cost takes the place of the node data.
    g, h = aligned(options if feature_cost is None else replace(options, alpha=1), [g, h])
    options, unit = with_alpha(measured(options, [g, h]), g, h, cost)
    first, second = natives(options, [g, h])
    return options, (first, second), cost, unit


def aligned_lists(
    options: Options, graphs: Iterable[Graph], others: Iterable[Graph] | None, others_name: str
) -> tuple[list[Graph], list[Graph] | None]:
    """The argument `graphs` and a second list, checked and aligned with each other."""
    first = graph_list(graphs, "graphs")
    second = [] if others is None else graph_list(others, others_name)
    both = aligned(options, first + second)
    return both[: len(first)], None if others is None else both[len(first) :]


def aligned(options: Options, graphs: Sequence[Graph], *, like_first: bool = False) -> list[Graph]:
    """The graphs, with the columns of the data that the options compare paired by name.

    Args:
        like_first: Keep the first graph's order, for a result that has columns itself. Otherwise
            the order of the graphs decides nothing, not even a last bit.
    """
    if not any(graph._columns for graph in graphs):
        return list(graphs)
    if options.beta != 0 and any(graph._has_strengths for graph in graphs):
        graphs = [*map(_with_strengths, graphs)]
    for data in EDGE_DATA if options.beta != 0 else ():
        columns = [g._columns.get(data) for g in graphs if _has_rows(g, data)]
        order = common_order(
            columns if like_first else sorted(columns, key=lambda c: c or ()), data
        )
        graphs = [_in_order(g, data, order) if _has_rows(g, data) else g for g in graphs]
    if options.alpha == 1:
        return list(graphs)
    metric = options.feature_metric
    lacks_features = any(graph.features is None for graph in graphs)
    data = "labels" if metric == "hamming" or (metric == "auto" and lacks_features) else "features"
    counts_both = metric == "auto" if options.label_scale == "auto" else options.label_scale > 0
    if data == "features" and counts_both and all(graph.labels is not None for graph in graphs):
        graphs = _paired(graphs, "labels", like_first, by_name_only=False)
    return _paired(graphs, data, like_first, by_name_only=metric not in ("auto", "euclidean"))


def _paired(
    graphs: Sequence[Graph], data: str, like_first: bool, by_name_only: bool
) -> list[Graph]:
    columns = [graph._columns.get(data) for graph in graphs]
    columns = columns if like_first else sorted(columns, key=lambda c: c or ())
    shared = shared_columns(columns, by_name_only=by_name_only) if data == "features" else None
    order = shared or common_order(columns, data)
    return [_in_order(graph, data, order) for graph in graphs]


def aligned_clouds(
    clouds: dict[str, Any], *, may_differ: bool = False
) -> list[tuple[FloatArray, Any]]:
    """For each name and cloud, its points in the first's order of columns, and the index taken."""
    columns = [column_names(cloud) for cloud in clouds.values()]
    order = common_order(columns, "points", may_differ=may_differ)
    indices = [positions(order, names) for names in columns]
    return [
        (as_rows(as_rows(cloud, name)[:, index], name), index)
        for (name, cloud), index in zip(clouds.items(), indices, strict=True)
    ]


def _with_strengths(graph: Graph) -> Graph:
    """Beside a weighted network, each edge of an unweighted one has the strength 1."""
    edges = graph._edge_data.edges if graph._edge_data else graph._edges
    if edges is None or len(edges.ends) == 0 or graph.edge_features is not None:
        return graph
    columns = graph._columns | {"edge_features": STRENGTH}
    return graph._replace(edge_features=np.ones(len(edges.ends)), columns=columns)


def _has_rows(graph: Graph, data: str) -> bool:
    return getattr(graph, data) is not None and len(getattr(graph, data)) > 0


def _in_order(graph: Graph, data: str, order: Columns | None) -> Graph:
    if order is None or graph._columns[data] == order:
        return graph
    values = getattr(graph, data)[:, positions(order, graph._columns[data])]
    return graph._replace(**{data: values}, columns=graph._columns | {data: order})
