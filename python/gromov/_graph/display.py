"""How notebooks show graphs and datasets. No structure matrix is computed for it."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gromov._base.markup import MOST_ROWS, card, first_of, first_rows, shown, table

if TYPE_CHECKING:
    from gromov._graph.dataset import Dataset
    from gromov._graph.graph import Graph

# Edges and labels are not sorted or counted beyond this, which would take seconds.
_MOST_COUNTED = 200_000
_MOST_KINDS = 6


def graph_html(graph: "Graph") -> str:
    facts = {"nodes": f"{len(graph):,}", "edges": _edge_count(graph)}
    facts["structure"] = graph._source.structure
    columns: dict[str, Sequence[str]] = {
        "node": [*map(shown, graph.node_names[:MOST_ROWS])],
        "weight": [*map(shown, graph.weights[:MOST_ROWS])],
    }
    for kind in ("labels", "features", "points"):
        if (values := getattr(graph, kind)) is not None:
            rows = values.reshape(len(graph), -1)
            facts[kind] = _described(rows, _column_names(graph, kind), are_labels=kind == "labels")
            columns[kind] = [*map(first_of, rows[:MOST_ROWS])]
    for kind in ("edge_labels", "edge_features"):
        if (values := getattr(graph, kind)) is not None and len(values):
            rows, names = values.reshape(len(values), -1), _column_names(graph, kind)
            facts[kind.replace("_", " ")] = _described(rows, names, are_labels="labels" in kind)
    return card(
        "Graph" if graph.name is None else f"Graph {shown(graph.name)}",
        {key: fact for key, fact in facts.items() if fact},
        table(first_rows("nodes", len(graph)), columns, zip(*columns.values(), strict=True)),
    )


def dataset_html(dataset: "Dataset") -> str:
    facts = {"graphs": f"{len(dataset):,}"}
    if sizes := [*map(len, dataset)]:
        facts["nodes"] = f"{min(sizes):,} to {max(sizes):,}, on average {np.mean(sizes):,.1f}"
    graphs = [dataset[k] for k in range(min(MOST_ROWS, len(dataset)))]
    columns = {
        "name": [shown(k if graph.name is None else graph.name) for k, graph in enumerate(graphs)],
        "nodes": [f"{len(graph):,}" for graph in graphs],
        "edges": [*map(_edge_count, graphs)],
        "node data": [*map(_node_data, graphs)],
    }
    if sizes and dataset.targets is not None:
        targets = dataset.targets.reshape(len(dataset), -1)
        facts["targets"] = _described(targets, None, are_labels=targets.dtype.kind != "f")
        columns["target"] = [*map(first_of, targets[:MOST_ROWS])]
        if targets.dtype.kind == "f" and (known := targets[~np.isnan(targets)]).size:
            facts["targets"] = f"from {shown(known.min())} to {shown(known.max())}"
    columns = {key: cells for key, cells in columns.items() if any(cells)}
    rows = zip(*columns.values(), strict=True)
    return card("Dataset", facts, table(first_rows("graphs", len(dataset)), columns, rows))


def _column_names(graph: "Graph", kind: str) -> Sequence[Any] | None:
    return graph._columns.get(kind) or graph._recipe_keywords.get(kind)


def _edge_count(graph: "Graph") -> str:
    if (edges := graph._edges) is None:
        return ""
    if len(edges.ends) > _MOST_COUNTED:
        return f"{len(edges.ends):,} with any repeats" + ", directed" * edges.directed
    return f"{len(edges.distinct().ends):,}" + ", directed" * edges.directed


def _node_data(graph: "Graph") -> str:
    return ", ".join(kind for kind in ("labels", "features") if getattr(graph, kind) is not None)


def _described(rows: Any, names: Sequence[Any] | None, *, are_labels: bool) -> str:
    """The commonest values of a single column of labels, or else the number of columns."""
    width = rows.shape[1]
    if are_labels and width == 1 and len(rows) <= _MOST_COUNTED:
        counts = Counter(map(str, rows[:, 0].tolist()))
        kinds = [f"{shown(kind)} ({count:,})" for kind, count in counts.most_common(_MOST_KINDS)]
        others = len(counts) - len(kinds)
        return ", ".join(kinds) + f" and {others:,} more" * (others > 0)
    return f"{width:,} column{'s' * (width != 1)}" + (f": {first_of(names)}" if names else "")
