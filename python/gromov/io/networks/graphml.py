"""Reads GraphML, with nested graphs and the geometry and labels of yEd."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.description import restored
from gromov.io.networks.record import Edge, network_record

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class _Key(NamedTuple):
    name: str
    type: str

    def value(self, text: str) -> Any:
        """Text that is not of its type stays text, and is refused only if it is used."""
        with suppress(ValueError, KeyError):
            if self.type == "boolean":
                return _BOOLEANS[text.strip().lower()]
            if self.type in ("int", "long", "integer"):
                return int(text)
            if self.type in ("float", "double"):
                return float(text)
        return text if self.type == "string" else text.strip() or None


class _Keys:
    """The attributes that a file declares."""

    def __init__(self, root: Element) -> None:
        self._keys: dict[str | None, _Key] = {}
        self._defaults: dict[str, dict[str, Any]] = {"graph": {}, "node": {}, "edge": {}}
        for element in root.iterfind("key"):
            name = element.get("yfiles.type") or element.get("attr.name") or element.get("id", "")
            key = self._keys[element.get("id")] = _Key(name, element.get("attr.type", "string"))
            if (default := element.findtext("default")) is not None:
                for owner, defaults in self._defaults.items():
                    if element.get("for", "all") in (owner, "all"):
                        defaults[name] = key.value(default)

    def attributes(self, element: Element) -> dict[str, Any]:
        values = dict(self._defaults[element.tag])
        for data in element.findall("data"):
            if (key := self._keys.get(data.get("key"))) is None:
                raise ValueError(f"it does not declare the key {data.get('key')!r}")
            values |= _of_yed(data) if len(data) else {key.name: key.value(data.text or "")}
        return values


def read_graphml(member: Member, options: Options) -> Iterator[Record]:
    with errors_about("it cannot be read as GraphML"):
        root = _parse(member)
        keys = _Keys(root)
        records = [_record(graph, keys) for graph in root.iterfind("graph")]
    for record in records:
        stored = record.graph_attributes.pop("gromov", None)
        yield record if stored is None else restored(record, json.loads(stored))


def _parse(member: Member) -> Element:
    data = member.bytes().lstrip()
    names_its_encoding = data.startswith(b"<?xml") and b"encoding" in data.partition(b">")[0]
    try:
        root = fromstring(
            member.text().lstrip() if member.encoding and not names_its_encoding else data
        )
    except (ParseError, LookupError) as error:
        raise ValueError(error) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _record(graph: Element, keys: _Keys) -> Record:
    for tag in ("hyperedge", "locator"):
        if next(graph.iter(tag), None) is not None:
            raise ValueError(f"it has a <{tag}>, which gromov does not read")
    nodes: dict[Any, dict[str, Any]] = {}
    for node in graph.iter("node"):
        nodes.setdefault(_required(node, "id"), {}).update(keys.attributes(node))
    arcs: list[Edge] = []
    links: list[Edge] = []
    for part in graph.iter("graph"):
        by_default = part.get("edgedefault", graph.get("edgedefault", "")).strip() == "directed"
        for edge in part.findall("edge"):
            ends = _required(edge, "source"), _required(edge, "target")
            for end in ends:
                if end not in nodes:
                    nodes[end] = keys.attributes(Element("node"))
            is_arc = _BOOLEANS.get(edge.get("directed", "").strip().lower(), by_default)
            (arcs if is_arc else links).append((*ends, keys.attributes(edge)))
    directed = bool(arcs) or (not links and graph.get("edgedefault") == "directed")
    back = [(target, source, data) for source, target, data in links] if directed else []
    return network_record(nodes, arcs + links + back, directed, keys.attributes(graph))


def _required(element: Element, attribute: str) -> str:
    if (value := element.get(attribute)) is None:
        raise ValueError(f"a <{element.tag}> has no {attribute}")
    return value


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
