"""GEXF, through NetworkX. What it would drop or invent in silence is refused."""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.networks.record import flat, network_record


def read_gexf(member: Member, options: Options) -> Iterator[Record]:
    import networkx

    data = member.bytes() if member.encoding is None else member.text().encode()
    # NetworkX knows only the drafts, whose nodes and edges are those of the later versions.
    data = re.sub(
        rb"https?://(?:www\.)?gexf\.net/1\.[23](?:draft)?", b"http://www.gexf.net/1.2draft", data
    )
    try:
        ids = [node.get("id") for node in ElementTree.fromstring(data).iterfind(".//{*}node")]
        graph = networkx.read_gexf(io.BytesIO(data))
    except (networkx.NetworkXError, SyntaxError, LookupError, AttributeError, ValueError) as error:
        raise ValueError(f"it cannot be read as GEXF: {error}") from None
    if len(set(ids)) < len(ids):
        raise ValueError("two nodes have the same id")
    for name in sorted(set(graph) - set(ids), key=str):
        raise ValueError(f"an edge names the node {name!r}, which is not among the nodes")
    nodes = {name: flat(own) for name, own in graph.nodes(data=True)}
    for own in nodes.values():
        for axis in "xyz":
            if f"viz.position.{axis}" in own and axis not in own:
                own[axis] = own.pop(f"viz.position.{axis}")
    edges = [(source, target, flat(own)) for source, target, own in graph.edges(data=True)]
    record = network_record(nodes, edges, graph.is_directed(), {})
    if graph.graph.get("mode") == "dynamic":
        record.notes.append("the nodes and edges of all times together")
    yield record


GEXF = Format("gexf", "gexf", read_gexf)
