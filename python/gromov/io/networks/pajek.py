"""Pajek's networks, with their edges as pairs, lists or matrices.

NetworkX splits lines as a shell does, which drops apostrophes and backslashes. It also takes z for
the shape, joins vertices of one label, and reads *Edges after *Arcs as arcs.
"""

import re
from collections.abc import Iterator
from typing import Any

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.record import Edge, multigraph_record, real

MAX_PAJEK_NODES = 10**6

# Apostrophes quote only what holds a space, since 'n' can be a label.
_WORD = re.compile(r""""((?:[^"\\]|\\.)*+)"(?!\S)|"(.*?)"(?!\S)|'([^'\s]*+\s[^']*+)'(?!\S)|(\S+)""")
_NUMERIC = re.compile(r"[-+−]?[.,]?\d|[-+]?(nan|inf|infinity)$", re.I)
_COUNTS = re.compile(r"\s*(\d{1,30})(?:\s+(\d{1,30}))?\s*", re.A)


def read_pajek(member: Member, options: Options) -> Iterator[Record]:
    before, *parts = re.split(r"(?m)^[ \t]*\*(\w+)(.*)", member.text(ignoring=r"^[ \t]*%.*"))
    sections = [
        (title.lower(), rest, [*filter(None, map(str.strip, body.split("\n")))])
        for title, rest, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        if title.lower() != "network"
    ]
    counts = _COUNTS.fullmatch(sections[0][1]) if sections else None
    if not counts or sections[0][0] != "vertices":
        raise ValueError("it does not start with *Vertices and their number, as Pajek does")
    size, first_mode = int(counts[1]), int(counts[2] or 0)
    if size > MAX_PAJEK_NODES:
        raise ValueError(f"it has {size} vertices; the limit is {MAX_PAJEK_NODES}")
    nodes = _vertices(size, sections[0][2])
    arcs: list[Edge] = []
    links: list[Edge] = []
    for title, _, lines in sections[1:]:
        if title == "matrix":
            (links if first_mode else arcs).extend(_entries(lines, size, first_mode))
        elif title in ("arcs", "edges", "arcslist", "edgeslist"):
            found = (edge for line in lines for edge in _edges(line, size, title.endswith("list")))
            (arcs if title.startswith("arcs") else links).extend(found)
        else:
            raise ValueError(f"only the vertices and edges of one network are read, not *{title}")
    record = multigraph_record(nodes, arcs, links, {"edge": {"weight": 1.0}})
    labels = [node.get("label") for node in nodes.values()]
    if None not in labels and len(set(labels)) == size:
        record.node_names = labels
    if before.strip():
        record.notes.append("skipped the lines above *Vertices")
    yield record


def _vertices(size: int, lines: list[str]) -> dict[Any, dict[str, Any]]:
    nodes: dict[Any, dict[str, Any]] = {number: {} for number in range(1, size + 1)}
    for line in lines:
        first, *words = _words(line)
        if (number := _vertex(first, size)) is None or nodes[number]:
            raise ValueError(f"the line {line[:60]!r} describes no new vertex from 1 to {size}")
        if words:
            nodes[number] = {"label": words[0]} | _numbers(["x", "y", "z"], words[1:])
    return nodes


def _edges(line: str, size: int, is_list: bool) -> list[Edge]:
    words = _words(line)
    ends = [_vertex(word, size) for word in (words if is_list else words[:2])]
    if None in ends or not (is_list or ends[1:]):
        raise ValueError(f"the line {line[:60]!r} joins no two vertices from 1 to {size}")
    weight = {} if is_list else _numbers(["weight"], words[2:])
    named = words[len(ends) + len(weight) :]
    own = dict(zip(named[::2], named[1::2], strict=False)) | weight
    return [(ends[0], target, own) for target in ends[1:]]


def _entries(lines: list[str], size: int, first_mode: int) -> Iterator[Edge]:
    """With two modes, the rows are the vertices of the first and the columns those of the other."""
    words, rows, columns = " ".join(lines).split(), first_mode or size, size - first_mode
    if len(words) != rows * columns:
        raise ValueError(f"its *Matrix has {len(words)} entries, and not {rows} × {columns}")
    for place, word in enumerate(words):
        if (weight := real(word)) is None:
            raise ValueError(f"its *Matrix holds {word[:40]!r}, not a number in the form 1234.5")
        if weight != 0:
            yield 1 + place // columns, 1 + first_mode + place % columns, {"weight": weight}


def _vertex(word: str, size: int) -> int | None:
    return int(word) if word.isdecimal() and len(word) < 30 and 1 <= int(word) <= size else None


def _numbers(names: list[str], words: list[str]) -> dict[str, Any]:
    """The leading numbers. One such as 0,5 stays text, and is refused only if it is used."""
    found: dict[str, Any] = {}
    for name, word in zip(names, words, strict=False):
        if not _NUMERIC.match(word):
            break
        found[name] = word if (number := real(word)) is None else number
    return found


def _words(line: str) -> list[str]:
    words = []
    for match in _WORD.finditer(line):
        escaped, quoted, in_apostrophes, bare = match.groups()
        if bare and bare.startswith('"'):
            raise ValueError(f"the line {line[:60]!r} lacks a closing quotation mark")
        words.append(bare or quoted or in_apostrophes or escaped.replace('\\"', '"'))
    return words


PAJEK = Format("pajek", "pajek|net", read_pajek, is_loose=True)
