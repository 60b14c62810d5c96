"""GraphML, GML, node-link JSON, and NetworkX's own edge lists."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gromov.io._cells import value_of
from gromov.io._description import restored
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record, record_of_nodes


def read_graphml(member: Member, options: Options) -> Iterator[Record]:
    from networkx.readwrite.graphml import GraphMLReader

    data = member.bytes().lstrip()
    data = data.replace(b"<graphml>", b'<graphml xmlns="%s">' % GraphMLReader.NS_GRAPHML.encode())
    with _networkx_errors("GraphML"):
        graphs = list(GraphMLReader(force_multigraph=True)(string=data))
    for graph in graphs:
        node_default, edge_default = (graph.graph.pop(f"{of}_default") for of in ("node", "edge"))
        for attributes in graph.nodes.values():
            attributes.update(node_default | attributes)
        for _, _, attributes in graph.edges(data=True):
            attributes.update(edge_default | attributes)
        stored = graph.graph.pop("gromov", None)
        record = _record_of_networkx(graph)
        yield record if stored is None else restored(record, json.loads(stored))


def read_gml(member: Member, options: Options) -> Iterator[Record]:
    import networkx

    # NetworkX takes only ASCII, and repeated edges only in a multigraph.
    text = member.text().encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"(?m)^([^#\n]*?\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    with _networkx_errors("GML"):
        record = _record_of_networkx(networkx.parse_gml(text, label=None))
    labels = record.node_attributes.get("label", [None])
    if None not in labels and len(set(map(str, labels))) == record.size:
        record.node_names = [str(label) for label in labels]
    yield record


def read_node_link(member: Member, options: Options) -> Iterator[Record]:
    try:
        document = json.loads(member.text())
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    for graph in document if isinstance(document, list) else [document]:
        try:
            yield _record_of_node_link(graph)
        except (KeyError, TypeError, AttributeError):
            raise ValueError(
                'it is not a node-link graph, which has a list of "nodes" and a list of "links" or '
                '"edges", each with a "source" and a "target"'
            ) from None


def networkx_edge_list(text: str) -> Record:
    """Lines such as "0 1 {'weight': 3}"."""
    import networkx

    with _networkx_errors("an edge list"):
        graph = networkx.parse_edgelist(
            text.split("\n"), create_using=networkx.MultiDiGraph, nodetype=value_of
        )
    return record_of_nodes(graph.nodes, list(graph.edges(data=True)))


def _record_of_networkx(graph: Any) -> Record:
    record = record_of_nodes(
        {node: _flat(data) for node, data in graph.nodes.items()},
        [(source, target, _flat(data)) for source, target, data in graph.edges(data=True)],
        graph.is_directed(),
    )
    record.graph_attributes = _flat(graph.graph)
    return record


def _record_of_node_link(graph: Mapping[str, Any]) -> Record:
    nodes = {}
    for position, node in enumerate(graph["nodes"]):
        data = _flat(node) if isinstance(node, dict) else {"id": node}
        name = _node_id(data.pop("id", position))
        if name in nodes:
            raise ValueError(f"two nodes have the id {name!r}")
        nodes[name] = data
    links = [_flat(link) for link in graph["links" if "links" in graph else "edges"]]
    edges = [(_node_id(link.pop("source")), _node_id(link.pop("target")), link) for link in links]
    directed = graph.get("directed") or False
    if directed not in (True, False):
        raise ValueError(f'"directed" must be true or false, not {directed!r}')
    record = record_of_nodes(nodes, edges, directed)
    record.graph_attributes = _flat(dict(graph.get("graph") or {}))
    return record


def _node_id(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_node_id, value))
    return value_of(value) if isinstance(value, str) and value else value


def _flat(data: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested attributes under names such as "graphics.x"."""
    flat: dict[str, Any] = {}
    for key, value in data.items():
        name = f"{prefix}{key}"
        flat |= _flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


@contextmanager
def _networkx_errors(kind: str) -> Iterator[None]:
    """On a malformed file NetworkX raises errors of many types."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it cannot be read as {kind}: {error}") from None
