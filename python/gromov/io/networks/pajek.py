"""Pajek, through NetworkX. What it would drop or invent in silence is refused."""

import re
from collections.abc import Iterator
from typing import Any

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.record import Edge, network_record

MAX_PAJEK_NODES = 10**6


def read_pajek(member: Member, options: Options) -> Iterator[Record]:
    before, *parts = re.split(r"(?m)^[ \t]*\*(\w+)(.*)", member.text(ignoring=r"^[ \t]*%.*"))
    sections = [
        (title.lower(), words.split(), [*filter(None, map(str.strip, body.split("\n")))])
        for title, words, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        if title.lower() != "network"
    ]
    if not sections or sections[0][0] != "vertices" or not "".join(sections[0][1]).isdecimal():
        raise ValueError("it does not start with *Vertices and their number, as Pajek does")
    size, described = int(sections[0][1][0]), sections[0][2]
    if size > MAX_PAJEK_NODES:
        raise ValueError(f"it has {size} vertices; the limit is {MAX_PAJEK_NODES}")
    nodes, name_of = _vertices(size, described)
    is_directed = any(title == "arcs" and lines for title, _, lines in sections)
    edges: list[Edge] = []
    for title, _, lines in sections[1:]:
        if title not in ("edges", "arcs"):
            raise ValueError(f"only *Vertices, *Edges and *Arcs are read, and not *{title}")
        found = _links(lines, name_of)
        edges += found
        if is_directed and title == "edges":
            edges += [(target, source, own) for source, target, own in found]
    record = network_record(nodes, edges, is_directed, {})
    if before.strip():
        record.notes.append("skipped the lines above *Vertices")
    yield record


def _vertices(size: int, lines: list[str]) -> tuple[dict[Any, Any], dict[str, Any]]:
    """Each node's attributes, and its name by its number. Labels are names if all are distinct."""
    own: dict[str, dict[str, Any]] = {str(number): {} for number in range(1, size + 1)}
    for line in lines:
        number, *words = line.split()
        if number not in own or own[number]:
            raise ValueError(f"the line {line[:60]!r} describes no new vertex from 1 to {size}")
        own[number] = _vertex(line) if words else {}
    labels = [data.get("label") for data in own.values()]
    names = labels if None not in labels and len(set(labels)) == size else [*map(int, own)]
    return dict(zip(names, own.values(), strict=True)), dict(zip(own, names, strict=True))


def _vertex(line: str) -> dict[str, Any]:
    """Parsed alone, as NetworkX joins vertices of one label. It takes z for the shape."""
    ((label, data),) = _parsed(["*vertices 1", f"{line} ellipse"]).nodes(data=True)
    own = {"label": label} | {axis: data[axis] for axis in "xy" if axis in data}
    return own | (
        {"z": float(data["shape"])} if re.fullmatch(r"-?\d*\.?\d+", data.get("shape", "")) else {}
    )


def _links(lines: list[str], name_of: dict[str, Any]) -> list[Edge]:
    for line in lines:
        words = line.split()
        if len(words) < 2 or words[0] not in name_of or words[1] not in name_of:
            raise ValueError(
                f"the line {line[:60]!r} joins no two vertices from 1 to {len(name_of)}"
            )
    arcs = _parsed(["*vertices 0", "*arcs", *lines]).edges(data=True)
    return [(name_of[source], name_of[target], own) for source, target, own in arcs]


def _parsed(lines: list[str]) -> Any:
    import networkx

    try:
        return networkx.parse_pajek(lines)
    except ValueError as error:
        raise ValueError(f"it cannot be read as Pajek: {error}") from None


PAJEK = Format("pajek", "pajek|net", read_pajek, is_loose=True)
