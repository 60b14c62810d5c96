"""Node-link JSON, as NetworkX and D3 have it.

NetworkX invents a node for each link that names one by its name, or that names none.
"""

import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import value_of
from gromov.io.networks.record import Edge, flat, multigraph_record, network_record


def read_node_link(member: Member, options: Options) -> Iterator[Record]:
    try:
        document = json.loads(member.text())
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    for graph in document if isinstance(document, list) else [document]:
        try:
            yield _record(graph)
        except (KeyError, TypeError, AttributeError):
            raise ValueError(
                'it is not a node-link graph, which has a list of "nodes" and a list of "links" or '
                '"edges", each with a "source" and a "target"'
            ) from None


def _record(graph: Mapping[str, Any]) -> Record:
    nodes: dict[Hashable, dict[str, Any]] = {}
    for position, node in enumerate(graph["nodes"]):
        data = flat(node) if isinstance(node, dict) else {"id": node}
        name = _node_id(data.pop("id", position))
        if name in nodes:
            raise ValueError(f"two nodes have the id {name!r}")
        nodes[name] = data
    edges = [_edge(dict(link)) for link in graph["links" if "links" in graph else "edges"]]
    directed = graph.get("directed") or False
    if directed not in (True, False):
        raise ValueError(f'"directed" must be true or false, not {directed!r}')
    notes = []
    if other := _other_references(nodes, edges):
        way, id_of = other
        edges = [(id_of[source], id_of[target], data) for source, target, data in edges]
        notes.append(f"links refer to nodes by their {way}")
    if graph.get("multigraph") and not directed:
        record = multigraph_record(nodes, [], edges)
    else:
        record = network_record(nodes, edges, directed)
        record.is_multigraph = bool(graph.get("multigraph"))
    record.graph_attributes, record.notes = flat(dict(graph.get("graph") or {})), notes
    if other and not any(isinstance(node, dict) and "id" in node for node in graph["nodes"]):
        record.node_names = list(other[1])
    return record


def _edge(link: dict[str, Any]) -> Edge:
    ends = (link.pop(end) for end in ("source", "target"))
    source, target = (_node_id(end["id"] if isinstance(end, dict) else end) for end in ends)
    return source, target, flat(link)


def _other_references(
    nodes: Mapping[Hashable, Mapping[str, Any]], edges: Sequence[Edge]
) -> tuple[str, dict[Hashable, Hashable]] | None:
    """Where no link names an id: how they all name their nodes, and the id behind each."""
    ends = {end for edge in edges for end in edge[:2]}
    if not ends or ends & nodes.keys():
        return None
    ways: dict[str, dict[Hashable, Hashable]] = {
        key: {_node_id(data.get(key)): name for name, data in nodes.items()}
        for key in ("name", "label")
    }
    ways["position"] = dict(enumerate(nodes))
    fitting = (
        (way, id_of)
        for way, id_of in ways.items()
        if len(id_of) == len(nodes) and ends <= id_of.keys() - {None}
    )
    return next(fitting, None)


def _node_id(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_node_id, value))
    return value_of(value) if isinstance(value, str) and value else value


NODE_LINK = Format("json", "json", read_node_link)
