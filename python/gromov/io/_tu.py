"""The TU format: one dataset as a few tables, NAME_A.txt, NAME_graph_indicator.txt and so on."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov.io._members import Member
from gromov.io._record import Record

_PART = re.compile(r"(.+)_(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt", re.I)

Parts = dict[str, Member]


def find_datasets(members: Iterable[Member]) -> dict[PurePath, Parts]:
    found: dict[PurePath, Parts] = {}
    for member in members:
        if match := _PART.fullmatch(member.path.name):
            found.setdefault(member.path.with_name(match[1]), {})[match[2].lower()] = member
    return {path: parts for path, parts in found.items() if "graph_indicator" in parts}


def read_tu(name: str, parts: Parts) -> Iterator[Record]:
    if "a" not in parts:
        raise ValueError(f"{name}_A.txt is missing")
    graph_ids, graph_of = np.unique(_table(parts["graph_indicator"], np.int64), return_inverse=True)
    graph_of = graph_of.ravel()
    ends = _table(parts["a"], np.int64).reshape(-1, 2) - 1
    nodes = _groups(graph_of, len(graph_ids))
    edges = _groups(graph_of[ends[:, 0]], len(graph_ids))
    position = np.empty(len(graph_of), dtype=np.int32)
    for group in nodes:
        position[group] = np.arange(len(group))
    columns = {
        key: _table(parts[f"node_{key}"], dtype)
        for key, dtype in [("labels", np.int64), ("attributes", np.float64)]
        if f"node_{key}" in parts
    }
    if "labels" in columns and columns["labels"].shape[1] == 1:
        columns["labels"] = columns["labels"][:, 0]
    targets = _table(parts["graph_labels"], np.int64)[:, 0] if "graph_labels" in parts else None
    for graph_id, own_nodes, own_edges in zip(graph_ids, nodes, edges, strict=True):
        yield Record(
            f"{name}_{graph_id}",
            len(own_nodes),
            position[ends[own_edges]],
            {key: values[own_nodes] for key, values in columns.items()},
            None if targets is None else targets[graph_id - 1],
        )


def _groups(group_of: NDArray[Any], count: int) -> list[NDArray[np.intp]]:
    sizes = np.bincount(group_of, minlength=count)
    return np.split(np.argsort(group_of, kind="stable"), np.cumsum(sizes)[:-1])


def _table(member: Member, dtype: type) -> NDArray[Any]:
    with warnings.catch_warnings(action="ignore"):
        return np.loadtxt(io.StringIO(member.text()), dtype, delimiter=",", ndmin=2)
