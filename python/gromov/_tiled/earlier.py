"""Stores of earlier releases, which made other graphs of the same files and arguments."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from operator import is_
from pathlib import Path

from gromov._graph.graph import Graph
from gromov._solve.sample import evenly_weighted
from gromov._tiled.job import Job
from gromov._tiled.store import describe, read_attributes

_READ_LESS = ("0.1.0", "0.2.0")


def as_stored_with_earlier_defaults(job: Job, path: Path) -> Job | None:
    """The job on the graphs as they were made then, if that is what the store holds."""
    stored = read_attributes(path)

    def is_stored(candidate: Job) -> bool:
        return all(stored.get(k) == own for k, own in describe(candidate).items() if k != "options")

    if (earlier := _changed(job, _one_apart)) and is_stored(earlier):
        warnings.warn(
            f"in {path} the nodes of a graph without edges are 1 apart, as before gromov 0.3.0, "
            "and they stay so; to have them 2 apart, delete it and start again",
            stacklevel=1,
        )
        return earlier
    if stored.get("gromov_version") not in _READ_LESS:
        return None
    for change in (_bare, lambda graph: _undirected(_bare(graph))):
        if (earlier := _changed(job, change)) and is_stored(earlier) and not is_stored(job):
            warnings.warn(
                f"{path} holds these graphs as they were read before gromov 0.3.0, without their "
                "edge data, preset or weights; to have those count, delete it and start again",
                stacklevel=1,
            )
            return earlier
    return None


def _changed(job: Job, change: Callable[[Graph], Graph]) -> Job | None:
    graphs, others = [*map(change, job.graphs)], job.others and [*map(change, job.others)]
    if all(map(is_, [*graphs, *(others or ())], [*job.graphs, *(job.others or ())])):
        return None
    return replace(job, graphs=graphs, others=others)


def _one_apart(graph: Graph) -> Graph:
    source = graph._source.with_earlier_default()
    return graph if source is graph._source else graph._replace(source=source)


def _bare(graph: Graph) -> Graph:
    if graph.labels is not None and graph._has_preset_labels:
        graph = graph._replace(labels=graph.labels[:, 0])
    if graph._edge_data:
        graph = graph._replace(edge_labels=None, edge_features=None)
    return _one_apart(evenly_weighted(graph))


def _undirected(graph: Graph) -> Graph:
    if graph._edges is None or not graph._edges.directed:
        return graph
    return graph._replace(
        source=replace(graph._source, edges=graph._edges._replace(directed=False))
    )
