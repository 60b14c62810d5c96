"""Reads GraphML, with nested graphs and the geometry and labels of yEd.

NetworkX drops the nodes of nested graphs, does not apply the defaults of keys, and refuses mixed
directions and graph-tool's numbers.
"""

import json
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.description import restored
from gromov.io.networks.markup import BOOLEANS, parse_xml, required, typed
from gromov.io.networks.record import Edge, multigraph_record


class _Keys:
    """The attributes that a file declares."""

    def __init__(self, root: Element) -> None:
        self._name_and_type: dict[str | None, tuple[str, str]] = {}
        self.defaults: dict[str, dict[str, Any]] = {"graph": {}, "node": {}, "edge": {}}
        for key in root.iterfind("key"):
            name = key.get("yfiles.type") or key.get("attr.name") or key.get("id", "")
            kind = key.get("attr.type", "string").lower()
            self._name_and_type[key.get("id")] = name, kind
            if (default := key.findtext("default")) is not None:
                for owner, defaults in self.defaults.items():
                    if key.get("for", "all") in (owner, "all"):
                        defaults[name] = typed(default, kind)

    def attributes(self, element: Element) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for data in element.findall("data"):
            if data.get("key") not in self._name_and_type:
                raise ValueError(f"it does not declare the key {data.get('key')!r}")
            name, kind = self._name_and_type[data.get("key")]
            values |= _of_yed(data) if len(data) else {name: typed(data.text or "", kind)}
        return values


def read_graphml(member: Member, options: Options) -> Iterator[Record]:
    with errors_about("it cannot be read as GraphML"):
        root = parse_xml(member)
        keys = _Keys(root)
        records = [_record(graph, keys) for graph in root.iterfind("graph")]
    for record in records:
        stored = record.graph_attributes.pop("gromov", None)
        yield record if stored is None else restored(record, json.loads(stored))


def _record(graph: Element, keys: _Keys) -> Record:
    for tag in ("hyperedge", "locator"):
        if next(graph.iter(tag), None) is not None:
            raise ValueError(f"it has a <{tag}>, which gromov does not read")
    nodes: dict[Any, dict[str, Any]] = {}
    for node in graph.iter("node"):
        nodes.setdefault(required(node, "id"), {}).update(keys.attributes(node))
    arcs: list[Edge] = []
    links: list[Edge] = []
    for part in graph.iter("graph"):
        by_default = part.get("edgedefault", graph.get("edgedefault", "")).strip() == "directed"
        for edge in part.findall("edge"):
            ends = required(edge, "source"), required(edge, "target")
            nodes |= {end: {} for end in ends if end not in nodes}
            is_arc = BOOLEANS.get(edge.get("directed", "").strip().lower(), by_default)
            (arcs if is_arc else links).append((*ends, keys.attributes(edge)))
    directed = graph.get("edgedefault") == "directed"
    record = multigraph_record(nodes, arcs, links, keys.defaults, directed=directed)
    record.graph_attributes = keys.defaults["graph"] | keys.attributes(graph)
    return record


def _of_yed(data: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if (generic := data.find("GenericNode")) is not None:
        found["shape_type"] = generic.get("configuration")
    if (geometry := data.find(".//Geometry")) is not None:
        found |= {axis: geometry.get(axis) for axis in "xy"}
    if (shape := data.find(".//Shape")) is not None:
        found["shape_type"] = shape.get("type")
    for tag in ("NodeLabel", "EdgeLabel"):
        if (label := data.find(f".//{tag}")) is not None:
            found["label"] = label.text
    return found


GRAPHML = Format("graphml", "graphml", read_graphml)
