"""GEXF, from 1.0 to 1.3.

NetworkX does not apply the defaults of attributes or the weight 1. It refuses most namespaces and
types, mixed directions, colours in hexadecimal, and attributes with open or single times.
"""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.markup import parse_xml, required, typed
from gromov.io.networks.record import Edge, multigraph_record

_IS_ARC = {"directed": True, "undirected": False, "mutual": False}
_IS_ARC |= {"dir": True, "sim": False, "dou": False}  # Their older names.
# The attributes that GEXF itself defines, with their types.
_BUILT_IN = {
    "node": {"label": "string", "pid": "string", "start": "double", "end": "double"},
    "edge": dict.fromkeys(("id", "label", "kind"), "string")
    | dict.fromkeys(("weight", "start", "end"), "double"),
}


class _Declared:
    """The attributes that a graph declares."""

    def __init__(self, graph: Element) -> None:
        self._title_and_type = {("edge", "weight"): ("weight", "double")}
        self.defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {"weight": 1.0}}
        for group in graph.iterfind("attributes"):
            owner = group.get("class", "node").lower()
            for attribute in group.iterfind("attribute"):
                key, kind = required(attribute, "id"), attribute.get("type", "string").lower()
                title = attribute.get("title", key)
                if (owner, title.lower()) == ("edge", "weight"):
                    title = "weight"
                self._title_and_type[owner, key] = title, kind
                if (text := attribute.findtext("default", attribute.get("default"))) is not None:
                    self.defaults.setdefault(owner, {})[title] = typed(text, kind)

    def attributes(self, element: Element, shown: str) -> dict[str, Any]:
        declared: dict[str, Any] = {}
        for each in (each for group in element.findall("attvalues") for each in group):
            key = each.get("for", each.get("id", ""))  # GEXF 1.0 has "id".
            if (element.tag, key) not in self._title_and_type:
                raise ValueError(f"it does not declare the {element.tag} attribute {key!r}")
            title, kind = self._title_and_type[element.tag, key]
            value = typed(each.get("value", ""), kind)
            if declared.setdefault(title, value) is not value and declared[title] != value:
                declared[title] = ValueError(
                    f"{shown} has a {title!r} that changes over time; save the graph at one time, "
                    "or use another attribute"
                )
        own = {
            name: typed(element.attrib[name], kind)
            for name, kind in _BUILT_IN[element.tag].items()
            if name in element.attrib and not (name == "weight" and name in declared)
        }
        return _appearance(element) | declared | own


def read_gexf(member: Member, options: Options) -> Iterator[Record]:
    with errors_about("it cannot be read as GEXF"):
        records = [*map(_record, parse_xml(member).iterfind("graph"))]
    yield from records


def _record(graph: Element) -> Record:
    declared = _Declared(graph)
    nodes: dict[Any, dict[str, Any]] = {}
    for node in graph.iter("node"):
        if (name := required(node, "id")) in nodes:
            raise ValueError(f"two nodes have the same id, {name!r}")
        nodes[name] = declared.attributes(node, f"node {name!r}")
    for node in graph.iter("node"):
        for child in (child for group in node.findall("nodes") for child in group.findall("node")):
            nodes[child.get("id")].setdefault("pid", node.get("id"))
    default = graph.get("defaultedgetype", "undirected")
    arcs: list[Edge] = []
    links: list[Edge] = []
    for edge in graph.iter("edge"):
        ends = required(edge, "source"), required(edge, "target")
        # NetworkX puts any attribute "type" of an edge here, so an unknown one is no direction.
        is_arc = _IS_ARC.get(edge.get("type", "").strip().lower())
        own = declared.attributes(edge, f"the edge {ends}")
        (arcs if (_is_arc(default) if is_arc is None else is_arc) else links).append((*ends, own))
    record = multigraph_record(nodes, arcs, links, declared.defaults, directed=_is_arc(default))
    if graph.get("mode", graph.get("type")) == "dynamic":
        record.notes.append("the nodes and edges of all times together")
    return record


def _is_arc(default: str) -> bool:
    if (kind := default.strip().lower()) not in _IS_ARC:
        raise ValueError(f"its defaultedgetype is {default!r}, not directed, undirected or mutual")
    return _IS_ARC[kind]


def _appearance(element: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for part in element:
        if part.tag == "position":
            found |= {axis: typed(part.get(axis, "0"), "double") for axis in "xyz"}
        elif part.tag in ("size", "thickness", "shape"):
            found[f"viz.{part.tag}"] = typed(part.get("value", ""), "double")
        elif part.tag == "color":
            channels = [typed(part.get(channel, ""), "int") for channel in "rgb"]
            if digits := re.fullmatch(r"#?([\da-f]{6})", part.get("hex", "").strip(), re.I | re.A):
                channels = [*bytes.fromhex(digits[1])]
            channels.append(typed(part.get("a", "1"), "double"))
            found |= {f"viz.color.{c}": value for c, value in zip("rgba", channels, strict=True)}
    return found


GEXF = Format("gexf", "gexf", read_gexf)
