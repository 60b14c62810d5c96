"""The TU format: one dataset as a few tables, NAME_A.txt, NAME_graph_indicator.txt and so on.

NetworkX has no reader for it.
"""

import io
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov.io._format import Format, Source
from gromov.io._members import Member
from gromov.io._messages import errors_about, listed
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table_text import parse_table
from gromov.io.networks.description import check_version, restored

PART = re.compile(
    r"(.+)_(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes)|gromov)\.(?:txt|json)", re.I
)

Parts = dict[str, Member]
Attributes = dict[str, NDArray[Any]]


def find_datasets(members: Iterable[Member], options: Options) -> Iterator[Source]:
    found: dict[PurePath, Parts] = {}
    for member in members:
        if match := PART.fullmatch(member.path.name):
            found.setdefault(member.path.with_name(match[1]), {})[match[2].lower()] = member
    for path, parts in found.items():
        if "graph_indicator" in parts or {"a", "graph_labels"} <= parts.keys():
            shown = str(PurePath(next(iter(parts.values())).shown).parent)
            files = [part.path for part in parts.values()]
            yield Source(path, shown, partial(read_tu, path.name, parts), files)


def read_tu(name: str, parts: Parts) -> Iterator[Record]:
    for part in ("A", "graph_indicator"):
        if part.lower() not in parts:
            raise ValueError(f"{name}_{part}.txt is missing; give the dataset's folder or zip")
    ids, graph_of = np.unique(_integers(parts["graph_indicator"], 1)[:, 0], return_inverse=True)
    if len(ids) == 0:
        raise ValueError(f"{name}_graph_indicator.txt is empty")
    ends = _edge_ends(parts["a"], graph_of)
    if not parts.keys() & {"gromov", "edge_labels", "edge_attributes"}:
        ends = _without_doubling(ends, len(graph_of))
    nodes, edges = _groups(graph_of, len(ids)), _groups(graph_of[ends[:, 0]], len(ids))
    position = np.empty(len(graph_of), dtype=np.int32)
    for group in nodes:
        position[group] = np.arange(len(group))
    of_nodes = _attributes(parts, "node", [len(graph_of)])
    of_edges = _attributes(parts, "edge", [len(ends)])
    of_graphs = _graph_attributes(name, parts, ids)
    stored = _stored(parts.get("gromov"), len(ids), of_nodes, of_edges)
    defaults = Options(
        labels=["labels"] if "labels" in of_nodes else None,
        features=["attributes"] if "attributes" in of_nodes else None,
        edge_labels=["labels"] if "labels" in of_edges else None,
        edge_features=["attributes"] if "attributes" in of_edges else None,
        directed=_differs_by_direction(ends, of_edges) or None,
        target=next(iter(of_graphs), None),
    )
    for k, (own_nodes, own_edges) in enumerate(zip(nodes, edges, strict=True)):
        record = Record(
            len(own_nodes),
            position[ends[own_edges]],
            name=f"{name}_{ids[k]}",
            node_attributes={key: values[own_nodes] for key, values in of_nodes.items()},
            edge_attributes={key: values[own_edges] for key, values in of_edges.items()},
            graph_attributes={key: values[k] for key, values in of_graphs.items()},
            defaults=defaults,
        )
        yield record if stored is None else restored(record, stored[k])


def _edge_ends(member: Member, graph_of: NDArray[Any]) -> NDArray[np.int64]:
    ends = _integers(member, 2) - 1

    def refuse_any(wrong: Any, cause: str) -> None:
        if wrong.any():
            source, target = ends[wrong][0] + 1
            raise ValueError(f"{member.path.name}: the edge ({source}, {target}) {cause}")

    outside = ((ends < 0) | (ends >= len(graph_of))).any(axis=1)
    refuse_any(outside, f"names a node outside 1 to {len(graph_of)}")
    refuse_any(graph_of[ends[:, 0]] != graph_of[ends[:, 1]], "joins two graphs")
    return ends


def _differs_by_direction(ends: NDArray[np.int64], of_edges: Attributes) -> bool:
    """Whether an edge has other data than its reverse."""
    if not of_edges:
        return False
    pairs = np.sort(ends, axis=1) @ [ends.max(initial=0) + 1, 1]
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    return any(not np.array_equal(own, own[first[pair]]) for own in of_edges.values())


def _without_doubling(ends: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """The IMDB datasets list every arc twice, though they have no parallel edges."""
    _, first, counts = np.unique(ends @ [size, 1], return_index=True, return_counts=True)
    return ends[np.sort(first)] if (counts == 2).all() else ends


def _attributes(parts: Parts, owner: str, counts: list[int]) -> dict[str, NDArray[Any]]:
    """The owner's labels and attributes, each with one of `counts` rows. One column is flat."""
    found = {}
    for key in ("labels", "attributes"):
        if (member := parts.get(f"{owner}_{key}")) is not None:
            values = _integers(member) if key == "labels" else _numbers(member)
            if len(values) not in counts:
                raise ValueError(
                    f"{member.path.name} has {len(values)} rows for {counts[0]} {owner}s"
                )
            found[key] = values[:, 0] if values.shape[1] == 1 else values
    return found


def _graph_attributes(name: str, parts: Parts, ids: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A row belongs to the graph id of its number, or else to the ids that occur, in turn."""
    member = parts.get("graph_labels") or parts.get("graph_attributes")
    rows = len(ids) if member is None else len(_numbers(member))
    if rows == len(ids) or not 1 <= ids[0] <= ids[-1] <= rows:
        return _attributes(parts, "graph", [len(ids)])
    empty = np.setdiff1d(np.arange(1, rows + 1), ids)
    warnings.warn(
        f"{name}: left out the graph ids that have no nodes, and their targets: {listed(empty)}",
        stacklevel=2,
    )
    return {key: values[ids - 1] for key, values in _attributes(parts, "graph", [rows]).items()}


def _stored(member: Member | None, count: int, of_nodes: Attributes, of_edges: Attributes) -> Any:
    """The description of each graph. Turns codes back into labels, and sets the lengths apart."""
    if member is None:
        return None
    with errors_about(member.path.name):
        stored = json.loads(member.text())
        check_version(stored)
        if len(stored.get("graphs", ())) != count:
            raise ValueError(f"it does not describe these {count} graphs; remove it")
        for owner, key, own in [
            ("node", "label_values", of_nodes),
            ("edge", "edge_label_values", of_edges),
        ]:
            if stored.get(key) and "labels" in own:
                values, codes = np.array(stored[key], object, ndmin=1), own["labels"]
                if codes.min() < 0 or codes.max() >= len(values):
                    raise ValueError(f"it does not describe these {owner} labels; remove it")
                own["labels"] = values[codes]
        if stored.get("length_comes_first") and np.ndim(of_edges.get("attributes", 0)) == 2:
            of_edges["length"], of_edges["attributes"] = np.hsplit(of_edges["attributes"], [1])
    return stored["graphs"]


def _groups(group_of: NDArray[Any], count: int) -> list[NDArray[np.intp]]:
    sizes = np.bincount(group_of, minlength=count)
    return np.split(np.argsort(group_of, kind="stable"), np.cumsum(sizes)[:-1])


def _integers(member: Member, columns: int | None = None) -> NDArray[np.int64]:
    values = _numbers(member)
    if columns is not None and len(values) and values.shape[1] != columns:
        raise ValueError(f"{member.path.name} has {values.shape[1]} columns, not {columns}")
    wrong = ~(np.abs(values) < 2**53) | (values != np.floor(values))
    if wrong.any():
        raise ValueError(f"{member.path.name} holds {values[wrong][0]}, not a whole number")
    return values.astype(np.int64).reshape(-1, columns or values.shape[1])


def _numbers(member: Member) -> NDArray[np.float64]:
    with errors_about(member.path.name):
        text = member.text()
        if not text.strip():
            return np.empty((0, 1))
        try:  # Over four times as fast as `parse_table` on NCI1: 0.18 s against 0.81 s.
            return np.loadtxt(io.StringIO(text), delimiter=",", comments=None, ndmin=2)
        except ValueError:
            table = parse_table(text)
            table = table.with_header_above_numbers() or table
            return table.numbers(range(table.width))


TU = Format(None, gather=find_datasets)
