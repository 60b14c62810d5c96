from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import scipy.sparse
import typer
from numpy.typing import NDArray

import gromov
from gromov.cli._options import Paths
from gromov.cli._output import print_fields, write_rows
from gromov.cli._reading import Reading, say_what_was_read
from gromov.io._messages import listed


def info(
    paths: Paths,
    reading: Reading,
    each: Annotated[bool, typer.Option("--each", help="Print CSV with a row per graph.")] = False,
) -> None:
    """What was read, and which attributes exist."""
    dataset = gromov.read(paths, **reading.keywords)
    say_what_was_read(dataset)
    if each:
        targets = [None] * len(dataset) if dataset.targets is None else dataset.targets.tolist()
        rows = ((g.name, len(g), _edge_count(g), t) for g, t in zip(dataset, targets, strict=True))
        write_rows(None, [("graph", "nodes", "edges", "target"), *rows])
        return
    fields = {
        "graphs": f"{len(dataset)}: {listed(dataset.names, 4)}",
        "nodes": _spread([len(graph) for graph in dataset]),
        **_edge_fields([graph for graph in dataset if graph._edges is not None]),
        "structure": listed(dict.fromkeys(map(_structure, dataset))),
        "labels": _labels([graph.labels for graph in dataset if graph.labels is not None]),
        "features": _features([graph.features for graph in dataset if graph.features is not None]),
        "targets": _targets(dataset.targets),
    }
    for owner, uses in dataset._attributes.items():
        described = (f"{name} (as {use})" if use else name for name, use in uses.items())
        fields[f"{owner} attributes"] = listed(described, 100)
    print_fields(fields)


def _edge_count(graph: gromov.Graph) -> int | None:
    return None if graph._edges is None else len(graph._edges.distinct().ends)


def _edge_fields(graphs: Sequence[gromov.Graph]) -> dict[str, str]:
    if not graphs:
        return {}
    edges = [graph._edges.distinct() for graph in graphs if graph._edges is not None]
    disconnected = sum(
        scipy.sparse.csgraph.connected_components(graph.adjacency)[0] > 1 for graph in graphs
    )
    return {
        "edges": _spread([len(each.ends) for each in edges]),
        "directed": f"{sum(each.directed for each in edges)} graphs",
        "disconnected": f"{disconnected} graphs",
    }


def _structure(graph: gromov.Graph) -> str:
    dimensions = "" if graph.points is None else f" in {graph.points.shape[1]}-D"
    return f"{graph._source.structure}{dimensions}"


def _spread(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return str(low) if low == high else f"{low} to {high}, mean {np.mean(counts):.2f}"


def _labels(labels: Sequence[NDArray[Any]]) -> str:
    counts = Counter(str(row) for rows in labels for row in rows.tolist())
    return f"{len(counts)} kinds: {listed(dict(counts.most_common()))}" if counts else "none"


def _features(features: Sequence[NDArray[Any]]) -> str:
    if not features:
        return "none"
    low, high = min(map(np.min, features)), max(map(np.max, features))
    return f"{_spread([rows.shape[1] for rows in features])} per node, from {low:g} to {high:g}"


def _targets(targets: NDArray[Any] | None) -> str:
    if targets is None:
        return "none"
    if targets.dtype.kind == "f":
        return f"real values from {targets.min():g} to {targets.max():g}"
    targets = targets.astype(str) if targets.dtype == object else targets
    classes, sizes = np.unique(targets, return_counts=True)
    described = (f"{name} ({size})" for name, size in zip(classes, sizes, strict=True))
    return f"{len(classes)} classes: {listed(described)}"
