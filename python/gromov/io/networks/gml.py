"""GML, as its specification has it and as igraph, NetworkX, Gephi and yEd write it.

NetworkX reads 1e-05 as 1, with a further key e. It also refuses nodes without labels, and parallel
edges that the file does not announce.
"""

import html.entities
import re
from collections.abc import Iterator
from typing import Any

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.record import flat, multigraph_record, real

_TOKEN = re.compile(r'#.*|"[^"]*"|[^][\s"#]+|\S')
_KEY = re.compile(r"[^\W\d]\w*")
_INTEGER = re.compile(r"[-+]?\d+", re.A)
_NAMING_KEYS = ("id", "label", "source", "target")
_NETWORKX_LIST_START = "_networkx_list_start"

# Each key of a GML list with its values, as a key may repeat.
_Pairs = dict[str, list[Any]]


def read_gml(member: Member, options: Options) -> Iterator[Record]:
    text = member.text(ignoring=r"^[ \t]*#[^\"\n]*$")
    with errors_about("it cannot be read as GML"):
        records = [_record(graph) for graph in _lists(_parse(text), "graph")]
    yield from records


def _parse(text: str) -> _Pairs:
    open_lists: list[_Pairs] = [{}]
    key = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.startswith("#"):
            continue
        if key is None and token == "]" and len(open_lists) > 1:
            open_lists.pop()
        elif key is None and _KEY.fullmatch(token):
            key = token
        elif key is not None and (value := _value(token, key)) is not None:
            open_lists[-1].setdefault(key, []).append(value)
            if token == "[":
                open_lists.append(value)
            key = None
        else:
            line, wanted = text.count("\n", 0, match.start()) + 1, "value" if key else "key"
            raise ValueError(f"line {line} has {token[:40]!r} in place of a {wanted}")
    if key is not None or len(open_lists) > 1:
        raise ValueError("it is cut short")
    return open_lists[0]


def _value(token: str, key: str) -> Any:
    if token == "[":
        return {}
    if token.startswith('"') and len(token) > 1:
        text = re.sub(r"\s*\n\s*", " ", token[1:-1]) if "\n" in token else token[1:-1]
        return re.sub(r"&(#\d+|#x[\da-fA-F]+|\w+);", _character, text)
    if _INTEGER.fullmatch(token):
        return int(token)
    if key in _NAMING_KEYS and _KEY.fullmatch(token):
        return token
    return real(token)


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if not name.startswith("#"):
        return html.entities.html5.get(f"{name};", entity[0])
    code = int(name[2:], 16) if name[1] == "x" else int(name[1:])
    return chr(code) if code <= 0x10FFFF else entity[0]


def _record(graph: _Pairs) -> Record:
    nodes: dict[Any, dict[str, Any]] = {}
    for node in map(_attributes, _lists(graph, "node")):
        if nodes.setdefault(name := _take(node, "node", "id"), node) is not node:
            raise ValueError(f"two nodes have the id {name!r}")
    edges = [
        (_take(edge, "edge", "source"), _take(edge, "edge", "target"), edge)
        for edge in map(_attributes, _lists(graph, "edge"))
    ]
    own = _attributes({key: of for key, of in graph.items() if key not in ("node", "edge")})
    own.pop("multigraph", None)
    directed = own.pop("directed", 0) not in (0, "0")
    arcs, links = (edges, []) if directed else ([], edges)
    record = multigraph_record(nodes, arcs, links, directed=directed)
    record.graph_attributes = own
    labels = [node.get("label") for node in nodes.values()]
    if None not in labels and len(set(map(str, labels))) == record.size:
        record.node_names = [str(label) for label in labels]
    return record


def _lists(pairs: _Pairs, key: str) -> list[_Pairs]:
    values = pairs.get(key, [])
    if not all(isinstance(value, dict) for value in values):
        raise ValueError(f"{key} must be followed by [")
    return values


def _take(attributes: dict[str, Any], owner: str, key: str) -> Any:
    value = attributes.pop(key, None)
    if value is None or isinstance(value, list):
        raise ValueError(f"each {owner} needs one {key}")
    return value


def _attributes(pairs: _Pairs) -> dict[str, Any]:
    """The values of a repeated key are a vector."""
    found = {}
    for key, values in pairs.items():
        plain = [_attributes(value) if isinstance(value, dict) else value for value in values]
        found[key] = plain[0] if len(plain) == 1 else plain[plain[0] == _NETWORKX_LIST_START :]
    return flat(found)


GML = Format("gml", "gml", read_gml)
